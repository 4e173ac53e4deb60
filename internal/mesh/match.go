package mesh

import (
	"maps"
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
			p.origins[i] = c.closest(p.submesh, i, true)
		}
		if p.origins[i] >= 0 {
			p.differences[i], _ = c.compare(p.submesh, i, int(p.origins[i]))
		}
	}
	lostNormals := p.forgiveNormals()
	p.unchanged = p.doubled == p.before.doubled && p.lodMask == p.before.lodMask &&
		slices.Max(p.differences) == 0 && (sameNumbering || c.sameTriangles(lostNormals))
}

// comparer weighs vertices against those of a pair's chunk.
type comparer struct {
	*pair
	grid     grid
	compared []attribute
	// first and next chain the stored vertices that lie in one place.
	first map[[3]float32]int32
	next  []int32
}

func newComparer(p *pair, g grid) *comparer {
	c := &comparer{pair: p, grid: g}
	if !p.old.columns[position].packing.normalized {
		c.grid = grid{}
	}
	for a := range attributeCount {
		// An exporter may leave out colours or UVs unasked, but only a user removes the skin or a shape key.
		removable := a == weights0 || a == garmentOffset
		if (p.has(a) || removable && p.before.has(a)) && (!a.isSkin() || a == weights0) && p.calculated&a.bit() == 0 {
			c.compared = append(c.compared, a)
		}
	}
	return c
}

// place rounds a position as storing it would.
func (c *comparer) place(v vec) [3]float32 {
	v = v.toGame()
	for axis := range 3 {
		if scale := c.grid.scale[axis]; scale != 0 {
			v[axis] = float32(math.RoundToEven(float64((v[axis] - c.grid.offset[axis]) / scale * math.MaxInt16)))
		}
	}
	return v.xyz()
}

func (c *comparer) indexPositions() {
	positions := c.before.values[position]
	c.first, c.next = make(map[[3]float32]int32, len(positions)), make([]int32, len(positions))
	for i, v := range slices.Backward(positions) {
		place := c.place(v)
		c.next[i] = c.first[place] - 1
		c.first[place] = int32(i) + 1
	}
}

// closest returns the stored vertex in the same place that is most like a vertex of s, or -1.
func (c *comparer) closest(s *submesh, vertex int, byTangent bool) int32 {
	best, least := int32(-1), float32(math.MaxFloat32)
	candidate := c.first[c.place(s.values[position][vertex])] - 1
	if candidate < 0 || c.next[candidate] < 0 {
		return candidate
	}
	for tried := 0; candidate >= 0 && tried < maxCoincident; candidate, tried = c.next[candidate], tried+1 {
		_, score := c.compare(s, vertex, int(candidate))
		if byTangent && s.has(tangent) && c.before.has(tangent) {
			score += 1e-6 * s.values[tangent][vertex].distance(c.before.values[tangent][candidate])
		}
		if score < least {
			best, least = candidate, score
		}
	}
	return best
}

// compare gives the attributes in which a vertex of s differs from a stored one, and a measure of how much.
func (c *comparer) compare(s *submesh, vertex, stored int) (differences attributeSet, score float32) {
	for _, a := range c.compared {
		distance, tolerance := c.distance(a, s, vertex, stored)
		if distance <= tolerance {
			score += distance
		} else {
			differences, score = differences|a.bit(), score+1
		}
	}
	return differences, score
}

// The tolerances are about half a stored step, or what a pass through Blender does to a value.
const (
	directionTolerance        = 0.001
	blenderDirectionTolerance = 0.02
	byteTolerance             = 0.5 / 255
	// Blender keeps colours as bytes with a gamma.
	blenderColorTolerance = 1.5 / 255
	// noise is what rounding does to values of about a metre.
	noise = 1e-6
)

