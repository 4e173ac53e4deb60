// Package mesh converts Cyberpunk 2077's meshes and morph targets to GLB, as
// WolvenKit lays it out, and applies an edited GLB to the resource.
//
// A resource keeps its geometry in chunks, which a GLB shows as submeshes. Only
// stored bytes are in the game's terms (Z up, clockwise triangles); all decoded
// values in this package are in glTF's (Y up, counter-clockwise).
package mesh

import (
	"encoding/binary"

	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
)

var le = binary.LittleEndian

// Options adjust a conversion. The zero value works.
type Options struct {
	// AllLODs exports every chunk, not only those of the most detailed level.
	AllLODs bool
	// Open finds a morph target's base mesh by its depot path.
	Open func(path string) (*cr2w.File, error)
	// Warn is told what a conversion had to leave out or to assume.
	Warn func(format string, args ...any)
}

func (o Options) warn(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(format, args...)
	}
}

// model is what a mesh or a morph target holds, checked against its buffers.
type model struct {
	file *cr2w.File
	// blob is the rendRenderMeshBlob, and nil if there is no geometry.
	blob   *cr2w.Value
	grid   grid
	chunks []*chunk
	bones  []bone
	// appearances has, for each appearance, a material name for each chunk.
	appearances [][]string
	hasGarment  bool
	// cloth is the cloth parameter, if there is one.
	cloth *cr2w.Value

	isMorph bool
	targets []*target
	// baseProblem says why a morph target has no bones from its base mesh.
	baseProblem error

	// bufferBytes adds up the buffers that were read.
	bufferBytes int
}

// chunk is a part of the geometry that is drawn with one material.
type chunk struct {
	index       int
	lodMask     int
	vertexCount int
	layout      layout
	// streams holds the vertices of each stream in use, without padding.
	streams [streamCount][]byte
	// indices holds whole triangles of 16-bit indices.
	indices []byte
	// columns locates the attributes that a GLB shows.
	columns [attributeCount]column
	// inCloth is set if the cloth parameter describes the chunk.
	inCloth bool
}

func (c *chunk) has(a attribute) bool { return c.columns[a].packing != nil }

func (c *chunk) isEmpty() bool { return c.vertexCount == 0 || len(c.indices) == 0 }

// attribute is one kind of value that vertices have.
type attribute int

const (
	position attribute = iota
	normal
	tangent
	color
	simulated
	garmentWeight
	garmentCap
	uv0
	uv1
	joints0
	weights0
	joints1
	weights1
	// garmentOffset is a morph target in a GLB.
	garmentOffset
	attributeCount
)

var attributeForms = [attributeCount]struct {
	name  string
	shape gltf.Shape
}{
	position:      {"POSITION", gltf.Vec3},
	normal:        {"NORMAL", gltf.Vec3},
	tangent:       {"TANGENT", gltf.Vec4},
	color:         {"COLOR_0", gltf.Vec4},
	simulated:     {"COLOR_1", gltf.Vec4},
	garmentWeight: {"_GARMENTSUPPORTWEIGHT", gltf.Vec4},
	garmentCap:    {"_GARMENTSUPPORTCAP", gltf.Vec4},
	uv0:           {"TEXCOORD_0", gltf.Vec2},
	uv1:           {"TEXCOORD_1", gltf.Vec2},
	joints0:       {"JOINTS_0", gltf.Vec4},
	weights0:      {"WEIGHTS_0", gltf.Vec4},
	joints1:       {"JOINTS_1", gltf.Vec4},
	weights1:      {"WEIGHTS_1", gltf.Vec4},
	garmentOffset: {"GarmentSupport", gltf.Vec3},
}

func (a attribute) String() string { return attributeForms[a].name }

func (a attribute) isSkin() bool { return a >= joints0 && a <= weights1 }

// shown returns the chunks that a GLB holds.
func (m *model) shown(allLODs bool) []*chunk {
	var shown []*chunk
	for _, c := range m.chunks {
		if (allLODs || c.lodMask == 1) && !c.isEmpty() {
			shown = append(shown, c)
		}
	}
	return shown
}
