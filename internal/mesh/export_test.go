package mesh_test

import (
	"errors"
	"io/fs"
	"math"
	"slices"
	"testing"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/gltf/gltftest"
	"xfmount/internal/mesh"
	"xfmount/internal/mesh/meshtest"
)

func TestExportsAreValid(t *testing.T) {
	validate := gltftest.Validator(t)
	for name, f := range specimens(t) {
		validate(name, f.glb())
	}
}

func flat(rows [][3]float32) (values []float32) {
	for _, row := range rows {
		values = append(values, row[:]...)
	}
	return values
}

func TestADesignComesBack(t *testing.T) {
	d := garment()
	f := from(t, d)
	got := f.contents()
	wantNames(t, got.Names["submesh_02_LOD_1 materialNames"], "c")
	wantNear(t, "positions", got.Numbers[first+"POSITION"], flat(d.Parts[0].Positions), 1e-4)
	wantNear(t, "offsets", got.Numbers[first+"targets POSITION"], flat(d.Parts[0].GarmentOffsets), 0)
	wantNear(t, "a triangle", got.Numbers[first+"indices"][:3], []float32{0, 1, 3}, 0)
	wantNear(t, "a UV", got.Numbers[first+"TEXCOORD_0"][2:4], []float32{0.5, 1}, 0)
	wantNear(t, "a normal", got.Numbers[first+"NORMAL"][:3], []float32{0, 0, 1}, 0.25)
	wantNear(t, "a tangent", got.Numbers[first+"TANGENT"][:4], []float32{1, 0, 0, 1}, 0.25)
	wantNear(t, "weights", got.Numbers[first+"WEIGHTS_0"][:4], []float32{2.0 / 3, 1.0 / 3, 0, 0}, 1e-6)
	wantNear(t, "a joint", got.Numbers["rig translations"][3:6], d.Bones[1].Position[:], 1e-6)
	root := f.file().Root()
	if up := root.At("boundingBox", "Max", "Z").Float(0); up != 1 || chunkOf(root, 2).Field("vertexFactory").Uint(0) != 6 {
		t.Errorf("the top is at Z = %g with vertex factory %v, want 1 and 6", up, chunkOf(root, 2).Field("vertexFactory"))
	}
}

func TestLevelsAndDoubledTriangles(t *testing.T) {
	f := from(t, levels())
	got := f.contents()
	wantNames(t, got.Names["meshes"], "submesh_01_LOD_1_doubled submesh_02_LOD_1")
	if shown, stored := len(got.Numbers["submesh_01_LOD_1_doubled indices"]), chunkOf(f.file().Root(), 1).Field("numIndices").Uint(0); shown != 54 || stored != 108 {
		t.Errorf("%d indices show of %d, want 54 of 108", shown, stored)
	}
	f.opts.AllLODs = true
	wantNames(t, f.contents().Names["meshes"], "submesh_00_LOD_2 submesh_01_LOD_1_doubled submesh_02_LOD_1")
}

func TestWideIndices(t *testing.T) {
	f := from(t, meshtest.Static())
	f.patch(func(root *cr2w.Value) {
		at := f.grow(root, pack[uint32](8, 7, 5)) - uint32(blobOf(root).At("header", "indexBufferOffset").Uint(0))
		chunkOf(root, 0).Set("numIndices", cr2w.Uint32(3)).Field("chunkIndices").
			Set("pe", cr2w.Enum("GpuWrapApieIndexBufferChunkType", "IBCT_IndexUInt")).Set("teOffset", cr2w.Uint32(at))
	})
	wantNear(t, "indices", f.contents().Numbers[first+"indices"], []float32{7, 8, 5}, 0)
	f.save(f.nudged(1, "POSITION", 0, 0.1))
	wantNear(t, "indices after an import", f.contents().Numbers[first+"indices"], []float32{7, 8, 5}, 0)
}

func TestOtherPackings(t *testing.T) {
	infinity := float32(math.Inf(1))
	for _, c := range []struct {
		usage, packing, attribute string
		stored                    []byte
		want                      []float32
	}{
		{"PS_Position", "PT_Float3", "POSITION", pack[float32](1, 2, 3), []float32{1, 3, -2}},
		{"PS_Position", "PT_Float16_4", "POSITION", pack[uint16](0x3C00, 0x4000, 0x4200, 0), []float32{1, 3, -2}},
		{"PS_Normal", "PT_Byte4N", "NORMAL", []byte{0, 0x81, 0, 0}, []float32{0, 0, 1}},
		{"PS_Normal", "PT_Float3", "NORMAL", pack[float32](0, 0, 0), []float32{0, 1, 0}},
		{"PS_Tangent", "PT_UByte4N", "TANGENT", []byte{255, 128, 128, 0}, []float32{1, 0, 0, -1}},
		{"PS_TexCoord", "PT_Float2", "TEXCOORD_0", pack(0.25, infinity), []float32{0.25, 0}},
		{"PS_Color", "PT_Float3", "COLOR_0", pack[float32](0.5, 2, -1), []float32{0.5, 1, 0, 1}},
		{"PS_SkinIndices", "PT_UShort4", "JOINTS_0", pack[uint16](3, 4, 0, 999), []float32{3, 4, 0, 0}},
		{"PS_SkinWeights", "PT_UShort4N", "WEIGHTS_0", pack[uint16](100, 300, 0, 0), []float32{0.25, 0.75, 0, 0}},
		{"PS_SkinWeights", "PT_UByte4N", "WEIGHTS_0", make([]byte, 4), []float32{1, 0, 0, 0}},
	} {
		t.Run(c.usage+" "+c.packing, func(t *testing.T) {
			f := from(t, meshtest.Skinned()).moveToStream4(0, c.usage, c.packing, uint8(len(c.stored)), slices.Repeat(c.stored, 9))
			wantNear(t, c.attribute, f.contents().Numbers[first+c.attribute], slices.Repeat(c.want, 9), 0.005)
			f.save(f.nudged(0, "POSITION", 1, 5))
			wantNear(t, c.attribute+" after an import", f.contents().Numbers[first+c.attribute][len(c.want):], slices.Repeat(c.want, 8), 0.005)
		})
	}
}

