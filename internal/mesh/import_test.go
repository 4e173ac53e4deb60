package mesh_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
	"xfmount/internal/gltf/gltftest"
	"xfmount/internal/mesh"
	"xfmount/internal/mesh/meshtest"
)

func moveLastObject(d *gltf.Document) {
	if len(d.Nodes) > 0 {
		d.Nodes[len(d.Nodes)-1].Translation = &[3]float32{0, 2, 0}
	}
}

func object(d *gltf.Document, submesh int) *gltf.Node {
	return &d.Nodes[len(d.Nodes)-len(d.Meshes)+submesh]
}

func without(attributes ...string) func(*gltf.Document) {
	return func(d *gltf.Document) {
		for _, m := range d.Meshes {
			maps.DeleteFunc(m.Primitives[0].Attributes, func(name string, _ int) bool { return slices.Contains(attributes, name) })
		}
	}
}

// backwards numbers a design's vertices and triangles the other way round.
func backwards(d mesh.Design) mesh.Design {
	for _, part := range d.Parts {
		slices.Reverse(part.Positions)
		slices.Reverse(part.Normals)
		slices.Reverse(part.UVs)
		slices.Reverse(part.Colors)
		slices.Reverse(part.Weights)
		slices.Reverse(part.Indices)
		for corners := range slices.Chunk(part.Indices, 3) {
			last := uint32(len(part.Positions) - 1)
			corners[0], corners[1], corners[2] = last-corners[1], last-corners[0], last-corners[2]
		}
	}
	return d
}

func TestTheSameContentIsNoEdit(t *testing.T) {
	for name, f := range specimens(t) {
		for form, glb := range map[string][]byte{
			"as it is":         f.glb(),
			"with less":        f.edited(without("TANGENT", "NORMAL", "COLOR_0", "TEXCOORD_1", "_GARMENTSUPPORTCAP")),
			"renamed, swapped": f.edited(renameAndSwap),
		} {
			if outcome, err := f.try(glb); err != nil || outcome.Changed || f.warnings != "" {
				t.Errorf("%s %s: %+v, %v, %q", name, form, outcome, err, f.warnings)
			}
		}
	}
	if outcome, err := from(t, garment()).try(from(t, backwards(garment())).glb()); err != nil || outcome.Changed {
		t.Errorf("renumbered: %+v, %v", outcome, err)
	}
}

func renameAndSwap(d *gltf.Document) {
	for i := range d.Meshes {
		object(d, i).Name += ".001"
	}
	if len(d.Meshes) > 1 {
		*object(d, 0), *object(d, 1) = *object(d, 1), *object(d, 0)
	}
}

func TestUntouchedVerticesKeepTheirBits(t *testing.T) {
	f := from(t, garment())
	f.patch(func(root *cr2w.Value) { // normals, weights and spare bits that no import would write
		buffer := blobOf(root).Field("renderBuffer")
		data := slices.Clone(f.bytes(buffer))
		for vertex := range 9 {
			data[24*vertex+6], data[24*vertex+12] = 0, 99
			data[int(chunkOf(root, 0).At("chunkVertices", "byteOffsets").Index(2).Uint(0))+8*vertex+3] ^= 0x44
		}
		buffer.SetBytes(data)
	})
	before := *f
	f.save(f.nudged(0, "POSITION", 0, 0.25))
	for chunk := range 3 {
		for stream := range 4 {
			got, want := f.stream(chunk, stream), before.stream(chunk, stream)
			if chunk == 0 && stream == 0 {
				got, want = got[8:], want[8:]
			}
			if !bytes.Equal(got, want) {
				t.Errorf("stream %d of chunk %d changed", stream, chunk)
			}
		}
	}
	wantNear(t, "the moved vertex", f.contents().Numbers[first+"POSITION"][:1], []float32{0.25}, 1e-4)
}

