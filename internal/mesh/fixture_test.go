package mesh_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
	"xfmount/internal/gltf/gltftest"
	"xfmount/internal/mesh"
	"xfmount/internal/mesh/meshtest"
)

// fixture is a resource under test, with what its conversions have warned of.
type fixture struct {
	t        testing.TB
	resource []byte
	opts     mesh.Options
	warnings string
}

func from(t testing.TB, d mesh.Design) *fixture {
	f := &fixture{t: t, resource: meshtest.Build(t, d)}
	f.opts.Warn = func(format string, args ...any) { f.warnings += fmt.Sprintf(format+"\n", args...) }
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) file() *cr2w.File {
	f.t.Helper()
	file, err := cr2w.Parse(f.resource)
	f.must(err)
	return file
}

func (f *fixture) store(file *cr2w.File) {
	f.t.Helper()
	var err error
	f.resource, err = file.Save(compression.Fast)
	f.must(err)
}

func blobOf(root *cr2w.Value) *cr2w.Value {
	if root.Class() == "MorphTargetMesh" {
		return root.At("blob", "baseBlob")
	}
	return root.Field("renderResourceBlob")
}

func chunkOf(root *cr2w.Value, i int) *cr2w.Value {
	return blobOf(root).At("header", "renderChunkInfos").Index(i)
}

func (f *fixture) patch(change func(root *cr2w.Value)) *fixture {
	file := f.file()
	change(file.Root())
	f.store(file)
	return f
}

func (f *fixture) bytes(buffer *cr2w.Value) []byte {
	data, err := buffer.Bytes()
	f.must(err)
	return data
}

// grow appends to the render buffer, and returns where.
func (f *fixture) grow(root *cr2w.Value, data []byte) uint32 {
	buffer := blobOf(root).Field("renderBuffer")
	before := f.bytes(buffer)
	buffer.SetBytes(slices.Concat(before, data))
	return uint32(len(before))
}

// moveToStream4 gives a chunk an element in the last stream, in place of any with that usage.
func (f *fixture) moveToStream4(chunk int, usage, packing string, stride uint8, data []byte) *fixture {
	return f.patch(func(root *cr2w.Value) {
		vertices := chunkOf(root, chunk).Field("chunkVertices")
		elements := vertices.At("vertexLayout", "elements")
		for _, e := range elements.Items() {
			if e.Field("usage").Text("") == usage && e.Field("usageIndex") == nil {
				e.Set("usage", cr2w.Enum("GpuWrapApiVertexPackingePackingUsage", "PS_Padding"))
			}
		}
		added := cr2w.Struct("GpuWrapApiVertexPackingPackingElement").Set("type", cr2w.Enum("GpuWrapApiVertexPackingePackingType", packing)).
			Set("usage", cr2w.Enum("GpuWrapApiVertexPackingePackingUsage", usage)).Set("streamIndex", cr2w.Uint8(4))
		elements.SetItems(slices.Insert(elements.Items(), 0, added)...)
		vertices.At("vertexLayout", "slotStrides").Index(4).Assign(cr2w.Uint8(stride))
		vertices.Field("byteOffsets").Index(4).Assign(cr2w.Uint32(f.grow(root, data)))
	})
}

// stream returns the stored vertices of a chunk.
func (f *fixture) stream(chunk, stream int) []byte {
	root := f.file().Root()
	info := chunkOf(root, chunk)
	size := info.Field("numVertices").Uint(0) * info.At("chunkVertices", "vertexLayout", "slotStrides").Index(stream).Uint(0)
	return f.bytes(blobOf(root).Field("renderBuffer"))[info.At("chunkVertices", "byteOffsets").Index(stream).Uint(0):][:size]
}

func (f *fixture) glb() []byte {
	f.t.Helper()
	glb, err := mesh.Export(f.file(), f.opts)
	f.must(err)
	return glb.Bytes()
}

func (f *fixture) contents() gltftest.Contents { return gltftest.Parse(f.t, f.glb()).Contents() }

func (f *fixture) try(glb []byte, earlier ...*cr2w.File) (mesh.Outcome, error) {
	file := f.file()
	outcome, err := mesh.Import(file, slices.Values(earlier), glb, f.opts)
	if err == nil && outcome.Changed {
		f.store(file)
	}
	return outcome, err
}

// save imports a GLB that must be an edit, and no edit the second time.
func (f *fixture) save(glb []byte) {
	f.t.Helper()
	for _, want := range []bool{true, false} {
		if outcome, err := f.try(glb); err != nil || outcome.Changed != want {
			f.t.Fatalf("changed: %t (%v), want %t", outcome.Changed, err, want)
		}
	}
}

// edited returns the GLB with a changed description.
func (f *fixture) edited(change func(*gltf.Document)) []byte {
	return gltftest.Edit(f.t, f.glb(), change)
}

// nudged returns the GLB with one number of a submesh's attribute raised.
func (f *fixture) nudged(submesh int, attribute string, at int, by float32) []byte {
	glb := f.glb()
	return nudge(f.t, glb, gltftest.Parse(f.t, glb).Meshes[submesh].Primitives[0].Attributes[attribute], at, by)
}

func nudge(t testing.TB, glb []byte, accessor, at int, by float32) []byte {
	gltftest.Rewrite(t, glb, accessor, func(i int, v float32) float32 {
		if i == at {
			v += by
		}
		return v
	})
	return glb
}

