package pixel

import (
	"image"
	"math/bits"
	"slices"
	"sync"

	"xfmount/internal/bcn"
	"xfmount/internal/fault"
	"xfmount/internal/parallel"
	"xfmount/internal/pngfile"
)

// Chain is the shape of an image with its mips, stored largest first and unpadded.
type Chain struct {
	Format        Format
	Width, Height int
	// Depth is the number of planes in a volume, which lie together within each mip.
	// It is 0 or 1 for a flat image.
	Depth int
	Mips  int
}

// FullMips is the number of levels from an image of this size down to one texel.
func FullMips(width, height int) int { return bits.Len(uint(max(width, height))) }

// Check refuses a shape that no texture has. The other methods rely on it.
func (c Chain) Check() error {
	switch {
	case c.Format == Unknown:
		return fault.Unsupportedf("the texture's pixel format is unknown")
	case c.Width < 1 || c.Height < 1 || c.Depth < 0 || c.Mips < 1:
		return fault.Malformedf("the texture is empty: %d x %d with %d mips", c.Width, c.Height, c.Mips)
	case max(c.Width, c.Height, c.Depth) > pngfile.MaxSide:
		return fault.OverLimitf("the texture is %d x %d x %d, more than %d a side", c.Width, c.Height, max(c.Depth, 1), pngfile.MaxSide)
	case c.Mips > FullMips(max(c.Width, c.Depth), c.Height):
		return fault.Malformedf("a texture of %d x %d cannot have %d mips", c.Width, c.Height, c.Mips)
	}
	return nil
}

// From returns the rest of the chain, starting at a mip.
func (c Chain) From(mip int) Chain {
	return Chain{c.Format, max(c.Width>>mip, 1), max(c.Height>>mip, 1), c.Depth >> mip, c.Mips - mip}
}

// PlaneBytes is the size of one plane of the first mip.
func (c Chain) PlaneBytes() int { return c.Format.RowBytes(c.Width) * c.Format.Units(c.Height) }

// Offset is where a mip starts, and so the size of all before it.
func (c Chain) Offset(mip int) int {
	offset := 0
	for i := range mip {
		level := c.From(i)
		offset += level.PlaneBytes() * max(level.Depth, 1)
	}
	return offset
}

// Size is the size of the whole chain.
func (c Chain) Size() int { return c.Offset(c.Mips) }

// Surface returns a mip's first plane. The data must reach that far.
func (c Chain) Surface(data []byte, mip int) Surface {
	level := c.From(mip)
	return Surface{c.Format, level.Width, level.Height, data[c.Offset(mip):][:level.PlaneBytes()]}
}

// Surface is one flat image as it is stored.
type Surface struct {
	Format        Format
	Width, Height int
	Data          []byte
}

// Decode fills rows, which are in the format's layout, with the texels from (x, y) on.
func (s Surface) Decode(rows [][]byte, x, y int) {
	if len(rows) == 0 {
		return
	}
	c := &codecs[s.Format]
	pitch, size := s.Format.RowBytes(s.Width), int(c.layout)
	width := len(rows[0]) / size
	if c.decodeRow != nil {
		for i, row := range rows {
			c.decodeRow(row, s.Data[(y+i)*pitch+x*c.bytes:][:width*c.bytes])
		}
		return
	}
	var scratch [][]byte
	for len(rows) > 0 {
		n := min(4-y%4, len(rows))
		blocks := s.Data[y/4*pitch:][x/4*c.bytes : (x+width+3)/4*c.bytes]
		done := 0 // texels of each row that are decoded in place
		if n == 4 && x%4 == 0 {
			done = width &^ 3
			c.decodeBlocks((*bcn.Rows)(rows), blocks[:done/4*c.bytes])
		}
		if rest := blocks[done/4*c.bytes:]; len(rest) > 0 {
			if need := len(rest) / c.bytes * 4 * size; scratch == nil || len(scratch[0]) < need {
				scratch = newRows(need, 4)
			}
			c.decodeBlocks((*bcn.Rows)(scratch), rest)
			for i, row := range rows[:n] {
				copy(row[done*size:], scratch[y%4+i][x%4*size:])
			}
		}
		rows, y = rows[n:], y+n
	}
}

// DecodeFlipped is Decode on the surface turned upside down.
func (s Surface) DecodeFlipped(rows [][]byte, x, y int) {
	slices.Reverse(rows)
	s.Decode(rows, x, s.Height-y-len(rows))
	slices.Reverse(rows)
}