func (c *comparer) distance(a attribute, s *submesh, vertex, stored int) (distance, tolerance float32) {
	if (a == weights0 || a == garmentOffset) && s.has(a) != c.before.has(a) {
		return 1, 0
	}
	if a == weights0 {
		return c.skinDistance(s, vertex, stored), byteTolerance
	}
	v, w := s.values[a][vertex], absentValues[a]
	if c.before.has(a) {
		w = c.before.values[a][stored]
	}
	switch a {
	case position:
		if c.place(v) == c.place(w) || c.fromBlender && v.distance(w) <= noise {
			return 0, 0
		}
		return 1, 0
	case normal, tangent:
		return v.distance(w), c.either(directionTolerance, blenderDirectionTolerance)
	case color:
		if c.lacksAlpha {
			v[3] = w[3]
		}
		return v.distance(w), c.either(byteTolerance, blenderColorTolerance)
	case uv0, uv1, garmentOffset:
		return halfDistance(v, w, a == uv0), noise
	default:
		return v.distance(w), byteTolerance
	}
}

// absentValues is what a chunk has where it stores nothing.
var absentValues = [attributeCount]vec{garmentWeight: {3: 1}, garmentCap: {3: 1}}

func (p *pair) either(exact, blender float32) float32 {
	if p.fromBlender {
		return blender
	}
	return exact
}

// halfDistance is how far v is from w in the components that would be stored as other half floats.
func halfDistance(v, w vec, flipped bool) (distance float32) {
	if v == w {
		return 0
	}
	if flipped {
		v[1], w[1] = 1-v[1], 1-w[1]
	}
	for k := range v {
		if toHalf(v[k]) != toHalf(w[k]) {
			distance = max(distance, abs(v[k]-w[k]))
		}
	}
	return distance
}

func (c *comparer) skinDistance(s *submesh, vertex, stored int) float32 {
	var room [2][maxInfluences]influence
	now, before := s.influences(room[0][:0], vertex), c.before.influences(room[1][:0], stored)
	if c.fromBlender && !s.has(weights1) && len(before) > 4 {
		return now.distanceFromCut(before)
	}
	if distance := now.distance(before); distance <= byteTolerance {
		return distance
	}
	return now.rounded().distance(before) // an earlier import of the same file stored that
}

// sameTriangles compares the faces, whatever their order and first corner.
func (c *comparer) sameTriangles(lostNormals []int) bool {
	// Stored vertices that the saved attributes cannot tell apart count as one.
	classes := make([]uint16, c.before.vertexCount())
	stored := *c.before
	for _, a := range c.compared {
		if !stored.has(a) {
			stored.values[a] = slices.Repeat([]vec{absentValues[a]}, len(classes))
		}
	}
	for i := range classes {
		classes[i] = uint16(c.closest(&stored, i, false))
	}
	// Nor can a vertex without its normal be told from the others in its place.
	for _, vertex := range lostNormals {
		first := c.first[c.place(c.values[position][vertex])] - 1
		for i, tried := first, 0; i >= 0 && tried < maxCoincident; i, tried = c.next[i], tried+1 {
			if differences, _ := c.compare(c.submesh, vertex, int(i)); differences&^normal.bit() == 0 {
				classes[i] = classes[c.origins[vertex]]
			}
		}
	}
	return maps.Equal(
		triangleSet(c.triangles, func(vertex uint16) uint16 { return classes[c.origins[vertex]] }),
		triangleSet(c.before.triangles, func(vertex uint16) uint16 { return classes[vertex] }))
}

// triangleSet leaves out triangles with a repeated corner, as Blender does.
func triangleSet(triangles []triangle, class func(uint16) uint16) map[triangle]bool {
	set := make(map[triangle]bool, len(triangles))
	for _, t := range triangles {
		a, b, c := class(t[0]), class(t[1]), class(t[2])
		for a > b || a > c {
			a, b, c = b, c, a
		}
		if a != b && b != c && c != a {
			set[triangle{a, b, c}] = true
		}
	}
	return set
}
