package mesh

import (
	"math"
	"slices"
)

// attributeSet has a bit for each attribute. The bit of weights0 stands for the whole skin.
type attributeSet uint16

func (a attribute) bit() attributeSet {
	if a.isSkin() {
		a = weights0
	}
	return 1 << a
}

// pair is a saved submesh with the chunk that it replaces.
//
// Blender renumbers and splits vertices, so each saved vertex is traced to a
// stored one, its origin. Whatever the two have in common keeps its stored bits.
type pair struct {
	*submesh
	// old and before, its decoded form, are nil for a new submesh.
	old    *chunk
	before *submesh
	// origins has -1 for a new vertex.
	origins []int32
	// differences says in what each vertex differs from its origin.
	differences []attributeSet
	// calculated are attributes that the user did not author. They never differ by themselves.
	calculated attributeSet
	unchanged  bool
	exporter
}

// keep pairs a chunk with itself.
func (m *model) keep(c *chunk) *pair {
	s := m.submesh(c)
	m.decode(s, c)
	p := &pair{submesh: s, old: c, before: s, unchanged: true, differences: make([]attributeSet, s.vertexCount())}
	p.origins = make([]int32, s.vertexCount())
	for i := range p.origins {
		p.origins[i] = int32(i)
	}
	return p
}

// submesh returns a chunk as a GLB shows it, but for the vertices, which decode adds.
func (m *model) submesh(c *chunk) *submesh {
	s := &submesh{number: c.index, lodMask: c.lodMask}
	if !c.isEmpty() {
		var indices []byte
		indices, s.doubled = m.shownIndices(c)
		s.triangles = make([]triangle, len(indices)/triangleSize)
		for i := range s.triangles {
			s.triangles[i] = triangleAt(indices, i)
		}
	}
	s.name = submeshName(c, s.doubled)
	return s
}

func (m *model) decode(s *submesh, c *chunk) {
	for a := range attributeCount {
		s.values[a] = m.values(c, a)
	}
}

// isTraced tells whether every vertex has an origin.
func (p *pair) isTraced() bool { return p.old != nil && !slices.Contains(p.origins, -1) }

// differs tells whether any vertex differs from its origin in an attribute.
func (p *pair) differs(a attribute) bool {
	return slices.ContainsFunc(p.differences, func(d attributeSet) bool { return d&a.bit() != 0 })
}

// trace finds the origins and the differences.
func (p *pair) trace(g grid) {
	count := p.vertexCount()
	p.origins, p.differences = slices.Repeat([]int32{-1}, count), slices.Repeat([]attributeSet{math.MaxUint16}, count)
	if p.old == nil {
		return
	}
	c := newComparer(p, g)
	sameNumbering := count == p.before.vertexCount() && slices.Equal(p.triangles, p.before.triangles)
	if !sameNumbering {
		c.indexPositions()
	}
	for i := range count {
		if p.origins[i] = int32(i); !sameNumbering {
			p.origins[i] = c.closest(i)
		}
		if p.origins[i] >= 0 {
			p.differences[i], _ = c.compare(p.submesh, i, int(p.origins[i]))
		}
	}
	lostNormals := p.forgiveNormals()
	p.unchanged = p.doubled == p.before.doubled && p.lodMask == p.before.lodMask &&
		slices.Max(p.differences) == 0 && (sameNumbering || c.sameTriangles(lostNormals))
}
