package textured

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/color"
	"image/png"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
	"xfmount/internal/gltf/gltftest"
	"xfmount/internal/mask"
	"xfmount/internal/material"
	mt "xfmount/internal/material/materialtest"
	"xfmount/internal/mesh"
	"xfmount/internal/mesh/meshtest"
	"xfmount/internal/pixel"
)

func rgba(r, g, b, a uint8) color.NRGBA { return color.NRGBA{r, g, b, a} }

var (
	red, blue   = rgba(255, 0, 0, 255), rgba(0, 0, 255, 255)
	full, empty = rgba(255, 255, 255, 255), rgba(0, 0, 0, 255)
)

func floats(values ...float32) *cr2w.Value {
	list := cr2w.TypeOf(fmt.Sprintf("[%d]Float", len(values))).New()
	for _, v := range values {
		list.Append(cr2w.Float(v))
	}
	return list
}

// stocked returns a depot with every kind of file that a material can use.
func stocked(t testing.TB) *mt.Depot {
	d := mt.NewDepot(t)
	d.AddTexture("colour.xbm", true, mt.Halves(rgba(200, 100, 50, 255), rgba(10, 20, 30, 0)))
	d.AddTexture("linear.xbm", false, mt.Halves(rgba(128, 0, 255, 255), empty))
	d.AddTexture("normal.xbm", false, mt.Halves(rgba(204, 178, 0, 255), rgba(128, 128, 0, 255)))
	d.AddTexture("top.xbm", false, mt.Halves(full, rgba(0, 0, 0, 0)))
	d.AddTexture("ramp.xbm", true, mt.Halves(blue, blue))
	d.Files["m.mlmask"] = d.Must(mask.New([]pixel.Image{mt.Halves(full, full), mt.Halves(full, empty)}, compression.Fast))

	const stop = "rendGradientEntry"
	blueToRed := func() *cr2w.Value {
		return cr2w.Array(stop, mt.Object(stop, mt.Values{"value": 1.0, "color": red}), mt.Object(stop, mt.Values{"color": blue}))
	}
	d.Add("g.gradient", mt.Object("CGradient", mt.Values{"gradientEntries": blueToRed()}))
	d.Add("h.hp", mt.Object("CHairProfile", mt.Values{"gradientEntriesID": blueToRed(), "gradientEntriesRootToTip": blueToRed()}))

	const entry = "Multilayer_LayerTemplateOverridesColor"
	colours := cr2w.Array(entry, mt.Object(entry, mt.Values{"n": cr2w.Name("null_null"), "v": floats(0, 0, 1)}), mt.Object(entry, mt.Values{"n": cr2w.Name("red"), "v": floats(1, 0, 0)}))
	d.Add("l.mltemplate", mt.Object("Multilayer_LayerTemplate", mt.Values{
		"colorTexture": "engine/textures/editor/white.xbm", "roughnessTexture": "top.xbm",
		"overrides": mt.Object("Multilayer_LayerTemplateOverrides", mt.Values{"colorScale": colours}),
	}))
	layer := func(colour string) *cr2w.Value {
		return mt.Object("Multilayer_Layer", mt.Values{"material": "l.mltemplate", "colorScale": cr2w.Name(colour)})
	}
	d.Add("s.mlsetup", mt.Object("Multilayer_Setup", mt.Values{"layers": cr2w.Array("Multilayer_Layer", layer("unknown"), layer("red"))}))
	return d
}

// look is the colours at the top and the bottom of a picture.
type look [2]color.NRGBA

