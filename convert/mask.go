package convert

import (
	"bytes"

	"xfmount/internal/fault"
	"xfmount/internal/mask"
)

// MaskLayers names the layers of a.mlmask: a_0.png, a_1.png and so on.
// It reads only the header.
func (c *Converter) MaskLayers(r Resource) (_ []string, err error) {
	defer fault.Recover(&err)
	m, err := mask.Open(r, r.Size())
	if err != nil {
		return nil, err
	}
	return m.Files(r.Path), nil
}

// ToMaskList returns the .masklist of a.mlmask: the path of each layer in the
// folder a_layers, one on each line.
func (c *Converter) ToMaskList(r Resource) (_ Content, err error) {
	defer fault.Recover(&err)
	m, err := mask.Open(r, r.Size())
	if err != nil {
		return nil, err
	}
	return bytes.NewReader(m.List(r.Path)), nil
}

// ToMaskLayer returns one of MaskLayers as a grey PNG. Layers may differ in size.
func (c *Converter) ToMaskLayer(r Resource, part string) (_ Content, err error) {
	defer fault.Recover(&err)
	index, err := mask.LayerOf(part)
	if err != nil {
		return nil, err
	}
	m, err := mask.Open(r, r.Size())
	if err != nil {
		return nil, err
	}
	file, err := m.PNG(index)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// FromMaskLayer puts a PNG into the layer that e.Part names, which may be one past
// the last. The other layers keep their texels. A picture of a size that the mask
// cannot hold is scaled to the mask's.
func (c *Converter) FromMaskLayer(e Edit) (_ Result, err error) {
	defer fault.Recover(&err)
	index, err := mask.LayerOf(e.Part)
	if err != nil {
		return Result{}, err
	}
	result, err := mask.Import(c.textureEdit(e), index)
	return Result(result), err
}
