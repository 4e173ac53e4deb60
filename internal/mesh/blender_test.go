package mesh_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"xfmount/internal/gltf"
	"xfmount/internal/gltf/gltftest"
	"xfmount/internal/mesh"
	"xfmount/internal/mesh/meshtest"
)

func byBlender(t testing.TB, version string, glb []byte) []byte {
	return gltftest.Edit(t, glb, func(d *gltf.Document) { d.Asset.Generator = "Khronos glTF Blender I/O v" + version })
}

// withFlatFace moves a sheet's first vertex onto its second, which leaves the first face without area.
func withFlatFace(part mesh.Part) mesh.Part {
	part.Positions[0] = part.Positions[1]
	part.Normals = slices.Repeat([][3]float32{{0, 0.6, 0.8}}, len(part.Positions))
	return part
}

func TestNormalsThatBlenderCannotKeep(t *testing.T) {
	// The flat face has the vertices 0, 1 and 3. Vertex 4 is next to the last two, and 8 to none.
	turned := func(vertices ...int) mesh.Design {
		part := withFlatFace(meshtest.Sheet(3))
		for _, vertex := range vertices {
			part.Normals[vertex] = [3]float32{1, 0, 0}
		}
		return mesh.Design{Parts: []mesh.Part{part}}
	}
	for name, c := range map[string]struct{ saved, want []int }{
		"no edit":        {[]int{0, 1, 3}, nil},
		"an edit afar":   {[]int{0, 1, 3, 8}, []int{8}},
		"an edit beside": {[]int{0, 1, 3, 4}, []int{1, 3, 4}},
	} {
		f := from(t, turned())
		outcome, err := f.try(byBlender(t, "4.1.62", from(t, turned(c.saved...)).glb()))
		if err != nil || outcome.Changed != (c.want != nil) {
			t.Errorf("%s: %+v, %v", name, outcome, err)
		}
		wantNear(t, "with "+name+", the list of normals", f.contents().Numbers[first+"NORMAL"], from(t, turned(c.want...)).contents().Numbers[first+"NORMAL"], 0.003)
	}
	if outcome, err := from(t, turned()).try(from(t, turned(0)).glb()); err != nil || !outcome.Changed {
		t.Errorf("from another program: %+v, %v", outcome, err)
	}
}

func TestALostNormalMayHideWhichVertexItIs(t *testing.T) {
	edge := func(firstNormal [3]float32) mesh.Design {
		return mesh.Design{Parts: []mesh.Part{{
			Positions: [][3]float32{{}, {}, {1, 0, 0}, {0, 1, 0}},
			UVs:       make([][2]float32, 4),
			Normals:   [][3]float32{firstNormal, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}},
			Indices:   []uint32{0, 1, 2, 1, 2, 3},
		}}}
	}
	saved := byBlender(t, "4.1.62", from(t, backwards(edge([3]float32{0, 1, 0}))).glb())
	if outcome, err := from(t, edge([3]float32{1, 0, 0})).try(saved); err != nil || outcome.Changed {
		t.Errorf("%+v, %v", outcome, err)
	}
}

func TestBlenderMayConfuseVerticesThatAreNearlyAlike(t *testing.T) {
	twins := func(lean, otherLean float32) mesh.Design {
		return mesh.Design{Parts: []mesh.Part{{
			Positions: [][3]float32{{}, {}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}},
			UVs:       make([][2]float32, 5),
			Normals:   [][3]float32{{lean, 0, 1}, {otherLean, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}},
			Indices:   []uint32{0, 2, 3, 1, 3, 4},
		}}}
	}
	for lean, wantEdit := range map[float32]bool{0.005: false, 0.5: true} {
		saved := byBlender(t, "4.1.62", from(t, backwards(twins(lean, 0))).glb())
		if outcome, err := from(t, twins(0, lean)).try(saved); err != nil || outcome.Changed != wantEdit {
			t.Errorf("with normals %g apart swapped: %+v, %v", lean, outcome, err)
		}
	}
}

func TestColoursThatBlenderMixesUp(t *testing.T) {
	sheet := func() mesh.Design { return mesh.Design{Parts: []mesh.Part{meshtest.Sheet(3)}} }
	mixed, own := sheet(), meshtest.Sheet(3)
	for vertex := range own.Colors {
		mixed.Parts[0].Colors[vertex] = own.Colors[own.Indices[vertex]]
	}
	try := func(version string, wantEdit bool) *fixture {
		t.Helper()
		f := from(t, sheet())
		if outcome, err := f.try(byBlender(t, version, from(t, mixed).glb())); err != nil || outcome.Changed != wantEdit {
			t.Errorf("from %s: %+v, %v", version, outcome, err)
		}
		return f
	}
	try("3.4.50", false)
	try("4.1.62", true)

	mixed.Parts[0].UVs[4][0] = 0.25
	if f := try("3.4.50", true); !bytes.Equal(f.stream(0, 3), from(t, sheet()).stream(0, 3)) || f.warnings != "" {
		t.Errorf("an edit of the UVs changes the colours, or warns: %q", f.warnings)
	}
	mixed.Parts[0].Colors[4][2] = 1
	try("3.4.50", true).wantWarning("Vertex domain")
}

// blenderScript exports a GLB again as it is, and then with every edge cut in two.
const blenderScript = `
import sys, numpy
numpy.bool = bool  # the importer of Blender 3.4 still uses it
import bpy, bmesh
for path in sys.argv[sys.argv.index("--") + 1:]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    bpy.ops.export_scene.gltf(filepath=path + ".same.glb", export_tangents=True)
    for data in [o.data for o in bpy.context.scene.objects if o.name.startswith("submesh")]:
        edit = bmesh.new()
        edit.from_mesh(data)
        bmesh.ops.subdivide_edges(edit, edges=edit.edges[:], cuts=1, use_grid_fill=True)
        edit.to_mesh(data)
    bpy.ops.export_scene.gltf(filepath=path)
`

func TestThroughBlender(t *testing.T) {
	if _, err := exec.LookPath("blender"); err != nil {
		gltftest.Missing(t, "Blender")
	}
	d, dir := garment(), t.TempDir()
	d.Parts[1] = withFlatFace(d.Parts[1])
	fixtures := map[string]*fixture{filepath.Join(dir, "garment.glb"): from(t, d), filepath.Join(dir, "morph.glb"): morph(t)}
	blender := exec.Command("blender", "-b", "--factory-startup", "--python-exit-code", "1", "--python-expr", blenderScript, "--")
	for path, f := range fixtures {
		f.must(os.WriteFile(path, f.glb(), 0o600))
		blender.Args = append(blender.Args, path)
	}
	if output, err := blender.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for path, f := range fixtures {
		same, err := os.ReadFile(path + ".same.glb")
		f.must(err)
		if outcome, err := f.try(same); err != nil || outcome.Changed {
			t.Errorf("%s exported unchanged: %+v, %v", path, outcome, err)
		}
		subdivided, err := os.ReadFile(path)
		f.must(err)
		before := f.contents()
		f.save(subdivided)
		after := f.contents()
		if got, was := len(after.Numbers[first+"indices"]), len(before.Numbers[first+"indices"]); got != 4*was {
			t.Errorf("%s has %d indices, want four times %d", path, got, was)
		}
		for _, key := range []string{"joints", first + "targetNames"} {
			if !slices.Equal(after.Names[key], before.Names[key]) {
				t.Errorf("%s: %s are %v, want %v", path, key, after.Names[key], before.Names[key])
			}
		}
	}
}
