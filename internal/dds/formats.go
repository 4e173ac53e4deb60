package dds

import "xfmount/internal/pixel"

// dxgiFormats gives Direct3D's numbers; 0 means that there is no such variant.
var dxgiFormats = []struct {
	format                pixel.Format
	plain, srgb, typeless uint32
}{
	{pixel.RGBA32Float, 2, 0, 0},
	{pixel.RGBA16Float, 10, 0, 0},
	{pixel.RGBA16, 11, 0, 0},
	{pixel.RG32Float, 16, 0, 0},
	{pixel.RGB10A2, 24, 0, 0},
	{pixel.RGBA8, 28, 29, 27},
	{pixel.RG16Float, 34, 0, 0},
	{pixel.RG16, 35, 0, 0},
	{pixel.R32Float, 41, 0, 0},
	{pixel.R32UInt, 42, 0, 0},
	{pixel.RG8, 49, 0, 48},
	{pixel.R16Float, 54, 0, 0},
	{pixel.R16, 56, 0, 0},
	{pixel.R8, 61, 0, 60},
	{pixel.A8, 65, 0, 0},
	{pixel.RGB9E5, 67, 0, 0},
	{pixel.BC1, 71, 72, 70},
	{pixel.BC1Alpha, 71, 72, 70},
	{pixel.BC2, 74, 75, 73},
	{pixel.BC3, 77, 78, 76},
	{pixel.BC4, 80, 0, 79},
	{pixel.BC5, 83, 0, 82},
	{pixel.BGRA8, 87, 91, 90},
	{pixel.BC6H, 95, 0, 94},
	{pixel.BC6HSigned, 96, 0, 0},
	{pixel.BC7, 98, 99, 97},
}

func dxgiNumber(format pixel.Format, srgb bool) uint32 {
	for _, f := range dxgiFormats {
		if f.format != format {
			continue
		}
		if srgb && f.srgb != 0 {
			return f.srgb
		}
		return f.plain
	}
	return 0
}

func byDXGI(number uint32) (format pixel.Format, srgb bool) {
	for _, f := range dxgiFormats {
		if number != 0 && (number == f.plain || number == f.srgb || number == f.typeless) {
			return f.format, number == f.srgb
		}
	}
	return pixel.Unknown, false
}

// HasSRGB reports whether Direct3D has an sRGB variant of a format.
func HasSRGB(format pixel.Format) bool { return dxgiNumber(format, true) != dxgiNumber(format, false) }

// fourCCs holds the codes of files without the DX10 extension. Those of one byte
// are Direct3D 9's format numbers.
var fourCCs = map[string]pixel.Format{
	"DXT1": pixel.BC1, "DXT2": pixel.BC2, "DXT3": pixel.BC2, "DXT4": pixel.BC3, "DXT5": pixel.BC3,
	"ATI1": pixel.BC4, "BC4U": pixel.BC4, "ATI2": pixel.BC5, "BC5U": pixel.BC5,
	"\x24\x00\x00\x00": pixel.RGBA16,
	"\x6f\x00\x00\x00": pixel.R16Float,
	"\x70\x00\x00\x00": pixel.RG16Float,
	"\x71\x00\x00\x00": pixel.RGBA16Float,
	"\x72\x00\x00\x00": pixel.R32Float,
	"\x73\x00\x00\x00": pixel.RG32Float,
	"\x74\x00\x00\x00": pixel.RGBA32Float,
}

var maskFormats = map[masks]pixel.Format{
	{32, 0xff, 0xff00, 0xff0000, 0xff000000}: pixel.RGBA8,
	{32, 0xff0000, 0xff00, 0xff, 0xff000000}: pixel.BGRA8,
	{32, 0xffff, 0xffff0000, 0, 0}:           pixel.RG16,
	{16, 0xff, 0xff00, 0, 0}:                 pixel.RG8,
	{16, 0xffff, 0, 0, 0}:                    pixel.R16,
	{8, 0xff, 0, 0, 0}:                       pixel.R8,
	{8, 0xff, 0xff, 0xff, 0}:                 pixel.R8,
	{8, 0, 0, 0, 0xff}:                       pixel.A8,
}
