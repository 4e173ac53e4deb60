package mesh

import (
	"slices"
	"strings"
)

// exporter says what the program that wrote a GLB does to a mesh unasked.
type exporter struct {
	// fromBlender is set for files whose tangents and morph normals Blender has
	// calculated afresh, so that a difference in those alone is no edit.
	fromBlender bool
	// mixesColors is set for Blender 3.4, which gives vertex n the colour of corner n
	// unless the colours have been converted to belong to vertices.
	mixesColors bool
}

func exporterOf(generator string) exporter {
	return exporter{strings.Contains(generator, "Blender"), strings.Contains(generator, "Blender I/O v3.4.")}
}

// forgiveNormals takes back the differences in normals at the corners of faces without
// area, where Blender can keep none. They stay where the surface next to them has changed.
// It returns the vertices concerned.
func (p *pair) forgiveNormals() (vertices []int) {
	if !p.fromBlender || !p.differs(normal) {
		return nil
	}
	lost := make([]bool, p.vertexCount())
	for _, t := range p.triangles {
		if p.faceNormal(t) == (vec{}) {
			lost[t[0]], lost[t[1]], lost[t[2]] = true, true, true
		}
	}
	edited := func(vertex uint16) bool {
		return p.differences[vertex]&position.bit() != 0 || p.differences[vertex]&normal.bit() != 0 && !lost[vertex]
	}
	forgiven := slices.Clone(lost)
	for _, t := range p.triangles {
		if slices.ContainsFunc(t[:], edited) {
			forgiven[t[0]], forgiven[t[1]], forgiven[t[2]] = false, false, false
		}
	}
	for vertex := range forgiven {
		if forgiven[vertex] && !p.inherits(vertex, normal) {
			p.differences[vertex] &^= normal.bit()
			vertices = append(vertices, vertex)
		}
	}
	return vertices
}

// unmixColors traces the submesh again, to the chunk as Blender 3.4 exports it.
// If that explains its colours, the user has not painted.
func (p *pair) unmixColors(g grid) {
	if !p.repainted() || !p.before.has(color) {
		return
	}
	mixed := *p
	mixed.before = new(*p.before)
	mixed.before.values[color] = p.before.mixedColors()
	if mixed.trace(g); !mixed.repainted() {
		p.origins, p.differences, p.unchanged = mixed.origins, mixed.differences, mixed.unchanged
	}
}

// repainted tells whether a vertex has another colour than its origin.
func (p *pair) repainted() bool {
	for vertex, origin := range p.origins {
		if origin >= 0 && !p.inherits(vertex, color) {
			return true
		}
	}
	return false
}

// mixedColors gives vertex n the colour of corner n. Blender counts only
// the vertices in use, and the faces with three different ones, each once.
func (s *submesh) mixedColors() []vec {
	used, seen := make([]bool, s.vertexCount()), map[triangle]bool{}
	var corners []uint16
	for _, t := range s.triangles {
		used[t[0]], used[t[1]], used[t[2]] = true, true, true
		sorted := t
		if slices.Sort(sorted[:]); sorted[0] != sorted[1] && sorted[1] != sorted[2] && !seen[sorted] {
			corners, seen[sorted] = append(corners, t[:]...), true
		}
	}
	colors := slices.Clone(s.values[color])
	for vertex := range colors {
		if used[vertex] && len(corners) > 0 {
			colors[vertex], corners = s.values[color][corners[0]], corners[1:]
		}
	}
	return colors
}

// takesMixedColors tells whether the result gets colours that the exporter may have misplaced.
func (p *pair) takesMixedColors() bool {
	colors := p.values[color]
	return p.mixesColors && p.differs(color) && slices.ContainsFunc(colors, func(c vec) bool { return c != colors[0] })
}
