// Package texture turns Frostbite textures into PNG files and back. A texture's
// resource is only a header, and its pixels are a chunk.
package texture

import (
	"encoding/binary"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
	"xfmount/internal/pixel"
)

var le = binary.LittleEndian

// The fields that all headers have in one place.
const (
	blockOffsetsAt = 0x00 // where mips 1 and 2 start in the chunk's stored bytes
	kindAt         = 0x08
	formatAt       = 0x0C
	flagsAt        = 0x14
	widthAt        = 0x16
	heightAt       = 0x18
	depthAt        = 0x1A
	slicesAt       = 0x1C
)

// The fields that follow the chunk's GUID.
const (
	maxMips        = 15
	mipSizesAfter  = 16
	chunkSizeAfter = mipSizesAfter + 4*maxMips
	nameHashAfter  = chunkSizeAfter + 4
)

// layout is where a game's header differs. The first mip follows the count of mips.
type layout struct {
	mipsAt, chunkAt int
	// secondPairAt, if not zero, is a byte that goes with the first mip, followed by a copy of the count.
	secondPairAt int
}

// layouts is by the header's length: skate., Unbound and Dead Space, and the plain version 12.
var layouts = map[int64]layout{180: {0x1E, 0x28, 0x20}, 140: {0x1D, 0x24, 0}, 132: {0x1E, 0x20, 0}}

// MaxHeaderSize is the length of the longest header that is understood.
const MaxHeaderSize = 180

const (
	kindFlat = iota
	kindCube
	kindVolume
	kindArray
)

type format struct {
	pixel.Format
	srgb bool
}

var formats = map[uint32]format{
	6: {pixel.R8, false}, 8: {pixel.R8, true}, 11: {pixel.RG8, false}, 13: {pixel.RG8, true},
	18: {pixel.RGBA8, false}, 20: {pixel.RGBA8, true}, 23: {pixel.BGRA8, false}, 24: {pixel.BGRA8, true},
	27: {pixel.RGB10A2, false}, 29: {pixel.RGB9E5, false}, 30: {pixel.R16Float, false}, 31: {pixel.R16, false},
	35: {pixel.RG16Float, false}, 36: {pixel.RG16, false}, 40: {pixel.RGBA16Float, false}, 41: {pixel.RGBA16, false},
	45: {pixel.R32Float, false}, 48: {pixel.RG32Float, false}, 51: {pixel.RGBA32Float, false},
	54: {pixel.BC1, false}, 55: {pixel.BC1, true}, 56: {pixel.BC1Alpha, false}, 57: {pixel.BC1Alpha, true},
	58: {pixel.BC2, false}, 59: {pixel.BC2, true}, 60: {pixel.BC3, false}, 61: {pixel.BC3, true},
	62: {pixel.BC4, false}, 63: {pixel.BC5, false}, 64: {pixel.BC6H, false}, 65: {pixel.BC6HSigned, false},
	66: {pixel.BC7, false}, 67: {pixel.BC7, true},
}

// Header is a texture's resource.
type Header struct {
	layout
	data []byte
}

// IsHeaderSize reports whether a resource of this size has a layout that is understood.
func IsHeaderSize(size int64) bool { return layouts[size] != layout{} }

// ParseHeader reads a resource, which it keeps referring to.
func ParseHeader(resource []byte) (Header, error) {
	if !IsHeaderSize(int64(len(resource))) {
		return Header{}, fault.Unsupportedf("the texture's header has %d bytes; xfmount knows those of 180, 140 and 132", len(resource))
	}
	return Header{layouts[int64(len(resource))], resource}, nil
}

// Chunk names the pixels.
func (h Header) Chunk() fb.GUID { return fb.GUID(h.data[h.chunkAt:]) }

// NameHash is the fb.NameHash of the resource's name.
func (h Header) NameHash() uint32 { return le.Uint32(h.data[h.chunkAt+nameHashAfter:]) }

