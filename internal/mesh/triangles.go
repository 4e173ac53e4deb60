package mesh

import (
	"math/bits"

	"xfmount/internal/gltf"
)

// triangle holds three vertex numbers, counter-clockwise.
type triangle [3]uint16

const triangleSize = 6

func (t triangle) reversed() triangle { return triangle{t[1], t[0], t[2]} }

func (t triangle) contains(vertex uint16) bool {
	return t[0] == vertex || t[1] == vertex || t[2] == vertex
}

func (t triangle) put(dst []byte) {
	le.PutUint32(dst, uint32(t[0])|uint32(t[1])<<16)
	le.PutUint16(dst[4:], t[2])
}

// triangleAt reads a stored triangle, which is clockwise.
func triangleAt(indices []byte, i int) triangle {
	b := indices[i*triangleSize:][:triangleSize]
	return triangle{le.Uint16(b[2:]), le.Uint16(b), le.Uint16(b[4:])}
}

// narrowIndices shortens 32-bit indices. One that does not fit stays out of any chunk's range.
func narrowIndices(wide []byte) []byte {
	narrow := make([]byte, len(wide)/2)
	for i := range len(wide) / 4 {
		le.PutUint16(narrow[2*i:], uint16(min(le.Uint32(wide[4*i:]), maxChunkVertices)))
	}
	return narrow
}

func highestIndex(indices []byte) int {
	var a, b, c uint32
	for ; len(indices) >= triangleSize; indices = indices[triangleSize:] {
		a, b, c = max(a, uint32(le.Uint16(indices))), max(b, uint32(le.Uint16(indices[2:]))), max(c, uint32(le.Uint16(indices[4:])))
	}
	return int(max(a, b, c))
}

// isDoubled tells whether the chunk stores every triangle twice, once for each side.
func (c *chunk) isDoubled() bool {
	if !c.has(normal) {
		return false
	}
	first := triangleAt(c.indices, 0)
	for rest := c.indices[triangleSize:]; len(rest) >= triangleSize; rest = rest[triangleSize:] {
		if le.Uint16(rest) != first[0] && le.Uint16(rest[2:]) != first[0] && le.Uint16(rest[4:]) != first[0] {
			continue
		}
		if t := triangleAt(rest, 0); t.contains(first[1]) && t.contains(first[2]) {
			return true
		}
	}
	return false
}

// shownIndices returns the stored triangles that a GLB holds: of a doubled chunk,
// those that face the way of their normals.
func (m *model) shownIndices(c *chunk) (indices []byte, doubled bool) {
	if !c.isDoubled() {
		return c.indices, false
	}
	positions, normals := m.values(c, position), m.values(c, normal)
	indices = make([]byte, 0, len(c.indices)/2)
	for i := range len(c.indices) / triangleSize {
		t := triangleAt(c.indices, i).reversed()
		back := positions[t[1]].sub(positions[t[0]]).cross(positions[t[2]].sub(positions[t[1]]))
		front := normals[t[0]].add(normals[t[1]]).add(normals[t[2]]).over(3)
		if back.unit().dot(front.unit()) <= 0 {
			indices = append(indices, c.indices[i*triangleSize:][:triangleSize]...)
		}
	}
	return indices, true
}

// reverseTriangles copies as many as fit, with their first two corners swapped.
func reverseTriangles(dst, src []byte) {
	for ; len(dst) >= triangleSize && len(src) >= triangleSize; dst, src = dst[triangleSize:], src[triangleSize:] {
		le.PutUint32(dst, bits.RotateLeft32(le.Uint32(src), 16))
		le.PutUint16(dst[4:], le.Uint16(src[4:]))
	}
}

// indexArray shows stored triangles counter-clockwise.
func indexArray(indices []byte) gltf.Array {
	fill := func(dst []byte, first int) {
		for len(dst) > 0 {
			if first%3 != 0 || len(dst) < triangleSize {
				le.PutUint16(dst, triangleAt(indices, first/3)[first%3])
				dst, first = dst[2:], first+1
				continue
			}
			count := len(dst) / triangleSize
			reverseTriangles(dst, indices[2*first:])
			dst, first = dst[count*triangleSize:], first+3*count
		}
	}
	return gltf.Array{Shape: gltf.Scalar, Component: gltf.Uint16, Count: len(indices) / 2, Fill: fill}
}
