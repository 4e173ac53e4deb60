package meshset

import (
	"math"

	"xfmount/internal/half"
)

// The usages of vertex elements that glTF has a place for.
const (
	usagePosition      = 1
	usageBones         = 2 // and the next four in 3
	usageWeights       = 4 // and the next four in 5
	usageNormal        = 6
	usageTangent       = 7
	usageBitangent     = 8
	usageBitangentSign = 9
	usageColor         = 30
	lastUsageColor     = 31
	usageUV            = 33
	lastUsageUV        = 40
	usagePackedFrame   = 52
)

// format is how an element is stored: width numbers of size bytes each.
type format struct {
	width, size int
	read        func([]byte) float32
}

var formats = func() map[byte]format {
	unorm8 := func(b []byte) float32 { return float32(b[0]) / 255 }
	uint16s := func(b []byte) float32 { return float32(le.Uint16(b)) }
	unorm16 := func(b []byte) float32 { return uint16s(b) / 65535 }
	int16s := func(b []byte) float32 { return float32(int16(le.Uint16(b))) }
	table := map[byte]format{
		0x0A: {4, 1, func(b []byte) float32 { return float32(int8(b[0])) }},
		0x0B: {4, 1, func(b []byte) float32 { return max(float32(int8(b[0]))/127, -1) }},
		0x0C: {4, 1, func(b []byte) float32 { return float32(b[0]) }},
		0x0D: {4, 1, unorm8},
		0x16: {2, 2, uint16s},
		0x17: {4, 2, uint16s},
		0x18: {2, 2, unorm16},
		0x19: {4, 2, unorm16},
		0x32: {1, 1, unorm8},
	}
	for i := range byte(4) {
		width := int(i) + 1
		table[0x01+i] = format{width, 4, func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) }}
		table[0x05+i] = format{width, 2, func(b []byte) float32 { return half.Float32(le.Uint16(b)) }}
		table[0x0E+i] = format{width, 2, int16s}
		table[0x12+i] = format{width, 2, func(b []byte) float32 { return max(int16s(b)/32767, -1) }}
	}
	return table
}()

// vertices is a section with the bytes of its streams.
type vertices struct {
	*section
	data []byte
}

func (v vertices) element(usage byte) (element, bool) {
	for _, e := range v.elements {
		if e.usage == usage {
			return e, true
		}
	}
	return element{}, false
}

func (v vertices) bytesOf(e element, vertex int) []byte {
	return v.data[int(v.vertexCount)*e.before+vertex*e.stride+e.offset:]
}

// read returns width numbers for each vertex, or nil if there is no such element.
// Numbers that the element lacks are one, and those that are not finite zero.
func (v vertices) read(usage byte, width int) []float32 {
	e, ok := v.element(usage)
	if !ok {
		return nil
	}
	format := formats[e.format]
	values := make([]float32, int(v.vertexCount)*width)
	for vertex := range int(v.vertexCount) {
		stored, row := v.bytesOf(e, vertex), values[vertex*width:][:width]
		for i := range row {
			if i >= format.width {
				row[i] = 1
			} else if value := format.read(stored[i*format.size:]); math.Abs(float64(value)) <= math.MaxFloat32 {
				row[i] = value
			}
		}
	}
	return values
}

type vector [3]float64

func vectorOf(v []float32) vector { return vector{float64(v[0]), float64(v[1]), float64(v[2])} }

func (v vector) appendTo(dst []float32) []float32 {
	return append(dst, float32(v[0]), float32(v[1]), float32(v[2]))
}

func (v vector) dot(w vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

func (v vector) cross(w vector) vector {
	return vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

func mix(v vector, a float64, w vector, b float64) vector {
	return vector{v[0]*a + w[0]*b, v[1]*a + w[1]*b, v[2]*a + w[2]*b}
}

// unit gives a vector without a direction an arbitrary one, since glTF demands unit length.
func (v vector) unit() vector {
	length := math.Sqrt(v.dot(v))
	if length == 0 {
		return vector{0, 1, 0}
	}
	return mix(v, 1/length, vector{}, 0)
}

// frameRows has, for each direction that a normal can mostly point in, the axes of
// its two stored components and of the third, and the tangent at the angle zero.
var frameRows = [8]struct {
	p, q, major int
	reference   vector
}{
	{2, 1, 0, vector{0, 0, 1}}, {2, 1, 0, vector{0, 0, -1}},
	{0, 2, 1, vector{1, 0, 0}}, {0, 2, 1, vector{-1, 0, 0}},
	{0, 1, 2, vector{-1, 0, 0}}, {0, 1, 2, vector{1, 0, 0}},
}

// unpackFrame decodes a normal, a tangent and the bitangent's sign from four bytes.
func unpackFrame(b [4]byte) (normal, tangent vector, sign float32) {
	row := frameRows[b[3]&7]
	component := func(low, high byte) float64 { return (float64(low) + 256*float64(high&1) - 256) / (255 * math.Sqrt2) }
	p, q := component(b[0], b[3]>>4), component(b[1], b[3]>>5)
	normal[row.p], normal[row.q] = p, q
	normal[row.major] = math.Sqrt(max(0, 1-p*p-q*q)) * (1 - 2*float64(b[3]&1))
	normal = normal.unit()
	start := mix(row.reference, 1, normal, -normal.dot(row.reference)).unit()
	sin, cos := math.Sincos(math.Pi / 2 * (float64(b[3]>>6) + float64(b[2])/255))
	return normal, mix(start, cos, normal.cross(start), sin).unit(), 1 - 2*float32(b[3]>>3&1)
}

// frames returns glTF's normals and tangents, either of which may be nil.
func (v vertices) frames() (normals, tangents []float32) {
	if e, ok := v.element(usagePackedFrame); ok && formats[e.format].width == 4 && formats[e.format].size == 1 {
		for vertex := range int(v.vertexCount) {
			normal, tangent, sign := unpackFrame([4]byte(v.bytesOf(e, vertex)))
			normals, tangents = normal.appendTo(normals), append(tangent.appendTo(tangents), sign)
		}
		return normals, tangents
	}
	storedNormals, storedTangents := v.read(usageNormal, 3), v.read(usageTangent, 4)
	bitangents, signs := v.read(usageBitangent, 3), v.read(usageBitangentSign, 1)
	for vertex := range len(storedNormals) / 3 {
		normal := vectorOf(storedNormals[3*vertex:]).unit()
		normals = normal.appendTo(normals)
		if storedTangents == nil {
			continue
		}
		tangent, side := vectorOf(storedTangents[4*vertex:]).unit(), float64(storedTangents[4*vertex+3])
		if signs != nil {
			side = float64(signs[vertex])
		} else if bitangents != nil {
			side = normal.cross(tangent).dot(vectorOf(bitangents[3*vertex:]))
		}
		tangents = append(tangent.appendTo(tangents), float32(math.Copysign(1, side)))
	}
	return normals, tangents
}
