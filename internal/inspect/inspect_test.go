package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
	"xfmount/internal/jsonexport"
	"xfmount/internal/yardstick"
	"xfmount/names"
)

func jsonOf(t testing.TB, f *cr2w.File) []byte {
	document, err := jsonexport.Export(f, jsonexport.Options{})
	if err != nil {
		t.Fatal(err)
	}
	text, err := document.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

var pathStep = regexp.MustCompile(`\["(.*?)"\]|\[(\d+)\]|([\w$]+)`)

// expectInJSON follows the path of each hit through the file's JSON.
func expectInJSON(t *testing.T, f *cr2w.File, hits []Hit) {
	var document any
	if err := json.Unmarshal(jsonOf(t, f), &document); err != nil {
		t.Fatal(err)
	}
	for _, hit := range hits {
		at := document
		for _, s := range pathStep.FindAllStringSubmatch(hit.Path, -1) {
			object, _ := at.(map[string]any)
			array, _ := at.([]any)
			if index, err := strconv.Atoi(s[2]); err == nil && index < len(array) {
				at = array[index]
			} else {
				at = object[s[1]+s[3]]
			}
		}
		if at == nil && !strings.Contains(hit.Path, "…") {
			t.Fatalf("the JSON has no %s", hit.Path)
		}
	}
}

func TestSearch(t *testing.T) {
	known := Options{Names: func(hash uint64) (string, bool) { return cr2wtest.MeshPath, hash == names.Hash(cr2wtest.MeshPath) }}
	const inAppearance = "RootChunk.appearances[0].Data.compiledData.Data.Chunks[0].mesh"
	for _, c := range []struct {
		sample, text, want string
		Options
	}{
		{"values", "BASE/Soft", "RootChunk.soft", Options{}},
		{"values", "none", "RootChunk.enums[1]", Options{}},
		{"values", "high", "RootChunk.bitfield", Options{}},
		{"values", "absent", "", Options{}},
		{"entity", "crate_b", "RootChunk.compiledData.Data.Chunks[1].name", Options{}},
		{"entity", "entMeshComp", "RootChunk.compiledData.Data.Chunks[1]", Options{}},
		{"mesh", "crate_d", "RootChunk.localMaterialBuffer.materials[0].values[0].BaseColor", Options{}},
		{"appearances", "Base/Props/crate.mesh", inAppearance, Options{}},
		{"appearances", fmt.Sprint(names.Hash(cr2wtest.MeshPath)), inAppearance, Options{}},
		{"appearances", "crate.me", inAppearance, known},
		{"appearances", "crate.me", "", Options{}},
		{"sector", cr2wtest.PrefabPath, "RootChunk.nodeData.Data[0].CookedPrefabData", Options{}},
		{"gameLootResourceData", "text6", "RootChunk.tweakDbIds[0][0]", Options{}},
	} {
		f := cr2wtest.Reopen(t, cr2wtest.Samples()[c.sample])
		hits, err := NewQuery(c.text, c.Options).Search(f)
		found := slices.ContainsFunc(hits, func(h Hit) bool { return h.Path == "Data."+c.want })
		if err != nil || c.want != "" && !found || c.want == "" && hits != nil {
			t.Errorf("%q in %s: got %v (%v)", c.text, c.sample, hits, err)
		}
		expectInJSON(t, f, hits)
	}
}

func TestSearchAcrossWindowsAndInAnyCase(t *testing.T) {
	for padding := 32<<10 - 400; padding < 32<<10-200; padding += 3 {
		f := cr2wtest.Stored(t, cr2w.Struct("sample").Set("p", cr2w.String(strings.Repeat(".", padding+200)+"ÜberAll")))
		if hits, _ := NewQuery("überall", Options{}).Search(f); len(hits) != 1 {
			t.Fatalf("not found after %d bytes", padding)
		}
	}
}

func TestUses(t *testing.T) {
	f := cr2wtest.Reopen(t, cr2wtest.Mesh())
	hits, err := Uses(f, names.Hash(f.Embedded[0].Path), Options{})
	if len(hits) != 2 || hits[1].Path != "Data.EmbeddedFiles[0].FileName" {
		t.Errorf("got %v (%v)", hits, err)
	}
}

func TestDiff(t *testing.T) {
	list := func(items ...string) *cr2w.Value {
		array := cr2w.Array("handle:item")
		for _, item := range items {
			array.Append(cr2w.Handle("item", cr2w.Struct("item").Set("name", cr2w.Name(item))))
		}
		return array
	}
	texture := func() *cr2w.Value { return cr2w.Struct("CBitmapTexture") }
	before := texture().Set("list", list("a", "b", "c", "d")).Set("gone", cr2w.Bool(true)).
		Set("path", cr2w.Ref("X", "a.xbm")).Set("data", cr2w.DataBuffer([]byte{1}, 0)).Set("retyped", cr2w.Uint8(1))
	after := texture().Set("list", list("x", "a", "B", "c", "d")).Set("width", cr2w.Uint32(8)).Set("height", cr2w.Uint32(0)).
		Set("path", cr2w.TypeOf("rRef:X").Ref("b.xbm", cr2w.RefSoft)).Set("data", cr2w.DataBuffer([]byte{2}, 0)).Set("retyped", cr2w.Int8(1))
	got, err := Diff(cr2wtest.Stored(t, before), cr2wtest.Stored(t, after), Options{})
	want := []Difference{
		{Changed, "Data.RootChunk.width", "0", "8"},
		{Changed, "Data.RootChunk.data.$value", "1 bytes", "1 other bytes"},
		{Added, "Data.RootChunk.list.$value[0]", "", "item"},
		{Changed, "Data.RootChunk.list.$value[2].Data.name", "b", "B"},
		{Changed, "Data.RootChunk.path.$value", "a.xbm", "b.xbm"},
		{Changed, "Data.RootChunk.path.$value.Flags", "Default", "Soft"},
		{Changed, "Data.RootChunk.retyped.$value", "1 (Uint8)", "1 (Int8)"},
		{Removed, "Data.RootChunk.gone", "1", ""},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v (%v)", got, err)
	}
}

func TestDiffInsideAPackage(t *testing.T) {
	f := cr2wtest.Reopen(t, cr2wtest.Entity())
	f.Root().Field("compiledData").Data().Field("Chunks").Index(1).Set("name", cr2w.Name("lid"))
	got, err := Diff(cr2wtest.Reopen(t, cr2wtest.Entity()), cr2wtest.Reopen(t, f), Options{})
	if !slices.Equal(got, []Difference{{Changed, "Data.RootChunk.compiledData.Data.Chunks[1].name", "crate_body", "lid"}}) {
		t.Errorf("got %v (%v)", got, err)
	}
}

func TestSamplesAreSoundAndEqualThemselves(t *testing.T) {
	for name, made := range cr2wtest.Samples() {
		data := cr2wtest.Save(t, made)
		if got, err := Diff(cr2wtest.Parse(t, data), cr2wtest.Parse(t, data), Options{}); got != nil || err != nil {
			t.Errorf("%s: got %v (%v)", name, got, err)
		}
		if got := Verify(cr2wtest.Parse(t, data), Options{}); slices.ContainsFunc(got, func(f Finding) bool { return f.Damage }) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestVerify(t *testing.T) {
	data := cr2wtest.Save(t, cr2w.New(cr2w.Struct("CBitmapTexture").
		Set("width", cr2w.Uint8(4)).Set("chunk", cr2w.Struct("rendChunk")).
		Set("lods", cr2w.Array("Uint8", cr2w.Uint8(0xA1), cr2w.Uint8(0xA2))).
		Set("data", cr2w.DataBuffer(make([]byte, 5000), 0))))
	data = bytes.Replace(data, []byte("\x02\x00\x00\x00\xA1"), []byte("\x01\x00\x00\x00\xA1"), 1)
	data = bytes.Replace(data, []byte("lods"), []byte("LODS"), 1)
	data[bytes.Index(data, []byte("KARK"))+8] = 0
	data[12]++
	got := fmt.Sprint(Verify(cr2wtest.Parse(t, data), Options{}))
	for _, want := range []string{
		"header's checksum", "string table's checksum", `wrong hash, such as "LODS"`, "buffer 0's checksum", "buffer 0: ",
		"Data.RootChunk.width it is stored as Uint8, but CBitmapTexture declares Uint32", "no renderMask", "2 elements, but its count says 1",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}
}

func corpusResources(t testing.TB, every, largest int) (all [][]byte) {
	for i, e := range corpus.Entries(t) {
		if e.JSON != "" && i%every == 0 && e.Size <= largest {
			all = append(all, e.Bytes(t))
		}
	}
	return all
}

func TestCorpus(t *testing.T) {
	query := NewQuery(".mesh", Options{})
	for _, data := range corpusResources(t, 5, 64<<10) {
		f := cr2wtest.Parse(t, data)
		hits, err := query.Search(f)
		if grep := bytes.Contains(bytes.ToLower(jsonOf(t, f)), []byte(".mesh")); err != nil || grep != (hits != nil) {
			t.Errorf("found %v (%v); in the JSON: %t", hits, err, grep)
		}
		expectInJSON(t, f, hits)
		if findings := Verify(f, Options{}); slices.ContainsFunc(findings, func(f Finding) bool { return f.Damage }) {
			t.Errorf("got %v", findings)
		}
		canonical, err := f.Canonical(0)
		if err != nil {
			t.Fatal(err)
		}
		if differences, err := Diff(f, cr2wtest.Parse(t, canonical), Options{}); differences != nil || err != nil {
			t.Errorf("renumbering changes %v (%v)", differences, err)
		}
	}
}

// BenchmarkTargetSearchResources compares with looking through JSON that has to be made first.
func BenchmarkTargetSearchResources(b *testing.B) {
	const text = "metal_base"
	resources, query := corpusResources(b, 4, 1<<30), NewQuery(text, Options{})
	var ours, theirs int
	times := yardstick.OneCore(b, func() {
		ours = 0
		for _, data := range resources {
			if hits, _ := query.Search(cr2wtest.Parse(b, data)); hits != nil {
				ours++
			}
		}
	}, func() {
		theirs = 0
		for _, data := range resources {
			if bytes.Contains(jsonOf(b, cr2wtest.Parse(b, data)), []byte(text)) {
				theirs++
			}
		}
	})
	if ours != theirs {
		b.Errorf("found %d resources, and %d in JSON", ours, theirs)
	}
	yardstick.AtLeast(b, times.Speed(), 10)
}

func FuzzInspect(f *testing.F) {
	cr2wtest.AddSeeds(f)
	query := NewQuery("e", Options{})
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := cr2w.Parse(data)
		if err != nil {
			return
		}
		Verify(file, Options{})
		if _, err := query.Search(file); err != nil {
			return
		}
		if got, err := Diff(file, cr2wtest.Parse(t, data), Options{}); err == nil && got != nil {
			t.Fatalf("a file differs from itself: %v", got)
		}
	})
}