func TestDataThatAGLBCannotCarry(t *testing.T) {
	light := pack[float32](1, 2, 3, 4, 5, 6, 7, 8, 9)
	f := from(t, meshtest.Static()).moveToStream4(0, "PS_LightBlockerIntensity", "PT_Float1", 4, light)
	d := backwards(meshtest.Static())
	d.Parts[0].Colors[0][0] = 0.5
	f.save(from(t, d).glb())
	if got := f.stream(0, 4); !bytes.Equal(got, pack[float32](9, 8, 7, 6, 5, 4, 3, 2, 1)) || f.warnings != "" {
		t.Errorf("after painting, the hidden stream is % x, with the warnings %q", got, f.warnings)
	}
	d.Parts[0] = meshtest.Sheet(6)
	if f.save(from(t, d).glb()); len(f.stream(0, 4)) > 0 {
		t.Error("new vertices have a hidden stream")
	}
	f.wantWarning("submesh_00_LOD_1 loses data that a GLB cannot carry (LightBlockerIntensity)")
}

func TestSubmeshesKeepTheirMaterials(t *testing.T) {
	f := from(t, meshtest.Static())
	last := f.stream(2, 0)
	f.save(f.edited(func(d *gltf.Document) { object(d, 1).Mesh = nil }))
	wantNames(t, f.contents().Names["submesh_01_LOD_1 materialNames"], "c")
	if f.wantWarning("submesh 2 is now number 1"); !bytes.Equal(f.stream(1, 0), last) {
		t.Error("the remaining submesh changed")
	}
	f.save(f.edited(func(d *gltf.Document) { d.Nodes = append(d.Nodes, gltf.Node{Name: "Cube", Mesh: new(0)}) }))
	wantNames(t, f.contents().Names["meshes"], "submesh_00_LOD_1 submesh_01_LOD_1 submesh_02_LOD_1")
	f.wantWarning("2 chunkMaterials for 3 submeshes")
}

func TestOtherLevelsGoUnlessTheyAreInTheGLB(t *testing.T) {
	f := from(t, levels())
	f.opts.AllLODs = true
	f.save(f.edited(moveLastObject))
	wantNames(t, f.contents().Names["meshes"], "submesh_00_LOD_2 submesh_01_LOD_1_doubled submesh_02_LOD_1")
	f.opts.AllLODs = false
	f.save(f.edited(moveLastObject))
	f.wantWarning("LODs")
	wantNames(t, f.contents().Names["submesh_00_LOD_1_doubled materialNames"], "b")
	if got := f.file().Root().Field("lodLevelInfo").Len(); got != 1 {
		t.Errorf("there are %d distances for one level", got)
	}
}

func TestObjectTransformsAreApplied(t *testing.T) {
	f := from(t, meshtest.Static())
	before := f.contents().Numbers
	f.save(f.edited(func(d *gltf.Document) {
		object(d, 0).Scale = &[3]float32{-1, 1, 1}
		d.Nodes = append(d.Nodes, gltf.Node{Children: []int{0}, Translation: &[3]float32{0, 5, 0}})
	}))
	got, normal := f.contents().Numbers, before[first+"NORMAL"]
	wantNear(t, "a position", got[first+"POSITION"][3:5], []float32{-0.5, 5}, 1e-3)
	wantNear(t, "a mirrored triangle", got[first+"indices"][:3], []float32{1, 0, 3}, 0)
	wantNear(t, "a normal", got[first+"NORMAL"][:3], []float32{-normal[0], normal[1], normal[2]}, 0.003)
	wantNear(t, "a tangent", got[first+"TANGENT"][:4], []float32{-1, 0, 0, -1}, 0.25)
}

