package mesh

import (
	"math"

	"xfmount/internal/half"
)

// scalar is how one component of a packing is stored.
type scalar uint8

const (
	float32Scalar scalar = iota
	halfScalar
	unsignedScalar
	signedScalar
	// dec4Scalar is three 10-bit fractions and two spare bits.
	dec4Scalar
)

// packing is a way to store a vertex's value.
type packing struct {
	name   string
	scalar scalar
	// count components take size bytes together.
	count, size int
	// normalized integers stand for fractions of their largest value.
	normalized bool
}

var packings = map[string]*packing{}

func definePacking(name string, s scalar, count, size int, normalized bool) *packing {
	p := &packing{"PT_" + name, s, count, size, normalized}
	packings[p.name] = p
	return p
}

var (
	float3  = definePacking("Float3", float32Scalar, 3, 12, false)
	float4  = definePacking("Float4", float32Scalar, 4, 16, false)
	half2   = definePacking("Float16_2", halfScalar, 2, 4, false)
	half4   = definePacking("Float16_4", halfScalar, 4, 8, false)
	short4N = definePacking("Short4N", signedScalar, 4, 8, true)
	uint4   = definePacking("UInt4", unsignedScalar, 4, 16, false)
	rgba    = definePacking("Color", unsignedScalar, 4, 4, true)
	byte1   = definePacking("UByte1", unsignedScalar, 1, 1, false)
	byte1N  = definePacking("UByte1F", unsignedScalar, 1, 1, true)
	byte4   = definePacking("UByte4", unsignedScalar, 4, 4, false)
	byte4N  = definePacking("UByte4N", unsignedScalar, 4, 4, true)
	dec4    = definePacking("Dec4", dec4Scalar, 4, 4, true)

	_ = definePacking("Float1", float32Scalar, 1, 4, false)
	_ = definePacking("Float2", float32Scalar, 2, 8, false)
	_ = definePacking("UShort1", unsignedScalar, 1, 2, false)
	_ = definePacking("UShort2", unsignedScalar, 2, 4, false)
	_ = definePacking("UShort4", unsignedScalar, 4, 8, false)
	_ = definePacking("UShort4N", unsignedScalar, 4, 8, true)
	_ = definePacking("Short1", signedScalar, 1, 2, false)
	_ = definePacking("Short2", signedScalar, 2, 4, false)
	_ = definePacking("Short4", signedScalar, 4, 8, false)
	_ = definePacking("UInt1", unsignedScalar, 1, 4, false)
	_ = definePacking("UInt2", unsignedScalar, 2, 8, false)
	_ = definePacking("UInt3", unsignedScalar, 3, 12, false)
	_ = definePacking("Int1", signedScalar, 1, 4, false)
	_ = definePacking("Int2", signedScalar, 2, 8, false)
	_ = definePacking("Int3", signedScalar, 3, 12, false)
	_ = definePacking("Int4", signedScalar, 4, 16, false)
	_ = definePacking("Byte4N", signedScalar, 4, 4, true)
)

// column is one element of every vertex.
type column struct {
	packing *packing
	data    []byte
	stride  int
}

// at returns the stored bytes of a vertex.
func (c column) at(vertex int) []byte { return c.data[vertex*c.stride:][:c.packing.size] }

