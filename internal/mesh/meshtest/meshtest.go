// Package meshtest makes small meshes for tests.
package meshtest

import (
	"fmt"
	"math"
	"testing"

	"xfmount/compression"
	"xfmount/internal/mesh"
)

// boneCount is how many bones a Skinned design has.
const boneCount = 10

// Sheet is an upright, rippled square metre of side by side vertices, which faces +Z.
func Sheet(side int) (part mesh.Part) {
	for i := range side * side {
		x, y := float32(i%side)/float32(side-1), float32(i/side)/float32(side-1)
		part.Positions = append(part.Positions, [3]float32{x, y, float32(math.Sin(float64(3*x+2*y))) / 10})
		part.UVs = append(part.UVs, [2]float32{x, 1 - y})
		part.Colors = append(part.Colors, [4]float32{x, y, 0.5, 0.25})
		if at, up := uint32(i), uint32(side); x < 1 && y < 1 {
			part.Indices = append(part.Indices, at, at+1, at+up, at+1, at+up+1, at+up)
		}
	}
	return part
}

// Weighted binds each vertex of a part to some of the bones of a Skinned design.
func Weighted(part mesh.Part, influences int) mesh.Part {
	part.Weights = make([][]mesh.Weight, len(part.Positions))
	for vertex := range part.Weights {
		for k := range influences {
			part.Weights[vertex] = append(part.Weights[vertex], mesh.Weight{Bone: (vertex + k) % boneCount, Share: float32(1 + k)})
		}
	}
	return part
}

// Static is three sheets of 9, 16 and 25 vertices, with the materials a, b and c.
func Static() mesh.Design {
	d := mesh.Design{Appearances: []mesh.Appearance{{Name: "default", Materials: []string{"a", "b", "c"}}}}
	for i, name := range d.Appearances[0].Materials {
		d.Parts = append(d.Parts, Sheet(3+i))
		d.Materials = append(d.Materials, mesh.Material{Name: name, Path: `test\` + name + ".mi"})
	}
	return d
}

// Skinned is Static with bones, of which the sheets' vertices have two, four and six.
func Skinned() mesh.Design {
	d := Static()
	for i := range boneCount {
		d.Bones = append(d.Bones, mesh.Bone{Name: fmt.Sprint("bone", i), Position: [3]float32{0.5, float32(i) / boneCount, 0.1}})
	}
	for i, part := range d.Parts {
		d.Parts[i] = Weighted(part, 2+2*i)
	}
	return d
}

// Build returns the resource of a design.
func Build(t testing.TB, d mesh.Design) []byte {
	t.Helper()
	file, err := mesh.Build(d)
	if err != nil {
		t.Fatal(err)
	}
	resource, err := file.Save(compression.Fast)
	if err != nil {
		t.Fatal(err)
	}
	return resource
}
