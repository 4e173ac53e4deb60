package meshset

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"xfmount/internal/fault"
	"xfmount/internal/fb/fbtest"
	"xfmount/internal/gltf"
	"xfmount/internal/gltf/gltftest"
)

func convert(resource, geometry []byte) ([]byte, error) {
	mesh, err := Parse(resource)
	if err != nil {
		return nil, err
	}
	file, err := mesh.GLB(geometry)
	if err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

func near(a, b vector) bool {
	d := mix(a, 1, b, -1)
	return math.Sqrt(d.dot(d)) < 2e-4
}

func TestPackedFrames(t *testing.T) {
	for packed, want := range map[[4]byte]struct {
		normal, tangent vector
		sign            float32
	}{
		{0x00, 0x00, 0x00, 0x32}: {vector{0, 1, 0}, vector{1, 0, 0}, 1},
		{0x00, 0x00, 0x00, 0x7C}: {vector{0, 0, 1}, vector{0, -1, 0}, -1},
		{0x40, 0xC0, 0x80, 0x91}: {vector{-0.9680, -0.1775, 0.1775}, vector{-0.0049, 0.7202, 0.6937}, 1},
	} {
		if normal, tangent, sign := unpackFrame(packed); !near(normal, want.normal) || !near(tangent, want.tangent) || sign != want.sign {
			t.Errorf("% x gives %v, %v, %v", packed, normal, tangent, sign)
		}
	}
}

func TestSeparateFrames(t *testing.T) {
	// A normal along z, a tangent along x and a bitangent along -y, as normalised bytes.
	v := vertices{&section{vertexCount: 1, elements: []element{
		{usageNormal, 0x0B, 0, 12, 0}, {usageTangent, 0x0B, 4, 12, 0}, {usageBitangent, 0x0B, 8, 12, 0},
	}}, []byte{0, 0, 100, 0, 127, 0, 0, 127, 0, 0x81, 0, 0}}
	if got := fmt.Sprint(v.frames()); got != "[0 0 1] [1 0 0 -1]" {
		t.Error(got)
	}
}

var variants = []fbtest.MeshSet{{Chunk: fbtest.GUID(1)}, {Chunk: fbtest.GUID(1), Skinned: true, WideIndices: true}}

func TestCube(t *testing.T) {
	for _, variant := range variants {
		resource, _, chunk := variant.Build()
		glb, err := convert(resource, chunk)
		if err != nil {
			t.Fatal(err)
		}
		model, err := gltf.Parse(glb)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, primitive := range model.Meshes[0].Primitives {
			got = append(got, fmt.Sprint(model.Materials[*primitive.Material].Name, checkPrimitive(t, model, primitive)))
		}
		if !slices.Equal(got, []string{"deck8", "grip4"}) || (len(model.Skins) == 1) != variant.Skinned {
			t.Errorf("got %v and %d skins", got, len(model.Skins))
		}
	}
}

func checkPrimitive(t *testing.T, model *gltf.Model, primitive gltf.Primitive) (triangles int) {
	read := func(name string) []float32 {
		values, _ := model.Floats(primitive.Attributes[name])
		return values
	}
	indices, _ := model.Uints(*primitive.Indices)
	positions, normals := read("POSITION"), read("NORMAL")
	for corners := range slices.Chunk(indices, 3) {
		edge := func(i int) vector {
			return mix(vectorOf(positions[3*corners[i]:]), 1, vectorOf(positions[3*corners[0]:]), -1)
		}
		if face := edge(1).cross(edge(2)).unit(); !near(face, vectorOf(normals[3*corners[0]:])) {
			t.Errorf("triangle %v faces %v, against its normal", corners, face)
		}
	}
	if uvs := read("TEXCOORD_0")[:8]; !slices.Equal(uvs, []float32{0, 0, 1, 0, 1, -1, 0, -1}) {
		t.Errorf("the UVs are %v", uvs)
	}
	if len(model.Skins) > 0 {
		joints, _ := model.Uints(primitive.Attributes["JOINTS_0"])
		name := func(i int) string { return model.Nodes[model.Skins[0].Joints[joints[i]]].Name }
		want := fmt.Sprintf("bone_%d bone_7 [0.78 0.22 0.00 0.00]", 40+*primitive.Material)
		if got := fmt.Sprintf("%s %s %.2f", name(0), name(1), read("WEIGHTS_0")[:4]); got != want {
			t.Errorf("the first vertex has %s, want %s", got, want)
		}
	}
	return len(indices) / 3
}

func TestFailedChecksAreRefused(t *testing.T) {
	const first = 0x190
	for what, offset := range map[string]int{
		"vertex size": first + 0x1E, "first index": first + 0x141, "vertex offset": first + 0x54, "element offset": first + 0x72,
		"vertex count": first + 0x2F, "bounds": first + 0x163, "section count": 0xD0 + 0x09, "index bytes": 0xD0 + 0x5A,
	} {
		resource, _, chunk := variants[0].Build()
		resource[offset] ^= 0x10
		if _, err := convert(resource, chunk); !errors.Is(err, fault.Malformed) {
			t.Errorf("a wrong %s gives %v", what, err)
		}
	}
	if _, err := Parse(make([]byte, 1000)); !errors.Is(err, fault.Unsupported) {
		t.Errorf("another game's MeshSet gives %v", err)
	}
}

func TestWhateverConvertsIsValid(t *testing.T) {
	validate, random := gltftest.Validator(t), rand.New(rand.NewPCG(1, 2))
	for _, variant := range variants {
		resource, _, chunk := variant.Build()
		empty := slices.Clone(resource)
		empty[0xB4] = 0
		inputs := [][2][]byte{{resource, chunk}, {empty, nil}}
		for range 60 {
			inputs = append(inputs, [2][]byte{fbtest.Damage(random, resource), chunk}, [2][]byte{resource, fbtest.Damage(random, chunk)})
		}
		for i, input := range inputs {
			if glb, err := convert(input[0], input[1]); err == nil {
				validate(fmt.Sprintf("%+v %d", variant, i), glb)
			} else if i < 2 {
				t.Error(err)
			}
		}
	}
}

func FuzzGLB(f *testing.F) {
	for _, variant := range variants {
		resource, _, chunk := variant.Build()
		f.Add(resource, chunk)
	}
	f.Fuzz(func(t *testing.T, resource, chunk []byte) {
		if _, err := convert(resource, chunk); err != nil && fault.KindOf(err) == fault.IO {
			t.Fatal(err)
		}
	})
}
