package gltf

import (
	"bytes"
	"encoding/json"
	"slices"

	"xfmount/internal/fault"
)

// Model is a parsed GLB. The indexes between its nodes, meshes and skins are
// known to be sound; accessors are checked when they are read.
// It is not safe for concurrent use.
type Model struct {
	Document

	binary     []byte
	world      []Matrix
	valuesRead int
}

// Parse reads a GLB. The Model refers to data.
func Parse(data []byte) (*Model, error) {
	text, binary, err := splitChunks(data)
	if err != nil {
		return nil, err
	}
	m := &Model{binary: binary}
	if err := json.Unmarshal(text, &m.Document); err != nil {
		return nil, fault.Malformedf("the GLB's description is damaged: %w", err)
	}
	for _, name := range []string{"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"} {
		if slices.Contains(m.ExtensionsRequired, name) {
			return nil, fault.Unsupportedf("the GLB is compressed (%s): export it again with Compression off", name)
		}
	}
	if err := m.checkIndexes(); err != nil {
		return nil, err
	}
	return m, m.placeNodes()
}

func splitChunks(data []byte) (text, binary []byte, err error) {
	switch {
	case bytes.HasPrefix(data, []byte("{")):
		return nil, nil, fault.Unsupportedf("this is a .gltf text file: export it again with the format glTF Binary (.glb)")
	case len(data) < fileHeaderSize || !bytes.HasPrefix(data, []byte(fileMagic)):
		return nil, nil, fault.Malformedf("this is not a GLB file: export it with the format glTF Binary (.glb)")
	case le.Uint32(data[4:]) != fileVersion:
		return nil, nil, fault.Unsupportedf("the GLB has version %d: export it as glTF 2.0", le.Uint32(data[4:]))
	}
	size := int64(le.Uint32(data[8:]))
	if size < fileHeaderSize || size > int64(len(data)) {
		return nil, nil, fault.Malformedf("the GLB is cut short: it has %d of its %d bytes", len(data), size)
	}
	for rest := data[fileHeaderSize:size]; len(rest) >= chunkHeaderSize; {
		length, kind := int64(le.Uint32(rest)), string(rest[4:chunkHeaderSize])
		if rest = rest[chunkHeaderSize:]; length > int64(len(rest)) {
			return nil, nil, fault.Malformedf("a part of the GLB runs past the end of the file")
		}
		switch kind {
		case jsonMagic:
			text = rest[:length]
		case binaryMagic:
			binary = rest[:length]
		}
		rest = rest[length:]
	}
	return text, binary, nil
}

func within[T any](index int, list []T) bool { return index >= 0 && index < len(list) }

func (m *Model) checkIndexes() error {
	missingNode := func(index int) bool { return !within(index, m.Nodes) }
	for _, node := range m.Nodes {
		if node.Mesh != nil && !within(*node.Mesh, m.Meshes) || node.Skin != nil && !within(*node.Skin, m.Skins) ||
			slices.ContainsFunc(node.Children, missingNode) {
			return fault.Malformedf("the object %q refers to something that is not in the GLB", node.Name)
		}
	}
	for _, skin := range m.Skins {
		if slices.ContainsFunc(skin.Joints, missingNode) {
			return fault.Malformedf("the armature %q has a bone that is not in the GLB", skin.Name)
		}
	}
	return nil
}

// placeNodes works out every node's world transform, parents first.
func (m *Model) placeNodes() error {
	hasParent := make([]bool, len(m.Nodes))
	for _, node := range m.Nodes {
		for _, child := range node.Children {
			if hasParent[child] {
				return fault.Malformedf("the object %q has two parents", m.Nodes[child].Name)
			}
			hasParent[child] = true
		}
	}
	m.world = make([]Matrix, len(m.Nodes))
	var placed []int
	for i := range m.Nodes {
		if !hasParent[i] {
			m.world[i], placed = m.Nodes[i].Local(), append(placed, i)
		}
	}
	for i := 0; i < len(placed); i++ {
		for _, child := range m.Nodes[placed[i]].Children {
			m.world[child], placed = m.world[placed[i]].Mul(m.Nodes[child].Local()), append(placed, child)
		}
	}
	if len(placed) < len(m.Nodes) {
		return fault.Malformedf("an object of the GLB is its own ancestor")
	}
	return nil
}

// World is the transform from a node's space to the scene's.
func (m *Model) World(node int) Matrix { return m.world[node] }
