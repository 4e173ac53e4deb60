package fbtest

import (
	"math"

	"xfmount/internal/fb"
)

// MeshSet describes a cube of 2 metres to generate, in skate.'s layout. Its first section has four
// faces and its second two. A third repeats the first for shadows.
type MeshSet struct {
	// Chunk is zero for geometry at the end of the resource.
	Chunk                fb.GUID
	Skinned, WideIndices bool
}

// cubeFace returns the two streams of a face's four vertices. Faces are numbered as the rows of a packed normal.
func cubeFace(face int, skinned bool) (positions, rest []byte) {
	const one, minusOne = 0x3C00, 0xBC00 // as half floats
	axis, sign := face/2, float32(1-2*(face%2))
	for _, corner := range [4][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 1}} {
		var p [3]float32
		p[axis], p[(axis+1)%3], p[(axis+2)%3] = sign, float32(2*corner[0]-1)*sign, float32(2*corner[1]-1)
		positions = append(positions, pack(p)...)
		rest = append(rest, pack([]byte{0, 0, 0, 0x30 | byte(face)}, uint16(one*corner[0]), uint16(minusOne*corner[1]), []byte{byte(50 * face), 0, 255, 255})...)
		if skinned {
			rest = append(rest, pack([]uint16{0, 1, 0, 999}, []byte{100, 55, 100, 0})...)
		}
	}
	return positions, rest
}

// Build returns the resource, its metadata and its chunk.
func (m MeshSet) Build() (resource []byte, meta [16]byte, chunk []byte) {
	const level, sections, tail = 0xD0, 0x190, 0x190 + 3*384
	resource = make([]byte, tail)
	pointTo := func(data []byte) uint64 {
		resource = append(resource, data...)
		return uint64(len(resource) - len(data) - 16)
	}
	stride, elements := 12, []byte{1, 0x03, 0, 0, 52, 0x0D, 0, 1, 33, 0x06, 4, 1, 30, 0x0D, 8, 1, 51, 0x2E, 0, 1}
	if m.Skinned {
		stride, elements = 24, append(elements, 2, 0x17, 12, 1, 4, 0x0D, 20, 1)
	}
	var indices []uint32
	for i, faces := range [][]int{{0, 1, 2, 3}, {4, 5}, {0, 1, 2, 3}} {
		record := make([]byte, 384)
		put(record, 0x08, pointTo(pack([]string{"deck", "grip", "shadow"}[i])), pointTo(pack(uint16(40+i), uint16(7))), uint16(2))
		put(record, 0x1E, byte(12+stride), byte(3), 2*len(faces), len(indices), len(chunk), 4*len(faces))
		put(record, 0x54, len(chunk))
		put(record, 0x70, elements)
		put(record, 0x70+64, []byte{12, 0, byte(stride), 0})
		put(record, 0x70+96, byte(len(elements)/4), byte(2))
		put(record, 0x140, len(indices))
		put(record, 0x150, []float32{-1, -1, -1, 0, 1, 1, 1, math.MaxFloat32})
		put(resource, sections+384*i, record)
		var second []byte
		for n, face := range faces {
			positions, rest := cubeFace(face, m.Skinned)
			chunk, second = append(chunk, positions...), append(second, rest...)
			first := uint32(4 * n)
			indices = append(indices, first, first+1, first+2, first, first+2, first+3)
		}
		chunk = append(chunk, second...)
	}
	vertexBytes, indexFormat := len(chunk), 0x2E
	for _, index := range indices {
		if chunk = le.AppendUint32(chunk, index); !m.WideIndices {
			chunk, indexFormat = chunk[:len(chunk)-2], 0x21
		}
	}
	name, opaque, transparent, shadow := pointTo(pack("cube")), pointTo([]byte{0}), pointTo([]byte{1}), pointTo([]byte{0, 2})
	put(resource, 0, 0xC0, 0xB0, 384)
	put(resource, 0x30, uint64(level-16))
	put(resource, 0x70, name)
	put(resource, 0xB4, uint16(1), uint16(3))
	put(resource, level+0x08, 3, uint64(sections-16), 1, opaque, 1, transparent, [24]byte{}, 2, shadow)
	put(resource, level+0x54, indexFormat, len(chunk)-vertexBytes, vertexBytes)
	put(resource, level+0x74, m.Chunk)
	if m.Chunk == (fb.GUID{}) {
		put(meta[:], 8, len(chunk))
		return append(resource, chunk...), meta, nil
	}
	return resource, meta, chunk
}
