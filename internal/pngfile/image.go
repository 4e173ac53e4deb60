// Package pngfile writes PNG files from a source of rows, and reads any PNG.
//
// A File is not compressed, so its size follows from the image's dimensions and
// any range of it can be made without the rest.
package pngfile

import (
	"encoding/binary"
	"hash/crc32"
)

// Layout is the channels of a pixel. Its value is the pixel's size in bytes.
type Layout int

// The layouts. Alpha is straight, and 16-bit channels are big-endian.
const (
	Grey   Layout = 1
	RGBA   Layout = 4
	RGBA16 Layout = 8
)

// Header describes an image.
type Header struct {
	Width, Height int
	Layout        Layout
	// SRGB tags the values as sRGB; otherwise they are tagged as linear.
	SRGB bool
	// Phase is a row at which the source starts a group of four that are cheapest
	// to make together.
	Phase int
}

// Source is the pixels of an image.
type Source struct {
	// Fill writes row y and the following ones into rows. It is called concurrently.
	Fill func(rows [][]byte, y int)
	// Memory is how many bytes Fill keeps alive.
	Memory int64
}

const (
	signature     = "\x89PNG\r\n\x1a\n"
	chunkOverhead = 12 // length, type and CRC
)

var be = binary.BigEndian

func (h Header) rowBytes() int { return h.Width * int(h.Layout) }

// preamble is everything before the image data.
func (h Header) preamble() []byte {
	depth, colourType := byte(8), byte(6)
	switch h.Layout {
	case Grey:
		colourType = 0
	case RGBA16:
		depth = 16
	}
	size := be.AppendUint32(be.AppendUint32(nil, uint32(h.Width)), uint32(h.Height))
	out := appendChunk([]byte(signature), "IHDR", append(size, depth, colourType, 0, 0, 0))
	gamma := uint32(100000)
	if h.SRGB {
		out, gamma = appendChunk(out, "sRGB", []byte{0}), 45455
	}
	return appendChunk(out, "gAMA", be.AppendUint32(nil, gamma))
}

func appendChunk(out []byte, kind string, data []byte) []byte {
	chunk := make([]byte, chunkOverhead+len(data))
	copy(chunk[8:], data)
	sealChunk(chunk, kind)
	return append(out, chunk...)
}

// sealChunk fills in the length, type and CRC around a chunk's data.
func sealChunk(chunk []byte, kind string) {
	end := len(chunk) - 4
	be.PutUint32(chunk, uint32(end-8))
	copy(chunk[4:], kind)
	be.PutUint32(chunk[end:], crc32.ChecksumIEEE(chunk[4:end]))
}
