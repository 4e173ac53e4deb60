package material

import (
	"path"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/names"
)

const (
	templateClass = "CMaterialTemplate"
	// pixelStage is the one of a template's three lists of parameters that decides the look.
	pixelStage = 2
)

// Template is a shader with the defaults of its parameters.
type Template struct {
	Path string
	// Shader is its name, such as "metal_base", which a copy under another path keeps.
	Shader      string
	canBeMasked bool
	defaults    Values
}

func (l *Library) readTemplate(r Resource, at string) *Template {
	if t := l.templates[r.Root]; t != nil {
		return t
	}
	t := &Template{Path: at, Shader: strings.ToLower(r.Root.Field("name").Text(stem(at))), canBeMasked: r.Root.Field("canBeMasked").Bool(true)}
	put(&l.templates, r.Root, t)
	parameters, usedList := r.Root.Field("parameters").Index(pixelStage), r.Root.Field("usedParameters").Index(pixelStage)
	if !l.spend(parameters.Len() + usedList.Len()) {
		return t
	}
	used := map[string]bool{}
	for _, parameter := range usedList.Items() {
		used[parameter.Field("name").Text("")] = true
	}
	for _, parameter := range parameters.Items() {
		if name := parameter.Field("parameterName").Text(""); used[name] {
			t.defaults = t.defaults.with(l.readDefault(r, name, parameter))
		}
	}
	return t
}

// parameterClasses tells where each class of parameter keeps its default.
var parameterClasses = map[string]struct {
	field string
	kind  kind
}{
	"Scalar": {"scalar", scalar}, "Color": {"color", colour}, "Vector": {"vector", vector}, "CpuNameU64": {"name", word},
	"Texture": {"texture", reference}, "TextureArray": {"texture", reference},
	"Cube": {"texture", reference}, "DynamicTexture": {"texture", reference},
	"MultilayerMask": {"mask", reference}, "MultilayerSetup": {"setup", reference}, "TerrainSetup": {"setup", reference},
	"Gradient": {"gradient", reference}, "HairParameters": {"hairProfile", reference},
	"SkinParameters": {"skinProfile", reference}, "FoliageParameters": {"foliageProfile", reference},
}

func (l *Library) readDefault(in Resource, name string, parameter *cr2w.Value) value {
	class, known := parameterClasses[strings.TrimPrefix(parameter.Class(), "CMaterialParameter")]
	if stored := parameter.Field(class.field); known && stored != nil {
		return l.readValue(in, name, stored)
	}
	return value{name: name, kind: class.kind, word: "None"}
}

func stem(name string) string {
	name = path.Base(names.Clean(name))
	return strings.TrimSuffix(name, path.Ext(name))
}

func isTemplatePath(name string) bool {
	extension := path.Ext(names.Clean(name))
	return extension == ".mt" || extension == ".remt"
}

// assumeTemplate stands in for a template that cannot be read.
func assumeTemplate(at string) *Template {
	shader := stem(at)
	return &Template{Path: at, Shader: shader, canBeMasked: shader != "multilayered", defaults: knownDefaults[shader]}
}

// guessTemplate goes by the parameters that are set, for a chain that breaks off before its template.
func guessTemplate(set Values) *Template {
	for _, sign := range []struct{ parameter, template string }{
		{"MultilayerSetup", `engine\materials\multilayered.mt`},
		{"MultilayerMask", `engine\materials\multilayered.mt`},
		{"HairProfile", `base\materials\hair.mt`},
		{"Strand_Alpha", `base\materials\hair.mt`},
		{"IrisColorGradient", `base\materials\eye_gradient.mt`},
		{"GlassTint", `base\materials\glass.mt`},
		{"GlassSpecularColor", `base\materials\glass.mt`},
		{"Albedo", `base\materials\skin.mt`},
		{"DiffuseTexture", `base\materials\mesh_decal.mt`},
	} {
		if set.Has(sign.parameter) {
			t := assumeTemplate(sign.template)
			if t.Shader == "mesh_decal" { // the missing instance is what would have made it visible
				t.defaults = Values{number("DiffuseAlpha", 1)}
			}
			return t
		}
	}
	return assumeTemplate(`engine\materials\metal_base.remt`)
}

func number(name string, n float32) value {
	return value{name: name, kind: scalar, numbers: [4]float32{n}}
}

func file(name, at string) value { return value{name: name, kind: reference, ref: Ref{Path: at}} }

func placeholder(name, shade string) value {
	return file(name, `engine\textures\editor\`+shade+".xbm")
}

func grey(name string, level float32) value {
	return value{name: name, kind: colour, numbers: [4]float32{level, level, level, 255}}
}

func xyz(name string, x, y, z float32) value {
	return value{name: name, kind: vector, numbers: [4]float32{x, y, z}}
}

var (
	multilayeredDefaults = Values{
		placeholder("GlobalNormal", "normal"),
		file("MultilayerMask", `engine\materials\defaults\multilayer_default.mlmask`),
		file("MultilayerSetup", `engine\materials\defaults\multilayer_default.mlsetup`),
		number("GlobalNormalIntensity", 1), xyz("GlobalNormalUVScale", 1, 1, 0), xyz("GlobalNormalUVBias", 0, 0, 0),
	}
	glassDefaults = Values{grey("TintColor", 229), number("GlassRoughnessBias", -1)}
	decalDefaults = Values{grey("DiffuseColor", 255), number("DiffuseAlpha", 0)}
	eyeDefaults   = Values{number("RoughnessScale", 0.49)}
)

// knownDefaults holds the main defaults of the game's common templates, for when it is absent.
var knownDefaults = map[string]Values{
	"metal_base": {
		placeholder("BaseColor", "grey"), xyz("BaseColorScale", 1, 1, 1),
		placeholder("Metalness", "black"), number("MetalnessScale", 1), number("MetalnessBias", 0),
		placeholder("Roughness", "white"), number("RoughnessScale", 1), number("RoughnessBias", 0),
		placeholder("Normal", "normal"), number("NormalStrength", 1), number("AlphaThreshold", 0.38),
		placeholder("Emissive", "black"), number("EmissiveLift", 0), number("EmissiveEV", 0),
		grey("EmissiveColor", 0), number("LayerTile", 1),
	},
	"multilayered": multilayeredDefaults, "multilayered_clear_coat": multilayeredDefaults,
	"vehicle_destr_blendshape": multilayeredDefaults,
	"glass":                    glassDefaults, "glass_onesided": glassDefaults,
	"mesh_decal": decalDefaults, "mesh_decal_emissive": decalDefaults,
	"vehicle_mesh_decal": {grey("DiffuseColor", 255), number("DiffuseAlpha", 1), number("NormalAlpha", 1), number("RoughnessMetalnessAlpha", 1)},
	"hair":               {number("AlphaCutoff", 0.33)},
	"eye":                eyeDefaults, "eye_gradient": eyeDefaults,
}
