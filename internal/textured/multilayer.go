package textured

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"xfmount/internal/bake"
	"xfmount/internal/cr2w"
	"xfmount/internal/material"
)

// baked is a multilayered material's pictures in the GLB.
type baked struct{ colour, finish, normal painted }

func (s *surface) multilayered() {
	r := s.recipe("multilayered")
	setupRef, maskRef, normalRef := r.ref("MultilayerSetup"), r.ref("MultilayerMask"), r.ref("GlobalNormal")
	scale, bias := r.vector("GlobalNormalUVScale", 1), r.vector("GlobalNormalUVBias", 0)
	m := bake.Multilayer{
		NormalTiling:   bake.Tiling{Scale: [2]float32(scale[:2]), Offset: [2]float32(bias[:2])},
		NormalStrength: r.number("GlobalNormalIntensity", 1),
	}
	result, done := s.bakes[string(r.key)]
	if !done {
		if setup, ok := s.materials.Open(setupRef); ok && s.hasUVs && s.hasSubstance(setup) {
			result, done = s.flatten(&m, setup, maskRef, normalRef)
		}
	}
	if !done { // the global normal map still gives the surface its shape
		s.setColour(painted{factor: grey})
		s.setFinish(painted{factor: finish(neutralRoughness, 0)})
		s.place(m.NormalTiling, 0)
		s.setNormal("GlobalNormal", m.NormalStrength)
		return
	}
	s.bakes[string(r.key)] = result
	s.setColour(result.colour)
	s.setFinish(result.finish)
	s.out.NormalTexture = s.reference(result.normal)
}

// hasSubstance reports whether any layer's template is at hand. Without the game, often none is.
func (s *surface) hasSubstance(setup material.Resource) bool {
	layers := setup.Root.Field("layers")
	for i := range min(layers.Len(), maxLayers) {
		if _, ok := s.materials.Open(s.materials.Ref(setup, layers.Index(i).Field("material"))); ok {
			return true
		}
	}
	return false
}

func (s *surface) flatten(m *bake.Multilayer, setup material.Resource, maskRef, normalRef material.Ref) (baked, bool) {
	masks, layers := s.mask(maskRef), setup.Root.Field("layers")
	masks = masks[:min(len(masks), layers.Len())]
	m.Normal = s.texture(normalRef, m.NormalTiling.Footprint(s.side), bake.FlatNormal)
	size := bakeSize(masks, m.Normal, s.side)
	if !s.afford(area(size)*3 + area(size)*len(masks)/layerTexels) {
		return baked{}, false
	}
	for i, mask := range masks {
		if layer := layers.Index(i); material.Float(layer.Field("opacity"), 1) > 0 {
			m.Layers = append(m.Layers, s.layer(setup, layer, mask, max(size.X, size.Y)))
			s.warnOfUnknownChoices(setup, i)
		}
	}
	result := m.Bake(size)
	m.Layers, m.Normal = nil, bake.Map{}
	return baked{s.embed("colour", result.Colour, asColour), s.embed("finish", result.Finish, asData), s.embed("normal", result.Normal, asData)}, true
}

// bakeSize is twice the mask's size, for the layers' own detail, or that of the normal map.
func bakeSize(masks []*image.Gray, normal bake.Map, side int) image.Point {
	const least = 512
	size := image.Pt(max(normal.Size().X, least), max(normal.Size().Y, least))
	for _, mask := range masks[1:] {
		size = image.Pt(max(size.X, 2*mask.Rect.Dx()), max(size.Y, 2*mask.Rect.Dy()))
	}
	return image.Pt(min(size.X, side), min(size.Y, side))
}

func (s *surface) layer(setup material.Resource, layer *cr2w.Value, mask *image.Gray, side int) bake.Layer {
	number := func(name string, fallback float32) float32 { return material.Float(layer.Field(name), fallback) }
	template, found := s.materials.Open(s.materials.Ref(setup, layer.Field("material")))
	repeats, blendRepeats := number("matTile", 1)*material.Float(template.Root.Field("tilingMultiplier"), 1), number("mbTile", 1)
	l := bake.Layer{
		Mask: mask, Opacity: number("opacity", 1), Contrast: number("microblendContrast", 0.5),
		Tiling: bake.Tiling{
			Scale:  [2]float32{repeats * material.Float(setup.Root.Field("ratio"), 1), repeats},
			Offset: [2]float32{number("offsetU", 0), number("offsetV", 0)},
		},
		BlendTiling: bake.Tiling{
			Scale:  [2]float32{blendRepeats, blendRepeats},
			Offset: [2]float32{number("microblendOffsetU", 0), number("microblendOffsetV", 0)},
		},
	}
	l.Microblend = s.texture(s.materials.Ref(setup, layer.Field("microblend")), min(l.BlendTiling.Footprint(side), maxTileSide), bake.Texel{3: 0.5})
	tileSide, substance := min(l.Tiling.Footprint(side), maxTileSide), neutralSubstance
	if found && s.afford(tileSide*tileSide+maxOverrides) {
		substance = s.substance(template, layer, tileSide)
	}
	if !setup.Root.Field("useNormal").Bool(true) {
		substance.NormalStrength = 0
	}
	l.Tile = substance.Tile(tileSide)
	return l
}

