package texture

import (
	"fmt"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/pixel"
)

// Imported is a texture with a picture put in. Chunk is nil if that changes nothing.
type Imported struct {
	Resource, Chunk []byte
	Warnings        []string
}

// Import puts a PNG into the texture, which keeps its format. At the same size, only the
// blocks that cover a changed texel are encoded again.
func (t Texture) Import(png []byte) (Imported, error) {
	s, err := t.shown()
	if err != nil {
		return Imported{}, err
	}
	picture, err := pixel.ReadPNG(png)
	if err != nil {
		return Imported{}, err
	}
	level, count := s.From(s.mip), s.imagesIn(s.mip)
	if picture.Height()%count != 0 {
		return Imported{}, fault.Unsupportedf("the texture has %d images one below another, so the PNG's height must be a multiple of %[1]d", count)
	}
	var images []pixel.Image
	for rows := range slices.Chunk(picture.Rows, picture.Height()/count) {
		images = append(images, pixel.Image{Layout: picture.Layout, Rows: rows})
	}
	sameSize := picture.Width() == level.Width && images[0].Height() == level.Height
	refusal := s.refusal()
	if sameSize && refusal == nil && s.missing == 0 {
		return t.update(s.shape, images)
	}
	if sameSize {
		if same, err := t.shows(s, images); same || err != nil {
			return Imported{}, err
		}
	}
	if refusal != nil {
		return Imported{}, refusal
	}
	return t.replace(s, images)
}

func (s shape) refusal() error {
	switch {
	case s.Format.Float():
		return fault.Unsupportedf("the PNG is only a preview of this %v texture, and cannot be saved into it; replace its chunk instead", s.Format)
	case s.volume && s.Mips > 1:
		return fault.Unsupportedf("a PNG cannot be saved into a volume texture with mips; replace its chunk instead")
	}
	return nil
}

func (s shape) meaning() pixel.Meaning {
	if s.srgb {
		return pixel.SRGB
	}
	return pixel.Linear
}

func (t Texture) shows(s shown, images []pixel.Image) (bool, error) {
	surfaces, err := t.surfaces(s)
	for i, surface := range surfaces {
		if !pixel.Trace(images[i], surface, slices.Values(surfaces[i:i+1])).Untouched {
			return false, nil
		}
	}
	return err == nil, err
}

func (t Texture) update(s shape, images []pixel.Image) (result Imported, err error) {
	chunk, err := t.read(0, t.Pixels.Size())
	if err != nil {
		return result, err
	}
	dropped := false
	for i, image := range images {
		mips := make([][]byte, s.Mips)
		for mip := range mips {
			size := s.From(mip).PlaneBytes()
			mips[mip] = chunk[int(s.starts[mip])+i*size:][:size]
		}
		outcome := s.Update(slices.Concat(mips...), pixel.Edit{Picture: image, Meaning: s.meaning()})
		dropped = dropped || outcome.Dropped
		if outcome.Data == nil {
			continue
		}
		for mip := range mips {
			copy(mips[mip], outcome.Data[s.Offset(mip):])
		}
		result.Resource, result.Chunk = t.ForWholeChunk(), chunk
	}
	if dropped {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the PNG was changed in a channel that a %v texture does not hold", s.Format))
	}
	return result, nil
}

// replace encodes the texture anew, at the size of the images.
func (t Texture) replace(s shown, images []pixel.Image) (result Imported, err error) {
	chain := pixel.Chain{Format: s.Format, Width: images[0].Width(), Height: images[0].Height(), Mips: 1}
	if s.Mips > 1 {
		chain.Mips = pixel.FullMips(chain.Width, chain.Height)
	}
	switch {
	case s.Format.Compressed() && (chain.Width%4 != 0 || chain.Height%4 != 0):
		return result, fault.Unsupportedf("the sides of a %v texture must be multiples of 4, and the PNG gives %d x %d", s.Format, chain.Width, chain.Height)
	case le.Uint32(t.data[kindAt:]) == kindCube && chain.Width != chain.Height:
		return result, fault.Unsupportedf("the faces of a cube must be square, so the PNG must be six times as high as it is wide")
	case chain.Size()*len(images) > maxPixelBytes:
		return result, fault.OverLimitf("the texture would have more than %d bytes of pixels", maxPixelBytes)
	}
	encoded := make([][]byte, len(images))
	for i, image := range images {
		encoded[i] = chain.Encode(image, s.meaning())
	}
	for mip := range chain.Mips {
		for _, data := range encoded {
			result.Chunk = append(result.Chunk, chain.Surface(data, mip).Data...)
		}
	}
	result.Resource = t.resized(s.shape, chain)
	if s.mip > 0 && chain.Width < s.Width {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the largest mips of this %d x %d texture are not installed, so it is now %d x %d",
			s.Width, s.Height, chain.Width, chain.Height))
	}
	return result, nil
}
