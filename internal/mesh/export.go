package mesh

import (
	"encoding/json"
	"fmt"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
)

// Scene is a GLB that has a resource's geometry and skin, and no materials yet.
type Scene struct {
	*gltf.Builder
	// Chunks has the chunk number of each of the Builder's meshes. Every mesh has one primitive.
	Chunks []int
	// Appearances has, for each appearance in order, the stored material name of every chunk.
	Appearances [][]string
}

// meshExtras is what the Cyberpunk add-on for Blender reads of a mesh.
type meshExtras struct {
	MaterialNames []string `json:"materialNames,omitzero"`
	TargetNames   []string `json:"targetNames,omitempty"`
}

// Export converts a mesh or a morph target.
func Export(file *cr2w.File, opts Options) (*gltf.File, error) {
	scene, err := NewScene(file, opts)
	if err != nil {
		return nil, err
	}
	if len(scene.Meshes) > 0 {
		plain := gltf.Append(&scene.Materials, gltf.Material{Name: "Default", DoubleSided: true})
		for i := range scene.Meshes {
			scene.Meshes[i].Primitives[0].Material = &plain
		}
	}
	return scene.Finish()
}

// NewScene converts a mesh or a morph target, for the caller to give it materials and finish it.
func NewScene(file *cr2w.File, opts Options) (*Scene, error) {
	m, err := load(file, opts)
	if err != nil {
		return nil, err
	}
	if m.baseProblem != nil {
		opts.warn("the GLB has no skeleton, which must come from %v", m.baseProblem)
	}
	scene := &Scene{Builder: gltf.NewBuilder(), Appearances: m.appearances}
	shown := m.shown(opts.AllLODs)
	if len(shown) == 0 {
		return scene, nil
	}
	scene.Retained = m.bufferBytes
	if !m.isMorph {
		scene.Extras = json.RawMessage(`{"experimentalMergedMeshes":false}`)
	}
	var skin *int
	if len(m.bones) > 0 {
		skin = new(addSkin(scene.Builder, m.bones))
	}
	for _, c := range shown {
		if err := scene.addChunk(m, c, skin); err != nil {
			return nil, err
		}
	}
	return scene, nil
}

func (s *Scene) addChunk(m *model, c *chunk, skin *int) error {
	indices, doubled := m.shownIndices(c)
	if len(indices) == 0 {
		return nil
	}
	name := submeshName(c, doubled)
	if doubled {
		s.Retained += cap(indices)
	}
	primitive := gltf.Primitive{Attributes: make(map[string]int, attributeCount)}
	for a := range garmentOffset {
		switch {
		case c.has(a):
			primitive.Attributes[a.String()] = s.AddAttribute(m.source(c, a).array())
		case a == uv0 && c.has(uv1), a == color && c.has(simulated): // glTF allows no second set without a first
			primitive.Attributes[a.String()] = s.AddAttribute(zeros(attributeForms[a].shape, c.vertexCount))
		}
	}
	primitive.Indices = new(s.AddIndices(indexArray(indices)))
	extras := meshExtras{MaterialNames: m.materialNames(c)}
	primitive.Targets, extras.TargetNames = s.addTargets(m, c)
	text, err := json.Marshal(extras)
	node := gltf.Node{Name: name, Mesh: new(gltf.Append(&s.Meshes, gltf.Mesh{Name: name, Extras: text, Primitives: []gltf.Primitive{primitive}}))}
	if c.has(weights0) {
		node.Skin = skin
	}
	s.AddRoot(node)
	s.Chunks = append(s.Chunks, c.index)
	return err
}

func submeshName(c *chunk, doubled bool) string {
	name := fmt.Sprintf("submesh_%02d_LOD_%d", c.index, c.lodMask)
	if doubled {
		name += "_doubled"
	}
	return name
}

func (s *Scene) addTargets(m *model, c *chunk) (targets []map[string]int, names []string) {
	if c.has(garmentOffset) {
		offsets := s.AddAttribute(m.source(c, garmentOffset).array())
		targets, names = append(targets, map[string]int{position.String(): offsets}), append(names, garmentOffset.String())
	}
	for _, t := range m.targets {
		deltas := map[string]int{}
		for _, a := range morphAttributes {
			if c.has(a) {
				deltas[a.String()] = s.AddAttribute(t.array(c, a))
			}
		}
		targets, names = append(targets, deltas), append(names, t.name)
	}
	return targets, names
}

// materialNames gives the chunk's material in each appearance, without ArchiveXL's "@template".
func (m *model) materialNames(c *chunk) []string {
	if m.isMorph {
		return nil
	}
	names := make([]string, len(m.appearances))
	for i, materials := range m.appearances {
		names[i], _, _ = strings.Cut(materials[c.index], "@")
	}
	return names
}

func zeros(shape gltf.Shape, count int) gltf.Array {
	return gltf.Array{Shape: shape, Component: gltf.Float32, Count: count, Fill: func(dst []byte, _ int) { clear(dst) }}
}