func TestMoreJointsThanPositions(t *testing.T) {
	f := from(t, meshtest.Skinned())
	want := f.contents().Numbers["rig translations"]
	f.patch(func(root *cr2w.Value) {
		positions := blobOf(root).At("header", "bonePositions")
		positions.SetItems(positions.Items()[:3]...)
	})
	wantNear(t, "the joints", f.contents().Numbers["rig translations"], want, 0)
}

func TestClothHasItsOwnSkin(t *testing.T) {
	f := graphicalCloth(t)
	for range 2 {
		got := f.contents().Numbers
		wantNear(t, "joints", got[first+"JOINTS_0"][:4], []float32{1, 2, 0, 0}, 0)
		wantNear(t, "weights", got[first+"WEIGHTS_0"][:4], []float32{0.25, 0.75, 0, 0}, 0)
		wantNear(t, "simulated vertices", got[first+"COLOR_1"][:9], []float32{0, 0, 0, 0, 1, 0, 0, 0, 0}, 0)
		if stride := len(f.stream(0, 0)) / 9; stride != 8 {
			t.Errorf("stream 0 has %d bytes a vertex, want only a position", stride)
		}
		f.save(f.nudged(0, "POSITION", 0, 0.1))
	}
	f = cloth(t, "meshMeshParamCloth", "meshPhxClothChunkData")
	f.save(f.nudged(0, "POSITION", 0, 0.1))
	f.wantWarning("cooked cloth physics")
}

func TestMorphTargets(t *testing.T) {
	f := morph(t)
	got, want := f.contents(), make([]float32, 2*9*3)
	want[2*3] = 1
	wantNames(t, got.Names[first+"targetNames"], "a_eyes b_eyes")
	wantNear(t, "deltas", got.Numbers[first+"targets POSITION"], want, 0)
	if len(got.Names["joints"]) != 10 {
		t.Errorf("the joints are %v, want those of the base mesh", got.Names["joints"])
	}
	f.opts.Open = func(string) (*cr2w.File, error) { return nil, fs.ErrNotExist }
	if got = f.contents(); got.Names["joints"] != nil || got.Numbers[first+"JOINTS_0"] != nil {
		t.Error("there is a skin without a base mesh")
	}
	f.wantWarning(`test\base.mesh`)
}

func TestDamageIsNamed(t *testing.T) {
	for want, damage := range map[string]func(root *cr2w.Value){
		"stream 0 runs past": func(root *cr2w.Value) { chunkOf(root, 0).Set("numVertices", cr2w.Uint16(60000)) },
		"uses vertex 8 of 5": func(root *cr2w.Value) { chunkOf(root, 0).Set("numVertices", cr2w.Uint16(5)) },
		"triangles run past": func(root *cr2w.Value) { chunkOf(root, 2).Set("numIndices", cr2w.Uint32(999)) },
		"more than":          func(root *cr2w.Value) { chunkOf(root, 0).Set("numIndices", cr2w.Uint32(math.MaxUint32)) },
		"bound to bone 9": func(root *cr2w.Value) {
			positions := blobOf(root).At("header", "bonePositions")
			positions.SetItems(positions.Index(0))
			root.Remove("boneRigMatrices")
		},
	} {
		_, err := mesh.Export(from(t, meshtest.Skinned()).patch(damage).file(), mesh.Options{})
		if wantRefusal(t, err, want); !errors.Is(err, fault.Malformed) && !errors.Is(err, fault.OverLimit) {
			t.Errorf("%v has the kind %s", err, fault.KindOf(err))
		}
	}
}

func FuzzExport(f *testing.F) {
	for _, specimen := range specimens(f) {
		f.Add(specimen.resource)
	}
	opts := morph(f).opts
	opts.AllLODs, opts.Warn = true, nil
	f.Fuzz(func(t *testing.T, resource []byte) {
		file, err := cr2w.Parse(resource)
		if err != nil {
			return
		}
		if glb, err := mesh.Export(file, opts); err == nil && glb.Size() < 1<<22 {
			gltftest.Parse(t, glb.Bytes()).Contents()
			// Whatever exports can be edited, or is refused in an orderly way.
			_, _ = mesh.Import(file, slices.Values([]*cr2w.File{}), gltftest.Edit(t, glb.Bytes(), moveLastObject), opts)
		}
	})
}
