package jsonimport

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
	"xfmount/internal/fault"
)

// around makes a document of a root object.
func around(root string) string {
	return `{"Header": {"WKitJsonVersion": "0.0.9"}, "Data": {"Version": 195, "BuildVersion": 0, "RootChunk":
` + root + `, "EmbeddedFiles": []}}`
}

var (
	sampleMesh = around(`{"$type": "CMesh",
	"appearances": [
		{"HandleId": "0", "Data": {"$type": "meshMeshAppearance", "name": "red", "chunkMaterials": ["a", "b"]}},
		{"HandleId": "1", "Data": {"$type": "meshMeshAppearance", "name": "grün", "chunkMaterials": ["c"]}},
		{"HandleRefId": "0"}],
	"externalMaterials": [{"DepotPath": "base\\a.mi", "Flags": "Soft"}],
	"geometryHash": "18446744073709551615",
	"isShadowMesh": 1,
	"localMaterialBuffer": {"materials": [
		{"$type": "CMaterialInstance", "values": [{"$type": "Float", "Roughness": 0.25}]},
		{"$type": "CMaterialInstance", "values": [{"$type": "Color", "Tint": {"$type": "Color", "Red": 200}}]}]},
	"lodLevelInfo": [-0, 1.5, "+inf", "NaN(0xFFC00001)"],
	"objectType": "ROT_Skinned",
	"renderResourceBlob": {"HandleId": "2", "Data": {"$type": "rendRenderMeshBlob",
		"header": {"renderChunkInfos": [{"renderMask": "MCF_RenderInShadows, MCF_RenderInScene", "numVertices": 3}]},
		"renderBuffer": {"BufferId": "0", "Flags": 4063232, "Bytes": "AQID"}}}}`)

	sampleEntity = around(`{"$type": "entEntityTemplate",
	"entity": {"HandleId": "0", "Data": {"$type": "gameObject"}},
	"components": [
		{"$type": "entMeshComponent", "name": "door", "id": "11", "mesh": {"DepotPath": "base\\door.mesh", "Flags": "Soft"},
			"parentTransform": {"HandleId": "1", "Data": {"$type": "entHardTransformBinding", "bindName": "hinge"}}},
		{"$type": "entLightComponent", "name": "lamp", "id": "12", "radius": 7.5}]}`)

	sampleFacialSetup = around(`{"$type": "animFacialSetup",
	"info": {"numJointRegions": 2, "face": {"numGlobalCorrectiveEntries": 1, "numWrinkles": 2}},
	"posesInfo": {"eyes": {"numMainPoses": 1, "numMainTransforms": 1, "numCorrectiveScales": 1}},
	"bakedData": {"Type": "WolvenKit.RED4.Archive.Buffer.AnimFacialSetupBakedDataBuffer, WolvenKit.RED4", "Data": {
		"JointRegions": [7, 8], "Face": {"GlobalCorrectiveEntries": [{"Index": 258, "Track": 4095, "Unknown": 1}], "Wrinkles": [5, 6]}}},
	"mainPosesData": {"Type": "AnimFacialSetupMainPosesDataBuffer", "Data": {"Eyes": {
		"Poses": [{"TransformIdx": -1, "NumTransforms": 3, "IsScale": 1}],
		"Transforms": [{"Rotation": {"$type": "Quaternion"}, "Translation": {"X": 2}, "Bone": 9}]}}},
	"correctivePosesData": {"Type": "AnimFacialSetupCorrectivePosesDataBuffer", "Data": {"Eyes": {"Scales": [{"i": 1, "r": 0}]}}}}`)
)

func TestEmptyMeshIsCanonical(t *testing.T) {
	content := mustCreate(t, around(`{"$type": "CMesh"}`), Options{})
	if len(content) != 226 || hex.EncodeToString(content[32:36]) != "8f6512bf" {
		t.Errorf("got %x", content)
	}
	if again := mustCreate(t, textOf(t, content, Options{}), Options{}); !bytes.Equal(again, content) {
		t.Errorf("defaults were stored: %x", again)
	}
}