// Image decodes the whole surface, on all cores.
func (s Surface) Image() Image {
	img := NewImage(s.Format.Layout(), s.Width, s.Height)
	inBands(s.Height, func(top, bottom int) { s.Decode(img.Rows[top:bottom], 0, top) })
	return img
}

// NRGBA decodes the whole surface to 8-bit RGBA, upside down if flip is set.
func (s Surface) NRGBA(flip bool) *image.NRGBA {
	out := image.NewNRGBA(image.Rect(0, 0, s.Width, s.Height))
	view := FromImage(out)
	if flip {
		view = view.Flipped()
	}
	inBands(s.Height, func(top, bottom int) {
		if s.Format.Layout() == rgba {
			s.Decode(view.Rows[top:bottom], 0, top)
			return
		}
		s.withBand(s.Format.Layout(), top, bottom, func(rows [][]byte) {
			for i, row := range rows {
				convertRow(view.Rows[top+i], rgba, row, s.Format.Layout())
			}
		})
	})
	return out
}

// Shrunk is NRGBA with each square of factor by factor texels averaged into one.
// It holds only a row of blocks at a time.
func (s Surface) Shrunk(factor int, flip bool) *image.NRGBA {
	width, height := (s.Width+factor-1)/factor, (s.Height+factor-1)/factor
	out := image.NewNRGBA(image.Rect(0, 0, width, height))
	view, band := FromImage(out), NewImage(s.Format.Layout(), s.Width, 4).Rows
	if flip {
		view = view.Flipped()
	}
	line, sums := make([]byte, 4*s.Width), make([]int64, 4*width)
	for y := range s.Height {
		if y%4 == 0 {
			s.Decode(band[:min(4, s.Height-y)], 0, y)
		}
		texels := band[y%4]
		if s.Format.Layout() != rgba {
			convertRow(line, rgba, texels, s.Format.Layout())
			texels = line
		}
		for x := range width {
			for i, v := range texels[4*x*factor : 4*min((x+1)*factor, s.Width)] {
				sums[4*x+i&3] += int64(v)
			}
		}
		if rows := y%factor + 1; rows == factor || y == s.Height-1 {
			for i, sum := range sums {
				count := int64(rows * min(factor, s.Width-i/4*factor))
				view.Rows[y/factor][i], sums[i] = byte((sum+count/2)/count), 0
			}
		}
	}
	return out
}

// PNG returns the first mip as a PNG, upside down if flip is set.
// It calls load, for at least that mip's bytes, when pixels are first read.
func (c Chain) PNG(srgb, flip bool, load func() ([]byte, error)) *pngfile.File {
	header, decode := c.Header(c.Width, c.Height, srgb), Surface.Decode
	if flip {
		header.Phase, decode = c.Height, Surface.DecodeFlipped
	}
	return pngfile.New(header, func() (pngfile.Source, error) {
		data, err := load()
		if err != nil {
			return pngfile.Source{}, err
		}
		if len(data) < c.PlaneBytes() {
			return pngfile.Source{}, fault.Malformedf("the texture has %d bytes of data, and its size needs %d", len(data), c.PlaneBytes())
		}
		s := c.Surface(data, 0)
		return pngfile.Source{Fill: func(rows [][]byte, y int) { decode(s, rows, 0, y) }, Memory: int64(cap(data))}, nil
	})
}

// Header describes a PNG of texels of the chain's format.
func (c Chain) Header(width, height int, srgb bool) pngfile.Header {
	return pngfile.Header{Width: width, Height: height, Layout: c.Format.Layout(), SRGB: srgb || c.Format.Float()}
}

// inBands calls work for runs of whole block rows, on all cores.
func inBands(height int, work func(top, bottom int)) {
	const rows = 16
	parallel.For((height+rows-1)/rows, func(i int) { work(i*rows, min((i+1)*rows, height)) })
}

var bandPool = sync.Pool{New: func() any { return new([]byte) }}

// withBand decodes some rows in a layout, for as long as use runs.
func (s Surface) withBand(layout pngfile.Layout, top, bottom int, use func(rows [][]byte)) {
	pix, rowBytes := bandPool.Get().(*[]byte), s.Width*int(s.Format.Layout())
	defer bandPool.Put(pix)
	*pix = slices.Grow((*pix)[:0], rowBytes*(bottom-top))
	band := Image{s.Format.Layout(), rowsOf((*pix)[:cap(*pix)], rowBytes, rowBytes, bottom-top)}
	s.Decode(band.Rows, 0, top)
	use(band.In(layout).Rows)
}
