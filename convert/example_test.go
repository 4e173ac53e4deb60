package convert_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"

	"xfmount/convert"
)

// A PNG becomes a new texture, and the texture a PNG again.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	var painted bytes.Buffer
	check(png.Encode(&painted, image.NewNRGBA(image.Rect(0, 0, 64, 32))))

	const path = "mymod/lamp_d.xbm"
	var converter convert.Converter
	texture, err := converter.FromPNG(convert.Edit{Path: path, Saved: painted.Bytes()})
	check(err)

	picture, err := converter.ToPNG(convert.Resource{Path: path, Content: bytes.NewReader(texture.Resource)})
	check(err)
	config, err := png.DecodeConfig(io.NewSectionReader(picture, 0, picture.Size()))
	check(err)
	fmt.Printf("a %s file of %d by %d pixels\n", texture.Resource[:4], config.Width, config.Height)
	// Output: a CR2W file of 64 by 32 pixels
}
