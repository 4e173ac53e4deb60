package mesh

import "math"

// signed gives a tangent its handedness.
func signed(v vec, negative bool) vec {
	if v[3] = 1; negative {
		v[3] = -1
	}
	return v
}

// faceNormal is as long as twice the face's area.
func (s *submesh) faceNormal(t triangle) vec {
	positions := s.values[position]
	return positions[t[1]].sub(positions[t[0]]).cross(positions[t[2]].sub(positions[t[0]]))
}

// smoothNormals averages the faces around each vertex, weighted by their area.
func (s *submesh) smoothNormals() []vec {
	normals := make([]vec, s.vertexCount())
	for _, t := range s.triangles {
		face := s.faceNormal(t)
		for _, vertex := range t {
			normals[vertex] = normals[vertex].add(face)
		}
	}
	for i, n := range normals {
		normals[i] = n.unitOr(vec{1: 1})
	}
	return normals
}

// tangents follows the first texture coordinates across the surface. It weights faces by their
// corner angles as MikkTSpace does, which normal maps are baked for, but splits no vertices.
func (s *submesh) tangents(normals []vec) []vec {
	// A vertex on a mirror line has faces of both handednesses, which would cancel out.
	sums := make([][2]vec, s.vertexCount())
	if s.has(uv0) {
		for _, t := range s.triangles {
			s.addFaceTangent(sums, normals, t)
		}
	}
	tangents := make([]vec, len(sums))
	for i, sum := range sums {
		side := 0
		if sum[1].length() > sum[0].length() {
			side = 1
		}
		tangents[i] = signed(sum[side].unitOr(anyPerpendicular(normals[i])), side == 1)
	}
	return tangents
}

func (s *submesh) addFaceTangent(sums [][2]vec, normals []vec, t triangle) {
	positions, uvs := s.values[position], s.values[uv0]
	edge1, edge2 := positions[t[1]].sub(positions[t[0]]), positions[t[2]].sub(positions[t[0]])
	step1, step2 := uvs[t[1]].sub(uvs[t[0]]), uvs[t[2]].sub(uvs[t[0]])
	// glTF's v points down the texture, so a face that is not mirrored has a negative area.
	area := float32(step1[0]*step2[1]) - float32(step2[0]*step1[1])
	if area == 0 {
		return
	}
	along, side := edge1.times(step2[1]).sub(edge2.times(step1[1])), 1
	if area < 0 {
		along, side = along.times(-1), 0
	}
	for corner, vertex := range t {
		flat := func(v vec) vec { return v.sub(normals[vertex].times(normals[vertex].dot(v))).unitOr(vec{}) }
		next, previous := positions[t[(corner+1)%3]].sub(positions[vertex]), positions[t[(corner+2)%3]].sub(positions[vertex])
		angle := float32(math.Acos(float64(clamp(flat(next).dot(flat(previous)), -1, 1))))
		sums[vertex][side] = sums[vertex][side].add(flat(along).times(angle))
	}
}

func anyPerpendicular(normal vec) vec { return vec{1: 1}.cross(normal).unitOr(vec{1}) }
