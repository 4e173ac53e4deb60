package schema

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"xfmount/internal/corpus"
)

func TestBuiltInTableIsClosed(t *testing.T) {
	var set *Set
	for _, name := range slices.Sorted(maps.Keys(builtIn().blocks)) {
		c := set.Class(name)
		if c == nil {
			if e := set.Enum(name); e == nil || len(e.Members) == 0 {
				t.Errorf("%s is neither a class nor an enum", name)
			}
			continue
		}
		for _, p := range c.Properties {
			element := p.Type
			for inner, ok := elementOf(element); ok; inner, ok = elementOf(element) {
				element = inner
			}
			isLeaf := strings.Contains(element, ":") || slices.Contains(dumpCodes[:], element)
			if !p.Derived && !isLeaf && builtIn().blocks[element] == "" {
				t.Errorf("%s.%s holds a %s, which is not built in", name, p.Name, element)
			}
		}
	}
}

func TestBuiltInDefaults(t *testing.T) {
	for _, test := range []struct{ class, property, want string }{
		{"CHairProfile", "sampleCount", "64"},
		{"entMeshComponent", "isEnabled", "1"},
		{"rendChunk", "renderMask", `"0"`},
		{"Transform", "orientation", `{"$type":"Quaternion","i":0,"j":0,"k":0,"r":1}`},
		{"CMaterialTemplate", "paramBlockSize", `{"Elements":[0,0,0]}`},
		{"meshMeshAppearance", "name", `{"$type":"CName","$storage":"string","$value":"default"}`},
	} {
		if got := (*Set)(nil).Class(test.class).Property(test.property).Default.JSON; got != test.want {
			t.Errorf("%s.%s defaults to %s, want %s", test.class, test.property, got, test.want)
		}
	}
}

// facts lists what a class says, with derived properties apart since they have no place in the order.
func facts(c *Class) (stored, derived []string) {
	stored = []string{c.Parent}
	for _, p := range c.Properties {
		fact := p.Type + " " + p.Name
		if p.Default != nil {
			fact += " = " + string(p.Default.Append(nil, 0, 0))
		}
		if p.AlwaysWritten {
			fact += " always"
		}
		if p.Derived {
			derived = append(derived, fact)
		} else {
			stored = append(stored, fact)
		}
	}
	slices.Sort(derived)
	return stored, derived
}

func TestBlenderAddOnFindsItsKeys(t *testing.T) {
	for class, keys := range map[string]string{
		"entEntityTemplate":            "appearances components compiledData resolvedDependencies defaultAppearance",
		"appearanceAppearanceResource": "appearances",
		"worldStreamingSector":         "nodes nodeData",
		"worldStreamingBlock":          "descriptors",
		"worldFoliageCompiledResource": "dataBuffer",
		"worldCollisionNode":           "compiledData",
		"worldSharedDataBuffer":        "buffer",
		"animRig":                      "boneNames boneParentIndexes boneTransforms",
		"animAnimSet":                  "rig animations",
		"CMesh":                        "boneRigMatrices",
		"Multilayer_Setup":             "layers",
		"physicsSystemResource":        "bodies",
		"CGradient":                    "gradientEntries",
	} {
		for _, key := range strings.Fields(keys) {
			if p := (*Set)(nil).Class(class).Property(key); p == nil || p.Default == nil {
				t.Errorf("JSON could lack %s.%s", class, key)
			}
		}
	}
}

func typePack(t testing.TB) string { return corpus.Path(t, "data/types.json.gz") }

func TestBuiltInTableAgreesWithTypePack(t *testing.T) {
	pack, err := Load(typePack(t))
	if err != nil {
		t.Fatal(err)
	}
	for name := range builtIn().blocks {
		if e := builtIn().enum(name); e != nil {
			want := pack.packs[0].enum(name)
			if diff := cmp.Diff(want.Members, e.Members); diff != "" || want.Bitfield != e.Bitfield {
				t.Errorf("%s (-pack +built in):\n%s", name, diff)
			}
			continue
		}
		stored, derived := facts(builtIn().class(name))
		wantStored, wantDerived := facts(pack.packs[0].class(name))
		if diff := cmp.Diff(wantStored, stored) + cmp.Diff(wantDerived, derived); diff != "" {
			t.Errorf("%s (-pack +built in):\n%s", name, diff)
		}
	}
}

func BenchmarkLoadTypePack(b *testing.B) {
	path := typePack(b)
	for b.Loop() {
		if _, err := Load(path); err != nil {
			b.Fatal(err)
		}
	}
}