var samples = []struct {
	template               string
	values                 mt.Values
	colour, finish, normal look
	alphaMode, extension   string
}{
	{
		template: "metal_base.remt", values: mt.Values{"BaseColor": "colour.xbm", "Normal": "normal.xbm", "Roughness": "linear.xbm", "RoughnessBias": 0.2, "Metalness": "top.xbm", "LayerTile": 2.0},
		colour: look{rgba(200, 100, 50, 255), rgba(10, 20, 30, 255)}, finish: look{rgba(255, 179, 255, 255), rgba(255, 51, 0, 255)},
		normal: look{rgba(204, 77, 216, 255), rgba(128, 127, 255, 255)}, extension: `"KHR_texture_transform":{"offset":[0,-1],"scale":[2,2]}`,
	},
	{
		template: "unknown.mt", values: mt.Values{"DiffuseMap": "linear.xbm", "EmissiveEV": 2.0, "EmissiveColor": red, "EmissiveLift": 1.0},
		colour: look{rgba(188, 0, 255, 255), empty}, extension: `{"emissiveStrength":4}`,
	},
	{
		template: "multilayered.mt", values: mt.Values{"MultilayerSetup": "s.mlsetup", "MultilayerMask": "m.mlmask", "GlobalNormal": "normal.xbm"},
		colour: look{red, blue}, finish: look{rgba(255, 255, 0, 255), red}, normal: look{rgba(204, 77, 216, 255), rgba(128, 127, 255, 255)},
	},
	{
		template: "skin.mt", values: mt.Values{"Albedo": "colour.xbm", "TintColor": red, "TintScale": 1.0, "TintColorMask": "top.xbm"},
		colour: look{rgba(200, 0, 0, 255), rgba(10, 20, 30, 255)},
	},
	{
		template: "hair.mt", values: mt.Values{"HairProfile": "h.hp", "Strand_ID": "top.xbm", "Strand_Gradient": "top.xbm", "Strand_Alpha": "top.xbm"},
		colour: look{red, rgba(0, 0, 255, 0)}, finish: look{rgba(255, 255, 0, 255), red}, alphaMode: "MASK",
	},
	{
		template: "mesh_decal.mt", values: mt.Values{"DiffuseTexture": "colour.xbm", "DiffuseAlpha": 0.5, "DiffuseColor": red, "Normal": "normal.xbm"},
		colour: look{rgba(200, 0, 0, 128), rgba(10, 0, 0, 0)}, alphaMode: "BLEND",
	},
	{
		template: "mesh_decal_gradientmap_recolor.mt", values: mt.Values{"DiffuseTexture": "top.xbm", "DiffuseAlpha": 1.0, "GradientMap": "ramp.xbm", "MaskTexture": "top.xbm"},
		colour: look{blue, rgba(0, 0, 255, 0)}, alphaMode: "BLEND",
	},
	{template: "glass.mt", values: mt.Values{"GlassTint": "top.xbm"}, colour: look{rgba(229, 229, 229, 255), empty}, extension: "KHR_materials_transmission"},
	{
		template: "eye_gradient.mt", values: mt.Values{"Albedo": "colour.xbm", "IrisMask": "top.xbm", "IrisColorGradient": "g.gradient"},
		colour: look{red, rgba(10, 20, 30, 255)},
	},
}

func export(t testing.TB, d *mt.Depot, file *cr2w.File) ([]byte, gltftest.Parsed) {
	t.Helper()
	glb, err := Export("a.mesh", file, mesh.Options{Open: d.Open, Warn: d.Warn})
	if err != nil {
		t.Fatal(err)
	}
	return glb.Bytes(), gltftest.Parse(t, glb.Bytes())
}

func wantLook(t *testing.T, glb []byte, role string, ref *gltf.TextureRef, want look) {
	t.Helper()
	var got look
	if ref != nil {
		model := gltftest.Parse(t, glb)
		view := model.BufferViews[model.Images[model.Textures[ref.Index].Source].BufferView]
		picture, err := png.Decode(bytes.NewReader(glb[28+int(binary.LittleEndian.Uint32(glb[12:]))+view.ByteOffset:]))
		if err != nil {
			t.Fatal(err)
		}
		for i := range got {
			got[i] = color.NRGBAModel.Convert(picture.At(0, picture.Bounds().Dy()*(1+2*i)/4)).(color.NRGBA)
		}
	}
	for i, w := range want {
		if near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }; !near(got[i].R, w.R) || !near(got[i].G, w.G) || !near(got[i].B, w.B) || got[i].A != w.A {
			t.Errorf("the %s is %v, want %v", role, got, want)
		}
	}
}

