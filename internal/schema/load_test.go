package schema

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"xfmount/internal/fault"
)

const (
	samplePack = `{"note": [1, "]"], "classes": {
		"Lamp": {"parent": "CResource", "childLevel": 2, "properties": [
			{"name": "watts", "type": "Float", "default": 1e+10, "serializeDefault": true},
			{"name": "Steps", "type": "array:Float", "default": [1, "+inf", 2, 3]},
			{"name": "code", "type": "[2]DataBuffer", "default": {"Elements": [
				{"BufferId": "0", "Flags": 0, "Bytes": ""}, {"BufferId": "1", "Flags": 0, "Bytes": ""}]}},
			{"name": "_view", "type": "CName", "ignored": true}]},
		"Vector2": {"properties": []}},
	"enums": {"Glow": {"members": [{"name": "Off", "value": 0}, {"name": "very bright", "value": 1, "json": "very_bright"}]}},
	"bitfields": {"Sides": {"members": [{"name": "Back", "value": -2147483648}, {"name": "Top", "value": 4}]}}}`
	sampleClasses = `[{"a": "entMeshComponent", "b": "Shade", "c": "Alias", "f": [{"b": "Open"}], "e": [
		{"a": {"a": 31, "c": {"a": 26, "c": {"b": "Lamp"}}}, "b": "lamps"},
		{"a": {"a": 31, "d": 4, "c": {"a": 10}}, "b": "corners"},
		{"a": {"a": 99}, "b": "fromTheFuture"}]},
		{"b": "Lamp"}, {"a": "Egg", "b": "Hen"}, {"a": "Hen", "b": "Egg"}]`
	sampleEnums     = `[{"a": "Mood", "b": "Alias", "c": [{"Calm": 0}, {"Bad": 4294967295}]}]`
	sampleBitfields = `[{"a": "Walls", "c": [{"North": 0}, {"South": 3}]}]`
)

func writeFile(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustLoad(t *testing.T, paths ...string) *Set {
	t.Helper()
	set, err := Load(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestTypePack(t *testing.T) {
	for name, content := range map[string]string{"plain": samplePack, "gzipped": gzipped(samplePack), "BOM": "\ufeff" + samplePack} {
		set := mustLoad(t, writeFile(t, t.TempDir(), name, content))
		lamp := set.Class("Lamp")
		if !set.HasPack() || lamp.Source != Pack || !lamp.Property("watts").AlwaysWritten {
			t.Errorf("%s: got %+v", name, lamp)
		}
		if view := lamp.Sorted[0]; view.Name != "_view" || !view.Derived || view.Default != nil || view.Index != 3 {
			t.Errorf("%s: first in JSON is %+v", name, view)
		}
		if set.Class("Vector2").Source != Pack || set.Class("Vector3").Source != BuiltIn || set.Class("Shade") != nil {
			t.Errorf("%s: the layers are out of order", name)
		}
		glow, sides := set.Enum("Glow"), set.Enum("Sides")
		if glow.Member("very_bright") != glow.Member("very bright") || !sides.Bitfield || sides.Member("Back").Value != 31 {
			t.Errorf("%s: got %+v and %+v", name, glow, sides)
		}
	}
}

func TestDefaultsPrintAsWolvenKitDoes(t *testing.T) {
	lamp := mustLoad(t, writeFile(t, t.TempDir(), "pack", samplePack)).Class("Lamp")
	for name, want := range map[string]string{
		"watts": "1E+10",
		"Steps": "[1,\n    \"\\u002Binf\",2,3\n  ]",
		"code": `{
    "Elements": [
      {
        "BufferId": "9",
        "Flags": 0,
        "Bytes": ""
      },
      {
        "BufferId": "10",
        "Flags": 0,
        "Bytes": ""
      }
    ]
  }`,
	} {
		d := lamp.Property(name).Default
		if got := string(d.Append(nil, 1, 9)); got != want {
			t.Errorf("%s prints as %s, want %s", name, got, want)
		}
	}
}

func TestClassDump(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, folder, "classes.json", sampleClasses)
	writeFile(t, folder, "enums.json", sampleEnums)
	writeFile(t, folder, "bitfields.json", sampleBitfields)
	set := mustLoad(t, folder)

	shade := set.Class("Shade")
	stored, _ := facts(shade)
	if diff := cmp.Diff([]string{"array:handle:Lamp lamps", "[4]Float corners"}, stored[len(stored)-2:]); diff != "" {
		t.Error(diff)
	}
	if inherited := shade.Property("isEnabled"); inherited == nil || inherited.Default != nil {
		t.Errorf("isEnabled is %+v, want it inherited without a default", inherited)
	}
	if extends, known := set.Extends("Shade", "entIComponent"); !extends || !known {
		t.Error("Shade is no component")
	}
	if _, known := set.Extends("Hen", "Lamp"); known {
		t.Error("a ring of parents has an end")
	}
	if set.HasPack() || set.Enum("Mood").Bitfield || !set.Enum("Walls").Bitfield || set.Enum("Walls").Member("South").Value != 3 {
		t.Error("enums and bitfields are mixed up")
	}

	both := mustLoad(t, folder, writeFile(t, folder, "pack", samplePack))
	if both.Class("Lamp").Source != Pack {
		t.Error("the dump wins over the pack")
	}
	if both.Fingerprint() == set.Fingerprint() || set.Fingerprint() != mustLoad(t, folder).Fingerprint() {
		t.Error("the fingerprint does not follow the content")
	}
}

func TestLoadNamesTheBadFile(t *testing.T) {
	for _, content := range []string{"", "base\\a.mesh", `{"Header": {}}`, "[]", "[{}]", samplePack[:200], gzipped(samplePack)[:99]} {
		_, err := Load(writeFile(t, t.TempDir(), "odd.json", content))
		if !errors.Is(err, fault.Malformed) || !strings.Contains(err.Error(), "odd.json") {
			t.Errorf("%.20q gives %v", content, err)
		}
	}
	if _, err := Load(t.TempDir()); err == nil {
		t.Error("an empty folder loads")
	}
}

func TestKeyOrder(t *testing.T) {
	want := []string{"_x", "a", "A", "a b", "a_b", "a1", "ab", "aB", "Ab", "b", "Max", "min"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, CompareKeys)
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzTypeFile(f *testing.F) {
	for _, seed := range []string{samplePack, gzipped(samplePack), sampleClasses, sampleEnums, sampleBitfields} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		set := new(Set)
		if set.add("types.json", content) != nil {
			return
		}
		for _, name := range []string{"Lamp", "Shade", "Hen", "Glow", "Sides", "Mood", "Walls"} {
			set.Enum(name).Member("Off")
			c := set.Class(name)
			if c == nil {
				continue
			}
			for _, p := range c.Sorted {
				if p.Default != nil && !json.Valid(p.Default.Append(nil, 1, 0)) {
					t.Errorf("%s prints as %s", p.Name, p.Default.Append(nil, 1, 0))
				}
			}
		}
	})
}
