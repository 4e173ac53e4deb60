package gltf_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"xfmount/internal/fault"
	"xfmount/internal/gltf"
	"xfmount/internal/gltf/gltftest"
)

var corners = []float32{0, 0, 0, 1, 0, 0.1, 0, 1, 0}

func triangle(t testing.TB) *gltf.File {
	t.Helper()
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	b := gltf.NewBuilder()
	paint := gltf.PBR{BaseColorTexture: &gltf.TextureRef{Index: b.AddPNG("paint", picture.Bytes())}}
	primitive := gltf.Primitive{
		Indices:  new(b.AddIndices(gltf.Uint16s(gltf.Scalar, []uint16{0, 1, 2}))),
		Material: new(gltf.Append(&b.Materials, gltf.Material{PBR: paint})),
		Attributes: map[string]int{
			"POSITION":   b.AddAttribute(gltf.Floats(gltf.Vec3, corners).WithBounds()),
			"TEXCOORD_0": b.AddAttribute(gltf.Floats(gltf.Vec2, corners[:6])),
		},
	}
	b.AddRoot(gltf.Node{Mesh: new(gltf.Append(&b.Meshes, gltf.Mesh{Primitives: []gltf.Primitive{primitive}}))})
	return finish(t, b)
}

func finish(t testing.TB, b *gltf.Builder) *gltf.File {
	t.Helper()
	file, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFilesAreValid(t *testing.T) {
	validate := gltftest.Validator(t)
	validate("empty", finish(t, gltf.NewBuilder()).Bytes())
	validate("triangle", triangle(t).Bytes())
}

func TestAnyRangeReadsAsTheWhole(t *testing.T) {
	file := triangle(t)
	whole := file.Bytes()
	if err := iotest.TestReader(io.NewSectionReader(file, 0, file.Size()), whole); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		offset := len(whole) - rapid.IntRange(0, 200).Draw(t, "from the end")
		got := bytes.Repeat([]byte{0xAA}, rapid.IntRange(1, 200).Draw(t, "length"))
		n, err := file.ReadAt(got, int64(offset))
		want := whole[offset:min(offset+len(got), len(whole))]
		if !bytes.Equal(got[:n], want) || (err == nil) != (n == len(got)) {
			t.Fatalf("read % x (%v), want % x", got[:n], err, want)
		}
	})
}

func TestWrittenNumbersReadBack(t *testing.T) {
	m, err := gltf.Parse(triangle(t).Bytes())
	if err != nil {
		t.Fatal(err)
	}
	got, err := m.Floats(m.Meshes[0].Primitives[0].Attributes["POSITION"])
	if err != nil || !slices.Equal(got, corners) {
		t.Errorf("positions are %v (%v), want %v", got, err, corners)
	}
}

// container wraps a description, given without its braces, and binary data.
func container(description string, data ...byte) []byte {
	text := "{" + description + "}"
	le := binary.LittleEndian
	glb := le.AppendUint32([]byte("glTF\x02\x00\x00\x00"), uint32(28+len(text)+len(data)))
	glb = append(le.AppendUint32(glb, uint32(len(text))), "JSON"+text...)
	return append(append(le.AppendUint32(glb, uint32(len(data))), "BIN\x00"...), data...)
}

func withAccessor(accessor string) []byte {
	return container(`"bufferViews":[{"byteLength":8},{"byteLength":8,"byteStride":4}],"accessors":[{`+accessor+`}]`,
		1, 255, 0x80, 0xFF, 51, 0, 7, 7)
}

var layouts = []struct {
	name, accessor string
	want           []float32
}{
	{"interleaved", `"bufferView":1,"componentType":5121,"type":"VEC2","count":2`, []float32{1, 255, 51, 0}},
	{"normalized", `"bufferView":1,"componentType":5121,"normalized":true,"type":"SCALAR","count":2,"byteOffset":1`, []float32{1, 0}},
	{"signed", `"bufferView":0,"componentType":5120,"normalized":true,"type":"SCALAR","count":1,"byteOffset":2`, []float32{-1}},
	{"shorts", `"bufferView":0,"componentType":5122,"type":"VEC2","count":1,"byteOffset":2`, []float32{-128, 51}},
	{"sparse", `"componentType":5121,"type":"VEC2","count":2,"sparse":{"count":1,
		"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0,"byteOffset":6}}`, []float32{0, 0, 7, 7}},
}

func firstAccessor(glb []byte) ([]float32, error) {
	m, err := gltf.Parse(glb)
	if err != nil {
		return nil, err
	}
	return m.Floats(0)
}

func TestAccessorLayouts(t *testing.T) {
	for _, c := range layouts {
		if got, err := firstAccessor(withAccessor(c.accessor)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v (%v), want %v", c.name, got, err, c.want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, glb := range map[string][]byte{
		"not a GLB":       []byte("Kaydara FBX Binary"),
		".gltf text":      []byte(`{"asset":{}}`),
		"cut short":       triangle(t).Bytes()[:100],
		"Compression off": container(`"extensionsRequired":["KHR_draco_mesh_compression"]`),
		"own ancestor":    container(`"nodes":[{"children":[1]},{"children":[0]}]`),
		"not in the GLB":  container(`"nodes":[{"mesh":0}]`),
		"runs past":       withAccessor(`"bufferView":1,"componentType":5126,"type":"SCALAR","count":3`),
		"more than":       withAccessor(`"componentType":5126,"type":"MAT4","count":2000000000`),
	} {
		if _, err := firstAccessor(glb); !strings.Contains(fmt.Sprint(err), want) || fault.KindOf(err) == fault.IO {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestFileSizeLimit(t *testing.T) {
	b := gltf.NewBuilder()
	b.AddData(gltf.Array{Shape: gltf.Mat4, Component: gltf.Float32, Count: 1 << 26})
	if _, err := b.Finish(); !errors.Is(err, fault.OverLimit) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestTransformsComposeAndComeApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := gltf.UnitQuaternion([4]float64(rapid.SliceOfN(rapid.Float64Range(-1, 1), 4, 4).Draw(t, "rotation")))
		scale := [3]float32(rapid.SliceOfN(rapid.Float32Range(0.1, 9), 3, 3).Draw(t, "scale"))
		node := gltf.Node{Translation: &[3]float32{1, -2, 3}, Rotation: &q, Scale: &scale}
		m := node.Local()
		inverse, _ := m.Inverse()
		for i, v := range inverse.Mul(m) {
			if math.Abs(v-gltf.Identity()[i]) > 1e-9 {
				t.Fatalf("%v times its inverse has %g at %d", m, v, i)
			}
		}
		r := m.Rotation()
		if dot := r[0]*q[0] + r[1]*q[1] + r[2]*q[2] + r[3]*q[3]; max(dot, -dot) < 0.99999 || m.Translation() != *node.Translation {
			t.Fatalf("came apart as %v at %v, want %v", r, m.Translation(), q)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(triangle(f).Bytes())
	for _, c := range layouts {
		f.Add(withAccessor(c.accessor))
	}
	f.Fuzz(func(t *testing.T, glb []byte) {
		m, err := gltf.Parse(glb)
		if err != nil {
			return
		}
		for i, a := range m.Accessors {
			if values, err := m.Floats(i); err == nil && len(values) != a.Count*a.Shape.Width() {
				t.Errorf("accessor %d gave %d numbers for %d rows", i, len(values), a.Count)
			}
			_, _ = m.Uints(i)
		}
	})
}