func (f *fixture) wantWarning(text string) {
	f.t.Helper()
	if !strings.Contains(f.warnings, text) {
		f.t.Errorf("the warnings %q lack %q", f.warnings, text)
	}
}

func wantNear(t testing.TB, what string, got, want []float32, tolerance float32) {
	t.Helper()
	if len(want) == 0 || !slices.EqualFunc(got, want, func(a, b float32) bool { return max(a-b, b-a) <= tolerance }) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func wantNames(t testing.TB, got []string, want string) {
	t.Helper()
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func wantRefusal(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(err), part) {
			t.Errorf("got %v, want a refusal with %q", err, part)
		}
	}
}

func pack[T float32 | uint32 | uint16](values ...T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func numbers(values ...uint32) *cr2w.Value {
	list := cr2w.Array("Uint32")
	for _, v := range values {
		list.Append(cr2w.Uint32(v))
	}
	return list
}

func garment() mesh.Design {
	d := meshtest.Skinned()
	for i, part := range d.Parts {
		d.Parts[i].GarmentOffsets = slices.Repeat([][3]float32{{0.25, 0.5, -0.125}}, len(part.Positions))
	}
	return d
}

// cloth has a first chunk that takes its skin from the parameter: bones 1 and 2, at 1 to 3.
func cloth(t testing.TB, class, chunkClass string) *fixture {
	d := meshtest.Skinned()
	d.Parts[0].Weights = nil
	return from(t, d).patch(func(root *cr2w.Value) {
		entry := cr2w.Struct(chunkClass).
			Set("skinWeights", cr2w.DataBuffer(slices.Repeat(pack[float32](1, 3, 0, 0), 9), 0)).
			Set("skinIndices", cr2w.DataBuffer(slices.Repeat([]byte{1, 2, 0, 0}, 9), 0))
		if chunkClass == "meshGfxClothChunkData" {
			entry.Set("simulation", cr2w.Array("Uint16", cr2w.Uint16(1)))
		} else {
			entry.Set("cookedData", cr2w.DataBuffer([]byte("physics"), 0))
		}
		parameter := cr2w.Struct(class).Set("chunks", cr2w.Array(chunkClass, entry))
		root.Set("parameters", cr2w.Array("handle:meshMeshParameter", cr2w.Handle("meshMeshParameter", parameter)))
	})
}

func graphicalCloth(t testing.TB) *fixture {
	return cloth(t, "meshMeshParamCloth_Graphical", "meshGfxClothChunkData")
}

// morph has the targets a_eyes and b_eyes on a Skinned base. The first moves vertex 2 of chunk 0 by (1, 0, 0),
// in a row that a second one must not replace; the other has only rows without vertex numbers.
func morph(t testing.TB) *fixture {
	f := from(t, meshtest.Skinned())
	base := f.resource
	f.opts.Open = func(string) (*cr2w.File, error) { return cr2w.Parse(base) }
	const level = 512 | 512<<10 | 512<<20
	scale := cr2w.Struct("Vector4").Set("X", cr2w.Float(1)).Set("Y", cr2w.Float(1)).Set("Z", cr2w.Float(1))
	header := cr2w.Struct("rendRenderMorphTargetMeshBlobHeader").
		Set("targetStartsInVertexDiffs", numbers(0, 2)).Set("targetStartsInVertexDiffsMapping", numbers(0, 1)).
		Set("targetPositionDiffScale", cr2w.Array("Vector4", scale)).
		Set("numVertexDiffsInEachChunk", cr2w.Array("array:Uint32", numbers(2, 0, 0), numbers(7, 0, 0))).
		Set("numVertexDiffsMappingInEachChunk", cr2w.Array("array:Uint32", numbers(1, 0, 0), numbers(0, 0, 0)))
	blob := cr2w.Struct("rendRenderMorphTargetMeshBlob").Set("header", header).
		Set("diffsBuffer", cr2w.DataBuffer(pack[uint32](1023, level, level, 1023<<10, level, level), 0)).
		Set("mappingBuffer", cr2w.DataBuffer(pack[uint16](2, 2), 0)).
		Set("baseBlob", cr2w.Handle("IRenderResourceBlob", blobOf(f.file().Root())))
	targets := cr2w.Array("MorphTargetMeshEntry")
	for _, name := range []string{"a", "b"} {
		targets.Append(cr2w.Struct("MorphTargetMeshEntry").Set("name", cr2w.Name(name)).Set("regionName", cr2w.Name("eyes")))
	}
	f.store(cr2w.New(cr2w.Struct("MorphTargetMesh").Set("baseMesh", cr2w.Ref("CMesh", `test\base.mesh`)).
		Set("targets", targets).Set("blob", cr2w.Handle("IRenderResourceBlob", blob))))
	return f
}

func levels() mesh.Design {
	d := meshtest.Static()
	d.Parts[0].LODMask, d.Parts[1].TwoSided = 2, true
	return d
}

// specimens has one resource of each kind.
func specimens(t testing.TB) map[string]*fixture {
	return map[string]*fixture{
		"empty": from(t, mesh.Design{}), "static": from(t, meshtest.Static()), "garment": from(t, garment()),
		"levels": from(t, levels()), "cloth": graphicalCloth(t), "morph": morph(t),
	}
}

const first = "submesh_00_LOD_1 "
