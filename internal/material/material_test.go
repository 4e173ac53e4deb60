package material_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/color"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/material"
	mt "xfmount/internal/material/materialtest"
	"xfmount/internal/mesh"
	"xfmount/names"
)

// compactJSON returns a mesh's file with no spaces or quotes, and with one backslash for two.
func compactJSON(t *testing.T, d *mt.Depot, file *cr2w.File, repo string) string {
	t.Helper()
	m, err := (&material.Library{Depot: d.Open, Warn: d.Warn}).Mesh("dir/a.mesh", file)
	if err != nil {
		t.Fatal(err)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, d.Must(m.JSON(repo))); err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(`"`, "", `\\`, `\`).Replace(compact.String())
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in %s", part, text)
		}
	}
}

func template(maskable bool) *cr2w.Value {
	parameters, used := cr2w.Array("handle:CMaterialParameter"), cr2w.Array("MaterialUsedParameter")
	for _, p := range []struct {
		class, name string
		values      mt.Values
	}{
		{"Scalar", "Shine", mt.Values{"scalar": 0.9}}, {"Scalar", "Unused", nil}, {"Texture", "Map", mt.Values{"texture": "x/plain.xbm"}},
		{"Color", "Tint", nil}, {"Vector", "Shift", nil}, {"CpuNameU64", "Tag", nil}, {"StructBuffer", "Tiles", nil}, {"Gradient", "Ramp", nil},
	} {
		parameters.Append(cr2w.Handle("CMaterialParameter", mt.Object("CMaterialParameter"+p.class, p.values).Set("parameterName", cr2w.Name(p.name))))
		if p.name != "Unused" {
			used.Append(cr2w.Struct("MaterialUsedParameter").Set("name", cr2w.Name(p.name)))
		}
	}
	stages := func(last *cr2w.Value) *cr2w.Value {
		return cr2w.TypeOf("[3]"+last.Type().Name).New().Append(last.Type().New(), last.Type().New(), last)
	}
	return mt.Object("CMaterialTemplate", mt.Values{"parameters": stages(parameters), "usedParameters": stages(used), "canBeMasked": cr2w.Bool(maskable)})
}

func TestValuesApplyFromTheTemplateOutwards(t *testing.T) {
	for _, maskable := range []bool{true, false} {
		d := mt.NewDepot(t)
		d.Add("x/base.mi", mt.Instance(d.Add("x/t.mt", template(maskable)), mt.Values{"Map": "x/base.xbm", "Tint": color.NRGBA{1, 2, 3, 4}}))
		own := mt.Instance("x/base.mi", mt.Values{"Map": "x/own.xbm", "Extra": 2.0}).Set("enableMask", cr2w.Bool(true))
		file := d.Mesh([]mesh.Material{{Name: "own", Instance: own}, {Name: "bare", Path: `x\t.mt`}}, "own", "bare")
		wantParts(t, compactJSON(t, d, file, `X:\`),
			`{Header:{MaterialJsonVersion:1.0.0},MaterialRepo:X:,Materials:[{Name:bare,BaseMaterial:x\t.mt,MaterialTemplate:x\t.mt,Data:{`,
			fmt.Sprintf(`{Name:own,BaseMaterial:x\base.mi,MaterialTemplate:x\t.mt,EnableMask:%t,Data:{Shine:0.899999976,Map:x\own.xbm,`, maskable)+
				`Tint:{Red:1,Green:2,Blue:3,Alpha:4},Shift:{X:0,Y:0,Z:0,W:0},Tag:{$type:CName,$storage:string,$value:None},Tiles:null,Ramp:,Extra:2}}]`,
			`TexturesList:[x\plain.xbm,x\own.xbm]`, `Appearances:{own0:[own],bare1:[bare]}}`)
		if d.Warnings != "" {
			t.Error(d.Warnings)
		}
	}
}

func TestDynamicMaterialsFillInTheirPaths(t *testing.T) {
	d := mt.NewDepot(t)
	d.Add("x/red.mi", mt.Instance("x/t.mt", mt.Values{"Inner": "*x/{material}_n.xbm"}))
	cloth := mt.Instance("*x/{material}.mi", mt.Values{"Map": "*x/{material}_{gender}.xbm"})
	wantParts(t, compactJSON(t, d, d.Mesh([]mesh.Material{{Name: "@cloth", Instance: cloth}}, "red@cloth", "red@cloth"), ""),
		`Materials:[{Name:red,BaseMaterial:x\red.mi,MaterialTemplate:x\t.mt,EnableMask:false,Data:{Inner:x\red_n.xbm,Map:x\red_{gender}.xbm}}]`,
		`Appearances:{red@cloth0:[red],`)
}

func TestWithoutTheGameTemplatesAreAssumed(t *testing.T) {
	d := mt.NewDepot(t)
	d.Add("x/loop.mi", mt.Instance("x/loop.mi", nil))
	file := d.Mesh([]mesh.Material{
		{Name: "a", Instance: mt.Instance("engine/materials/metal_base.remt", mt.Values{"RoughnessScale": 0.5})},
		{Name: "b", Instance: mt.Instance("base/gone.mi", mt.Values{"MultilayerSetup": "x/s.mlsetup"})},
		{Name: "c", Path: `x\loop.mi`},
	}, "a")
	wantParts(t, compactJSON(t, d, file, ""), `Roughness:engine\textures\editor\white.xbm,RoughnessScale:0.5,`,
		`BaseMaterial:base\gone.mi,MaterialTemplate:engine\materials\multilayered.mt`, `MultilayerSetup:x\s.mlsetup`, `{Name:c,`)
	wantParts(t, d.Warnings, `base\gone.mi`, "metal_base.remt", "back to itself")
}

func TestTextSuitsTheAddOn(t *testing.T) {
	d := mt.NewDepot(t)
	file := d.Mesh([]mesh.Material{{Name: "żółw🐢", Instance: mt.Instance("x/t.mt", mt.Values{"Map": "mod/a.xbm"})}})
	wantParts(t, compactJSON(t, d, file, "/mnt/é/"), `MaterialRepo:/mnt/\u00E9,`, `Name:\u017C\u00F3\u0142w\uD83D\uDC22`,
		`MaterialTemplate:x\t.mt`, `Map:mod/a.xbm`)
}

func TestEmbeddedAndBufferedMaterials(t *testing.T) {
	d := mt.NewDepot(t)
	file := d.Mesh([]mesh.Material{{Name: "a", Instance: mt.Instance("unused.mt", nil)}})
	buffer := cr2w.DeferredBuffer(nil, 0)
	buffer.SetFiles(cr2w.New(mt.Instance("x/inside.mi", nil)))
	file.Root().Set("localMaterialBuffer", mt.Object("meshMeshMaterialBuffer", mt.Values{"rawData": buffer}))
	file.Embedded = []cr2w.Embedded{
		{Path: `x\inside.mi`, Root: mt.Instance("x/t.mt", mt.Values{"Map": "x/inside.xbm"})},
		{Path: `x\inside.xbm`, Root: cr2w.Struct("CBitmapTexture")},
	}
	d.Files["a.mesh"] = d.Must(file.Save(compression.Fast))
	file, _ = d.Open("a.mesh")
	wantParts(t, compactJSON(t, d, file, ""), `MaterialTemplate:x\t.mt`, fmt.Sprintf(`Map:dir\a.mesh_embedded\%d.xbm`, names.Hash("x/inside.xbm")))
}

func TestMorphTargetsHaveTheirBaseMeshsMaterials(t *testing.T) {
	d := mt.NewDepot(t)
	morph := cr2w.New(mt.Object("MorphTargetMesh", mt.Values{"baseMesh": "a.mesh"}))
	wantParts(t, compactJSON(t, d, morph, ""), "Materials:[]")
	wantParts(t, d.Warnings, "a.mesh")
	d.Mesh([]mesh.Material{{Name: "skin", Path: `x\t.mt`}}, "skin")
	wantParts(t, compactJSON(t, d, morph, ""), "{Name:skin,", "skin0:[skin]")
}
