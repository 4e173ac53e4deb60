package convert_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"io/fs"
	"log"
	"os"
	"strings"

	"xfmount/convert"
)

func orPanic[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func readAll(content convert.Content) []byte {
	return orPanic(io.ReadAll(io.NewSectionReader(content, 0, content.Size())))
}

// paintedPNG returns a blank picture of 64 by 32 pixels, with white ones at some points.
func paintedPNG(points ...image.Point) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, 64, 32))
	for _, p := range points {
		picture.Set(p.X, p.Y, color.White)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		log.Panic(err)
	}
	return file.Bytes()
}

// A PNG becomes a new texture, and the texture a PNG again.
func Example() {
	const path = "mymod/lamp_d.xbm"
	var converter convert.Converter
	texture := orPanic(converter.FromPNG(convert.Edit{Path: path, Saved: paintedPNG()})).Resource

	picture := orPanic(converter.ToPNG(convert.Resource{Path: path, Content: bytes.NewReader(texture)}))
	config := orPanic(png.DecodeConfig(io.NewSectionReader(picture, 0, picture.Size())))
	fmt.Printf("a %s file of %d by %d pixels\n", texture[:4], config.Width, config.Height)
	// Output: a CR2W file of 64 by 32 pixels
}

// Any resource is edited as text. Text that is saved as it was changes nothing.
func ExampleConverter_FromJSON() {
	const path = "mymod/lamp_d.xbm"
	var converter convert.Converter
	texture := orPanic(converter.FromPNG(convert.Edit{Path: path, Saved: paintedPNG()})).Resource
	text := readAll(orPanic(converter.ToJSON(convert.Resource{Path: path, Content: bytes.NewReader(texture)})))

	for _, saved := range [][]byte{text, bytes.Replace(text, []byte(`"isGamma": 1`), []byte(`"isGamma": 0`), 1)} {
		result := orPanic(converter.FromJSON(convert.Edit{Path: path, Saved: saved, Current: texture}))
		fmt.Println("changed:", result.Resource != nil)
	}
	// Output:
	// changed: false
	// changed: true
}

// Two pictures are painted from one version of a texture. Since Served says so, the second keeps the first one's edit.
func ExampleEdit() {
	const path = "mymod/lamp_data.xbm"
	var converter convert.Converter
	original := orPanic(converter.FromPNG(convert.Edit{Path: path, Saved: paintedPNG()})).Resource

	texture, dots := original, []image.Point{{1, 1}, {60, 30}}
	for _, dot := range dots {
		edit := convert.Edit{Path: path, Saved: paintedPNG(dot), Current: texture, Served: [][]byte{original}}
		texture = orPanic(converter.FromPNG(edit)).Resource
	}

	file := orPanic(converter.ToPNG(convert.Resource{Path: path, Content: bytes.NewReader(texture)}))
	picture := orPanic(png.Decode(io.NewSectionReader(file, 0, file.Size())))
	for _, dot := range dots {
		fmt.Println(dot, picture.At(dot.X, dot.Y))
	}
	// Output:
	// (1,1) {255 255 255 255}
	// (60,30) {255 255 255 255}
}

// A PNG that is to stay on disk is worth compressing.
func ExampleConverter_ToPNG() {
	const path = "mymod/lamp_d.xbm"
	var converter convert.Converter
	texture := orPanic(converter.FromPNG(convert.Edit{Path: path, Saved: paintedPNG()})).Resource
	picture := orPanic(converter.ToPNG(convert.Resource{Path: path, Content: bytes.NewReader(texture)}))

	var file bytes.Buffer
	if err := picture.(interface{ WriteCompressed(io.Writer) error }).WriteCompressed(&file); err != nil {
		log.Panic(err)
	}
	fmt.Println("smaller:", int64(file.Len()) < picture.Size())
	// Output: smaller: true
}

// folderDepot finds resources in a folder that they were extracted to.
type folderDepot struct{ fs.FS }

func (d folderDepot) Open(path string) (convert.Resource, error) {
	path = strings.ToLower(strings.ReplaceAll(path, `\`, "/"))
	data, err := fs.ReadFile(d.FS, path)
	return convert.Resource{Path: path, Content: bytes.NewReader(data)}, err
}

// A mesh gets its materials and textures from a Depot.
func ExampleConverter_ToTexturedGLB() {
	depot := folderDepot{os.DirFS("extracted")}
	converter := convert.Converter{Depot: depot, Warn: func(message string) { log.Print(message) }}
	glb := orPanic(converter.ToTexturedGLB(orPanic(depot.Open(`mymod\lantern.mesh`))))
	if err := os.WriteFile("lantern.glb", readAll(glb), 0o600); err != nil {
		log.Panic(err)
	}
}
