package textured

import (
	"math"
	"slices"
	"strings"

	"xfmount/internal/bake"
)

// neutralRoughness is for a surface whose own is unknown.
const neutralRoughness = 0.7

// shade picks the mapping by the template's name.
func (s *surface) shade() {
	switch shader := s.from.Template.Shader; {
	case shader == "invisible" || strings.HasPrefix(shader, "eye_shadow"):
		s.hide()
	case strings.Contains(shader, "mesh_decal"):
		s.decal()
	case strings.HasPrefix(shader, "multilayered") || s.from.Has("MultilayerSetup"):
		s.multilayered()
	case strings.Contains(shader, "glass"):
		s.glass()
	case isFamily(shader, "skin"):
		s.skin()
	case isFamily(shader, "hair"):
		s.hair()
	case isFamily(shader, "eye"):
		s.eye()
	default:
		s.metalBase()
	}
}

func isFamily(shader, family string) bool {
	return shader == family || strings.HasPrefix(shader, family+"_")
}

// firstOf returns the first of the parameters that the material has.
func (s *surface) firstOf(parameters ...string) string {
	return parameters[max(slices.IndexFunc(parameters, s.from.Has), 0)]
}

// metalBase also serves for unknown templates, most of which name their parameters alike.
func (s *surface) metalBase() {
	albedo := s.firstOf("BaseColor", "Albedo", "DiffuseTexture", "DiffuseMap")
	if ev := s.from.Number("EmissiveEV", 0); ev > 0 {
		r := s.recipe("emission")
		base, glow := r.input(albedo, grey), r.input("Emissive", black)
		colour, lift := r.colour("EmissiveColor", 0), r.number("EmissiveLift", 0)
		s.setEmission(r.paint(asColour, func(in []bake.Texel) bake.Texel {
			return tinted(tinted(colour, in[base], 1), shade(bake.Mix(in[glow][0], 1, lift)), 1)
		}), ev)
	}
	tile := s.from.Number("LayerTile", 1)
	s.place(bake.Tiling{Scale: [2]float32{tile, tile}}, 0)

	r := s.recipe("colour")
	base, scale, masked := r.input(albedo, grey), r.vector("BaseColorScale", 1), noted(r, s.from.Masked)
	s.setColour(r.paint(asColour, func(in []bake.Texel) bake.Texel {
		if masked {
			return tinted(in[base], scale, in[base][3])
		}
		return tinted(in[base], scale, 1)
	}))
	if masked {
		s.cutOutBelow(s.from.Number("AlphaThreshold", 0.38))
	}
	s.scaledFinish("Roughness", "Metalness")
	s.setNormal(s.firstOf("Normal", "NormalTexture"), s.from.Number("NormalStrength", 1))
}

// scaledFinish bakes scale and bias in, since glTF's factors have no bias.
func (s *surface) scaledFinish(roughnessMap, metalnessMap string) {
	r := s.recipe("finish")
	rough, roughScale, roughBias := r.input(roughnessMap, shade(neutralRoughness)), r.number("RoughnessScale", 1), r.number("RoughnessBias", 0)
	metal, metalScale, metalBias := r.input(metalnessMap, black), r.number("MetalnessScale", 1), r.number("MetalnessBias", 0)
	s.setFinish(r.paint(asData, func(in []bake.Texel) bake.Texel {
		return finish(in[rough][0]*roughScale+roughBias, in[metal][0]*metalScale+metalBias)
	}))
}

// roughOnly is the finish of what is never metal.
func (s *surface) roughOnly(roughnessMap string, neutral, scale, bias float32) {
	r := s.recipe("roughness")
	rough := r.input(roughnessMap, shade(neutral))
	noted(r, [2]float32{scale, bias})
	s.setFinish(r.paint(asData, func(in []bake.Texel) bake.Texel { return finish(in[rough][0]*scale+bias, 0) }))
}

// overlay darkens where the base is dark and lightens where it is not.
func overlay(base, top float32, dark bool) float32 {
	if dark {
		return 2 * base * top
	}
	return 1 - 2*(1-base)*(1-top)
}

func (s *surface) skin() {
	r := s.recipe("skin")
	albedo, tintMask, second := r.input("Albedo", grey), r.input("TintColorMask", black), r.input("SecondaryAlbedo", bake.Texel{})
	tint, amount, influence := r.colour("TintColor", 255), r.number("TintScale", 0), r.number("SecondaryAlbedoInfluence", 0)
	s.setColour(r.paint(asColour, func(in []bake.Texel) bake.Texel {
		base := in[albedo]
		toned := tinted(base, tint, 1)
		for i := 0; i < 3 && amount < 0; i++ {
			toned[i] = overlay(base[i], tint[i], base[i] < 0.5)
		}
		colour := mix(base, toned, bake.Clamp(max(amount, -amount)*in[tintMask][0]))
		return tinted(mix(colour, in[second], bake.Clamp(in[second][3]*influence)), white, 1)
	}))
	s.roughOnly("Roughness", neutralRoughness, 1, 0)
	s.setNormal("Normal", 1)
}