// UpdateMeta copies the flags into the resource's metadata, which repeats them.
func (h Header) UpdateMeta(meta *[16]byte) { copy(meta[4:6], h.data[flagsAt:]) }

// ForWholeChunk returns the resource as it must be once its chunk is stored anew: every
// bundle then has all mips, and the old offsets into the compressed bytes are void.
func (h Header) ForWholeChunk() []byte {
	data := slices.Clone(h.data)
	clear(data[blockOffsetsAt:][:8])
	data[h.mipsAt+1] = 0
	if h.secondPairAt != 0 {
		data[h.secondPairAt] = 0
	}
	return data
}

func (h Header) mipSize(mip int) int64 {
	return int64(le.Uint32(h.data[h.chunkAt+mipSizesAfter+4*mip:]))
}

// shape is how the chunk is laid out: mip by mip, each with all its images.
type shape struct {
	// Chain describes one image.
	pixel.Chain
	srgb, volume bool
	// images counts a cube's faces, an array's layers or a volume's planes.
	images int
	// starts has the offset of each mip, and then the size of the chunk.
	starts []int64
}

func (h Header) shape() (s shape, err error) {
	number := le.Uint32(h.data[formatAt:])
	format, known := formats[number]
	if !known {
		return s, fault.Unsupportedf("the texture has the unknown pixel format %d", number)
	}
	s = shape{srgb: format.srgb || format.Float(), images: 1, starts: []int64{0}, Chain: pixel.Chain{
		Format: format.Format, Width: int(le.Uint16(h.data[widthAt:])), Height: int(le.Uint16(h.data[heightAt:])), Mips: int(h.data[h.mipsAt]),
	}}
	depth := int(le.Uint16(h.data[depthAt:]))
	whole := s.Chain
	switch kind := le.Uint32(h.data[kindAt:]); kind {
	case kindFlat:
	case kindCube:
		s.images = 6
	case kindVolume:
		s.images, s.volume, whole.Depth = max(depth, 1), true, depth
	case kindArray:
		s.images = max(depth, int(h.data[slicesAt]), 1)
	default:
		return s, fault.Unsupportedf("the texture is of the unknown kind %d", kind)
	}
	if err := whole.Check(); err != nil {
		return s, err
	}
	for mip := range s.Mips {
		size, want := h.mipSize(mip), int64(s.From(mip).PlaneBytes())
		if s.volume && size < want*int64(s.imagesIn(mip)) || !s.volume && size != want {
			return s, fault.Malformedf("mip %d of the %d x %d %v texture has %d bytes, where an image takes %d", mip, s.Width, s.Height, s.Format, size, want)
		}
		if !s.volume {
			size *= int64(s.images)
		}
		s.starts = append(s.starts, s.starts[mip]+size)
	}
	return s, nil
}

func (s shape) imagesIn(mip int) int {
	if s.volume {
		return max(s.images>>mip, 1)
	}
	return s.images
}

// resized returns the resource for a chunk that holds the given chain for each image.
func (h Header) resized(old shape, chain pixel.Chain) []byte {
	data := h.ForWholeChunk()
	le.PutUint16(data[widthAt:], uint16(chain.Width))
	le.PutUint16(data[heightAt:], uint16(chain.Height))
	data[h.mipsAt] = byte(chain.Mips)
	if h.secondPairAt != 0 {
		data[h.secondPairAt+1] = byte(chain.Mips)
	}
	perMip, perChunk := 1, old.images
	sizeField := data[h.chunkAt+chunkSizeAfter:]
	if old.volume {
		perMip = old.images
	} else if int(le.Uint32(sizeField)) == old.Size() {
		perChunk = 1 // some headers give the size of one image's mips
	}
	sizes := data[h.chunkAt+mipSizesAfter:][:4*maxMips]
	clear(sizes)
	for mip := range chain.Mips {
		le.PutUint32(sizes[4*mip:], uint32(perMip*chain.From(mip).PlaneBytes()))
	}
	le.PutUint32(sizeField, uint32(perChunk*chain.Size()))
	return data
}
