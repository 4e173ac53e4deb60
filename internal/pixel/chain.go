package pixel

import (
	"math/bits"

	"xfmount/internal/fault"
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
func (c Chain) PlaneBytes() int { return c.Format.RowBytes(c.Width) * c.Format.units(c.Height) }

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
