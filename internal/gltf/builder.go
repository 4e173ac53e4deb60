package gltf

import (
	"encoding/json"

	"xfmount/internal/fault"
)

// The markers and fixed sizes of the container.
const (
	fileMagic       = "glTF"
	fileVersion     = 2
	jsonMagic       = "JSON"
	binaryMagic     = "BIN\x00"
	fileHeaderSize  = 12
	chunkHeaderSize = 8
)

// What a buffer view is for.
const (
	vertexTarget = 34962
	indexTarget  = 34963
)

// Builder assembles a GLB with one scene. Its methods add binary data; all else
// is added to the Document directly.
type Builder struct {
	Document
	// Retained is the memory, in bytes, that the arrays share and keep alive.
	Retained int

	parts []part
	size  int64
	// keyViews is how many buffer views there were after the last AddKeys.
	keyViews int
}

// NewBuilder starts with an empty scene.
func NewBuilder() *Builder {
	return &Builder{Document: Document{
		Asset:  Asset{Generator: "xfmount", Version: "2.0"},
		Scenes: []Scene{{Name: "Scene"}},
	}}
}

// Append adds item to one of a Document's lists and returns its index.
func Append[T any](list *[]T, item T) int {
	*list = append(*list, item)
	return len(*list) - 1
}

// AddRoot adds a node at the top of the scene and returns its index.
func (b *Builder) AddRoot(node Node) int {
	index := Append(&b.Nodes, node)
	b.Scenes[0].Nodes = append(b.Scenes[0].Nodes, index)
	return index
}

// AddAttribute adds an accessor for a vertex attribute or a morph target.
func (b *Builder) AddAttribute(a Array) int { return b.addAccessor(a, vertexTarget) }

// AddIndices adds an accessor for a primitive's indices.
func (b *Builder) AddIndices(a Array) int { return b.addAccessor(a, indexTarget) }

// AddData adds an accessor for a skin's matrices.
func (b *Builder) AddData(a Array) int { return b.addAccessor(a, 0) }

// AddKeys adds an accessor for an animation's times or values. There are
// thousands of those, so the ones added in a row share a buffer view.
func (b *Builder) AddKeys(a Array) int {
	index := b.addAccessor(a, 0)
	if last := len(b.BufferViews) - 1; b.keyViews > 0 && b.keyViews == last {
		shared, own, accessor := &b.BufferViews[last-1], b.BufferViews[last], &b.Accessors[index]
		*accessor.BufferView, accessor.ByteOffset = last-1, own.ByteOffset-shared.ByteOffset
		shared.ByteLength, b.BufferViews = accessor.ByteOffset+own.ByteLength, b.BufferViews[:last]
	}
	b.keyViews = len(b.BufferViews)
	return index
}

// AddPNG adds an image and a texture of it, and returns the texture's index.
func (b *Builder) AddPNG(name string, png []byte) int {
	view := b.addView(bytesArray(png), 0)
	image := Append(&b.Images, Image{Name: name, MimeType: "image/png", BufferView: view})
	return Append(&b.Textures, Texture{Source: image})
}

func bytesArray(data []byte) Array {
	return over(Scalar, Uint8, data, func(dst, src []byte) { copy(dst, src) })
}

func (b *Builder) addAccessor(a Array, target int) int {
	return Append(&b.Accessors, Accessor{
		BufferView: new(b.addView(a, target)), Component: a.Component, Normalized: a.Normalized,
		Count: a.Count, Shape: a.Shape, Min: a.Min, Max: a.Max,
	})
}

func (b *Builder) addView(a Array, target int) int {
	p := newPart(a, b.size)
	b.parts = append(b.parts, p)
	b.size += padded(p.size)
	b.Retained += a.Retained
	return Append(&b.BufferViews, BufferView{ByteOffset: int(p.start), ByteLength: int(p.size), Target: target})
}

func padded(size int64) int64 { return (size + 3) &^ 3 }

// Finish returns the file. The Builder must not be used afterwards.
func (b *Builder) Finish() (*File, error) {
	if b.size > 0 {
		b.Buffers = []Buffer{{ByteLength: int(b.size)}}
	}
	text, err := json.Marshal(&b.Document)
	if err != nil {
		return nil, fault.Malformedf("the model holds a number that glTF cannot: %w", err)
	}
	head := frame(text, b.size)
	size := int64(len(head)) + b.size
	if size > maxFileSize {
		return nil, fault.OverLimitf("the model needs %d MiB, and a GLB file ends at 4 GiB", size>>20)
	}
	return &File{head: head, parts: b.parts, size: size, retained: b.Retained}, nil
}

// frame returns all that comes before the binary data.
func frame(text []byte, binarySize int64) []byte {
	textSize := padded(int64(len(text)))
	head := make([]byte, 0, fileHeaderSize+2*chunkHeaderSize+textSize)
	head = le.AppendUint32(append(head, fileMagic...), fileVersion)
	head = le.AppendUint32(head, 0)
	head = append(le.AppendUint32(head, uint32(textSize)), jsonMagic...)
	head = append(append(head, text...), "   "[:int(textSize)-len(text)]...)
	if binarySize > 0 {
		head = append(le.AppendUint32(head, uint32(binarySize)), binaryMagic...)
	}
	le.PutUint32(head[8:], uint32(int64(len(head))+binarySize))
	return head
}
