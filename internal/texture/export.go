package texture

import (
	"image"
	"slices"

	"xfmount/internal/pixel"
	"xfmount/internal/pngfile"
)

// PNG returns the texture's largest mip as a picture: a cube as a cross, a colour
// LUT as a Hald image, and the slices or planes of others one below the other.
func (t *Texture) PNG() *pngfile.File {
	switch {
	case t.flat():
		return t.Chain.PNG(t.SRGB, t.flipped(), t.firstPlane)
	case t.isLUT():
		return pngfile.New(pngfile.Header{Width: haldSide, Height: haldSide, Layout: pngfile.RGBA, SRGB: true}, t.hald)
	case t.Cube && t.Slices == len(crossFaces):
		return t.sheet(4, 3, t.Size(), func(column, row int) int { return slices.Index(crossFaces, image.Pt(column, row)) })
	case t.Depth > 1:
		return t.sheet(1, t.Depth, t.PlaneBytes(), func(_, row int) int { return row })
	}
	return t.sheet(1, t.Slices, t.Size(), func(_, row int) int { return row })
}

// crossFaces places +X, -X, +Y, -Y, +Z and -Z.
var crossFaces = []image.Point{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}}

// sheet lays out images that lie step bytes apart. imageAt gives -1 for an empty place.
func (t *Texture) sheet(columns, rows, step int, imageAt func(column, row int) int) *pngfile.File {
	header := t.Chain.Header(columns*t.Width, rows*t.Height, t.SRGB)
	cellBytes := t.Width * int(header.Layout)
	return pngfile.New(header, func() (pngfile.Source, error) {
		data, err := t.data()
		fill := func(lines [][]byte, y int) {
			for len(lines) > 0 {
				cell := make([][]byte, min(len(lines), t.Height-y%t.Height))
				for column := range columns {
					for i := range cell {
						cell[i] = lines[i][column*cellBytes:][:cellBytes]
						clear(cell[i])
					}
					if n := imageAt(column, y/t.Height); n >= 0 {
						t.Surface(data[n*step:], 0).Decode(cell, 0, y%t.Height)
					}
				}
				lines, y = lines[len(cell):], y+len(cell)
			}
		}
		return pngfile.Source{Fill: fill, Memory: int64(cap(data))}, err
	})
}

// A Hald image of this side has a pixel for each of haldLevels cubed colours.
const haldSide, haldLevels = 512, 64

func (t *Texture) isLUT() bool {
	cubic := t.Depth > 1 && t.Width == t.Depth && t.Height == t.Depth && t.Depth <= maxLUTSide
	return cubic && (t.Settings.Group == lutGroup || t.Format.Float() || t.Format == pixel.RGBA16)
}

// hald shows what the LUT makes of each colour. Like WolvenKit, it interpolates
// each channel along its own axis only.
func (t *Texture) hald() (pngfile.Source, error) {
	data, err := t.data()
	if err != nil {
		return pngfile.Source{}, err
	}
	n := t.Depth
	values := make([][4]float32, 0, n*n*n)
	for plane := range n {
		values = append(values, t.Surface(data[plane*t.PlaneBytes():], 0).Values()...)
	}
	out, strides := pixel.NewImage(pngfile.RGBA, haldSide, haldSide), [3]int{1, n, n * n}
	for i := range haldSide * haldSide {
		var (
			corner    int
			fractions [3]float32
		)
		for c, level := range [3]int{i % haldLevels, i / haldLevels % haldLevels, i / haldLevels / haldLevels} {
			corner += level * (n - 1) / (haldLevels - 1) * strides[c]
			fractions[c] = float32(level*(n-1)%(haldLevels-1)) / (haldLevels - 1)
		}
		texel := out.Rows[i/haldSide][i%haldSide*4:]
		for c, fraction := range fractions {
			v := values[corner][c]
			if fraction > 0 {
				v += (values[corner+strides[c]][c] - v) * fraction
			}
			if v > 0 {
				texel[c] = byte(min(v, 1)*255 + 0.5)
			}
		}
		texel[3] = 255
	}
	return out.Source(), nil
}
