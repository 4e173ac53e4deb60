package fbtest

import (
	"image"
	"image/color"

	"xfmount/internal/fb"
	"xfmount/internal/pixel"
)

// Texture describes a texture to generate.
type Texture struct {
	Name  string
	Chunk fb.GUID
	// HeaderSize is 180 for skate., 140 for Unbound, or 132.
	HeaderSize int
	// Kind is 0 for a flat texture, 1 for a cube, 2 for a volume and 3 for an array.
	Kind, Images int
	// Number is Frostbite's for the chain's format.
	Number int
	pixel.Chain
	FirstMip int
}

// Picture returns an image that differs for each n, and has a white square at its top left.
func Picture(width, height, n int) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			c := color.NRGBA{uint8(255 * x / width), uint8(255 * y / height), uint8(40 * n), 255}
			if x < width/4 && y < height/4 {
				c = color.NRGBA{255, 255, 255, 255}
			}
			picture.SetNRGBA(x, y, c)
		}
	}
	return picture
}

// Build returns the resource and the chunk, in which image n is Picture n.
func (t Texture) Build() (resource, chunk []byte) {
	var images [][]byte
	for n := range max(t.Images, 1) {
		data := make([]byte, t.Size())
		if !t.Format.Float() {
			data = t.Encode(pixel.FromImage(Picture(t.Width, t.Height, n)), pixel.Linear)
		}
		images = append(images, data)
	}
	var sizes [15]uint32
	for mip := range t.Mips {
		sizes[mip] = uint32(t.From(mip).PlaneBytes())
		if t.Kind == 2 {
			sizes[mip] *= uint32(len(images))
		}
		for _, data := range images {
			chunk = append(chunk, t.Surface(data, mip).Data...)
		}
	}
	mips := []byte{byte(t.Mips), byte(t.FirstMip)}
	middle := map[int][]byte{
		180: pack(uint16(len(images)), mips, []byte{mips[1], mips[0], 1, 2, 3, 4, 5, 6}),
		140: pack(byte(len(images)), mips, []byte{1, 2, 3, 4, 5}),
		132: pack(uint16(len(images)), mips),
	}[t.HeaderSize]
	resource = make([]byte, t.HeaderSize)
	put(resource, 0, 111*t.FirstMip, 222*t.FirstMip, t.Kind, t.Number, 0, []uint16{1, uint16(t.Width), uint16(t.Height), uint16(len(images))},
		middle, t.Chunk, sizes, len(chunk), fb.NameHash(t.Name), 0, "Default")
	return resource, chunk
}
