package pixel

import "xfmount/internal/bcn"

// Encode makes a flat chain's data from its first mip, on all cores.
// The format must not be a float one, and the picture must have the chain's size.
func (c Chain) Encode(img Image, meaning Meaning) []byte {
	data := make([]byte, c.Size())
	img = img.In(c.Format.Layout())
	for mip := range c.Mips {
		s := c.Surface(data, mip)
		if mip > 0 {
			img = reduce(img, s.Width, s.Height, meaning)
		}
		inBands(s.Height, func(top, bottom int) { s.encodeRows(img, top, bottom) })
	}
	return data
}

func (s Surface) encodeRows(img Image, top, bottom int) {
	c, pitch := &codecs[s.Format], s.Format.RowBytes(s.Width)
	if c.encodeRow != nil {
		for y := top; y < bottom; y++ {
			c.encodeRow(s.Data[y*pitch:][:pitch], img.Rows[y])
		}
		return
	}
	var block, previous bcn.Block
	for y := top; y < bottom; y += 4 {
		for x := 0; x < s.Width; x += 4 {
			if img.Block(&block, x, y); x > 0 && block == previous {
				copy(s.unit(x, y), s.unit(x-4, y))
				continue
			}
			c.encodeBlock(s.unit(x, y), &block)
			previous = block
		}
	}
}

// unit returns the block or texel that holds (x, y).
func (s Surface) unit(x, y int) []byte {
	if s.Format.Compressed() {
		x, y = x/4, y/4
	}
	size := s.Format.UnitBytes()
	return s.Data[y*s.Format.RowBytes(s.Width)+x*size:][:size]
}

// Block copies 4 x 4 texels of an 8-bit picture, repeating its edges beyond them.
func (m Image) Block(block *bcn.Block, x, y int) {
	last := m.Width() - 1
	for j := range 4 {
		row := m.Rows[min(max(y+j, 0), len(m.Rows)-1)]
		if m.Layout != grey && x >= 0 && x+3 <= last {
			p, t := (*[16]byte)(row[4*x:]), block[4*j:][:4]
			t[0], t[1], t[2], t[3] = [4]byte(p[:]), [4]byte(p[4:]), [4]byte(p[8:]), [4]byte(p[12:])
			continue
		}
		for i := range 4 {
			if at := min(max(x+i, 0), last); m.Layout == grey {
				block[4*j+i][0] = row[at]
			} else {
				block[4*j+i] = [4]byte(row[4*at:])
			}
		}
	}
}
