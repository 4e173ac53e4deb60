package pixel

import (
	"image"
	"slices"

	"xfmount/internal/bcn"
)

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
	for len(rows) > 0 {
		n := min(4-y%4, len(rows))
		blocks := s.Data[y/4*pitch:][x/4*c.bytes : (x+width+3)/4*c.bytes]
		done := 0 // texels of each row that are decoded in place
		if n == 4 && x%4 == 0 {
			done = width &^ 3
			c.decodeBlocks((*bcn.Rows)(rows), blocks[:done/4*c.bytes])
		}
		if rest := blocks[done/4*c.bytes:]; len(rest) > 0 {
			whole := borrowRows(len(rest)/c.bytes*4*size, 4)
			c.decodeBlocks((*bcn.Rows)(whole.rows), rest)
			for i, row := range rows[:n] {
				copy(row[done*size:], whole.rows[y%4+i][x%4*size:])
			}
			whole.release()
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
