package meshset

import (
	"fmt"
	"math"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

// IsEmpty reports whether the mesh draws nothing, and so needs no geometry.
func (m *Mesh) IsEmpty() bool { return len(m.sections) == 0 }

// GLB returns the mesh with a primitive for each section, given the bytes of its geometry.
// Axes, winding and texture coordinates are as stored.
func (m *Mesh) GLB(geometry []byte) (*gltf.File, error) {
	b := gltf.NewBuilder()
	node := gltf.Node{Name: m.name}
	if m.IsEmpty() {
		b.AddRoot(node)
		return b.Finish()
	}
	if err := m.checkRanges(int64(len(geometry))); err != nil {
		return nil, err
	}
	var bones *skeleton
	if !slices.ContainsFunc(m.sections, func(s section) bool { return !s.isSkinned() }) {
		bones = newSkeleton(m.sections)
	}
	mesh := gltf.Mesh{Name: m.name}
	for i := range m.sections {
		primitive, err := m.addPrimitive(b, &m.sections[i], geometry, bones)
		if err != nil {
			return nil, fmt.Errorf("section %d: %w", m.sections[i].number, err)
		}
		mesh.Primitives = append(mesh.Primitives, primitive)
	}
	node.Mesh = new(gltf.Append(&b.Meshes, mesh))
	if bones != nil {
		node.Skin = new(bones.addSkin(b))
	}
	b.AddRoot(node)
	return b.Finish()
}

func (m *Mesh) checkRanges(available int64) error {
	if need := int64(m.vertexBytes) + int64(m.indexBytes); need > available {
		return fault.Malformedf("the mesh's geometry has %d bytes where the MeshSet needs %d", available, need)
	}
	var used int64
	for _, s := range m.sections {
		vertexBytes, indexBytes := int64(s.vertexCount)*int64(s.vertexSize), 3*int64(s.triangles)*int64(m.indexSize)
		if int64(s.vertexOffset)+vertexBytes > int64(m.vertexBytes) ||
			int64(s.firstIndex)*int64(m.indexSize)+indexBytes > int64(m.indexBytes) {
			return fault.Malformedf("section %d lies outside the mesh's geometry", s.number)
		}
		used += vertexBytes + indexBytes
	}
	if used > maxOverlap*available {
		return fault.OverLimitf("the mesh's sections use its geometry more than %d times over", maxOverlap)
	}
	return nil
}

func (m *Mesh) addPrimitive(b *gltf.Builder, s *section, geometry []byte, bones *skeleton) (gltf.Primitive, error) {
	v := vertices{s, geometry[s.vertexOffset:]}
	primitive := gltf.Primitive{Attributes: map[string]int{}}
	indices, err := m.indices(s, geometry[m.vertexBytes:])
	if err != nil {
		return primitive, err
	}
	positions, err := v.positions()
	if err != nil {
		return primitive, err
	}
	primitive.Indices = new(b.AddIndices(gltf.Uint32s(gltf.Scalar, indices)))
	primitive.Material = new(material(b, s.material))
	primitive.Attributes["POSITION"] = b.AddAttribute(gltf.Floats(gltf.Vec3, positions).WithBounds())
	add := func(name string, shape gltf.Shape, values []float32) {
		if values != nil {
			primitive.Attributes[name] = b.AddAttribute(gltf.Floats(shape, values))
		}
	}
	normals, tangents := v.frames()
	add("NORMAL", gltf.Vec3, normals)
	add("TANGENT", gltf.Vec4, tangents)
	for set, uvs := range v.sets(usageUV, lastUsageUV, 2) {
		add(fmt.Sprint("TEXCOORD_", set), gltf.Vec2, uvs)
	}
	for set, colors := range v.sets(usageColor, lastUsageColor, 4) {
		for i, value := range colors {
			colors[i] = min(max(value, 0), 1)
		}
		add(fmt.Sprint("COLOR_", set), gltf.Vec4, colors)
	}
	if bones == nil {
		return primitive, nil
	}
	joints, weights, err := bones.influences(v)
	for set := range joints {
		primitive.Attributes[fmt.Sprint("JOINTS_", set)] = b.AddAttribute(gltf.Uint16s(gltf.Vec4, joints[set]))
		add(fmt.Sprint("WEIGHTS_", set), gltf.Vec4, weights[set])
	}
	return primitive, err
}

func material(b *gltf.Builder, name string) int {
	if i := slices.IndexFunc(b.Materials, func(m gltf.Material) bool { return m.Name == name }); i >= 0 {
		return i
	}
	return gltf.Append(&b.Materials, gltf.Material{Name: name, PBR: gltf.PBR{MetallicFactor: new(float32(0))}})
}

func (m *Mesh) indices(s *section, data []byte) ([]uint32, error) {
	data = data[int(s.firstIndex)*m.indexSize:]
	indices := make([]uint32, 3*int(s.triangles))
	for i := range indices {
		if m.indexSize == 2 {
			indices[i] = uint32(le.Uint16(data[2*i:]))
		} else {
			indices[i] = le.Uint32(data[4*i:])
		}
		if indices[i] >= s.vertexCount {
			return nil, fault.Malformedf("a triangle names vertex %d of %d", indices[i], s.vertexCount)
		}
	}
	return indices, nil
}

// positions checks the vertices against the section's bounds, which a misread layout would not keep to.
func (v vertices) positions() ([]float32, error) {
	if e, ok := v.element(usagePosition); !ok || formats[e.format].width < 3 {
		return nil, fault.Unsupportedf("its vertices have no position of a known format")
	}
	positions := v.read(usagePosition, 3)
	for i, value := range positions {
		slack := float32(math.Abs(float64(value)))/512 + 1.0/1024 // allows for half floats
		if value+slack < v.low[i%3] || value-slack > v.high[i%3] {
			return nil, fault.Malformedf("vertex %d lies outside its bounds", i/3)
		}
	}
	return positions, nil
}

// sets reads those of a run of usages that are present, since glTF numbers sets without gaps.
func (v vertices) sets(first, last byte, width int) (sets [][]float32) {
	for usage := first; usage <= last; usage++ {
		if values := v.read(usage, width); values != nil {
			sets = append(sets, values)
		}
	}
	return sets
}
