package mesh

import (
	"math"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

// submesh is decoded geometry, from a GLB or from a chunk.
type submesh struct {
	name string
	// number is the one in the name, or unnumbered.
	number, lodMask int
	doubled         bool
	// values is nil for an attribute that is not there.
	values    [attributeCount][]vec
	triangles []triangle
	shapes    []shape
	// lacksAlpha is set if the colours came without one.
	lacksAlpha bool
}

const unnumbered = math.MaxInt

// shape is a morph target of one submesh. Its name may be empty, and any of its deltas nil.
type shape struct {
	name   string
	deltas [len(morphAttributes)][]vec
}

func (s *submesh) vertexCount() int     { return len(s.values[position]) }
func (s *submesh) has(a attribute) bool { return s.values[a] != nil }

// tidy gives attributes the form in which a chunk decodes them.
func (s *submesh) tidy() {
	update := func(a attribute, f func(vec) vec) {
		for i, v := range s.values[a] {
			s.values[a][i] = f(v)
		}
	}
	update(position, func(v vec) vec { return fromXYZ(v.xyz()) })
	update(normal, func(v vec) vec { return v.unitOr(vec{1: 1}) })
	update(tangent, func(v vec) vec { return signed(v.unitOr(vec{1}), v[3] < 0) })
	update(garmentWeight, func(v vec) vec { return vec{v[0], 0, 0, 1} })
	update(garmentCap, func(v vec) vec { return vec{float32(math.Round(float64(v[0]))), 0, 0, 1} })
	update(simulated, func(v vec) vec {
		if v[0] > 0.01 {
			return vec{1}
		}
		return vec{}
	})
}

func (s *submesh) setTriangles(indices []uint32) error {
	if len(indices) < 3 {
		return fault.Malformedf("it has no faces: delete the object")
	}
	if highest := slices.Max(indices); int64(highest) >= int64(s.vertexCount()) {
		return fault.Malformedf("a triangle uses vertex %d of %d", highest, s.vertexCount())
	}
	s.triangles = make([]triangle, len(indices)/3)
	for i := range s.triangles {
		s.triangles[i] = triangle{uint16(indices[3*i]), uint16(indices[3*i+1]), uint16(indices[3*i+2])}
	}
	return nil
}

// transform bakes an object's placement into its vertices.
func (s *submesh) transform(m gltf.Matrix) error {
	if m == gltf.Identity() {
		return nil
	}
	matrices := [len(morphAttributes)]gltf.Matrix{position: m, normal: m.ForNormals(), tangent: m.ForDirections()}
	mirrored := m.Determinant() < 0
	for _, shape := range s.shapes {
		for _, a := range morphAttributes {
			if !transformDeltas(shape.deltas[a], s.values[a], matrices[a].ForDirections(), a != position) {
				return fault.Malformedf("the object's scale is too large")
			}
		}
	}
	for _, a := range morphAttributes {
		for i, v := range s.values[a] {
			moved := fromXYZ(matrices[a].Point(v.xyz()))
			if !moved.isFinite() {
				return fault.Malformedf("the object's scale or location is too large")
			}
			s.values[a][i] = signed(moved, v[3] < 0 != mirrored)
		}
	}
	if mirrored {
		for i, t := range s.triangles {
			s.triangles[i] = t.reversed()
		}
	}
	s.tidy()
	return nil
}

// transformDeltas keeps the deltas of directions in proportion to their base values, which stay unit vectors.
func transformDeltas(deltas, base []vec, m gltf.Matrix, directions bool) (finite bool) {
	for i, delta := range deltas {
		deltas[i] = fromXYZ(m.Point(delta.xyz()))
		if directions && base != nil {
			deltas[i] = deltas[i].over(max(fromXYZ(m.Point(base[i].xyz())).length(), 1e-9))
		}
		if !deltas[i].isFinite() {
			return false
		}
	}
	return true
}
