package jsonimport

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xfmount/internal/cr2w"
	"xfmount/internal/schema"
)

// lamps makes a resource of classes that no schema has. Each bulb stores its watts with another type, which JSON does not show.
func lamps(t testing.TB, names ...string) []byte {
	bulbs := cr2w.Array("handle:Bulb")
	for i, name := range names {
		watts := cr2w.TypeOf([]string{"Uint8", "Int16", "Float", "Uint32", "Int8"}[i%5]).Number(0)
		bulbs.Append(cr2w.Handle("Bulb", cr2w.Struct("Bulb").Set("name", cr2w.String(name)).Set("watts", watts)))
	}
	return saved(t, cr2w.New(cr2w.Struct("Lamp").Set("bulbs", bulbs).Set("glow", cr2w.Enum("Glow", "Dim")).
		Set("height", cr2w.Float(0.1)).Set("label", cr2w.String("old")).Set("sides", cr2w.Bitfield("Sides", "Top", "Back"))))
}

func describeBulbs(t testing.TB, content []byte) string {
	var list []string
	for _, bulb := range parsed(t, content).Root().Field("bulbs").Items() {
		list = append(list, fmt.Sprint(bulb.Field("name"), ":", bulb.Field("watts").Type().Name, "=", bulb.Field("watts")))
	}
	return strings.Join(list, " ")
}

func bulb(name string) object {
	return object{"HandleId": "new " + name, "Data": object{"$type": "Bulb", "name": name, "watts": 5}}
}

// withBulbs rearranges the bulbs: a number picks one that is there, and a name makes a new one.
func withBulbs(t testing.TB, text string, picks ...any) string {
	return edited(t, text, func(root object) {
		bulbs := []any{}
		for _, pick := range picks {
			if index, ok := pick.(int); ok {
				bulbs = append(bulbs, at(root, "bulbs", index))
			} else {
				bulbs = append(bulbs, bulb(pick.(string)))
			}
		}
		root["bulbs"] = bulbs
	})
}

func TestClassesNeedNoSchema(t *testing.T) {
	original := lamps(t, "a")
	text := textOf(t, original, Options{})
	var warnings []string
	o := Options{Warn: func(message string) { warnings = append(warnings, message) }}
	root := parsed(t, mustPatch(t, edited(t, text, func(root object) {
		root["glow"], root["sides"], root["cord"] = "Bright", "Back", object{"$type": "Int16", "$value": -3}
		delete(root, "label")
	}), original, o)).Root()
	if root.Field("glow").Text("") != "Bright" || root.Field("sides").Kind() != cr2w.KindBitfield || root.Field("label") != nil ||
		root.Field("cord").Int(0) != -3 || root.Field("height").Float(0) != 0.1 {
		t.Error("an edit is missing")
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], `"Bright" cannot be checked`) {
		t.Errorf("the warnings are %q", warnings)
	}

	_, _, err := patch(replaced(t, text, `"height"`, `"heigth"`), original, o)
	wantError(t, err, "Data.RootChunk.heigth", "is not known", "xfmount data fetch", `did you mean "height"?`)
	_, _, err = patch(replaced(t, text, `"watts": 0`, `"watts": 300`), original, o)
	wantError(t, err, "bulbs[0].Data.watts", "from 0 to 255")
}

