package textured

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"xfmount/internal/bake"
	"xfmount/internal/cr2w"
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

func shade(level float32) bake.Texel { return bake.Texel{level, level, level, 1} }

var white, grey, black = shade(1), shade(bake.Linear(0.5)), shade(0)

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

// gradient is a colour, in linear light, for each byte.
type gradient [256]bake.Texel

func (g *gradient) at(v float32) bake.Texel { return g[int(bake.Clamp(v)*255+0.5)] }

// readGradient takes stops in any order. Their bytes are interpolated, and then decoded.
func readGradient(entries *cr2w.Value, neutral bake.Texel) *gradient {
	type stop struct {
		at    float32
		bytes [4]float32
	}
	var stops []stop
	for i := range min(entries.Len(), maxStops) {
		stops = append(stops, stop{material.Float(entries.Index(i).Field("value"), 0), material.Colour(entries.Index(i).Field("color"))})
	}
	slices.SortStableFunc(stops, func(a, b stop) int { return cmp.Compare(a.at, b.at) })
	var g gradient
	for i := range g {
		if g[i] = neutral; len(stops) == 0 {
			continue
		}
		at := float32(i) / 255
		next, _ := slices.BinarySearchFunc(stops, at, func(s stop, at float32) int { return cmp.Compare(s.at, at) })
		from, to := stops[max(next-1, 0)], stops[min(next, len(stops)-1)]
		g[i] = linear(mix(from.bytes, to.bytes, bake.Clamp((at-from.at)/(to.at-from.at))))
	}
	return &g
}

// linear decodes the bytes of a colour.
func linear(bytes [4]float32) bake.Texel {
	return bake.Texel{bake.Linear(bytes[0] / 255), bake.Linear(bytes[1] / 255), bake.Linear(bytes[2] / 255), bytes[3] / 255}
}

func mix(a, b bake.Texel, share float32) bake.Texel {
	return bake.Texel{bake.Mix(a[0], b[0], share), bake.Mix(a[1], b[1], share), bake.Mix(a[2], b[2], share), bake.Mix(a[3], b[3], share)}
}

// tinted multiplies two colours, and gives the product an alpha.
func tinted(a, b bake.Texel, alpha float32) bake.Texel {
	return bake.Texel{a[0] * b[0], a[1] * b[1], a[2] * b[2], alpha}
}
