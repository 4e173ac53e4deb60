package mesh

import (
	"math"
	"sync"

	"xfmount/internal/gltf"
)

// source decodes one attribute of a chunk as a GLB shows it. It refers to
// stored bytes only, so that a finished GLB does not keep the resource alive.
type source struct {
	attribute attribute
	column    column
	count     int
	grid      grid
	// weights are all the weights of a vertex; the second column may be unset.
	weights [2]column
	// lastJoint is the highest joint number that a GLB may hold.
	lastJoint float32
}

// blockSize is how many vertices are decoded at a time: few enough to stay in the fastest cache.
const blockSize = 256

// scratch is the room for one block of an attribute, and of the weights that it depends on.
type scratch struct {
	values  [blockSize]vec
	weights [2][blockSize]vec
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (m *model) source(c *chunk, a attribute) *source {
	s := &source{
		attribute: a, column: c.columns[a], count: c.vertexCount, grid: m.grid,
		weights: [2]column{c.columns[weights0], c.columns[weights1]}, lastJoint: math.MaxUint16,
	}
	if len(m.bones) > 0 {
		s.lastJoint = float32(len(m.bones) - 1)
	}
	return s
}

// values decodes a whole attribute, and gives nil for one that the chunk lacks.
func (m *model) values(c *chunk, a attribute) []vec {
	if !c.has(a) {
		return nil
	}
	values := make([]vec, c.vertexCount)
	m.source(c, a).each(0, c.vertexCount, func(block []vec, first int) { copy(values[first:], block) })
	return values
}

// each decodes count vertices from first on, block by block.
func (s *source) each(first, count int, visit func(block []vec, first int)) {
	room, _ := scratches.Get().(*scratch)
	defer scratches.Put(room)
	for end := first + count; first < end; first += blockSize {
		block := room.values[:min(blockSize, end-first)]
		s.decode(block, first, room)
		visit(block, first)
	}
}

func (s *source) decode(block []vec, first int, room *scratch) {
	s.column.decode(block, first)
	switch p := s.column.packing; s.attribute {
	case position:
		if p.normalized {
			s.grid.place(block)
		}
		turnPoints(block)
	case garmentOffset:
		turnPoints(block)
	case normal, tangent:
		turnDirections(block, p, s.attribute == tangent)
	case uv0, uv1:
		fixCoordinates(block, s.attribute == uv0)
	case color:
		if p != rgba {
			fixColors(block, p.count < 4)
		}
	case garmentWeight, garmentCap:
		for i := range block {
			block[i][3] = 1
		}
	case joints0, joints1:
		s.fixJoints(block, first, room)
	case weights0, weights1:
		s.normalizeWeights(block, first, room)
	case simulated, attributeCount:
	}
}

func (g *grid) place(block []vec) {
	for i := range block {
		v := &block[i]
		v[0] = float32(v[0]*g.scale[0]) + g.offset[0]
		v[1] = float32(v[1]*g.scale[1]) + g.offset[1]
		v[2] = float32(v[2]*g.scale[2]) + g.offset[2]
	}
}

func turnPoints(block []vec) {
	for i := range block {
		v := &block[i]
		v[0], v[1], v[2], v[3] = finiteOrZero(v[0]), finiteOrZero(v[2]), finiteOrZero(-v[1]), 0
	}
}

func turnDirections(block []vec, p *packing, signed bool) {
	if p.scalar == unsignedScalar && p.normalized {
		for i, v := range block {
			block[i] = vec{2*v[0] - 1, 2*v[1] - 1, 2*v[2] - 1, 2*v[3] - 1}
		}
	}
	for i := range block {
		v := &block[i]
		x, y, z, sign := v[0], v[2], -v[1], float32(0)
		length := lengthOf(x, y, z)
		if !isUsableLength(length) {
			x, y, z, length = 0, 1, 0, 1
		}
		if signed {
			sign = math.Float32frombits(math.Float32bits(v[3])&(1<<31) | math.Float32bits(1))
		}
		v[0], v[1], v[2], v[3] = x/length, y/length, z/length, sign
	}
}

// fixCoordinates replaces the infinities that real files hold and glTF forbids.
func fixCoordinates(block []vec, flip bool) {
	for i := range block {
		v := &block[i]
		down := v[1]
		if flip {
			down = 1 - down
		}
		v[0], v[1], v[2], v[3] = finiteOrZero(v[0]), finiteOrZero(down), 0, 0
	}
}

func fixColors(block []vec, opaque bool) {
	for i := range block {
		for k, f := range block[i] {
			block[i][k] = clamp(f, 0, 1)
		}
		if opaque {
			block[i][3] = 1
		}
	}
}

// array returns the attribute for a GLB.
func (s *source) array() gltf.Array {
	a := gltf.Array{Shape: attributeForms[s.attribute].shape, Component: gltf.Float32, Count: s.count}
	width := a.Shape.Width()
	rowSize, put := 4*width, func(dst []byte, block []vec) { putFloats(dst, block, width) }
	switch s.attribute {
	case joints0, joints1:
		a.Component, rowSize, put = gltf.Uint16, 2*width, putShorts
	case position, garmentOffset:
		bounds := s.bounds()
		a.Min, a.Max = bounds.limits()
	default:
	}
	if a.Fill = s.direct(); a.Fill == nil {
		a.Fill = func(dst []byte, first int) {
			s.each(first, len(dst)/rowSize, func(block []vec, at int) { put(dst[(at-first)*rowSize:], block) })
		}
	}
	return a
}

func (s *source) bounds() box {
	if s.attribute == position && s.isOnGrid() {
		return s.shortBounds()
	}
	bounds := emptyBox()
	s.each(0, s.count, func(block []vec, _ int) { bounds.include(block...) })
	return bounds
}

// limits returns the bounds as an accessor states them.
func (b *box) limits() (low, high []float64) {
	both := make([]float64, 6)
	for axis := range 3 {
		both[axis], both[3+axis] = float64(b.low[axis]), float64(b.high[axis])
	}
	return both[:3], both[3:]
}

func putFloats(dst []byte, block []vec, width int) {
	for i := range block {
		switch v := &block[i]; width {
		case 2:
			le.PutUint64(dst[8*i:], twoFloats(v[0], v[1]))
		case 3:
			put3(dst[12*i:][:12], v[0], v[1], v[2])
		default:
			put4(dst[16*i:][:16], v[0], v[1], v[2], v[3])
		}
	}
}

func putShorts(dst []byte, block []vec) {
	for i := range block {
		v := &block[i]
		le.PutUint64(dst[8*i:], uint64(int32(v[0]))|uint64(int32(v[1]))<<16|uint64(int32(v[2]))<<32|uint64(int32(v[3]))<<48)
	}
}