// decode reads the vertices from first on. The packings that real files use have loops of their own.
func (c column) decode(dst []vec, first int) {
	data, stride := c.data[first*c.stride:], c.stride
	switch c.packing {
	case short4N:
		for i := range dst {
			bits, v := le.Uint64(data[i*stride:]), &dst[i]
			v[0], v[1], v[2], v[3] = fromShort(bits), fromShort(bits>>16), fromShort(bits>>32), fromShort(bits>>48)
		}
	case dec4:
		for i := range dst {
			bits, v := le.Uint32(data[i*stride:]), &dst[i]
			v[0], v[1], v[2], v[3] = fromDec[bits&1023], fromDec[bits>>10&1023], fromDec[bits>>20&1023], decSigns[bits>>30]
		}
	case half2:
		for i := range dst {
			bits, v := le.Uint32(data[i*stride:]), &dst[i]
			v[0], v[1], v[2], v[3] = half.Float32(uint16(bits)), half.Float32(uint16(bits>>16)), 0, 0
		}
	case half4:
		for i := range dst {
			bits, v := le.Uint64(data[i*stride:]), &dst[i]
			v[0], v[1] = half.Float32(uint16(bits)), half.Float32(uint16(bits>>16))
			v[2], v[3] = half.Float32(uint16(bits>>32)), half.Float32(uint16(bits>>48))
		}
	case rgba, byte4N:
		decodeBytes(dst, data, stride, &byteFractions)
	case byte4:
		decodeBytes(dst, data, stride, &byteNumbers)
	default:
		for i := range dst {
			dst[i] = vec{}
			for k := range c.packing.count {
				dst[i][k] = c.packing.component(data[i*stride:], k)
			}
		}
	}
}

func decodeBytes(dst []vec, data []byte, stride int, table *[256]float32) {
	for i := range dst {
		bits, v := le.Uint32(data[i*stride:]), &dst[i]
		v[0], v[1], v[2], v[3] = table[byte(bits)], table[byte(bits>>8)], table[byte(bits>>16)], table[bits>>24]
	}
}

func (p *packing) component(data []byte, k int) float32 {
	var bits uint32
	size := p.size / p.count
	for i, b := range data[k*size:][:size] {
		bits |= uint32(b) << (8 * i)
	}
	if p.scalar == float32Scalar {
		return math.Float32frombits(bits)
	}
	unused := 32 - 8*size
	value, largest := float32(bits), float32(uint32(math.MaxUint32)>>unused)
	if p.scalar == signedScalar {
		value, largest = float32(int32(bits<<unused)>>unused), float32(int32(math.MaxInt32)>>unused)
	}
	if p.normalized {
		return value / largest
	}
	return value
}

var (
	byteFractions, byteNumbers [256]float32
	fromDec                    [1024]float32
	// decSigns is what the spare bits of a tangent stand for. The middle two mean nothing, but glTF wants a sign.
	decSigns = [4]float32{1, 1, 1, -1}
)

func init() {
	for n := range byteNumbers {
		byteNumbers[n], byteFractions[n] = float32(n), float32(n)/255
	}
	for n := range fromDec {
		fromDec[n] = float32(float32(2*n)*(1.0/1023)) - 1
	}
}

func fromShort(bits uint64) float32 { return float32(int16(bits)) / math.MaxInt16 }

// toHalf rounds to the nearest finite half.
func toHalf(f float32) uint16 { return half.Bits(clamp(f, -half.Max, half.Max)) }

// toDec packs a direction. A negative fourth component sets the spare bits.
func toDec(v vec) (bits uint32) {
	for k := range 3 {
		bits |= uint32(round((clamp(v[k], -1, 1)+1)*(1023.0/2))) << (10 * k)
	}
	if v[3] < 0 {
		bits |= 3 << 30
	}
	return bits
}

// encode is the reverse of decode, for the packings that an import writes.
func (p *packing) encode(dst []byte, v vec) {
	if p == dec4 {
		le.PutUint32(dst, toDec(v))
		return
	}
	for k, f := range v[:p.count] {
		switch {
		case p.scalar == float32Scalar:
			le.PutUint32(dst[4*k:], math.Float32bits(f))
		case p.scalar == halfScalar:
			le.PutUint16(dst[2*k:], toHalf(f))
		case p == short4N:
			le.PutUint16(dst[2*k:], uint16(round(clamp(f, -1, 1)*math.MaxInt16)))
		case p.normalized:
			dst[k] = byte(round(clamp(f, 0, 1) * 255))
		default:
			dst[k] = byte(round(clamp(f, 0, 255)))
		}
	}
}
