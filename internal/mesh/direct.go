package mesh

import (
	"math"

	"xfmount/internal/half"
)

// direct returns a function that takes the attribute from stored bytes to a GLB's in one
// pass, or nil if there is none for its packing. It gives the same bits as decode, faster.
func (s *source) direct() func(dst []byte, first int) {
	from := func(put func(dst, src []byte, stride int)) func([]byte, int) {
		return func(dst []byte, first int) { put(dst, s.column.data[first*s.column.stride:], s.column.stride) }
	}
	switch a, p := s.attribute, s.column.packing; {
	case a == position && s.isOnGrid():
		return from(s.grid.putPositions)
	case a == normal && p == dec4:
		return from(putNormals)
	case a == tangent && p == dec4:
		return from(putTangents)
	case a == uv0 && p == half2:
		return from(putFlippedCoordinates)
	case a == uv1 && p == half2:
		return from(putCoordinates)
	case a == color && p == rgba:
		return from(putColors)
	case a == garmentWeight:
		return from(func(dst, src []byte, stride int) { putFlags(dst, src, stride, &byteFractions) })
	case a == garmentCap:
		return from(func(dst, src []byte, stride int) { putFlags(dst, src, stride, &byteNumbers) })
	case (a == joints0 || a == joints1) && p == byte4 && s.hasByteWeights():
		return s.putJoints
	case (a == weights0 || a == weights1) && s.hasByteWeights():
		return s.putWeights
	}
	return nil
}

// isOnGrid tells whether the positions are 16-bit places on a grid that is finite everywhere.
func (s *source) isOnGrid() bool {
	return s.column.packing == short4N && s.grid.scale.length()+s.grid.offset.length() < math.MaxFloat32
}

func twoFloats(a, b float32) uint64 {
	return uint64(math.Float32bits(a)) | uint64(math.Float32bits(b))<<32
}

func put3(dst []byte, x, y, z float32) {
	le.PutUint32(dst[8:], math.Float32bits(z))
	le.PutUint64(dst, twoFloats(x, y))
}

func put4(dst []byte, x, y, z, w float32) {
	le.PutUint64(dst[8:], twoFloats(z, w))
	le.PutUint64(dst, twoFloats(x, y))
}

func (g *grid) putPositions(dst, src []byte, stride int) {
	scale, offset := g.scale, g.offset
	for at := 0; len(dst) >= 12; dst, at = dst[12:], at+stride {
		bits := le.Uint64(src[at : at+8])
		put3(dst, float32(fromShort(bits)*scale[0])+offset[0], float32(fromShort(bits>>32)*scale[2])+offset[2],
			-(float32(fromShort(bits>>16)*scale[1]) + offset[1]))
	}
}

// shortBounds finds the bounds of positions among the stored integers, whose order the grid keeps or reverses.
func (s *source) shortBounds() box {
	var lowX, lowY, lowZ, highX, highY, highZ int32 = math.MaxInt16, math.MaxInt16, math.MaxInt16, math.MinInt16, math.MinInt16, math.MinInt16
	for at, c := 0, s.column; at < s.count*c.stride; at += c.stride {
		bits := le.Uint64(c.data[at : at+8])
		x, y, z := int32(int16(bits)), int32(int16(bits>>16)), int32(int16(bits>>32))
		lowX, lowY, lowZ, highX, highY, highZ = min(lowX, x), min(lowY, y), min(lowZ, z), max(highX, x), max(highY, y), max(highZ, z)
	}
	corners, bounds := []vec{
		vec{float32(lowX), float32(lowY), float32(lowZ)}.over(math.MaxInt16),
		vec{float32(highX), float32(highY), float32(highZ)}.over(math.MaxInt16),
	}, emptyBox()
	s.grid.place(corners)
	turnPoints(corners)
	bounds.include(corners...)
	return bounds
}

// No packed direction has a length of 0, since none of its components can be 0.
func putNormals(dst, src []byte, stride int) {
	for at := 0; len(dst) >= 12; dst, at = dst[12:], at+stride {
		x, y, z := turnedDec(le.Uint32(src[at : at+4]))
		length := lengthOf(x, y, z)
		put3(dst, x/length, y/length, z/length)
	}
}