func TestBonesAreMatchedByName(t *testing.T) {
	f, d := from(t, meshtest.Skinned()), meshtest.Skinned()
	before := f.contents()
	d.Bones[0], d.Bones[1].Position = mesh.Bone{Name: "tail", Position: [3]float32{1, 2, 3}}, [3]float32{9, 9, 9}
	f.save(from(t, d).glb())
	f.wantWarning("bone1 is in another place")
	got := f.contents()
	wantNames(t, got.Names["joints"][9:], "bone9 tail")
	wantNear(t, "the joints", got.Numbers["rig translations"], append(before.Numbers["rig translations"], 1, 2, 3), 1e-6)
	wantNear(t, "a vertex's joints", got.Numbers[first+"JOINTS_0"][:2], []float32{1, 10}, 0)
	if reach := f.file().Root().Field("boneVertexEpsilons").Index(10).Float(0); reach < 3 || reach > 4 {
		t.Errorf("the new bone reaches %g m", reach)
	}
}

func TestStoredWeightsAddUp(t *testing.T) {
	d := meshtest.Skinned()
	d.Parts[0] = meshtest.Weighted(d.Parts[0], 10)
	for vertex := range slices.Chunk(from(t, d).stream(0, 0), 24) {
		sum := 0
		for _, weight := range vertex[16:] {
			sum += int(weight)
		}
		if sum != 255 || slices.Min(vertex[16:]) < 14 {
			t.Errorf("the weights % d are not the eight largest, out of 255", vertex[16:])
		}
	}
}

func TestGarmentSupport(t *testing.T) {
	f := from(t, meshtest.Skinned())
	f.save(from(t, garment()).glb())
	f.save(f.nudged(0, "_GARMENTSUPPORTCAP", 4*3, 0.5))
	wantNear(t, "a cap", f.contents().Numbers[first+"_GARMENTSUPPORTCAP"][12:13], []float32{1}, 0)
	if caps := f.file().Root().Field("parameters").Index(0).Field("chunkCapVertices").Index(0); caps.Len() != 1 || caps.Index(0).Uint(0) != 3 {
		t.Errorf("the cap vertices are %v, want only 3", caps)
	}
	f.save(from(t, meshtest.Skinned()).glb())
	if f.wantWarning("garment support is now off"); f.file().Root().Field("parameters").Len() != 0 {
		t.Error("the garment parameters are still there")
	}
	f.save(gltftest.Edit(t, from(t, garment()).glb(), without("JOINTS_0", "WEIGHTS_0")))
	if f.wantWarning("lost its bone weights"); chunkOf(f.file().Root(), 0).Field("vertexFactory").Uint(0) != 2 {
		t.Error("a submesh without a skin is not static")
	}
}

func TestMorphTargetsAreMatchedByName(t *testing.T) {
	f := morph(t)
	glb := f.edited(func(d *gltf.Document) {
		slices.Reverse(d.Meshes[0].Primitives[0].Targets)
		d.Meshes[0].Extras = json.RawMessage(`{"targetNames":["b_eyes.001","a_eyes"]}`)
	})
	want := f.contents().Numbers[first+"targets POSITION"]
	want[27+4] = 0.3
	f.save(nudge(t, glb, gltftest.Parse(t, glb).Meshes[0].Primitives[0].Targets[0]["POSITION"], 4, 0.3))
	wantNear(t, "deltas", f.contents().Numbers[first+"targets POSITION"], want, 1e-6)
}

func TestAMorphTargetKeepsItsSkinWithoutTheBaseMesh(t *testing.T) {
	f := morph(t)
	open, want := f.opts.Open, f.contents().Numbers[first+"WEIGHTS_0"]
	f.opts.Open = nil
	f.save(f.nudged(0, "POSITION", 0, 0.1))
	_, err := f.try(gltftest.Edit(t, f.nudged(0, "POSITION", 0, 0.1), func(d *gltf.Document) { d.Accessors[*d.Meshes[0].Primitives[0].Indices].Count = 3 }))
	wantRefusal(t, err, "submesh_00_LOD_1", `test\base.mesh`)
	f.opts.Open = open
	wantNear(t, "weights", f.contents().Numbers[first+"WEIGHTS_0"], want, 0)
}

