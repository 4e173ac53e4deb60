package textured

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"slices"

	"xfmount/internal/bake"
	"xfmount/internal/gltf"
	"xfmount/internal/material"
	"xfmount/internal/pixel"
	"xfmount/internal/pngfile"
)

// surface is a material on its way from the game's terms to glTF's.
type surface struct {
	*builder
	from   *material.Material
	out    gltf.Material
	hasUVs bool
	hidden bool
	// placement applies to the textures that are set from here on.
	placement *placement
}

// painted is a texture of the GLB, or one value that makes a texture needless.
type painted struct {
	texture *int
	factor  bake.Texel
}

// recipe notes every parameter that goes into a picture, so that
// materials which agree in those share the picture without painting it again.
type recipe struct {
	s      *surface
	role   string
	key    []byte
	inputs []input
}

type input struct {
	ref     material.Ref
	neutral bake.Texel
}

// recipe starts a picture. Its role must tell it from pictures with another formula.
func (s *surface) recipe(role string) *recipe {
	return &recipe{s: s, role: role, key: fmt.Appendln(nil, role, s.hasUVs)}
}

func noted[T any](r *recipe, value T) T {
	r.key = fmt.Appendln(r.key, value)
	return value
}

func (r *recipe) number(name string, fallback float32) float32 {
	return noted(r, r.s.from.Number(name, fallback))
}

func (r *recipe) vector(name string, fallback float32) [4]float32 {
	return noted(r, r.s.from.Vector(name, fallback))
}

func (r *recipe) colour(name string, grey float32) bake.Texel {
	return linear(noted(r, r.s.from.Colour(name, grey)))
}

func (r *recipe) ref(name string) material.Ref {
	ref := r.s.from.Ref(name)
	noted(r, ref.ExportPath())
	return ref
}

// input adds a texture, and returns its place among the texels that the formula gets.
func (r *recipe) input(name string, neutral bake.Texel) int {
	return gltf.Append(&r.inputs, input{r.ref(name), noted(r, neutral)})
}

type formula = func(in []bake.Texel) bake.Texel

const (
	asColour = true
	asData   = false
)

func (r *recipe) paint(srgb bool, f formula) painted {
	s, key := r.s, string(r.key)
	if p, ok := s.pictures[key]; ok {
		return p
	}
	maps, flat := make([]bake.Map, len(r.inputs)), make([]bake.Texel, len(r.inputs))
	for i, in := range r.inputs {
		if flat[i] = in.neutral; s.hasUVs {
			maps[i] = s.texture(in.ref, s.side, in.neutral)
		} else {
			maps[i].Flat = in.neutral
		}
		if maps[i].Picture == nil {
			flat[i] = maps[i].Flat
		}
	}
	p := painted{factor: f(flat)}
	for i, v := range p.factor {
		p.factor[i] = bake.Clamp(v)
	}
	if size := bake.Extent(s.side, maps...); slices.ContainsFunc(maps, func(m bake.Map) bool { return m.Picture != nil }) && s.afford(area(size)*(1+len(maps))/2) {
		p = s.embed(r.role, bake.Paint(size, srgb, maps, f), srgb)
	}
	s.pictures[key] = p
	return p
}

func (s *surface) afford(work int) bool {
	err := s.spend(work)
	if err != nil {
		s.materials.Warn("the material %s is left plain: %v", s.from.Name, err)
	}
	return err == nil
}

// embed puts a picture into the GLB, unless all its texels are the same.
func (s *surface) embed(role string, picture *image.NRGBA, srgb bool) painted {
	if pix := picture.Pix; bytes.Equal(pix[4:], pix[:len(pix)-4]) {
		texel := [4]float32{float32(pix[0]), float32(pix[1]), float32(pix[2]), float32(pix[3])}
		if srgb {
			return painted{factor: linear(texel)}
		}
		return painted{factor: mix(bake.Texel{}, texel, 1.0/255)}
	}
	header := pngfile.Header{Width: picture.Rect.Dx(), Height: picture.Rect.Dy(), Layout: pngfile.RGBA, SRGB: srgb}
	var png bytes.Buffer
	err := pngfile.New(header, func() (pngfile.Source, error) { return pixel.FromImage(picture).Source(), nil }).WriteCompressed(&png)
	if err != nil {
		s.materials.Warn("the material %s lacks its %s: %v", s.from.Name, role, err)
		return painted{factor: white}
	}
	s.pictureBytes += png.Len()
	return painted{texture: new(s.AddPNG(s.from.Name+" "+role, bytes.Clone(png.Bytes()))), factor: white}
}

// placement is the content of KHR_texture_transform.
type placement struct {
	Offset   [2]float32 `json:"offset"`
	Rotation float32    `json:"rotation,omitzero"`
	Scale    [2]float32 `json:"scale"`
}

// place scales, turns and moves the textures, given in the game's coordinates, which run upwards.
func (s *surface) place(t bake.Tiling, rotation float32) {
	if s.placement = nil; t != bake.Once || rotation != 0 {
		sin, cos := math.Sincos(float64(rotation))
		offset := [2]float32{t.Offset[0] - float32(sin)*t.Scale[1], 1 - t.Offset[1] - float32(cos)*t.Scale[1]}
		s.placement = &placement{offset, rotation, t.Scale}
	}
}

func (s *surface) reference(p painted) *gltf.TextureRef {
	if p.texture == nil {
		return nil
	}
	ref := &gltf.TextureRef{Index: *p.texture}
	if s.placement != nil {
		s.extend(&ref.Extensions, "KHR_texture_transform", s.placement)
	}
	return ref
}

func (s *surface) setColour(p painted) {
	s.out.PBR.BaseColorTexture, s.out.PBR.BaseColorFactor = s.reference(p), &p.factor
}

// setFinish takes what finish makes.
func (s *surface) setFinish(p painted) {
	s.out.PBR.MetallicRoughnessTexture = s.reference(p)
	s.out.PBR.RoughnessFactor, s.out.PBR.MetallicFactor = &p.factor[1], &p.factor[2]
}

func finish(roughness, metalness float32) bake.Texel { return bake.Texel{1, roughness, metalness, 1} }

func (s *surface) setNormal(parameter string, strength float32) {
	r := s.recipe("normal")
	normal := r.input(parameter, bake.FlatNormal)
	p := r.paint(asData, func(in []bake.Texel) bake.Texel { return bake.Normal(in[normal], 1) })
	if s.out.NormalTexture = s.reference(p); p.texture != nil && strength != 1 {
		s.out.NormalTexture.Scale = &strength
	}
}

// setEmission takes a brightness in stops.
func (s *surface) setEmission(p painted, ev float32) {
	const maxEV = 16
	s.out.EmissiveTexture, s.out.EmissiveFactor = s.reference(p), [3]float32(p.factor[:3])
	if s.out.EmissiveFactor != [3]float32{} {
		strength := float32(math.Exp2(float64(min(ev, maxEV))))
		s.extend(&s.out.Extensions, "KHR_materials_emissive_strength", map[string]float32{"emissiveStrength": strength})
	}
}

func (s *surface) cutOutBelow(alpha float32) {
	s.out.AlphaMode, s.out.AlphaCutoff = "MASK", new(bake.Clamp(alpha))
}

// hide makes the material draw nothing, for the sake of variants in which its chunk shows.
func (s *surface) hide() {
	s.hidden = true
	s.setColour(painted{})
	s.cutOutBelow(1)
}