func (s *surface) hair() {
	r := s.recipe("hair")
	id, along, alpha := r.input("Strand_ID", shade(0.5)), r.input("Strand_Gradient", shade(0.5)), r.input("Strand_Alpha", white)
	cutoff := r.number("AlphaCutoff", 0.33)
	profile, _ := s.materials.Open(r.ref("HairProfile"))
	byStrand, byLength := readGradient(profile.Root.Field("gradientEntriesID"), shade(0.5)), readGradient(profile.Root.Field("gradientEntriesRootToTip"), grey)
	s.setColour(r.paint(asColour, func(in []bake.Texel) (colour bake.Texel) {
		strand, base := byStrand.at(in[id][0]), byLength.at(in[along][0])
		for i := range 3 {
			colour[i] = overlay(base[i], strand[i], 0.3*base[0]+0.59*base[1]+0.11*base[2] < 0.5)
		}
		colour[3] = (in[alpha][0] - cutoff) / (1 - cutoff)
		return colour
	}))
	s.cutOutBelow(0.2) // the game dithers, so even faint strands show
	s.out.DoubleSided = true
	s.roughOnly("Strand_ID", 0.5, s.from.Number("RoughnessScale", 1), s.from.Number("RoughnessBias", 0))
}

func (s *surface) decal() {
	// Such a decal changes only the normals or the roughness of what is under it.
	if s.from.Number("DiffuseAlpha", 0) <= 0 {
		s.hide()
		return
	}
	number := s.from.Number
	s.place(bake.Tiling{
		Scale:  [2]float32{number("UVScaleX", 1), number("UVScaleY", 1)},
		Offset: [2]float32{number("UVOffsetX", 0), number("UVOffsetY", 0)},
	}, number("UVRotation", 0))
	colour := s.decalColour()
	s.setColour(colour)
	s.out.AlphaMode = "BLEND"
	if ev := number("EmissiveEV", 0); ev > 0 {
		s.setEmission(colour, ev)
	}
	if number("NormalAlpha", 0) > 0 {
		s.setNormal("NormalTexture", 1)
	}
	if s.setFinish(painted{factor: finish(neutralRoughness, 0)}); number("RoughnessMetalnessAlpha", 0) > 0 {
		s.scaledFinish("RoughnessTexture", "MetalnessTexture")
	}
}

func (s *surface) decalColour() painted {
	// A missing picture must not put an opaque patch over the surface beneath.
	const faint = 0.4
	r := s.recipe("decal")
	diffuse, tint, opacity := r.input("DiffuseTexture", tinted(grey, white, faint)), r.colour("DiffuseColor", 255), r.number("DiffuseAlpha", 0)
	contrast := float32(math.Tan(float64(min(r.number("AlphaMaskContrast", 0), 0.999)+1) * math.Pi / 4))
	fade := func(alpha float32) float32 {
		alpha = bake.Clamp((alpha-0.5)*contrast + 0.5)
		return opacity * alpha * alpha
	}
	if !noted(r, strings.Contains(s.from.Template.Shader, "gradientmap_recolor") || s.from.Number("UseGradientMap", 0) > 0) {
		return r.paint(asColour, func(in []bake.Texel) bake.Texel { return tinted(in[diffuse], tint, fade(in[diffuse][3])) })
	}
	mask := r.input("MaskTexture", shade(faint))
	var ramp gradient
	s.texture(r.ref("GradientMap"), len(ramp), grey).MiddleRow(ramp[:])
	return r.paint(asColour, func(in []bake.Texel) bake.Texel { return tinted(ramp.at(in[diffuse][0]), tint, fade(in[mask][0])) })
}

func (s *surface) glass() {
	r := s.recipe("glass")
	pane, tint := r.input("GlassTint", white), r.colour("TintColor", 229)
	s.setColour(r.paint(asColour, func(in []bake.Texel) bake.Texel { return tinted(in[pane], tint, 1) }))
	s.extend(&s.out.Extensions, "KHR_materials_transmission", map[string]float32{"transmissionFactor": 1})
	s.roughOnly("Roughness", 1, 1, s.from.Number("GlassRoughnessBias", -1))
	s.setNormal("Normal", s.from.Number("NormalStrength", 1))
}

func (s *surface) eye() {
	r := s.recipe("eye")
	albedo, iris := r.input("Albedo", grey), r.input("IrisMask", bake.Texel{})
	file, coloured := s.materials.Open(r.ref("IrisColorGradient"))
	ramp := readGradient(file.Root.Field("gradientEntries"), grey)
	s.setColour(r.paint(asColour, func(in []bake.Texel) bake.Texel {
		if !coloured {
			return tinted(in[albedo], white, 1)
		}
		return tinted(mix(in[albedo], ramp.at(in[iris][0]), in[iris][3]), white, 1)
	}))
	s.roughOnly("Roughness", neutralRoughness, s.from.Number("RoughnessScale", 0.49), 0)
}
