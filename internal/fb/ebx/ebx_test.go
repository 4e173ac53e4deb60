package ebx

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"xfmount/internal/fault"
	"xfmount/internal/fb/cas"
	"xfmount/internal/fb/fbtest"
)

func wantJSON(t *testing.T, file []byte, want string) {
	t.Helper()
	text, err := ToJSON(file)
	if err != nil {
		t.Fatal(err)
	}
	got, expected := jsontext.Value(text), jsontext.Value(want)
	if err := errors.Join(got.Compact(), expected.Compact()); err != nil || !bytes.Equal(got, expected) {
		t.Errorf("got\n%s\nwant\n%s\n%v", got, expected, err)
	}
}

func TestFullJSON(t *testing.T) {
	for _, reflection := range []string{"RFL2", "REFL"} {
		wantJSON(t, fbtest.EBX("Boards/Pro", reflection), fmt.Sprintf(`{
			"guid": "%v", "imports": [{"file": "%v", "instance": "%v"}],
			"instances": [{
				"$type": "Board", "$guid": "%v", "Name": "Boards/Pro", "Stance": "Goofy", "Odd": 7, "Pivot": {"X": 0.1, "Y": -2},
				"Local": {"$ref": 1}, "Foreign": {"$import": 0}, "Nothing": null, "Label": "fixed", "Empty": "",
				"Flag": true, "I8": -2, "U8": 254, "I16": -3, "U16": 65533, "I32": -1, "U32": 4294967295,
				"I64": "-5", "U64": "18446744073709551611", "NaN": "0xffffffff", "F64": 3.141592653589793,
				"Id": "00112233-4455-6677-8800-000000000000", "Hash": "3322110055447766880000000000000000000000",
				"Texture": {"$resource": "1122334455667789"}, "Known": {"$typeGuid": "%v", "$typeName": "Point"},
				"Unknown": {"$typeGuid": "%v"}, "Primitive": {"$typeName": "Float32"},
				"Box": {"$boxed": "Point", "value": {"X": 5, "Y": 6}}, "BoxedArray": {"$boxed": "Uint8[]", "value": [7, 8, 9]}, "NoBox": null,
				"Path": [{"X": 1, "Y": 2}, {"X": 3, "Y": 4}], "None": [], "Unread": null
			}, {"$type": "%[6]v"}]
		}`, fbtest.GUID(101), fbtest.GUID(102), fbtest.GUID(103), fbtest.GUID(100), fbtest.GUID(2), fbtest.GUID(99)))
	}
}

type outline struct {
	GUID, Name, Outline string
	Instances           []map[string]string
	Strings, Resources  []string
	Arrays              []struct {
		Type  string
		Count int
	}
}

func outlineOf(t *testing.T, file []byte) (o outline) {
	t.Helper()
	text, err := ToJSON(file)
	if err == nil {
		err = json.Unmarshal(text, &o, json.MatchCaseInsensitiveNames(true))
	}
	if err != nil || o.Outline == "" {
		t.Fatalf("no outline: %v", err)
	}
	return o
}

func TestOutline(t *testing.T) {
	o := outlineOf(t, fbtest.EBX("Boards/Pro", ""))
	if got := fmt.Sprint(o.Name, o.Strings, o.Resources, o.Arrays, len(o.Instances)); got != "Boards/Pro[Boards/Pro] [1122334455667789] [{Struct 2}] 2" {
		t.Error(got)
	}
	outlineOf(t, []byte("\xCE\xD1\xB4\x0F an older document"))
}

func TestRealOutlines(t *testing.T) {
	o := outlineOf(t, fbtest.Real(t, "unbound-ebx/useimperialunits.ebx"))
	if o.GUID != "5fbb1597-5d60-4b60-ae38-424c6f6222a0" || o.Name != "Configurations/ProfileOptions/game/useimperialunits" || len(o.Instances) != 1 {
		t.Errorf("got %+v", o)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"creditsfinal", "en_us", "rivaldefinition_ai_04_lyric", "voicenarration"} {
		file := fbtest.Real(t, "unbound-ebx/"+name+".ebx")
		if o := outlineOf(t, file); !strings.HasSuffix(strings.ToLower(o.Name), name) {
			t.Errorf("%s is named %q", name, o.Name)
		}
		for range 20 {
			_, _ = ToJSON(fbtest.Damage(random, file))
		}
	}
	for _, row := range fbtest.Expected(t, "fc24-ranges.tsv") {
		if row["ebx_guid"] == "-" {
			continue
		}
		stored := bytes.NewReader(fbtest.Real(t, row["file"])[row.Int("offset"):])
		file := make([]byte, row.Int("decoded_size"))
		if blocks, err := cas.NewReader(stored, int64(row.Int("stored_size"))); err != nil {
			t.Fatal(err)
		} else if _, err := blocks.ReadAt(file, 0); err != nil {
			t.Fatal(err)
		}
		o := outlineOf(t, file)
		if o.GUID != row["ebx_guid"] || len(o.Instances) != row.Int("ebx_instances") || len(o.Arrays) != row.Int("ebx_arrays") || o.Name == "" {
			t.Errorf("%v has %s, %d instances and %d arrays", row, o.GUID, len(o.Instances), len(o.Arrays))
		}
	}
}

func TestTypesThatContainThemselvesAreRefused(t *testing.T) {
	for _, word := range []typeWord{typeWord(codeBase) << 5, typeWord(codeStruct) << 5} {
		loop := &typeInfo{}
		loop.fields = []field{{word: word, of: loop}}
		// Doubling at each of 100 levels stays within the depth, but not within the budget.
		wide := &typeInfo{}
		for range 100 {
			wide = &typeInfo{fields: []field{{word: word, of: wide}, {word: word, of: wide}}}
		}
		for _, of := range []*typeInfo{loop, wide} {
			w := &writer{document: &document{}, out: jsontext.NewEncoder(&bytes.Buffer{}, jsontext.AllowDuplicateNames(true)), budget: 1 << 16}
			if w.writeOne(codeStruct, of, 0); !errors.Is(w.err, fault.OverLimit) {
				t.Errorf("got %v", w.err)
			}
		}
	}
}

func checkAny(t *testing.T, file []byte) {
	text, err := ToJSON(file)
	if err == nil && !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) || err != nil && fault.KindOf(err) == fault.IO {
		t.Fatalf("%x gives %s, %v", file, text, err)
	}
}

func TestDamagedDocuments(t *testing.T) {
	random, file := rand.New(rand.NewPCG(1, 2)), fbtest.EBX("a", "RFL2")
	for range 3000 {
		checkAny(t, fbtest.Damage(random, file))
	}
}

func FuzzToJSON(f *testing.F) {
	for _, reflection := range []string{"RFL2", "REFL", ""} {
		f.Add(fbtest.EBX("a", reflection))
	}
	f.Fuzz(checkAny)
}