func TestTemplatesMapOntoGLTF(t *testing.T) {
	for _, c := range samples {
		t.Run(c.template, func(t *testing.T) {
			d := stocked(t)
			glb, model := export(t, d, d.Mesh([]mesh.Material{{Name: "m", Instance: mt.Instance(c.template, c.values)}}, "m"))
			m := model.Materials[0]
			wantLook(t, glb, "colour", m.PBR.BaseColorTexture, c.colour)
			wantLook(t, glb, "finish", m.PBR.MetallicRoughnessTexture, c.finish)
			wantLook(t, glb, "normal", m.NormalTexture, c.normal)
			if m.AlphaMode != c.alphaMode || !bytes.Contains(glb, []byte(c.extension)) {
				t.Errorf("got %+v", m)
			}
		})
	}
}

func TestAnUnknownChoiceOfALayerIsNamedOnce(t *testing.T) {
	d := stocked(t)
	layered := func(name string, strength float64) mesh.Material {
		values := mt.Values{"MultilayerSetup": "s.mlsetup", "MultilayerMask": "m.mlmask", "GlobalNormalIntensity": strength}
		return mesh.Material{Name: name, Instance: mt.Instance("multilayered.mt", values)}
	}
	export(t, d, d.Mesh([]mesh.Material{layered("a", 1), layered("b", 2)}, "a", "b"))
	if strings.Count(d.Warnings, "asks for") != 1 || !strings.Contains(d.Warnings, `layer 0 of s.mlsetup asks for colorScale "unknown", which l.mltemplate`) {
		t.Error(d.Warnings)
	}
}

func allSamples(d *mt.Depot, change func(mt.Values)) *cr2w.File {
	materials, names := []mesh.Material{{Name: "none", Path: "invisible.mt"}}, []string{"none"}
	for _, c := range samples {
		values := maps.Clone(c.values)
		change(values)
		materials, names = append(materials, mesh.Material{Name: c.template, Instance: mt.Instance(c.template, values)}), append(names, c.template)
	}
	return d.Mesh(materials, names...)
}

func TestAnyValuesGiveAValidGLB(t *testing.T) {
	validate := gltftest.Validator(t)
	for _, wild := range []any{nil, 0.0, -1.0, 3e38, math.NaN(), "gone.xbm", "s.mlsetup", "top.xbm", red} {
		d := stocked(t)
		glb, _ := export(t, d, allSamples(d, func(values mt.Values) {
			for _, name := range []string{"LayerTile", "UVScaleY", "UVRotation", "AlphaCutoff", "RoughnessScale", "EmissiveEV", "DiffuseAlpha", "MultilayerMask", "HairProfile", "Normal"} {
				if wild != nil {
					values[name] = wild
				}
			}
		}))
		validate(fmt.Sprint(wild), glb)
	}
}

func TestWhatIsMissingIsNeutralAndNamed(t *testing.T) {
	d := mt.NewDepot(t)
	d.Files["normal.xbm"] = []byte("damaged")
	_, model := export(t, d, allSamples(d, func(mt.Values) {}))
	if len(model.Images) != 0 || model.Materials[1].PBR.BaseColorFactor[0] != grey[0] {
		t.Errorf("got %d pictures and %+v", len(model.Images), model.Materials[1].PBR)
	}
	for _, name := range []string{"colour.xbm", "normal.xbm", "h.hp and 12 more"} {
		if strings.Count(d.Warnings, name) != 1 {
			t.Errorf("%s is not named once in %s", name, d.Warnings)
		}
	}
	if strings.Count(d.Warnings, "\n") != 2 {
		t.Errorf("the missing files and the damaged one do not have a warning each: %s", d.Warnings)
	}
}

