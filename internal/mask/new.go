package mask

import (
	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
	"xfmount/internal/pngfile"
)

const (
	usualTile   = 14
	bufferFlags = 0x20000
)

// New returns an .mlmask with a layer for each picture, taken from its red channel.
// Those of neither the largest nor the smallest size are scaled to the largest.
// The first layer should be white.
func New(layers []pixel.Image, level compression.Level) ([]byte, error) {
	if len(layers) == 0 {
		return nil, fault.Unsupportedf("a mask needs at least one layer")
	}
	g := geometry{lowWidth: layers[0].Width(), lowHeight: layers[0].Height(), tile: usualTile}
	for _, picture := range layers {
		g.width, g.height = max(g.width, picture.Width()), max(g.height, picture.Height())
		if picture.Width() < g.lowWidth {
			g.lowWidth, g.lowHeight = picture.Width(), picture.Height()
		}
	}
	if err := (&Mask{Layers: len(layers), geometry: g}).check(); err != nil {
		return nil, err
	}
	d := newDraft(g, len(layers))
	for i, picture := range layers {
		d.paint(i, picture.In(pngfile.Grey), nil)
	}
	m, err := d.assemble()
	if err != nil {
		return nil, err
	}
	return m.newFile().Save(level)
}

func (m *Mask) newFile() *cr2w.File {
	header := cr2w.Struct("rendRenderMultilayerMaskBlobHeader").Set("version", cr2w.Uint32(3))
	for _, field := range m.headerFields() {
		header.Set(field.name, cr2w.Uint32(uint32(*field.value)))
	}
	blob := cr2w.Struct("rendRenderMultilayerMaskBlobPC").
		Set("header", header.Set("flags", cr2w.Uint32(2))).
		Set("atlasData", cr2w.DeferredBuffer(m.atlas, bufferFlags)).
		Set("tilesData", cr2w.DeferredBuffer(m.words, bufferFlags))
	return cr2w.New(cr2w.Struct(rootClass).
		Set("cookingPlatform", cr2w.Enum("ECookingPlatform", "PLATFORM_PC")).
		Set("renderResourceBlob", cr2w.Struct("rendRenderMultilayerMaskResource").
			Set("renderResourceBlobPC", cr2w.Handle("IRenderResourceBlob", blob))))
}