var neutralSubstance = bake.Substance{
	Colour: bake.Map{Flat: grey}, Roughness: bake.Map{Flat: shade(neutralRoughness)},
	Tint: [3]float32{1, 1, 1}, RoughLevels: bake.Unchanged,
}

func (s *surface) substance(template material.Resource, layer *cr2w.Value, side int) bake.Substance {
	root := template.Root
	texture := func(field string, neutral bake.Texel) bake.Map {
		return s.texture(s.materials.Ref(template, root.Field(field)), side, neutral)
	}
	levels := func(kind string) bake.Levels {
		l := bake.Unchanged
		override(l.In[:], root, layer, kind+"LevelsIn")
		override(l.Out[:], root, layer, kind+"LevelsOut")
		return l
	}
	substance := bake.Substance{
		Colour: texture("colorTexture", shade(0.5)), Normal: texture("normalTexture", bake.FlatNormal),
		Roughness: texture("roughnessTexture", shade(neutralRoughness)), Metalness: texture("metalnessTexture", black),
		Tint: [3]float32{1, 1, 1}, RoughLevels: levels("rough"), MetalLevels: levels("metal"),
	}
	strength := []float32{1}
	override(strength, root, layer, "normalStrength")
	substance.NormalStrength = strength[0]
	override(substance.Tint[:], root, layer, "colorScale")
	readFloats(substance.TintLevels.In[:], root.Field("colorMaskLevelsIn"))
	readFloats(substance.TintLevels.Out[:], root.Field("colorMaskLevelsOut"))
	return substance
}

// override reads the value that a layer chooses by name from its template, or else the
// template's own choice. If neither is on offer, dst stays as it is.
func override(dst []float32, template, layer *cr2w.Value, property string) {
	unset := "null"
	if property == "colorScale" {
		unset = "null_null"
	}
	for _, name := range []string{layer.Field(property).Text("None"), template.At("defaultOverrides", property).Text(unset)} {
		if entry := offer(template, property, name); entry != nil {
			readFloats(dst, entry.Field("v"))
			return
		}
	}
}

// offer returns the entry that a template has for a property under a name, or nil.
func offer(template *cr2w.Value, property, name string) *cr2w.Value {
	offered := template.At("overrides", property)
	for i := range min(offered.Len(), maxOverrides) {
		if entry := offered.Index(i); entry.Field("n").Text("") == name {
			return entry
		}
	}
	return nil
}

var (
	choices = []string{"colorScale", "normalStrength", "roughLevelsIn", "roughLevelsOut", "metalLevelsIn", "metalLevelsOut"}
	// noChoice is what a layer names to leave a choice to its template.
	noChoice = []string{"", "None", "null", "null_null"}
)

// warnOfUnknownChoices tells, once for a layer, of the names that its template does not offer.
func (s *surface) warnOfUnknownChoices(setup material.Resource, index int) {
	layer := setup.Root.Field("layers").Index(index)
	ref := s.materials.Ref(setup, layer.Field("material"))
	template, found := s.materials.Open(ref)
	if !found || s.checked[layer] {
		return
	}
	s.checked[layer] = true
	var unknown []string
	for _, property := range choices {
		if name := layer.Field(property).Text(""); !slices.Contains(noChoice, name) && offer(template.Root, property, name) == nil {
			unknown = append(unknown, fmt.Sprintf("%s %q", property, name))
		}
	}
	if len(unknown) > 0 {
		s.materials.Warn("layer %d of %s asks for %s, which %s does not have, so the default is shown: choose a name from that file's overrides",
			index, setup.Path, strings.Join(unknown, " and "), ref.Path)
	}
}

// readFloats reads a list of numbers or a single one. What is omitted is zero.
func readFloats(dst []float32, v *cr2w.Value) {
	for i := range dst {
		dst[i] = material.Float(v.Index(i), material.Float(v, 0))
	}
}
