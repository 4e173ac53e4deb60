package mesh

import (
	"cmp"
	"fmt"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// Design describes a new mesh in glTF's terms: Y up, counter-clockwise
// triangles, and texture coordinates that start at the top left.
type Design struct {
	Parts []Part
	// Bones is empty for a static mesh.
	Bones       []Bone
	Materials   []Material
	Appearances []Appearance
}

// Part becomes one chunk. Each of its optional lists is empty or has an entry for each position.
type Part struct {
	Positions [][3]float32
	UVs       [][2]float32
	// Indices has three vertex numbers for each triangle.
	Indices []uint32
	// Normals are calculated if there are none. Tangents always are.
	Normals [][3]float32
	Colors  [][4]float32
	// Weights gives each vertex its bones, of which the eight strongest are kept.
	Weights [][]Weight
	// GarmentOffsets turns garment support on, for a part with weights.
	GarmentOffsets [][3]float32
	// LODMask is 1 if left out.
	LODMask  int
	TwoSided bool
}

// Weight is the share of one of the Design's bones in a vertex.
type Weight struct {
	Bone  int
	Share float32
}

// Bone is a joint, in the pose for which the vertices are modelled.
type Bone struct {
	Name     string
	Position [3]float32
}

// Material is a named material: the file at Path, or else Instance, a CMaterialInstance kept inside the mesh.
type Material struct {
	Name, Path string
	Instance   *cr2w.Value
}

// Appearance names a material for each part.
type Appearance struct {
	Name      string
	Materials []string
}

// Build makes a mesh resource.
func Build(d Design) (*cr2w.File, error) {
	content := &saved{}
	for _, b := range d.Bones {
		content.joints = append(content.joints, bone{b.Name, b.Position, [4]float32{3: 1}})
	}
	for i, part := range d.Parts {
		s, err := part.submesh(i, len(d.Bones))
		if err != nil {
			return nil, fmt.Errorf("part %d: %w", i, err)
		}
		content.submeshes = append(content.submeshes, s)
	}
	file := cr2w.New(d.root())
	if len(d.Parts) == 0 {
		return file, nil
	}
	c, err := compare(&model{file: file}, content)
	if err != nil {
		return nil, err
	}
	return file, c.apply(Options{})
}

func (d Design) root() *cr2w.Value {
	root := cr2w.Struct("CMesh").Set("cookingPlatform", cr2w.Enum("ECookingPlatform", "PLATFORM_PC"))
	add := func(name string, item *cr2w.Value) (index int) {
		return ensure(root, name, cr2w.Array(item.Type().Name)).Append(item).Len() - 1
	}
	for _, material := range d.Materials {
		entry := cr2w.Struct("CMeshMaterialEntry").Set("name", cr2w.Name(material.Name))
		var index int
		if material.Instance == nil {
			index = add("externalMaterials", cr2w.AsyncRef("IMaterial", material.Path))
		} else {
			index = add("preloadLocalMaterialInstances", cr2w.Handle("IMaterial", material.Instance))
			set(entry, "isLocalInstance", cr2w.Bool(true))
		}
		setCount(entry, "index", cr2w.Uint16(uint16(index)))
		add("materialEntries", entry)
	}
	for _, appearance := range d.Appearances {
		add("appearances", cr2w.Handle("meshMeshAppearance", cr2w.Struct("meshMeshAppearance").
			Set("name", cr2w.Name(appearance.Name)).Set("chunkMaterials", nameList(appearance.Materials))))
	}
	return root
}

func (p Part) submesh(number, bones int) (*submesh, error) {
	s := &submesh{name: fmt.Sprint("part ", number), number: number, lodMask: cmp.Or(p.LODMask, 1), doubled: p.TwoSided}
	s.values[position], s.values[normal] = convertAll(p.Positions, fromXYZ), convertAll(p.Normals, fromXYZ)
	s.values[uv0] = convertAll(p.UVs, func(uv [2]float32) vec { return vec{uv[0], uv[1]} })
	s.values[color] = convertAll(p.Colors, func(c [4]float32) vec { return c })
	s.values[garmentOffset] = convertAll(p.GarmentOffsets, fromXYZ)
	s.tidy()
	lengths := []int{len(p.UVs), len(p.Normals), len(p.Colors), len(p.Weights), len(p.GarmentOffsets)}
	if len(p.Positions) > maxChunkVertices || slices.ContainsFunc(lengths, func(n int) bool { return n != 0 && n != len(p.Positions) }) {
		return nil, fault.Malformedf("its lists differ in length, or have more than %d vertices", maxChunkVertices)
	}
	if err := s.setTriangles(p.Indices); err != nil || len(p.Weights) == 0 {
		return s, err
	}
	wide := slices.ContainsFunc(p.Weights, func(weights []Weight) bool { return len(weights) > 4 })
	return s, s.setStrongest(wide, func(list influences, vertex int) influences {
		for _, w := range p.Weights[vertex] {
			if w.Bone >= 0 && w.Bone < bones {
				list = list.with(vec{float32(w.Bone)}, vec{w.Share})
			}
		}
		return list
	})
}

func convertAll[T any](list []T, convert func(T) vec) (values []vec) {
	for _, item := range list {
		values = append(values, convert(item))
	}
	return values
}