func TestClassDumpGivesTypesButNoDefaults(t *testing.T) {
	file := filepath.Join(t.TempDir(), "classes.json")
	if err := os.WriteFile(file, []byte(`[{"b": "Lamp", "e": [{"a": {"a": 5}, "b": "cord"}, {"a": {"a": 10}, "b": "height"}]}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	types, err := schema.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	original, o := lamps(t), Options{Types: types}
	content := mustPatch(t, edited(t, textOf(t, original, o), func(root object) { root["cord"] = 0 }), original, o)
	if cord := parsed(t, content).Root().Field("cord"); cord.Type().Name != "Uint16" {
		t.Errorf("the cord is %v", cord)
	}
}

func TestUntouchedElementsKeepTheirBits(t *testing.T) {
	original := lamps(t, "a", "b", "c", "d")
	text := textOf(t, original, Options{})
	for want, text := range map[string]string{
		"b:Int16=0 c:Float=0 d:Uint32=0":                     withBulbs(t, text, 1, 2, 3),
		"d:Uint32=0 c:Float=0 a:Uint8=0 b:Int16=0":           withBulbs(t, text, 3, 2, 0, 1),
		"a:Uint8=0 x:Uint8=5 b:Int16=0 c:Float=0 d:Uint32=0": withBulbs(t, text, 0, "x", 1, 2, 3),
		"d:Uint32=9 b:Int16=0":                               withBulbs(t, replacedLast(t, text, `"watts": 0`, `"watts": 9`), 3, 1),
	} {
		if got := describeBulbs(t, mustPatch(t, text, original, Options{})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStaleJSONRevertsNothing(t *testing.T) {
	served := lamps(t, "a", "b", "c")
	text := textOf(t, served, Options{})
	watts := func(n int) string { return replacedLast(t, text, `"watts": 0`, fmt.Sprintf(`"watts": %d`, n)) }
	for _, test := range []struct {
		name, theirs, ours, want string
		overlaps                 bool
	}{
		{"no edit of ours", watts(1), reformatted(t, text), "a:Uint8=0 b:Int16=0 c:Float=1", false},
		{"the same edit", watts(1), watts(1), "a:Uint8=0 b:Int16=0 c:Float=1", false},
		{"the same value", watts(1), watts(2), "a:Uint8=0 b:Int16=0 c:Float=2", true},
		{"they moved it", withBulbs(t, text, 2, 0, 1), watts(2), "c:Float=2 a:Uint8=0 b:Int16=0", false},
		{"we moved it", watts(1), withBulbs(t, text, 2, 0, 1), "c:Float=1 a:Uint8=0 b:Int16=0", false},
		{"both add", withBulbs(t, text, "x", 0, 1, 2), withBulbs(t, text, 0, 1, 2, "y"), "x:Uint8=5 a:Uint8=0 b:Int16=0 c:Float=0 y:Uint8=5", false},
		{"both add one", withBulbs(t, text, 0, 1, 2, "x"), withBulbs(t, text, 0, 1, 2, "y", "x"), "a:Uint8=0 b:Int16=0 c:Float=0 y:Uint8=5 x:Uint8=5", false},
		{"both remove", withBulbs(t, text, 0, 1), withBulbs(t, text, 0, 2), "a:Uint8=0", false},
		{"they removed it", withBulbs(t, text, 0, 1), watts(2), "a:Uint8=0 b:Int16=0 c:Uint8=2", true},
		{"we removed it", watts(1), withBulbs(t, text, 0, 1), "a:Uint8=0 b:Int16=0", true},
		{"both move", withBulbs(t, text, 2, 0, 1), withBulbs(t, text, 1, 0, 2), "b:Int16=0 a:Uint8=0 c:Float=0", true},
	} {
		current := mustPatch(t, test.theirs, served, Options{})
		content, overlaps, err := patch(test.ours, current, Options{}, served)
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		if content == nil {
			content = current
		}
		if got := describeBulbs(t, content); got != test.want || overlaps != test.overlaps {
			t.Errorf("%s: got %s, overlaps %t; want %s", test.name, got, overlaps, test.want)
		}
	}
}

func TestRespellingDoesNotUndoOthers(t *testing.T) {
	served := lamps(t)
	text := textOf(t, served, Options{})
	current := mustPatch(t, replaced(t, text, "0.100000001", "2"), served, Options{})
	content, overlaps, err := patch(replaced(t, replaced(t, text, "0.100000001", "0.1"), "old", "new"), current, Options{}, served)
	if err != nil || overlaps || parsed(t, content).Root().Field("height").Float(0) != 2 {
		t.Errorf("overlaps: %t, error: %v", overlaps, err)
	}
}

func TestClosestServedVersionIsTheBase(t *testing.T) {
	first := lamps(t, "a")
	second := mustPatch(t, withBulbs(t, textOf(t, first, Options{}), 0, "x"), first, Options{})
	third := mustPatch(t, withBulbs(t, textOf(t, second, Options{}), 0, 1, "y"), second, Options{})
	text := replaced(t, textOf(t, second, Options{}), `"watts": 5`, `"watts": 6`)
	content, overlaps, err := patch(text, third, Options{}, first, second, third)
	if err != nil || overlaps {
		t.Fatal(overlaps, err)
	}
	if got := describeBulbs(t, content); got != "a:Uint8=0 x:Uint8=6 y:Uint8=5" {
		t.Errorf("got %s", got)
	}
}

func TestHandlesCanBePointedElsewhere(t *testing.T) {
	original := mustCreate(t, sampleMesh, Options{})
	text := textOf(t, original, Options{})
	list := parsed(t, mustPatch(t, replaced(t, text, `"HandleRefId": "0"`, `"HandleRefId": "1"`), original, Options{})).Root().Field("appearances")
	if list.Index(2).Target() != list.Index(1).Target() || list.Index(0).Field("name").Text("") != "red" {
		t.Error("the handle does not point at the second appearance")
	}
	withoutDefinition := edited(t, text, func(root object) { root["appearances"] = root["appearances"].([]any)[1:] })
	list = parsed(t, mustPatch(t, withoutDefinition, original, Options{})).Root().Field("appearances")
	if list.Len() != 2 || list.Index(1).Field("name").Text("") != "red" {
		t.Error("a reference lost its object with the place that defined it")
	}
}

func describeComponents(t testing.TB, content []byte) string {
	data := parsed(t, content).Root().Field("compiledData").Data()
	var list []string
	for i, root := range data.Field("Chunks").Items()[1:] {
		list = append(list, fmt.Sprint(root.Field("name"), "#", data.Field(cruidsKey).Index(i+1)))
	}
	return strings.Join(list, " ")
}

func TestEitherCopyCanBeEdited(t *testing.T) {
	original := mustCreate(t, sampleEntity, Options{})
	text := textOf(t, original, Options{})
	slot := object{"$type": "entSlotComponent", "name": "slot", "id": "13"}
	inView := func(text string, change func([]any) []any) string {
		return edited(t, text, func(root object) { root["components"] = change(root["components"].([]any)) })
	}
	inBuffer := func(text string, change func([]any) []any) string {
		return edited(t, text, func(root object) {
			data := at(root, "compiledData", "Data")
			chunks := data["Chunks"].([]any)
			data["Chunks"] = slices.Concat(chunks[:1], change(chunks[1:]))
		})
	}
	add := func(list []any) []any { return append(list, slot) }
	swap := func(list []any) []any { return []any{list[1], list[0]} }
	drop := func(list []any) []any { return list[1:] }
	for _, test := range []struct{ text, want string }{
		{replaced(t, text, `"lamp"`, `"torch"`), "door#11 torch#12"},
		{replacedLast(t, text, `"lamp"`, `"torch"`), "door#11 torch#12"},
		{strings.ReplaceAll(text, `"lamp"`, `"torch"`), "door#11 torch#12"},
		{replaced(t, replacedLast(t, text, `"lamp"`, `"torch"`), `"door"`, `"gate"`), "gate#11 torch#12"},
		{inView(text, add), "door#11 lamp#12 slot#13"},
		{inBuffer(text, add), "door#11 lamp#12 slot#13"},
		{inView(inBuffer(text, add), add), "door#11 lamp#12 slot#13"},
		{inView(text, swap), "lamp#12 door#11"},
		{inBuffer(text, swap), "lamp#12 door#11"},
		{inView(text, drop), "lamp#12"},
		{inBuffer(text, drop), "lamp#12"},
		{inView(replaced(t, text, `"lamp"`, `"torch"`), add), "door#11 torch#12 slot#13"},
	} {
		if got := describeComponents(t, mustPatch(t, test.text, original, Options{})); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
	for _, text := range []string{replaced(t, replacedLast(t, text, `"lamp"`, `"torch"`), `"lamp"`, `"candle"`), inView(inBuffer(text, swap), add)} {
		_, _, err := patch(text, original, Options{})
		wantError(t, err, "compiledData", "components", "edit one of them")
	}

	var warnings []string
	created := mustCreate(t, inView(text, add), Options{Warn: func(message string) { warnings = append(warnings, message) }})
	if got := describeComponents(t, created); got != "door#11 lamp#12 slot#13" || len(warnings) != 1 {
		t.Errorf("with no original, got %s and the warnings %q", got, warnings)
	}
}

func TestMaterialsAreEditedInEitherCopy(t *testing.T) {
	original := mustCreate(t, sampleMesh, Options{})
	text := textOf(t, original, Options{})
	want := mustPatch(t, strings.ReplaceAll(text, "0.25", "0.75"), original, Options{})
	for _, text := range []string{replaced(t, text, "0.25", "0.75"), replacedLast(t, text, "0.25", "0.75")} {
		if got := mustPatch(t, text, original, Options{}); !bytes.Equal(got, want) || bytes.Equal(got, original) {
			t.Error("an edit of one copy differs from an edit of both")
		}
	}
	content := mustPatch(t, edited(t, text, func(root object) {
		buffer := at(root, "localMaterialBuffer")
		buffer["materials"] = append(buffer["materials"].([]any), object{"$type": "CMaterialInstance", "enableMask": true})
	}), original, Options{})
	buffer := parsed(t, content).Root().Field("localMaterialBuffer")
	if files := buffer.Field("rawData").Files(); len(files) != 3 || buffer.Field("rawDataHeaders").Len() != 3 || !files[2].Root().Field("enableMask").Bool(false) {
		t.Error("the material was not added")
	}
	if got := mustPatch(t, replaced(t, text, `"offset": 0`, `"offset": 4`), original, Options{}); !bytes.Equal(got, original) {
		t.Error("a header no longer matches its material")
	}
}

func TestEditsThatCannotBeStoredAreRefused(t *testing.T) {
	original := mustCreate(t, around(`{"$type": "JsonResource", "root": {"HandleId": "0", "Data": {"$type": "AreaShapeOutline", "buffer": "AAAAAAAAAEA="}}}`), Options{})
	_, _, err := patch(replaced(t, textOf(t, original, Options{}), `"height": 2`, `"height": 3`), original, Options{})
	wantError(t, err, "root.Data.height", "no effect")
}

func TestEmbeddedFilesAndTheRootCanBeReplaced(t *testing.T) {
	original := mustCreate(t, sampleMesh, Options{})
	text := replacedLast(t, textOf(t, original, Options{}), `"EmbeddedFiles": []`,
		`"EmbeddedFiles": [{"FileName": "base\\in.mi", "Content": {"$type": "CMaterialInstance"}}]`)
	if f := parsed(t, mustPatch(t, text, original, Options{})); len(f.Embedded) != 1 || f.Embedded[0].Path != `base\in.mi` {
		t.Errorf("got %v", f.Embedded)
	}
	for _, current := range [][]byte{original, original[:200]} {
		if got := mustPatch(t, sampleEntity, current, Options{}); !bytes.Equal(got, mustCreate(t, sampleEntity, Options{})) {
			t.Error("the resource was not made anew")
		}
	}
}

// Whatever is done to a document, patching must give what creating does.
func TestPatchAgreesWithCreate(t *testing.T) {
	original := mustCreate(t, sampleMesh, Options{})
	text := textOf(t, original, Options{})
	rapid.Check(t, func(r *rapid.T) {
		text := edited(t, text, func(root object) {
			appearances := root["appearances"].([]any)
			for i := range rapid.IntRange(0, 2).Draw(r, "additions") {
				appearances = append(appearances, object{"HandleId": fmt.Sprint("new", i), "Data": object{"$type": "meshMeshAppearance"}})
			}
			for _, appearance := range appearances {
				if data, ok := at(appearance)["Data"].(object); ok && rapid.Bool().Draw(r, "edit") {
					data["chunkMaterials"] = rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 4).Draw(r, "materials")
				}
			}
			appearances = append(appearances, object{"HandleRefId": rapid.SampledFrom([]string{"0", "1", nullHandle}).Draw(r, "reference")})
			root["appearances"] = rapid.Permutation(appearances).Draw(r, "order")
			root["lodLevelInfo"] = rapid.SliceOfN(rapid.Float32Range(1, 3), 0, 5).Draw(r, "levels")
			at(root, "boundingBox", "Min")["X"] = rapid.IntRange(0, 1).Draw(r, "corner")
			delete(root, rapid.SampledFrom([]string{"objectType", "renderResourceBlob", "externalMaterials", "boneNames"}).Draw(r, "removal"))
		})
		got, want := mustPatch(t, text, original, Options{}), mustCreate(t, text, Options{})
		if d := firstDifference(textOf(t, got, Options{}), textOf(t, want, Options{})); d != "" {
			r.Fatal(d)
		}
	})
}

func FuzzImport(f *testing.F) {
	var originals [][]byte
	for i, sample := range []string{sampleMesh, sampleEntity, sampleFacialSetup} {
		originals = append(originals, mustCreate(f, sample, Options{}))
		f.Add(sample, uint8(i))
		f.Add(reformatted(f, textOf(f, originals[i], Options{})), uint8(i))
	}
	originals = append(originals, lamps(f, "a", "b", "c"), lamps(f, "c", "x", "a"))
	f.Add(textOf(f, originals[3], Options{}), uint8(3))
	f.Add(textOf(f, originals[3], Options{}), uint8(4|3<<4))
	f.Fuzz(func(t *testing.T, text string, pick uint8) {
		current, served := originals[int(pick&15)%len(originals)], originals[int(pick>>4)%len(originals)]
		created, _ := create(text, Options{})
		patched, _, _ := patch(text, current, Options{})
		merged, _, _ := patch(text, current, Options{}, served)
		for _, content := range [][]byte{created, patched, merged} {
			if content != nil {
				parsed(t, content)
			}
		}
	})
}

func TestHalfAnEditOfATableIsPointedOut(t *testing.T) {
	original := mustCreate(t, around(`{"$type": "C2dArray", "data": [["old"]], "compiledData": [["old"]]}`), Options{})
	text := textOf(t, original, Options{})
	for text, want := range map[string]int{replaced(t, text, `"old"`, `"new"`): 1, strings.ReplaceAll(text, `"old"`, `"new"`): 0} {
		warnings := 0
		if mustPatch(t, text, original, Options{Warn: func(string) { warnings++ }}); warnings != want {
			t.Errorf("got %d warnings, want %d", warnings, want)
		}
	}
}
