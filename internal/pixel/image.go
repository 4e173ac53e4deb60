package pixel

import (
	"image"
	"image/color"
	"slices"

	"xfmount/internal/pngfile"
)

// Image is a decoded picture. Images may share their rows.
type Image struct {
	Layout pngfile.Layout
	Rows   [][]byte
}

// NewImage returns a picture of zeros.
func NewImage(layout pngfile.Layout, width, height int) Image {
	return Image{layout, newRows(width*int(layout), height)}
}

func newRows(rowBytes, n int) [][]byte {
	return rowsOf(make([]byte, rowBytes*n), rowBytes, rowBytes, n)
}

func rowsOf(pix []byte, stride, rowBytes, n int) [][]byte {
	rows := make([][]byte, n)
	for y := range rows {
		rows[y] = pix[y*stride:][:rowBytes:rowBytes]
	}
	return rows
}

// Width returns the number of columns.
func (m Image) Width() int { return len(m.Rows[0]) / int(m.Layout) }

// Height returns the number of rows.
func (m Image) Height() int { return len(m.Rows) }

// Flipped returns the same rows in reverse order.
func (m Image) Flipped() Image {
	rows := slices.Clone(m.Rows)
	slices.Reverse(rows)
	return Image{m.Layout, rows}
}

// Source serves the picture to a PNG.
func (m Image) Source() pngfile.Source {
	fill := func(rows [][]byte, y int) {
		for i, row := range rows {
			copy(row, m.Rows[y+i])
		}
	}
	return pngfile.Source{Fill: fill, Memory: int64(len(m.Rows) * len(m.Rows[0]))}
}

// ReadPNG reads a PNG of any colour type, with the values as they are in the file.
func ReadPNG(data []byte) (Image, error) {
	img, err := pngfile.Decode(data)
	if err != nil {
		return Image{}, err
	}
	return FromImage(img), nil
}

// FromImage returns a picture, which must not be empty, with straight alpha.
// Colour under zero alpha is kept. The result may share the picture's memory.
func FromImage(img image.Image) Image {
	bounds := img.Bounds()
	view := func(layout pngfile.Layout, pix []byte, stride int) Image {
		return Image{layout, rowsOf(pix, stride, bounds.Dx()*int(layout), bounds.Dy())}
	}
	switch img := img.(type) {
	case *image.Gray:
		return view(grey, img.Pix, img.Stride)
	case *image.NRGBA:
		return view(rgba, img.Pix, img.Stride)
	case *image.NRGBA64:
		return view(rgba16, img.Pix, img.Stride)
	case *image.RGBA:
		if img.Opaque() {
			return view(rgba, img.Pix, img.Stride)
		}
	case *image.RGBA64:
		if img.Opaque() {
			return view(rgba16, img.Pix, img.Stride)
		}
	case *image.Paletted:
		return fromPalette(view(grey, img.Pix, img.Stride), img.Palette)
	}
	out := NewImage(rgba16, bounds.Dx(), bounds.Dy())
	for y, row := range out.Rows {
		for x := range bounds.Dx() {
			c := color.NRGBA64Model.Convert(img.At(bounds.Min.X+x, bounds.Min.Y+y)).(color.NRGBA64)
			putWords(row[8*x:], [4]uint16{c.R, c.G, c.B, c.A})
		}
	}
	return out
}

func fromPalette(indices Image, palette color.Palette) Image {
	var colours [256][4]byte
	for i, entry := range palette[:min(len(palette), 256)] {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		colours[i] = [4]byte{c.R, c.G, c.B, c.A}
	}
	out := NewImage(rgba, indices.Width(), indices.Height())
	for y, row := range indices.Rows {
		for x, index := range row {
			*(*[4]byte)(out.Rows[y][4*x:]) = colours[index]
		}
	}
	return out
}

// In returns the picture in a layout: itself, or a converted copy. Grey is taken from red.
func (m Image) In(layout pngfile.Layout) Image {
	if m.Layout == layout {
		return m
	}
	out := NewImage(layout, m.Width(), m.Height())
	inBands(m.Height(), func(top, bottom int) {
		for y := top; y < bottom; y++ {
			convertRow(out.Rows[y], layout, m.Rows[y], m.Layout)
		}
	})
	return out
}

func narrow(v uint16) byte { return byte((uint32(v) + 128) / 257) }

func convertRow(dst []byte, to pngfile.Layout, src []byte, from pngfile.Layout) {
	for ; len(src) > 0; dst, src = dst[to:], src[from:] {
		var t [4]byte
		switch from {
		case grey:
			t = [4]byte{src[0], src[0], src[0], 255}
		case rgba:
			t = [4]byte(src)
		default:
			w := words(src)
			t = [4]byte{narrow(w[0]), narrow(w[1]), narrow(w[2]), narrow(w[3])}
		}
		switch to {
		case grey:
			dst[0] = t[0]
		case rgba:
			*(*[4]byte)(dst) = t
		default:
			*(*[8]byte)(dst) = [8]byte{t[0], t[0], t[1], t[1], t[2], t[2], t[3], t[3]}
		}
	}
}

// some reports whether test holds for some texel, which it gets as 8-bit RGBA.
func (m Image) some(test func(texel []byte) bool) bool {
	for _, row := range m.Rows {
		for texel := range slices.Chunk(Image{m.Layout, [][]byte{row}}.In(rgba).Rows[0], 4) {
			if test(texel) {
				return true
			}
		}
	}
	return false
}

// HasColour reports whether any texel is not grey.
func (m Image) HasColour() bool {
	return m.some(func(t []byte) bool { return t[0] != t[1] || t[1] != t[2] })
}

// HasAlpha reports whether any texel is not opaque.
func (m Image) HasAlpha() bool { return m.some(func(t []byte) bool { return t[3] != 255 }) }

// Premultiplied returns an 8-bit copy with colour multiplied by alpha, in linear light if it is sRGB.
func (m Image) Premultiplied(isSRGB bool) Image {
	out, curve := NewImage(rgba, m.Width(), m.Height()), srgb()
	for y, row := range m.In(rgba).Rows {
		for i, v := range row {
			switch alpha := row[i|3]; {
			case i%4 == 3 || alpha == 255:
				out.Rows[y][i] = v
			case isSRGB:
				out.Rows[y][i] = curve.byteOf[uint16(curve.linear[v]*float32(alpha)/255+0.5)]
			default:
				out.Rows[y][i] = byte((int(v)*int(alpha) + 127) / 255)
			}
		}
	}
	return out
}