func TestRefusalsNameTheSubmeshAndTheCure(t *testing.T) {
	primitive := func(d *gltf.Document) *gltf.Primitive { return &d.Meshes[1].Primitives[0] }
	named := func(extras string) func(*gltf.Document) {
		return func(d *gltf.Document) { d.Meshes[1].Extras = json.RawMessage(extras) }
	}
	for cure, c := range map[string]struct {
		*fixture
		change func(*gltf.Document)
	}{
		"split it":           {from(t, garment()), func(d *gltf.Document) { d.Accessors[primitive(d).Attributes["POSITION"]].Count = 70000 }},
		"separate it":        {from(t, garment()), func(d *gltf.Document) { d.Meshes[1].Primitives = slices.Repeat(d.Meshes[1].Primitives, 2) }},
		"plain triangles":    {from(t, garment()), func(d *gltf.Document) { primitive(d).Mode = new(1) }},
		"apply or delete it": {from(t, garment()), named(`{"targetNames":["Key 1"]}`)},
		"delete or rename":   {morph(t), named(`{"targetNames":["a_eyes","Key 1"]}`)},
		"all the shape keys": {morph(t), func(d *gltf.Document) { primitive(d).Targets = primitive(d).Targets[:1] }},
		"with Skinning on": {morph(t), func(d *gltf.Document) {
			object(d, 1).Skin, d.Accessors[*primitive(d).Indices].Count, object(d, 1).Scale = nil, 3, &[3]float32{2, 2, 2}
		}},
		"transfer weights": {from(t, garment()), func(d *gltf.Document) { d.Accessors[primitive(d).Attributes["WEIGHTS_0"]].BufferView = nil }},
		"unwrap it": {from(t, meshtest.Static()), func(d *gltf.Document) {
			object(d, 1).Scale = &[3]float32{2, 2, 2}
			delete(primitive(d).Attributes, "TEXCOORD_0")
		}},
	} {
		_, err := c.try(c.edited(c.change))
		wantRefusal(t, err, "submesh_01_LOD_1", cure)
	}
	_, err := from(t, garment()).try(from(t, mesh.Design{}).glb())
	wantRefusal(t, err, "no mesh objects")
}

func TestAStaleGLBRevertsNothing(t *testing.T) {
	f := from(t, meshtest.Static())
	served, stale, edited := f.file(), f.glb(), f.nudged(0, "POSITION", 0, 0.1)
	f.patch(func(root *cr2w.Value) { root.Field("appearances").Index(0).Set("name", cr2w.Name("red")) })
	step := func(glb []byte, want mesh.Outcome) {
		t.Helper()
		if got, err := f.try(glb, served); err != nil || got != want {
			t.Errorf("got %+v (%v), want %+v", got, err, want)
		}
	}
	step(f.edited(moveLastObject), mesh.Outcome{Changed: true})
	step(stale, mesh.Outcome{})
	step(edited, mesh.Outcome{Changed: true, Overlaps: true})
	if name := f.file().Root().Field("appearances").Index(0).Field("name").Text(""); name != "red" {
		t.Errorf("the appearance is called %s again", name)
	}
}

func FuzzImport(f *testing.F) {
	targets := specimens(f)
	kinds := slices.Sorted(maps.Keys(targets))
	for i, kind := range kinds {
		for _, other := range kinds {
			f.Add(uint8(i), targets[other].edited(moveLastObject))
		}
		f.Add(uint8(i), targets[kind].glb())
		f.Add(uint8(i), byBlender(f, "3.4.50", targets[kind].glb()))
	}
	f.Fuzz(func(t *testing.T, kind uint8, glb []byte) {
		target := *targets[kinds[int(kind)%len(kinds)]]
		target.t, target.opts.Warn = t, nil
		if outcome, err := target.try(glb); err == nil && outcome.Changed {
			target.contents() // what was imported must export
		}
	})
}
