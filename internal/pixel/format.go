// Package pixel turns a texture's stored data into pictures and back, for any game.
//
// Rows are always in stored order here; a game that shows them otherwise flips the
// Image. Values are not converted, except that floats are shown as clamped sRGB.
package pixel

import (
	"xfmount/internal/bcn"
	"xfmount/internal/pngfile"
)

// Format is a way to store texels. The names list channels from the lowest byte.
type Format uint8

// The formats.
const (
	Unknown Format = iota
	R8
	A8
	RG8
	RGBA8
	BGRA8
	R16
	RG16
	RGBA16
	RGB10A2
	R32UInt
	RGB9E5
	R16Float
	RG16Float
	RGBA16Float
	R32Float
	RG32Float
	RGBA32Float
	// BC1 is encoded without transparent texels, unless the data being updated has some.
	BC1
	BC1Alpha
	BC2
	BC3
	BC4
	BC5
	BC6H
	BC6HSigned
	BC7
)

// codec describes a format. It has the row functions, or the block functions.
type codec struct {
	name     string
	bytes    int // of a texel or a block
	layout   pngfile.Layout
	channels int // how many of red, green, blue and alpha an import keeps

	decodeRow, encodeRow func(dst, src []byte)
	// value reads one texel of a float format.
	value func(src []byte) [4]float32

	decodeBlocks func(dst *bcn.Rows, src []byte)
	encodeBlock  func(dst []byte, block *bcn.Block)
}

const (
	grey   = pngfile.Grey
	rgba   = pngfile.RGBA
	rgba16 = pngfile.RGBA16
)

func rawCodec(name string, bytes int, layout pngfile.Layout, channels int, decode, encode func(dst, src []byte)) codec {
	return codec{name: name, bytes: bytes, layout: layout, channels: channels, decodeRow: decode, encodeRow: encode}
}

func blockCodec(name string, bytes int, layout pngfile.Layout, channels int,
	decode func(*bcn.Rows, []byte), encode func([]byte, *bcn.Block)) codec {
	return codec{name: name, bytes: bytes, layout: layout, channels: channels, decodeBlocks: decode, encodeBlock: encode}
}

var codecs = [...]codec{
	R8:          rawCodec("R8", 1, grey, 1, copyRow, copyRow),
	A8:          rawCodec("A8", 1, grey, 1, copyRow, copyRow),
	RG8:         rawCodec("RG8", 2, rgba, 2, decodeRG8, encodeRG8),
	RGBA8:       rawCodec("RGBA8", 4, rgba, 4, copyRow, copyRow),
	BGRA8:       rawCodec("BGRA8", 4, rgba, 4, swapRedAndBlue, swapRedAndBlue),
	R16:         wordCodec("R16", 1),
	RG16:        wordCodec("RG16", 2),
	RGBA16:      wordCodec("RGBA16", 4),
	RGB10A2:     rawCodec("RGB10A2", 4, rgba16, 4, decodeRGB10A2, encodeRGB10A2),
	R32UInt:     rawCodec("R32 integer", 4, rgba, 4, copyRow, copyRow), // a byte in each channel loses nothing
	RGB9E5:      floatCodec("RGB9E5", 4, 3, sharedExponent),
	R16Float:    floatCodec("R16 float", 2, 1, halfFloats(1)),
	RG16Float:   floatCodec("RG16 float", 4, 2, halfFloats(2)),
	RGBA16Float: floatCodec("RGBA16 float", 8, 4, halfFloats(4)),
	R32Float:    floatCodec("R32 float", 4, 1, fullFloats(1)),
	RG32Float:   floatCodec("RG32 float", 8, 2, fullFloats(2)),
	RGBA32Float: floatCodec("RGBA32 float", 16, 4, fullFloats(4)),
	BC1:         blockCodec("BC1", 8, rgba, 3, bcn.DecodeBC1, bcn.EncodeBC1),
	BC1Alpha:    blockCodec("BC1", 8, rgba, 4, bcn.DecodeBC1, bcn.EncodeBC1Holes),
	BC2:         blockCodec("BC2", 16, rgba, 4, bcn.DecodeBC2, bcn.EncodeBC2),
	BC3:         blockCodec("BC3", 16, rgba, 4, bcn.DecodeBC3, bcn.EncodeBC3),
	BC4:         blockCodec("BC4", 8, grey, 1, bcn.TextureRounding.DecodeBC4, bcn.TextureRounding.EncodeBC4),
	BC5:         blockCodec("BC5", 16, rgba, 2, bcn.DecodeBC5, bcn.EncodeBC5),
	BC6H:        blockCodec("BC6H", 16, rgba, 3, previewBC6H(false), nil),
	BC6HSigned:  blockCodec("BC6H signed", 16, rgba, 3, previewBC6H(true), nil),
	BC7:         blockCodec("BC7", 16, rgba, 4, bcn.DecodeBC7, bcn.EncodeBC7),
}

func (f Format) String() string { return codecs[f].name }

// Layout is the kind of picture that the format decodes to.
func (f Format) Layout() pngfile.Layout { return codecs[f].layout }

// Channels is how many of red, green, blue and alpha the format keeps.
func (f Format) Channels() int { return codecs[f].channels }

// Compressed reports whether the format stores blocks of 4 x 4 texels.
func (f Format) Compressed() bool { return codecs[f].decodeBlocks != nil }

// Float reports whether the format holds more than a picture can show.
// Such a format decodes to an sRGB preview, and cannot be encoded.
func (f Format) Float() bool { return codecs[f].encodeRow == nil && codecs[f].encodeBlock == nil }

// UnitBytes is the size of a block, or in an uncompressed format of a texel.
func (f Format) UnitBytes() int { return codecs[f].bytes }

// units is how many blocks or texels span a side of n texels.
func (f Format) units(n int) int {
	if f.Compressed() {
		return (n + 3) / 4
	}
	return n
}

// RowBytes is the size of a row of blocks or texels.
func (f Format) RowBytes(width int) int { return f.units(width) * f.UnitBytes() }
