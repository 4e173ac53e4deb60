package convert

import (
	"xfmount/internal/fault"
	"xfmount/internal/texture"
)

// ToPNG returns the largest mip of an .xbm, .cubemap, .texarray or .envprobe, with
// its values as they are stored. A cube is shown as a cross, an array as a column,
// a colour LUT as a Hald image, and floats as clamped sRGB.
//
// Only the header is read until pixels are. So that its size is known at once, the
// PNG is not compressed. For a file that stays on disk, the Content of every PNG in
// this package has a method WriteCompressed(io.Writer) error.
func (c *Converter) ToPNG(r Resource) (_ Content, err error) {
	defer fault.Recover(&err)
	t, err := texture.Open(r, r.Size())
	if err != nil {
		return nil, err
	}
	return t.PNG(), nil
}

// FromPNG puts a picture into an .xbm, which keeps its settings and, at the same
// size, every block that shows no change. A new .xbm gets its settings from its
// name, as in WolvenKit. The PNG of a float or volume texture is only a preview,
// and a changed one is refused.
func (c *Converter) FromPNG(e Edit) (_ Result, err error) {
	defer fault.Recover(&err)
	result, err := texture.ImportPNG(c.textureEdit(e))
	return Result(result), err
}

// ToDDS returns a texture's stored data, with all mips and slices, behind a DDS
// header. Nothing is lost, and an .xbm is upside down, as it is stored.
func (c *Converter) ToDDS(r Resource) (_ Content, err error) {
	defer fault.Recover(&err)
	t, err := texture.Open(r, r.Size())
	if err != nil {
		return nil, err
	}
	return t.DDS(), nil
}

// FromDDS stores a DDS's data in an existing .xbm, which takes its size, format and mips.
func (c *Converter) FromDDS(e Edit) (_ Result, err error) {
	defer fault.Recover(&err)
	result, err := texture.ImportDDS(c.textureEdit(e))
	return Result(result), err
}

func (c *Converter) textureEdit(e Edit) texture.Edit {
	return texture.Edit{
		Path: e.Path, Saved: e.Saved, Current: e.Current, Served: e.Served,
		Level: c.Level, Warnf: c.warnf,
	}
}
