package convert_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"xfmount/convert"
	"xfmount/internal/corpus"
	"xfmount/internal/pixel"
	"xfmount/internal/texture"
	"xfmount/internal/yardstick"
)

// photo has what a photograph has: shading at several scales, edges and grain.
func photo(width, height int) *image.NRGBA {
	img, random := image.NewNRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for y := range height {
		for x := range width {
			u, v := float64(x), float64(y)
			shape := math.Sin(u/61+2*math.Sin(v/83)) * math.Cos(v/47+math.Sin(u/29))
			light := 120 + 50*shape + 14*math.Sin(u/5+v/7)*math.Sin(v/3-u/11) + 3*random.NormFloat64()
			tint := [3]float64{1.15, 0.95, 0.7}
			if shape > 0.35 {
				tint = [3]float64{0.55, 0.9, 1.1}
			}
			texel := img.Pix[img.PixOffset(x, y):]
			for c := range tint {
				texel[c] = uint8(min(max(light*tint[c]+1.5*random.NormFloat64(), 0), 255))
			}
			texel[3] = 255
		}
	}
	return img
}

func pngAt(b *testing.B, level png.CompressionLevel, img image.Image) []byte {
	var out bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: level}).Encode(&out, img); err != nil {
		b.Fatal(err)
	}
	return out.Bytes()
}

// servePNG reads a texture's PNG in pieces, as the kernel does.
func servePNG(b *testing.B, resource, piece []byte) {
	content, err := new(convert.Converter).ToPNG(pictureResource("a.xbm", resource))
	for at := int64(0); err == nil; at += int64(len(piece)) {
		_, err = content.ReadAt(piece, at)
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
}

// BenchmarkTargetTextureToPNG goes from the stored resource, so it includes decompression.
func BenchmarkTargetTextureToPNG(b *testing.B) {
	for _, c := range []struct {
		format pixel.Format
		target float64
	}{{pixel.BC7, 6}, {pixel.BC1, 12}, {pixel.BC3, 12}, {pixel.BC5, 12}} {
		b.Run(c.format.String(), func(b *testing.B) {
			var (
				resources [][]byte
				pictures  []*image.NRGBA
			)
			for _, e := range corpus.Entries(b, ".xbm") {
				file := e.Open(b)
				if t, err := texture.Open(file, file.Size()); err == nil && t.Format == c.format {
					resources, pictures = append(resources, e.Bytes(b)), append(pictures, pictureOf(b, e.Bytes(b)))
				}
			}
			piece := make([]byte, 128<<10)
			times := yardstick.OneCore(b, func() {
				for _, resource := range resources {
					servePNG(b, resource, piece)
				}
			}, func() {
				for _, picture := range pictures {
					pngAt(b, png.BestSpeed, picture)
				}
			})
			yardstick.AtLeast(b, times.Speed(), c.target)
		})
	}
}

func importPicture(b *testing.B, saved, current []byte) []byte {
	result, err := new(convert.Converter).FromPNG(convert.Edit{Path: "a.xbm", Saved: saved, Current: current})
	if err != nil || result.Resource == nil {
		b.Fatalf("not imported: %v", err)
	}
	return result.Resource
}

// BenchmarkTargetTextureImport includes reading the PNG and compressing the buffer.
func BenchmarkTargetTextureImport(b *testing.B) {
	source := photo(2048, 2048)
	saved := pngAt(b, png.DefaultCompression, source)
	encode := func() { pngAt(b, png.DefaultCompression, source) }
	b.Run("whole", func(b *testing.B) {
		yardstick.AtMost(b, yardstick.Wall(b, func() { importPicture(b, saved, nil) }, encode).Cost(), 1)
	})
	b.Run("small-edit", func(b *testing.B) {
		current := importPicture(b, saved, nil)
		picture := pictureOf(b, current)
		draw.Draw(picture, image.Rect(501, 702, 565, 766), image.NewUniform(color.White), image.Point{}, draw.Src)
		edited := pngAt(b, png.DefaultCompression, picture)
		yardstick.AtMost(b, yardstick.Wall(b, func() { importPicture(b, edited, current) }, encode).Cost(), 0.25)
	})
}

// BenchmarkTargetTextureScaling compares a texture with ten of a tenth of its size.
func BenchmarkTargetTextureScaling(b *testing.B) {
	small, large := encodePicture(b, photo(512, 512)), encodePicture(b, photo(1280, 2048))
	compare := func(b *testing.B, small, large []byte, work func([]byte)) {
		times := yardstick.OneCore(b, func() { work(large) }, func() {
			for range 10 {
				work(small)
			}
		})
		yardstick.AtMost(b, times.Cost(), 1.3)
	}
	b.Run("import", func(b *testing.B) {
		compare(b, small, large, func(saved []byte) { importPicture(b, saved, nil) })
	})
	b.Run("export", func(b *testing.B) {
		piece := make([]byte, 128<<10)
		compare(b, importPicture(b, small, nil), importPicture(b, large, nil), func(resource []byte) { servePNG(b, resource, piece) })
	})
}

// BenchmarkLargeTextureToPNG shows, under -cpu 1,2, how one texture spreads over the cores.
func BenchmarkLargeTextureToPNG(b *testing.B) {
	resource := importPicture(b, encodePicture(b, photo(2048, 2048)), nil)
	for _, size := range []int{128 << 10, 1 << 20} {
		b.Run(fmt.Sprintf("reads-of-%dKiB", size>>10), func(b *testing.B) {
			piece := make([]byte, size)
			b.SetBytes(2048 * 2048 * 4)
			for b.Loop() {
				servePNG(b, resource, piece)
			}
		})
	}
}
