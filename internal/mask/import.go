package mask

import (
	"image"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
	"xfmount/internal/pngfile"
	"xfmount/internal/texture"
)

func parse(resource []byte) (*cr2w.File, *Mask, error) {
	file, err := cr2w.Parse(resource)
	if err != nil {
		return nil, nil, err
	}
	m, err := FromRoot(file, file.Root())
	return file, m, err
}

// surface is a layer as an uncompressed texture, which edits can be merged into.
func (m *Mask) surface(index int) (pixel.Surface, error) {
	img, err := m.Layer(index)
	if err != nil {
		return pixel.Surface{}, err
	}
	return pixel.Surface{Format: pixel.R8, Width: img.Rect.Dx(), Height: img.Rect.Dy(), Data: img.Pix}, nil
}

func pictureOf(s pixel.Surface, data []byte) pixel.Image {
	return pixel.FromImage(&image.Gray{Pix: data, Stride: s.Width, Rect: image.Rect(0, 0, s.Width, s.Height)})
}

// Import puts a PNG into one layer, or adds it as the next. The mask keeps its size,
// and the other layers their texels.
func Import(e texture.Edit, index int) (texture.Result, error) {
	picture, err := pixel.ReadPNG(e.Saved)
	if err != nil {
		return texture.Result{}, err
	}
	if e.Current == nil {
		return texture.Result{}, fault.Unsupportedf("a layer needs its mask: copy an existing .mlmask here first")
	}
	file, m, err := parse(e.Current)
	switch {
	case err != nil:
		return texture.Result{}, err
	case m.Layers == 0:
		return texture.Result{}, fault.Unsupportedf("the mask is empty, and has no size for a layer: start from another .mlmask")
	case index > m.Layers || index >= maxLayers:
		return texture.Result{}, fault.Unsupportedf("the mask has layers 0 to %d, and can have %d: number a new layer %d", m.Layers-1, maxLayers, m.Layers)
	}
	if picture.HasColour() || picture.HasAlpha() {
		e.Warnf("%s: a layer is opaque grey, so only the red channel of layer %d was used", e.Path, index)
	}
	c := change{picture: picture.In(pngfile.Grey)}
	if index < m.Layers {
		if c, err = m.changeFor(e, index, c.picture); err != nil || c.picture.Rows == nil {
			return texture.Result{}, err
		}
	}
	if _, fits := m.place(sizeOf(picture)); !fits {
		e.Warnf("%s: layer %d was scaled from %d x %d to the mask's %d x %d", e.Path, index, picture.Width(), picture.Height(), m.width, m.height)
	}
	d, err := m.draft()
	if err != nil {
		return texture.Result{}, err
	}
	d.layers = max(d.layers, index+1)
	if !d.paint(index, c.picture, c.old) {
		return texture.Result{}, nil
	}
	if err := m.store(d); err != nil {
		return texture.Result{}, err
	}
	resource, err := file.Save(e.Level)
	return texture.Result{Resource: resource, Overlaps: c.overlaps}, err
}

// change is what a layer is to become. Its picture is empty if that is what it is now.
type change struct {
	picture  pixel.Image
	old      *pixel.Image // the layer as it is now, if it has the picture's size
	overlaps bool
}

func (m *Mask) changeFor(e texture.Edit, index int, picture pixel.Image) (change, error) {
	current, err := m.surface(index)
	if err != nil {
		return change{}, err
	}
	origin := pixel.Trace(picture, current, func(yield func(pixel.Surface) bool) {
		for _, version := range e.Served {
			if _, served, err := parse(version); err == nil {
				if s, err := served.surface(index); err == nil && !yield(s) {
					return
				}
			}
		}
	})
	if origin.Untouched {
		return change{}, nil
	}
	if sizeOf(picture) != image.Pt(current.Width, current.Height) {
		return change{picture: picture, overlaps: origin.Stale}, nil
	}
	chain := pixel.Chain{Format: current.Format, Width: current.Width, Height: current.Height, Mips: 1}
	outcome := chain.Update(current.Data, pixel.Edit{Picture: picture, Base: origin.Base})
	if outcome.Data == nil {
		return change{}, nil
	}
	old := pictureOf(current, current.Data)
	return change{pictureOf(current, outcome.Data), &old, outcome.Overlaps || origin.Stale && origin.Base == nil}, nil
}

// store replaces the buffers in the mask's file, and the sizes that have changed with them.
func (m *Mask) store(d *draft) error {
	next, err := d.assemble()
	if err != nil {
		return err
	}
	header, was := m.blob.Field("header"), m.headerFields()
	for i, field := range next.headerFields() {
		if *field.value != *was[i].value {
			header.Set(field.name, cr2w.Uint32(uint32(*field.value)))
		}
	}
	for _, buffer := range []struct {
		name string
		data []byte
	}{{"atlasData", next.atlas}, {"tilesData", next.words}} {
		m.blob.Set(buffer.name, cr2w.DeferredBuffer(buffer.data, m.blob.Field(buffer.name).Flags()))
	}
	return nil
}