func putTangents(dst, src []byte, stride int) {
	for at := 0; len(dst) >= 16; dst, at = dst[16:], at+stride {
		bits := le.Uint32(src[at : at+4])
		x, y, z := turnedDec(bits)
		length := lengthOf(x, y, z)
		put4(dst, x/length, y/length, z/length, decSigns[bits>>30])
	}
}

// turnedDec unpacks a direction in glTF's axes.
func turnedDec(bits uint32) (x, y, z float32) {
	return fromDec[bits&1023], fromDec[bits>>20&1023], -fromDec[bits>>10&1023]
}

func lengthOf(x, y, z float32) float32 { return sqrt(float32(x*x) + float32(y*y) + float32(z*z)) }

func putCoordinates(dst, src []byte, stride int) {
	for at := 0; len(dst) >= 8; dst, at = dst[8:], at+stride {
		bits := le.Uint32(src[at : at+4])
		le.PutUint64(dst, twoFloats(finiteOrZero(half.Float32(uint16(bits))), finiteOrZero(half.Float32(uint16(bits>>16)))))
	}
}

func putFlippedCoordinates(dst, src []byte, stride int) {
	for at := 0; len(dst) >= 8; dst, at = dst[8:], at+stride {
		bits := le.Uint32(src[at : at+4])
		le.PutUint64(dst, twoFloats(finiteOrZero(half.Float32(uint16(bits))), finiteOrZero(1-half.Float32(uint16(bits>>16)))))
	}
}

func putColors(dst, src []byte, stride int) {
	for at := 0; len(dst) >= 16; dst, at = dst[16:], at+stride {
		b := src[at : at+4]
		put4(dst, byteFractions[b[0]], byteFractions[b[1]], byteFractions[b[2]], byteFractions[b[3]])
	}
}

func putFlags(dst, src []byte, stride int, table *[256]float32) {
	for at := 0; len(dst) >= 16; dst, at = dst[16:], at+stride {
		put4(dst, table[src[at]], 0, 0, 1)
	}
}

func (s *source) hasByteWeights() bool {
	return s.weights[0].packing == byte4N && (s.weights[1].packing == byte4N || s.weights[1].packing == nil)
}

// weightBytes returns both sets of a vertex's weights.
func (s *source) weightBytes(vertex int) (low, high uint32) {
	if c := &s.weights[1]; c.packing != nil {
		high = le.Uint32(c.data[vertex*c.stride:])
	}
	return le.Uint32(s.weights[0].data[vertex*s.weights[0].stride:]), high
}

func fractions(bits uint32) (a, b, c, d float32) {
	return byteFractions[byte(bits)], byteFractions[byte(bits>>8)], byteFractions[byte(bits>>16)], byteFractions[bits>>24]
}

func (s *source) putWeights(dst []byte, vertex int) {
	for ; len(dst) >= 16; dst, vertex = dst[16:], vertex+1 {
		low, high := s.weightBytes(vertex)
		if low|high == 0 {
			low = 255
		}
		a, b, c, d := fractions(low)
		e, f, g, h := fractions(high)
		if factor := 1 / (a + b + c + d + e + f + g + h); s.attribute == weights0 {
			put4(dst, a*factor, b*factor, c*factor, d*factor)
		} else {
			put4(dst, e*factor, f*factor, g*factor, h*factor)
		}
	}
}

func (s *source) putJoints(dst []byte, vertex int) {
	last := uint64(s.lastJoint)
	known := func(joint byte) uint64 {
		if uint64(joint) > last {
			return 0
		}
		return uint64(joint)
	}
	for ; len(dst) >= 8; dst, vertex = dst[8:], vertex+1 {
		stored := s.column.data[vertex*s.column.stride:][:4]
		joints := known(stored[0]) | known(stored[1])<<16 | known(stored[2])<<32 | known(stored[3])<<48
		if low, high := s.weightBytes(vertex); low|high == 0 && s.attribute == joints0 {
			joints &^= math.MaxUint16
		}
		le.PutUint64(dst, joints)
	}
}
