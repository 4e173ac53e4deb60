// Package gltf writes and reads binary glTF 2.0 (GLB) files. It knows no game.
//
// A Builder describes the binary data without producing it, and the File that
// it returns makes each byte range when that is read. Parse reads files from any
// exporter, and trusts nothing in them.
package gltf

import "encoding/json"

// Document is the JSON part of a GLB. Numbers in it are indexes into its lists.
type Document struct {
	Asset              Asset                      `json:"asset"`
	ExtensionsUsed     []string                   `json:"extensionsUsed,omitempty"`
	ExtensionsRequired []string                   `json:"extensionsRequired,omitempty"`
	Extensions         map[string]json.RawMessage `json:"extensions,omitempty"`
	Extras             json.RawMessage            `json:"extras,omitempty"`
	Scene              int                        `json:"scene"`
	Scenes             []Scene                    `json:"scenes,omitempty"`
	Nodes              []Node                     `json:"nodes,omitempty"`
	Skins              []Skin                     `json:"skins,omitempty"`
	Meshes             []Mesh                     `json:"meshes,omitempty"`
	Animations         []Animation                `json:"animations,omitempty"`
	Materials          []Material                 `json:"materials,omitempty"`
	Textures           []Texture                  `json:"textures,omitempty"`
	Images             []Image                    `json:"images,omitempty"`
	Accessors          []Accessor                 `json:"accessors,omitempty"`
	BufferViews        []BufferView               `json:"bufferViews,omitempty"`
	Buffers            []Buffer                   `json:"buffers,omitempty"`
}

// Asset names the format's version and the program that wrote the file.
type Asset struct {
	Generator string `json:"generator,omitempty"`
	Version   string `json:"version"`
}

// Scene lists root nodes.
type Scene struct {
	Name  string `json:"name,omitempty"`
	Nodes []int  `json:"nodes,omitempty"`
}

// Node is a place in the scene: a joint, a mesh or a group.
type Node struct {
	Name        string      `json:"name,omitempty"`
	Children    []int       `json:"children,omitempty"`
	Mesh        *int        `json:"mesh,omitempty"`
	Skin        *int        `json:"skin,omitempty"`
	Translation *[3]float32 `json:"translation,omitempty"`
	Rotation    *[4]float32 `json:"rotation,omitempty"`
	Scale       *[3]float32 `json:"scale,omitempty"`
	Matrix      *Matrix     `json:"matrix,omitempty"`
}

// Skin binds the joint numbers of vertices to nodes.
type Skin struct {
	Name                string          `json:"name,omitempty"`
	Extras              json.RawMessage `json:"extras,omitempty"`
	Joints              []int           `json:"joints"`
	InverseBindMatrices *int            `json:"inverseBindMatrices,omitempty"`
}

// Mesh is geometry with one primitive for each material.
type Mesh struct {
	Name       string          `json:"name,omitempty"`
	Extras     json.RawMessage `json:"extras,omitempty"`
	Primitives []Primitive     `json:"primitives"`
}

// Primitive maps attribute names, such as POSITION, to accessors.
type Primitive struct {
	Attributes map[string]int             `json:"attributes"`
	Indices    *int                       `json:"indices,omitempty"`
	Material   *int                       `json:"material,omitempty"`
	Mode       *int                       `json:"mode,omitempty"`
	Targets    []map[string]int           `json:"targets,omitempty"`
	Extensions map[string]json.RawMessage `json:"extensions,omitempty"`
}

// Animation is one clip.
type Animation struct {
	Name     string          `json:"name,omitempty"`
	Extras   json.RawMessage `json:"extras,omitempty"`
	Channels []Channel       `json:"channels"`
	Samplers []Sampler       `json:"samplers"`
}

// Channel applies a sampler to one property of a node.
type Channel struct {
	Sampler int           `json:"sampler"`
	Target  ChannelTarget `json:"target"`
}

// ChannelTarget has the Path "translation", "rotation" or "scale".
type ChannelTarget struct {
	Node int    `json:"node"`
	Path string `json:"path"`
}

// Sampler pairs key times with values. An empty Interpolation means "LINEAR".
type Sampler struct {
	Input         int    `json:"input"`
	Output        int    `json:"output"`
	Interpolation string `json:"interpolation,omitempty"`
}

// Material is a metallic-roughness surface.
type Material struct {
	Name            string                     `json:"name,omitempty"`
	DoubleSided     bool                       `json:"doubleSided,omitempty"`
	AlphaMode       string                     `json:"alphaMode,omitempty"`
	AlphaCutoff     *float32                   `json:"alphaCutoff,omitempty"`
	PBR             PBR                        `json:"pbrMetallicRoughness"`
	NormalTexture   *TextureRef                `json:"normalTexture,omitempty"`
	EmissiveTexture *TextureRef                `json:"emissiveTexture,omitempty"`
	EmissiveFactor  [3]float32                 `json:"emissiveFactor,omitzero"`
	Extensions      map[string]json.RawMessage `json:"extensions,omitempty"`
}

// PBR holds a material's main inputs. A nil factor means 1.
type PBR struct {
	BaseColorFactor          *[4]float32 `json:"baseColorFactor,omitempty"`
	BaseColorTexture         *TextureRef `json:"baseColorTexture,omitempty"`
	MetallicFactor           *float32    `json:"metallicFactor,omitempty"`
	RoughnessFactor          *float32    `json:"roughnessFactor,omitempty"`
	MetallicRoughnessTexture *TextureRef `json:"metallicRoughnessTexture,omitempty"`
}

// TextureRef is a material's use of a texture. Scale is for normal maps only.
type TextureRef struct {
	Index      int                        `json:"index"`
	Scale      *float32                   `json:"scale,omitempty"`
	Extensions map[string]json.RawMessage `json:"extensions,omitempty"`
}

// Texture is an image that repeats in both directions.
type Texture struct {
	Source int `json:"source"`
}

// Image is a picture file inside the binary data.
type Image struct {
	Name       string `json:"name,omitempty"`
	MimeType   string `json:"mimeType,omitempty"`
	BufferView int    `json:"bufferView"`
}

// Accessor says how to read a buffer view as rows of numbers.
type Accessor struct {
	BufferView *int      `json:"bufferView,omitempty"`
	ByteOffset int       `json:"byteOffset,omitempty"`
	Component  Component `json:"componentType"`
	Normalized bool      `json:"normalized,omitempty"`
	Count      int       `json:"count"`
	Shape      Shape     `json:"type"`
	Min        []float64 `json:"min,omitempty"`
	Max        []float64 `json:"max,omitempty"`
	Sparse     *Sparse   `json:"sparse,omitempty"`
}

// Sparse replaces some rows of an accessor.
type Sparse struct {
	Count   int        `json:"count"`
	Indices SparseData `json:"indices"`
	Values  SparseData `json:"values"`
}

// SparseData locates the row numbers or the rows of a Sparse.
type SparseData struct {
	BufferView int       `json:"bufferView"`
	ByteOffset int       `json:"byteOffset,omitempty"`
	Component  Component `json:"componentType,omitempty"`
}

// BufferView is a range of the binary data.
type BufferView struct {
	Buffer     int `json:"buffer"`
	ByteOffset int `json:"byteOffset,omitempty"`
	ByteLength int `json:"byteLength"`
	ByteStride int `json:"byteStride,omitempty"`
	Target     int `json:"target,omitempty"`
}

// Buffer is the binary data, or with a URI another file.
type Buffer struct {
	ByteLength int    `json:"byteLength"`
	URI        string `json:"uri,omitempty"`
}
