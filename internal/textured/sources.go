package textured

import (
	"cmp"
	"image"
	"strings"

	"xfmount/internal/bake"
	"xfmount/internal/fault"
	"xfmount/internal/mask"
	"xfmount/internal/material"
	"xfmount/internal/texture"
	"xfmount/names"
)

// sources decodes what materials refer to, and keeps count of the work done.
type sources struct {
	materials *material.Mesh
	// side bounds the pictures that are being made.
	side               int
	work, pictureBytes int

	textures     map[sized]bake.Map
	textureBytes int
	// Appearances mostly differ in their setups and share a mask, so the last one is kept.
	maskKey    sized
	maskLayers []*image.Gray
}

type sized struct {
	path string
	side int
}

func newSources(materials *material.Mesh) *sources {
	return &sources{materials: materials, textures: map[sized]bake.Map{}}
}

var errTooMuchWork = fault.OverLimitf("the mesh's textures are too many or too large for one GLB")

// spend books work that is about to be done, unless it is too much.
func (s *sources) spend(work int) error {
	if s.work+work > maxWork || s.pictureBytes > maxPictureBytes {
		return errTooMuchWork
	}
	s.work += work
	return nil
}

func (s *sources) spendOnReading(bytes int) error {
	if bytes > maxStoredBytes {
		return fault.OverLimitf("it holds more than %d MiB", maxStoredBytes>>20)
	}
	return s.spend(bytes / bytesRead)
}

func area(size image.Point) int { return size.X * size.Y }

// placeholder returns the one value of the game's plain textures, which needs neither the game nor a picture.
func placeholder(path string) (bake.Texel, bool) {
	for _, folder := range []string{"engine/textures/editor/", "engine/textures/small_", "base/materials/placeholder/"} {
		if name, ok := strings.CutPrefix(names.Clean(path), folder); ok {
			texel, ok := placeholders[name]
			return texel, ok
		}
	}
	return bake.Texel{}, false
}

var placeholders = map[string]bake.Texel{
	"white.xbm": white, "grey.xbm": grey, "black.xbm": black, "normal.xbm": bake.FlatNormal, "flat_normal.xbm": bake.FlatNormal,
}

// texture decodes a texture at about a side. It is neutral all over if there is none.
func (s *sources) texture(ref material.Ref, side int, neutral bake.Texel) bake.Map {
	if texel, ok := placeholder(ref.Path); ok {
		return bake.Map{Flat: texel}
	}
	key := sized{ref.ExportPath(), side}
	if m, ok := s.textures[key]; ok {
		return m
	}
	r, ok := s.materials.Open(ref)
	if !ok {
		return bake.Map{Flat: neutral}
	}
	m, err := s.decode(r, side)
	if err != nil {
		s.materials.StandIn(ref, err)
		return bake.Map{Flat: neutral}
	}
	if bytes := len(m.Picture.Pix); bytes <= keptBytes/4 {
		if s.textureBytes += bytes; s.textureBytes > keptBytes {
			s.textures, s.textureBytes = map[sized]bake.Map{}, bytes
		}
		s.textures[key] = m
	}
	return m
}

func (s *sources) decode(r material.Resource, side int) (bake.Map, error) {
	t, err := texture.FromRoot(r.File, r.Root)
	if err != nil {
		return bake.Map{}, err
	}
	side -= side / 4 // the mip that is nearest, where Image would take the next larger
	decoded := t.From(t.MipFor(side))
	if err := cmp.Or(s.spendOnReading(t.StoredSize()), s.spend(decoded.Width*decoded.Height/texelsDecoded)); err != nil {
		return bake.Map{}, err
	}
	picture, err := t.Image(side)
	return bake.Map{Picture: picture, SRGB: t.SRGB}, err
}

// mask returns a mask's layers, with nil for the first, which covers everything.
func (s *sources) mask(ref material.Ref) []*image.Gray {
	key := sized{ref.ExportPath(), s.side}
	if key == s.maskKey {
		return s.maskLayers
	}
	s.maskKey, s.maskLayers = key, []*image.Gray{nil}
	if r, ok := s.materials.Open(ref); ok {
		if err := s.decodeMask(r); err != nil {
			s.materials.StandIn(ref, err)
		}
	}
	return s.maskLayers
}

func (s *sources) decodeMask(r material.Resource) error {
	m, err := mask.FromRoot(r.File, r.Root)
	if err == nil {
		err = s.spendOnReading(m.StoredSize())
	}
	if err != nil {
		return err
	}
	for i := 1; i < min(m.Layers, maxLayers); i++ {
		size, err := m.LayerSize(i)
		if err != nil {
			return err
		} else if area(size) > maxMaskTexels {
			return fault.OverLimitf("it is %d x %d", size.X, size.Y)
		} else if err := s.spend((m.Texels() + area(size)) / 2 / maskTexels); err != nil {
			return err
		}
		layer, err := m.Layer(i)
		if err != nil {
			return err
		}
		s.maskLayers = append(s.maskLayers, bake.Fit(layer, min(s.side, maxMaskSide)))
	}
	return nil
}
