package pngfile

import (
	"bytes"
	"image"
	"image/png"

	"xfmount/internal/fault"
)

// otherFormats is what editors save under a .png name by mistake.
var otherFormats = []struct {
	offset      int
	magic, name string
}{
	{0, "\xff\xd8\xff", "a JPEG"},
	{0, "GIF8", "a GIF"},
	{0, "BM", "a BMP"},
	{0, "DDS ", "a DDS"},
	{0, "II*\x00", "a TIFF"},
	{0, "MM\x00*", "a TIFF"},
	{0, "8BPS", "a Photoshop"},
	{0, "gimp xcf", "a GIMP"},
	{0, "\x76\x2f\x31\x01", "an OpenEXR"},
	{0, "\xff\x0a", "a JPEG XL"},
	{4, "JXL ", "a JPEG XL"},
	{4, "ftypavif", "an AVIF"},
	{4, "ftyphei", "a HEIC"},
	{8, "WEBP", "a WebP"},
}

// Decode reads a PNG of any colour type. It ignores colour chunks.
func Decode(data []byte) (image.Image, error) {
	if !bytes.HasPrefix(data, []byte(signature)) {
		return nil, notPNG(data)
	}
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err.Error())
	}
	if max(config.Width, config.Height) > MaxSide {
		return nil, fault.OverLimitf("the picture is %d x %d, and a texture can be at most %d a side: scale it down",
			config.Width, config.Height, MaxSide)
	}
	const bitDepthAt = 24
	if int64(config.Width)*int64(config.Height)*int64(data[bitDepthAt])/8 > maxDeflateRatio*int64(len(data)) {
		return nil, damaged("too short for its size")
	}
	img, err := decodeInflating(data)
	if err != nil {
		return nil, damaged(err.Error())
	}
	return img, nil
}

func damaged(cause string) error {
	return fault.Malformedf("the PNG is damaged or cut short (%s): save it again", cause)
}

func notPNG(data []byte) error {
	if len(data) == 0 {
		return fault.Malformedf("the file is empty: save the picture again")
	}
	name := ""
	for _, f := range otherFormats {
		if bytes.HasPrefix(data[min(f.offset, len(data)):], []byte(f.magic)) {
			name = f.name
		}
	}
	if bytes.HasSuffix(data, []byte("TRUEVISION-XFILE.\x00")) {
		name = "a TGA"
	}
	if name == "" {
		return fault.Malformedf("the file is not a PNG: export the picture as PNG")
	}
	return fault.Unsupportedf("this is %s file with a .png name: export the picture as PNG", name)
}