func TestValuesKeepTheirBits(t *testing.T) {
	root := parsed(t, mustCreate(t, sampleMesh, Options{})).Root()
	var levels []uint64
	for _, level := range root.Field("lodLevelInfo").Items() {
		levels = append(levels, level.Bits())
	}
	appearances := root.Field("appearances")
	tint := root.At("localMaterialBuffer", "rawData").Files()[1].Root().Field("values").Index(0).Field("Tint")
	for name, test := range map[string][2]any{
		"floats":       {fmt.Sprintf("%x", levels), "[80000000 3fc00000 7f800000 ffc00001]"},
		"hash":         {root.Field("geometryHash").Uint(0), uint64(math.MaxUint64)},
		"shared":       {appearances.Index(0).Target(), appearances.Index(2).Target()},
		"raw UTF-8":    {appearances.Index(1).Field("name").Text(""), "grün"},
		"whole colour": {tint.Len(), 4},
		"headers":      {root.At("localMaterialBuffer", "rawDataHeaders").Len(), 2},
		"bits in order": {root.At("renderResourceBlob", "header", "renderChunkInfos").Index(0).Field("renderMask").String(),
			"MCF_RenderInScene, MCF_RenderInShadows"},
	} {
		if test[0] != test[1] {
			t.Errorf("%s: got %v, want %v", name, test[0], test[1])
		}
	}
}

func TestSpellingsGiveTheSameResource(t *testing.T) {
	want := mustCreate(t, sampleMesh, Options{})
	full := textOf(t, want, Options{})
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(sampleMesh)
		return text
	}
	for name, text := range map[string]string{
		"as served":             full,
		"reordered, renumbered": reformatted(t, full),
		"BOM and CRLF":          "\ufeff" + strings.ReplaceAll(sampleMesh, "\n", "\r\n"),
		"UTF-16LE":              utf16(unicode.LittleEndian),
		"UTF-16BE":              utf16(unicode.BigEndian),
		"true":                  replaced(t, sampleMesh, `"isShadowMesh": 1`, `"isShadowMesh": true`),
		"3.0":                   replaced(t, sampleMesh, `"numVertices": 3`, `"numVertices": 3.0`),
		"64 bits as a number":   replaced(t, sampleMesh, `"18446744073709551615"`, `18446744073709551615`),
		"slashes and capitals":  replaced(t, sampleMesh, `base\\a.mi`, `Base/A.mi`),
		"pasted id":             replaced(t, sampleMesh, `"HandleId": "2"`, `"HandleId": "1"`),
		"path over a hash": replaced(t, sampleMesh, `"base\\a.mi"`,
			`{"$type": "ResourcePath", "$storage": "uint64", "$value": "base\\a.mi"}`),
		"version 0.0.1": replaced(t, sampleMesh, `{"$type": "Color", "Tint": {"$type": "Color", "Red": 200}}`,
			`{"Type": "Color", "Tint": {"Type": "Color", "Properties": {"Red": 200}}}`),
	} {
		if got, err := create(text, Options{}); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: another resource is made, or %v", name, err)
		}
		if got, _, err := patch(text, want, Options{}); err != nil || got != nil && !bytes.Equal(got, want) {
			t.Errorf("%s: it counts as an edit, or %v", name, err)
		}
	}
}

func TestEarlyBuffers(t *testing.T) {
	content := mustCreate(t, around(`{"Type": "entEntityTemplate", "Properties": {"compiledData": {"BufferId": "0", "Flags": 0, "Data": {
		"Version": 4, "Sections": 6, "CruidIndex": 0, "RootCruids": [0, 5],
		"Chunks": [{"Type": "entEntity", "Properties": {}}, {"Type": "entSlotComponent", "Properties": {"name": null, "id": 5}}]}}}}`), Options{})
	data := parsed(t, content).Root().Field("compiledData").Data()
	if data.Field("Chunks").Index(1).Class() != "entSlotComponent" || data.Field(cruidsKey).Index(1).Uint(0) != 5 {
		t.Error(textOf(t, content, Options{}))
	}
}

