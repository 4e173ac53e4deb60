package inspect

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
)

func TestHoldsWord(t *testing.T) {
	for body, want := range map[string]bool{
		"axe": true, "..AXE": true, "xxaXe..": true, "a\x00X\x00e\x00": true, "x.A\x00x\x00e": true,
		"": false, "x": false, "xe": false, "ax": false, "a.xe": false, "x\x00e\x00": false,
	} {
		if got := holdsWord([]byte(body), []byte("axe")); got != want {
			t.Errorf("%q: got %t", body, got)
		}
	}
}

// expectSieveLosesNothing takes values from a whole scan, up to perKind of each kind.
// A search must find each by its text or its hash, and References must have each hashed path.
func expectSieveLosesNothing(t *testing.T, data []byte, perKind int) {
	t.Helper()
	type group struct {
		kind   cr2w.Kind
		hashed bool
	}
	texts, paths := map[group]map[string]bool{}, map[uint64]bool{}
	note := func(g group, text string) {
		if texts[g] == nil {
			texts[g] = map[string]bool{}
		}
		texts[g][text] = true
	}
	f := cr2wtest.Parse(t, data)
	err := f.Scan(func(v *cr2w.Value) bool {
		if v.HasText() && v.Type().Members == nil {
			note(group{v.Kind(), false}, v.Text(""))
		} else if v.Kind() >= cr2w.KindName && v.Kind() <= cr2w.KindRef && v.Hash() != 0 {
			note(group{v.Kind(), true}, strconv.FormatUint(v.Hash(), 10))
			if v.Kind() >= cr2w.KindPath {
				paths[v.Hash()] = true
			}
		}
		return true
	})
	references, referencesErr := f.References()
	if err = cmp.Or(err, referencesErr); err != nil {
		t.Fatal(err)
	}
	for _, r := range references {
		delete(paths, r.Hash)
	}
	if len(paths) > 0 {
		t.Errorf("a %s: the references lack %v", f.Root().Class(), paths)
	}
	for _, set := range texts {
		all := slices.Sorted(maps.Keys(set))
		order := rand.New(rand.NewPCG(2077, 0)).Perm(len(all))
		for _, i := range order[:min(perKind, len(all))] {
			if hits, err := NewQuery(all[i], Options{}).Search(f); len(hits) == 0 || err != nil {
				t.Errorf("a %s: %q is not found (%v)", f.Root().Class(), all[i], err)
			}
		}
	}
}

func TestSieveLosesNothingOfTheSamples(t *testing.T) {
	for _, sample := range cr2wtest.Samples() {
		expectSieveLosesNothing(t, cr2wtest.Save(t, sample), math.MaxInt)
	}
}

func TestSieveLosesNothingOfTheCorpus(t *testing.T) {
	every, largest, perKind := 5, 64<<10, 2
	if os.Getenv("XFMOUNT_FULL_CORPUS") != "" {
		every, largest, perKind = 1, math.MaxInt, 8
	}
	for _, data := range corpusResources(t, every, largest) {
		expectSieveLosesNothing(t, data, perKind)
	}
}

func TestSearchFoldsLettersOfAnyScript(t *testing.T) {
	for stored, typed := range map[string]string{"İptal et": "İPTAL", "Kapı": "kapı", "ΟΔΟΣ": "οδος", "Привет": "пРИВЕТ", "Größe": "GRÖßE"} {
		f := cr2wtest.Stored(t, cr2w.Struct("Entry").Set("text", cr2w.String(stored)))
		if hits, err := NewQuery(typed, Options{}).Search(f); len(hits) != 1 || err != nil {
			t.Errorf("%q in %q: got %v, %v", typed, stored, hits, err)
		}
	}
}

func TestSearchFindsWhatANestedFileEmbeds(t *testing.T) {
	widget := cr2w.New(cr2w.Struct("inkWidgetLibraryItemInstance"))
	widget.Embedded = []cr2w.Embedded{{Path: `base\zebra.xbm`, Root: cr2w.Struct("CBitmapTexture")}}
	buffer := cr2w.TypeOf("SharedDataBuffer").Parsed(cr2w.FormatFile, cr2w.FormatFile.Type().New().Set("File", cr2w.Nested(widget)), 0)
	f := cr2wtest.Stored(t, cr2w.Struct("inkWidgetLibraryItem").Set("package", buffer))
	if hits, err := NewQuery("zebra", Options{}).Search(f); len(hits) == 0 || err != nil {
		t.Errorf("got %v, %v", hits, err)
	}
}
