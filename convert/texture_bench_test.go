package convert_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"testing"

	"xfmount/convert"
	"xfmount/internal/corpus"
	"xfmount/internal/pixel"
	"xfmount/internal/pixel/pixeltest"
	"xfmount/internal/texture"
	"xfmount/internal/yardstick"
)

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

// BenchmarkTargetTextureToPNG takes every third texture of each format.
// It goes from the stored resource, so it includes decompression.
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
			seen := 0
			for _, e := range corpus.Entries(b, ".xbm") {
				file := e.Open(b)
				if t, err := texture.Open(file, file.Size()); err != nil || t.Format != c.format {
					continue
				}
				if seen++; seen%3 == 1 {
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

func importPicture(b *testing.B, saved []byte) []byte {
	result, err := new(convert.Converter).FromPNG(convert.Edit{Path: "a.xbm", Saved: saved})
	if err != nil || result.Resource == nil {
		b.Fatalf("not imported: %v", err)
	}
	return result.Resource
}

// BenchmarkTargetTextureImport includes reading the PNG and compressing the buffer.
func BenchmarkTargetTextureImport(b *testing.B) {
	source := pixeltest.Photo(2048, 2048)
	saved := pngAt(b, png.DefaultCompression, source)
	times := yardstick.Wall(b, func() { importPicture(b, saved) }, func() { pngAt(b, png.DefaultCompression, source) })
	yardstick.AtMost(b, times.Cost(), 1)
}

// BenchmarkTargetTextureScaling compares a texture with ten of a tenth of its size.
func BenchmarkTargetTextureScaling(b *testing.B) {
	small, large := encodePicture(b, pixeltest.Photo(512, 512)), encodePicture(b, pixeltest.Photo(1280, 2048))
	compare := func(b *testing.B, small, large []byte, work func([]byte)) {
		times := yardstick.OneCore(b, func() { work(large) }, func() {
			for range 10 {
				work(small)
			}
		})
		yardstick.AtMost(b, times.Cost(), 1.3)
	}
	b.Run("import", func(b *testing.B) {
		compare(b, small, large, func(saved []byte) { importPicture(b, saved) })
	})
	b.Run("export", func(b *testing.B) {
		piece := make([]byte, 128<<10)
		compare(b, importPicture(b, small), importPicture(b, large), func(resource []byte) { servePNG(b, resource, piece) })
	})
}

// BenchmarkLargeTextureToPNG shows, under -cpu 1,2, how one texture spreads over the cores.
func BenchmarkLargeTextureToPNG(b *testing.B) {
	resource := importPicture(b, encodePicture(b, pixeltest.Photo(2048, 2048)))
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
