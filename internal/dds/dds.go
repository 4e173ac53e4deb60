// Package dds reads and writes DirectDraw Surface files, which hold a texture's
// stored data as it is.
package dds

import (
	"bytes"
	"encoding/binary"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/pixel"
)

// Header describes the data of a DDS: one chain for each slice, back to back.
type Header struct {
	pixel.Chain
	// Slices counts six for each cube.
	Slices                    int
	Cube, SRGB, Premultiplied bool
}

// DataSize is the size of all slices.
func (h Header) DataSize() int { return h.Size() * h.Slices }

type legacyHeader struct {
	Magic                                          [4]byte
	Size, Flags, Height, Width, Pitch, Depth, Mips uint32
	_                                              [11]uint32
	FormatSize, FormatFlags                        uint32
	FourCC                                         [4]byte
	Masks                                          masks
	Caps, Caps2                                    uint32
	_                                              [3]uint32
}

type masks struct{ Bits, R, G, B, A uint32 }

type dx10Header struct{ Format, Dimension, Misc, ArraySize, AlphaMode uint32 }

const (
	magic = "DDS "

	flagsAlways, flagPitch, flagMips, flagLinearSize, flagDepth = 0x1007, 0x8, 0x20000, 0x80000, 0x800000
	formatFourCC                                                = 0x4
	capsTexture, capsComplex, capsMips                          = 0x1000, 0x8, 0x400000
	caps2Cube, caps2Volume                                      = 0xfe00, 0x200000
	dimension2D, dimension3D                                    = 3, 4
	miscCube                                                    = 4
	alphaStraight, alphaPremultiplied                           = 1, 2
)

// Bytes returns the start of the file, always with the DX10 extension.
func (h Header) Bytes() []byte {
	old := legacyHeader{
		Magic: [4]byte([]byte(magic)), Size: 124, Flags: flagsAlways | flagMips | flagPitch,
		Height: uint32(h.Height), Width: uint32(h.Width), Pitch: uint32(h.Format.RowBytes(h.Width)),
		Depth: uint32(max(h.Depth, 1)), Mips: uint32(h.Mips),
		FormatSize: 32, FormatFlags: formatFourCC, FourCC: [4]byte([]byte("DX10")), Caps: capsTexture,
	}
	ext := dx10Header{dxgiNumber(h.Format, h.SRGB), dimension2D, 0, uint32(h.Slices), alphaStraight}
	if h.Format.Compressed() {
		old.Flags, old.Pitch = old.Flags&^flagPitch|flagLinearSize, uint32(h.PlaneBytes())
	}
	if h.Mips > 1 {
		old.Caps |= capsComplex | capsMips
	}
	if h.Cube {
		old.Caps, old.Caps2 = old.Caps|capsComplex, caps2Cube
		ext.Misc, ext.ArraySize = miscCube, ext.ArraySize/6
	}
	if h.Depth > 1 {
		old.Flags, old.Caps, old.Caps2 = old.Flags|flagDepth, old.Caps|capsComplex, caps2Volume
		ext.Dimension = dimension3D
	}
	if h.Premultiplied {
		ext.AlphaMode = alphaPremultiplied
	}
	out, _ := binary.Append(nil, binary.LittleEndian, old) // fails only for a type of no fixed size
	out, _ = binary.Append(out, binary.LittleEndian, ext)
	return out
}

// Parse returns a file's header and its data. Texels of three bytes, or with an
// unused fourth, are given an alpha of 255.
func Parse(file []byte) (Header, []byte, error) {
	var old legacyHeader
	if !bytes.HasPrefix(file, []byte(magic)) {
		return Header{}, nil, fault.Malformedf("the file is not a DDS: export it as DDS, or save a PNG over the .png")
	}
	n, err := binary.Decode(file, binary.LittleEndian, &old)
	if err != nil {
		return Header{}, nil, errCutShort
	}
	data := file[n:]
	h := Header{Slices: 1, Cube: old.Caps2&caps2Cube != 0}
	h.Chain = pixel.Chain{Width: int(old.Width), Height: int(old.Height), Depth: 1, Mips: max(int(old.Mips), 1)}
	volume := old.Caps2&caps2Volume != 0
	switch fourCC := string(old.FourCC[:]); {
	case old.FormatFlags&formatFourCC == 0:
		h.Format, data = byMasks(old.Masks, data)
	case fourCC == "DX10":
		var ext dx10Header
		if n, err = binary.Decode(data, binary.LittleEndian, &ext); err != nil {
			return Header{}, nil, errCutShort
		}
		h.Format, h.SRGB = byDXGI(ext.Format)
		h.Slices, h.Cube, h.Premultiplied = int(max(ext.ArraySize, 1)), ext.Misc&miscCube != 0, ext.AlphaMode&7 == alphaPremultiplied
		volume, data = ext.Dimension == dimension3D, data[n:]
	default:
		h.Format = fourCCs[fourCC]
	}
	if volume {
		h.Depth = max(int(old.Depth), 1)
	}
	if h.Cube {
		h.Slices *= 6
	}
	if h.Format == pixel.Unknown {
		return Header{}, nil, fault.Unsupportedf("the DDS has a pixel format that textures cannot hold: save it as BC1, BC3, BC4, BC5, BC6H, BC7 or RGBA")
	}
	if err := h.Check(); err != nil {
		return Header{}, nil, err
	}
	if len(data)/h.Size() < h.Slices {
		return Header{}, nil, errCutShort
	}
	return h, data[:h.DataSize()], nil
}

var errCutShort = fault.Malformedf("the DDS is cut short: save it again")

func byMasks(m masks, data []byte) (pixel.Format, []byte) {
	if (m.Bits != 24 && m.Bits != 32) || m.A != 0 || m.G != 0xff00 {
		return maskFormats[m], data
	}
	size := int(m.Bits / 8)
	opaque := make([]byte, 0, len(data)/size*4)
	for texel := range slices.Chunk(data[:len(data)/size*size], size) {
		opaque = append(opaque, texel[0], texel[1], texel[2], 255)
	}
	return maskFormats[masks{32, m.R, m.G, m.B, 0xff000000}], opaque
}
