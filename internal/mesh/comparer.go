package mesh

import (
	"iter"
	"maps"
	"math"
	"slices"
)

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

// storedAt yields the first of the stored vertices that lie in a place, in order.
func (c *comparer) storedAt(v vec) iter.Seq[int] {
	return func(yield func(int) bool) {
		vertex := c.first[c.place(v)] - 1
		for tried := 0; vertex >= 0 && tried < maxCoincident && yield(int(vertex)); tried++ {
			vertex = c.next[vertex]
		}
	}
}

// closest returns the stored vertex in the same place that is most like a saved one, or -1.
func (c *comparer) closest(vertex int) int32 {
	best, least := -1, float32(math.MaxFloat32)
	for candidate := range c.storedAt(c.values[position][vertex]) {
		if best < 0 && c.next[candidate] < 0 {
			return int32(candidate)
		}
		_, score := c.compare(c.submesh, vertex, candidate)
		if c.has(tangent) && c.before.has(tangent) {
			score += 1e-6 * c.values[tangent][vertex].distance(c.before.values[tangent][candidate])
		}
		if score < least {
			best, least = candidate, score
		}
	}
	return int32(best)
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
	classes := c.classes(lostNormals)
	return maps.Equal(
		triangleSet(c.triangles, func(vertex uint16) uint16 { return classes[c.origins[vertex]] }),
		triangleSet(c.before.triangles, func(vertex uint16) uint16 { return classes[vertex] }))
}

// classes gives one number to the stored vertices that the saved attributes cannot tell apart.
func (c *comparer) classes(lostNormals []int) []uint16 {
	classes := make([]uint16, c.before.vertexCount())
	stored := *c.before
	for _, a := range c.compared {
		if !stored.has(a) {
			stored.values[a] = slices.Repeat([]vec{absentValues[a]}, len(classes))
		}
	}
	for vertex := range classes {
		classes[vertex] = uint16(vertex)
		for other := range c.storedAt(stored.values[position][vertex]) {
			if other >= vertex {
				break
			}
			if differences, _ := c.compare(&stored, vertex, other); differences == 0 {
				classes[vertex] = classes[other]
				break
			}
		}
	}
	for _, vertex := range lostNormals {
		for other := range c.storedAt(c.values[position][vertex]) {
			if differences, _ := c.compare(c.submesh, vertex, other); differences&^normal.bit() == 0 {
				classes[other] = classes[c.origins[vertex]]
			}
		}
	}
	return classes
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