func TestVariantsSharePicturesAndEndAtTheLimit(t *testing.T) {
	d := stocked(t)
	var names []string
	for i := range maxVariants + 5 {
		names = append(names, fmt.Sprintf("v%d@m", i))
	}
	_, model := export(t, d, d.Mesh([]mesh.Material{{Name: "@m", Instance: mt.Instance("metal_base.remt", mt.Values{"BaseColor": "colour.xbm"})}}, names...))
	variants, mappings := string(model.Extensions[variantsExtension]), string(model.Meshes[0].Primitives[0].Extensions[variantsExtension])
	if strings.Count(variants, "name") != maxVariants || !strings.Contains(mappings, `{"material":7,"variants":[7]}`) || len(model.Images) != 1 {
		t.Errorf("got %d pictures, %s and %s", len(model.Images), variants, mappings)
	}
	if !strings.Contains(d.Warnings, "first 64 of 69") {
		t.Error(d.Warnings)
	}
}

func TestPastTheWorkLimitNothingIsDecoded(t *testing.T) {
	d := stocked(t)
	materials, err := (&material.Library{Depot: d.Open, Warn: d.Warn}).Mesh("a.mesh", d.Mesh(nil))
	d.Must(nil, err)
	s := newSources(materials)
	s.work = maxWork
	decoded := s.texture(material.Ref{Path: "top.xbm"}, 8, grey)
	if materials.WarnOfStandIns(); decoded.Picture != nil || !strings.Contains(d.Warnings, "too many or too large") {
		t.Errorf("warnings: %s", d.Warnings)
	}
}

func TestChunksThatShowNothingAreLeftOut(t *testing.T) {
	d, design := stocked(t), meshtest.Skinned()
	design.Materials[0] = mesh.Material{Name: "a", Instance: mt.Instance("mesh_decal.mt", nil)}
	design.Parts[2].TwoSided, design.Parts[2].Colors = true, slices.Repeat([][4]float32{{1, 0, 0, 1}}, len(design.Parts[2].Positions))
	file, err := mesh.Build(design)
	d.Must(nil, err)
	file.Root().At("renderResourceBlob", "header", "renderChunkInfos").Index(1).Set("renderMask", cr2w.Bitfield("EMeshChunkFlags", "MCF_RenderInShadows"))
	glb, model := export(t, d, file)
	if len(model.Meshes) != 1 || !strings.HasPrefix(model.Meshes[0].Name, "submesh_02") || !model.Materials[*model.Meshes[0].Primitives[0].Material].DoubleSided {
		t.Errorf("got %+v with %+v", model.Meshes, model.Materials)
	}
	if bytes.Contains(glb, []byte(`"COLOR_0"`)) {
		t.Error("a viewer would multiply by the vertex colours")
	}
	gltftest.Validator(t)("skinned", glb)
}

// FuzzExport replaces one file of a depot. Only damage to the mesh itself may fail the conversion.
func FuzzExport(f *testing.F) {
	seed := stocked(f)
	allSamples(seed, func(mt.Values) {})
	paths := slices.Sorted(maps.Keys(seed.Files))
	for i, path := range paths {
		f.Add(uint8(i), seed.Files[path])
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		d, path := mt.NewDepot(t), paths[int(which)%len(paths)]
		d.Files = maps.Clone(seed.Files)
		if d.Files[path] = data; !strings.Contains(path, ".ml") {
			delete(d.Files, "s.mlsetup") // a bake takes far longer than all the rest
		}
		file, err := d.Open("a.mesh")
		if err != nil {
			return
		}
		if glb, err := Export("a.mesh", file, mesh.Options{Open: d.Open, Warn: d.Warn}); err == nil {
			gltftest.Parse(t, glb.Bytes())
		} else if path != "a.mesh" {
			t.Errorf("damage to %s fails the mesh: %v", path, err)
		}
		if materials, err := (&material.Library{Depot: d.Open, Warn: d.Warn}).Mesh("a.mesh", file); err == nil {
			if _, err := materials.JSON(""); err != nil && !strings.Contains(err.Error(), "more than") {
				t.Error(err)
			}
		}
	})
}