func TestMistakesAreRefusedWithTheirPlace(t *testing.T) {
	original := mustCreate(t, sampleMesh, Options{})
	for _, test := range []struct{ from, to, place, cause string }{
		{`"chunkMaterials": ["c"]`, `"chunkMaterial": ["c"]`, "line 5, Data.RootChunk.appearances[1].Data.chunkMaterial", `did you mean "chunkMaterials"?`},
		{`ROT_Skinned`, `ROT_Skined`, "line 14, Data.RootChunk.objectType", `did you mean "ROT_Skinned"?`},
		{`MCF_RenderInScene"`, `MCF_RenderScene"`, "renderChunkInfos[0].renderMask", `did you mean "MCF_RenderInScene"?`},
		{`"Red": 200`, `"Red": 256`, "values[0].Tint.Red", "from 0 to 255"},
		{`"numVertices": 3`, `"numVertices": -1`, "numVertices", "from 0 to 65535"},
		{`"numVertices": 3`, `"numVertices": 2.5`, "numVertices", "not a whole number"},
		{`551615"`, `551616"`, "geometryHash", "out of range"},
		{`0.25`, `1e39`, "Roughness", "out of range"},
		{`0.25`, `"0,25"`, "Roughness", "not a number"},
		{`"isShadowMesh": 1`, `"isShadowMesh": 2`, "isShadowMesh", "0 or 1"},
		{`"isShadowMesh": 1`, `"isShadowMesh": 1, "isShadowMesh": 0`, "isShadowMesh", "twice"},
		{`"Soft"`, `"Sotf"`, "externalMaterials[0].Flags", `did you mean "Soft"?`},
		{`"DepotPath": "base`, `"Depotpath": "base`, "externalMaterials[0].Depotpath", `did you mean "DepotPath"?`},
		{`"base\\a.mi"`, `"12345"`, "DepotPath", "text of the hash 12345"},
		{`"base\\a.mi"`, `"base\textures\new.mi"`, "externalMaterials[0].DepotPath", "backslash"},
		{`{"HandleRefId": "0"}`, `{"HandleRefId": "9"}`, "appearances[2]", `HandleId "9"`},
		{`"HandleId": "1"`, `"HandleId": "0"`, "appearances[2]", "lines 4 and 5"},
		{`"HandleId": "1"`, `"HandleID": "1"`, "appearances[1].HandleID", `did you mean "HandleId"?`},
		{`"AQID"`, `"AQ!D"`, "renderBuffer.Bytes", "base64"},
		{`["c"]`, `"c"`, "chunkMaterials", "must be an array"},
		{`"numVertices": 3`, `"chunkVertices": {"byteOffsets": {"Elements": [1,2,3,4,5,6]}}`, "byteOffsets.Elements", "room for 5"},
		{`"Version": 195`, `"Version": 1`, "line 1, Data", "from 163 to 195"},
		{`"EmbeddedFiles"`, `"EmbededFiles"`, "Data.EmbededFiles", `did you mean "EmbeddedFiles"?`},
	} {
		text := replaced(t, sampleMesh, test.from, test.to)
		_, err := create(text, Options{})
		wantError(t, err, test.place, test.cause)
		_, _, err = patch(text, original, Options{})
		if wantError(t, err, test.place, test.cause); !errors.Is(err, fault.Malformed) {
			t.Errorf("%v is not of the kind Malformed", err)
		}
	}
}

func TestOtherDocumentsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"Header": {"MaterialJsonVersion": "1.0.0"}, "Materials": []}`: ".Material.json",
		`{"Chunks": {"0": {"Type": "CMesh", "ParentIndex": -1}}}`:       "before 8.5",
		`{"WolvenKitVersion": "8.5.0", "Data": {}}`:                     "before 8.6",
		`{"Header": {"DataType": "CR2WFlat"}, "Data": {}}`:              "flat form",
		`{"name": "my mod"}`: "not a resource's JSON",
		`[]`:                 "not a resource's JSON",
		strings.Replace(sampleMesh, "0.0.9", "0.0.10", 1): "newer than this xfmount",
		around(`{"$type": "Lamp", "watts": 60}`):          "xfmount data fetch",
	} {
		_, err := create(text, Options{})
		wantError(t, err, want)
	}
}

func TestPathOnADiskIsWarnedOf(t *testing.T) {
	var warnings []string
	mustCreate(t, replaced(t, sampleMesh, `"base\\a.mi"`, `"C:/mods/a.mi"`), Options{Warn: func(w string) { warnings = append(warnings, w) }})
	if len(warnings) != 1 || !strings.Contains(warnings[0], "path on a disk") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestLongNameInAPackageIsRefusedWithItsProperty(t *testing.T) {
	content := cr2wtest.Save(t, cr2wtest.Crowd(2))
	_, _, err := patch(replaced(t, textOf(t, content, Options{}), `"part_0"`, `"`+strings.Repeat("a", 255)+`"`), content, Options{})
	wantError(t, err, "entMeshComponent.name", "shorten it to 254")
}

func TestHashesBecomePaths(t *testing.T) {
	const path = `base\a.mi`
	text := replaced(t, sampleMesh, `"base\\a.mi"`, fmt.Sprint(cr2w.HashText(cr2w.KindRef, path)))
	content := mustCreate(t, text, Options{Names: func(uint64) (string, bool) { return path, true }})
	if got := parsed(t, content).Imports(); len(got) != 1 || got[0].Path != path {
		t.Errorf("got %v", got)
	}
}

func TestFacialSetupGoesBothWays(t *testing.T) {
	content := mustCreate(t, sampleFacialSetup, Options{})
	wantBytes := func(content []byte, buffer, want string) {
		t.Helper()
		got, err := parsed(t, content).Root().Field(buffer).Bytes()
		if want = strings.ReplaceAll(want, " ", ""); err != nil || hex.EncodeToString(got) != want {
			t.Errorf("%s is %x, want %s (%v)", buffer, got, want, err)
		}
	}
	wantBytes(content, "bakedData", "0708 0201 f1ff 0500 0600")
	wantBytes(content, "mainPosesData", "ffffffff 00000000 0380 0000 0000 0000"+
		"00000000 00000000 00000000 0000803f 00000040 00000000 00000000 0900 00 00")
	wantBytes(content, "correctivePosesData", "0000803f 00000000 00000000 00000000")

	text := textOf(t, content, Options{})
	if !bytes.Equal(mustCreate(t, text, Options{}), content) {
		t.Error("its own JSON gives another resource")
	}
	wantBytes(mustPatch(t, replaced(t, text, `"Track": 4095`, `"Track": 2`), content, Options{}), "bakedData", "0708 0201 2100 0500 0600")

	longer, counted := replaced(t, text, "[7,8", "[7,8,9"), replaced(t, text, `"numJointRegions": 2`, `"numJointRegions": 3`)
	for _, half := range []string{longer, counted} {
		_, _, err := patch(half, content, Options{})
		wantError(t, err, "there must be")
	}
	both := replaced(t, counted, "[7,8", "[7,8,9")
	wantBytes(mustPatch(t, both, content, Options{}), "bakedData", "070809 0201 f1ff 0500 0600")
}

func TestLongChainsOfHandlesAreRefused(t *testing.T) {
	var links []string
	for i := range cr2w.MaxDepth {
		links = append(links, fmt.Sprintf(`{"HandleId": "%d", "Data": {"$type": "JsonResource", "root": {"HandleRefId": "%d"}}}`, i, i+1))
	}
	_, err := create(around(`{"$type": "CMesh", "parameters": [`+strings.Join(links, ",")+`]}`), Options{})
	if !errors.Is(err, fault.OverLimit) {
		t.Errorf("got %.200v", err)
	}
}
