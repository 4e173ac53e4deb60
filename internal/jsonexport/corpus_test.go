package jsonexport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/internal/cr2w"
	"xfmount/internal/schema"
)

var loadedPack struct {
	sync.Once
	set *schema.Set
	err error
}

func typePack(t testing.TB) *schema.Set {
	file := corpus.Path(t, "data/types.json.gz")
	loadedPack.Do(func() { loadedPack.set, loadedPack.err = schema.Load(file) })
	if loadedPack.err != nil {
		t.Fatal(loadedPack.err)
	}
	return loadedPack.set
}

func decode(t *testing.T, text []byte) map[string]any {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var tree map[string]any
	if err := decoder.Decode(&tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

// comparison holds two documents against each other by value.
type comparison struct {
	// defaults, if set, lets properties be missing that have their default. Ids then differ too.
	defaults *schema.Set
	t        *testing.T
}

var hashedKinds = map[any]cr2w.Kind{"ResourcePath": cr2w.KindPath, "NodeRef": cr2w.KindNodeRef, "TweakDBID": cr2w.KindTweakID}

func hashOf(object map[string]any, kind cr2w.Kind) string {
	text, _ := object["$value"].(string)
	if object["$storage"] == "string" {
		return strconv.FormatUint(cr2w.HashText(kind, text), 10)
	}
	return text
}

// difference returns the place of the first difference, or "".
func (c comparison) difference(got, want any) string {
	switch w := want.(type) {
	case map[string]any:
		if g, ok := got.(map[string]any); ok {
			return c.objectDifference(g, w)
		}
	case []any:
		if g, ok := got.([]any); ok && len(g) == len(w) {
			for i := range w {
				if d := c.difference(g[i], w[i]); d != "" {
					return fmt.Sprintf("[%d]%s", i, d)
				}
			}
			return ""
		}
	case json.Number:
		g, _ := got.(json.Number)
		a, err := g.Float64()
		if b, _ := w.Float64(); err == nil && a == b {
			return ""
		}
	default:
		if text, ok := got.(string); ok && len(text) > 256 && got != want {
			got = fmt.Sprintf("(%d characters of base64, digest %s)", len(text), corpus.Digest([]byte(text)))
		}
		if got == want {
			return ""
		}
	}
	return fmt.Sprintf(" is %.120s, want %.120s", fmt.Sprint(got), fmt.Sprint(want))
}

func (c comparison) objectDifference(got, want map[string]any) string {
	if kind, ok := hashedKinds[want["$type"]]; ok && want["$storage"] != nil && got["$type"] == want["$type"] {
		return c.difference(hashOf(got, kind), hashOf(want, kind))
	}
	for key := range got {
		if _, ok := want[key]; !ok {
			return "." + key + " is not in the reference"
		}
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		value, present := got[key]
		switch {
		case !present && c.hasDefault(want, key):
		case !present:
			return "." + key + " is missing"
		case c.defaults != nil && slices.Contains([]string{"HandleId", "HandleRefId", "BufferId", "BufferRefId"}, key):
		default:
			if d := c.difference(value, want[key]); d != "" {
				return "." + key + d
			}
		}
	}
	return ""
}

func (c comparison) hasDefault(object map[string]any, key string) bool {
	class, _ := object["$type"].(string)
	p := c.defaults.Class(class).Property(key)
	return c.defaults != nil && p != nil && p.Default != nil &&
		c.difference(decode(c.t, []byte(`{"v":`+p.Default.JSON+`}`))["v"], object[key]) == ""
}

// sampled returns the resources with a reference. Comparing all takes minutes,
// so unless XFMOUNT_FULL_CORPUS is set, it returns some small ones of each kind.
func sampled(t *testing.T) (entries []*corpus.Entry) {
	perKind := map[string]int{}
	for _, e := range corpus.Entries(t) {
		if e.JSON == "" || os.Getenv("XFMOUNT_FULL_CORPUS") == "" && (e.Size > 64<<10 || perKind[path.Ext(e.Path)] >= 12) {
			continue
		}
		perKind[path.Ext(e.Path)]++
		entries = append(entries, e)
	}
	return entries
}

func TestCorpusEqualsWolvenKit(t *testing.T) {
	pack := typePack(t)
	builtIn := strings.Fields(".xbm .mesh .morphtarget .mi .mlsetup .mltemplate .mlmask .rig")
	for _, e := range sampled(t) {
		want := decode(t, e.Reference(t, ".json"))["Data"]
		check := func(name string, types, defaults *schema.Set) {
			content := e.Open(t)
			f, err := cr2w.Open(content, content.Size())
			if err != nil {
				t.Fatalf("%s: %v", e, err)
			}
			text, err := exportText(f, Options{Types: types})
			if err != nil {
				t.Errorf("%s %s: %v", name, e, err)
				return
			}
			d := comparison{defaults, t}.difference(decode(t, text)["Data"], want)
			if d != "" {
				t.Errorf("%s %s: Data%s", name, e, d)
			}
		}
		check("json", pack, nil)
		if slices.Contains(builtIn, path.Ext(e.Path)) {
			check("json-core", nil, nil)
		} else if !e.NeedsPack {
			check("json-bare", nil, pack)
		}
	}
}

func exportText(f *cr2w.File, o Options) ([]byte, error) {
	document, err := Export(f, o)
	if err != nil {
		return nil, err
	}
	return document.Bytes()
}
