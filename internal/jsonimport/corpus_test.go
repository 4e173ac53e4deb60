package jsonimport

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"xfmount/internal/corpus"
	"xfmount/internal/jsontree"
	"xfmount/internal/schema"
)

var loadedPack struct {
	sync.Once
	set *schema.Set
	err error
}

func withPack(t testing.TB) Options {
	file := corpus.Path(t, "data/types.json.gz")
	loadedPack.Do(func() { loadedPack.set, loadedPack.err = schema.Load(file) })
	if loadedPack.err != nil {
		t.Fatal(loadedPack.err)
	}
	return Options{Types: loadedPack.set}
}

// eachResource runs check on some small resources of each kind or, if XFMOUNT_FULL_CORPUS is set, on all.
func eachResource(t *testing.T, check func(t *testing.T, content []byte), extensions ...string) {
	perKind := map[string]int{}
	for _, e := range corpus.Entries(t, extensions...) {
		kind := path.Ext(e.Path)
		if e.JSON == "" || os.Getenv("XFMOUNT_FULL_CORPUS") == "" && (e.Size > 48<<10 || perKind[kind] >= 10) {
			continue
		}
		perKind[kind]++
		t.Run(strconv.FormatUint(e.Hash, 16)+kind, func(t *testing.T) { check(t, e.Bytes(t)) })
	}
}

func checkRewrite(t *testing.T, content []byte, o Options) {
	text := textOf(t, content, o)
	created, err := create(text, o)
	if err != nil {
		t.Fatal(err)
	}
	if d := firstDifference(textOf(t, created, o), text); d != "" {
		t.Error(d)
	}
}

func TestCorpusIsRewrittenFromItsJSON(t *testing.T) {
	eachResource(t, func(t *testing.T, content []byte) { checkRewrite(t, content, withPack(t)) })
}

func TestCommonKindsNeedNoPack(t *testing.T) {
	eachResource(t, func(t *testing.T, content []byte) { checkRewrite(t, content, Options{}) },
		".xbm", ".mesh", ".morphtarget", ".mi", ".mt", ".mlsetup", ".mltemplate", ".mlmask", ".rig", ".anims", ".inkatlas", ".csv", ".streamingblock")
}

func TestUnchangedSaveIsNoEdit(t *testing.T) {
	eachResource(t, func(t *testing.T, content []byte) {
		for _, o := range []Options{{}, withPack(t)} {
			text := textOf(t, content, o)
			for _, again := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), reformatted(t, text)} {
				if patched, _, err := patch(again, content, o); patched != nil || err != nil {
					t.Errorf("with a pack: %t: got %d bytes and %v", o.Types != nil, len(patched), err)
				}
			}
		}
	})
}

// editableNumbers lists the numbers that can be changed alone: not those that
// follow from others, show twice, or decide how other values are read.
func editableNumbers(n node, found []node) []node {
	skipped := strings.Fields(`Header Version version Sections CruidIndex rawDataHeaders dataAddress tempBuffer Flags
		compiledData components entity materials rawData points height persistentNodeIndex Bounds populationCount bucketCount`)
	for part := range n.Children() {
		switch isMember := n.Kind() == jsontree.Object; {
		case isMember && (slices.Contains(skipped, part.Key()) || strings.HasPrefix(part.Key(), "num")):
		case part.Kind() == jsontree.Number:
			found = append(found, part)
		default:
			found = editableNumbers(part, found)
		}
	}
	return found
}

// withValue returns the text of n's document with another value in n's place.
func withValue(text string, n node, value string) string {
	at := int(uintptr(unsafe.Pointer(unsafe.StringData(n.Source()))) - uintptr(unsafe.Pointer(unsafe.StringData(text))))
	return text[:at] + value + text[at+len(n.Source()):]
}

// otherValue returns a different value that fits any type of number.
func otherValue(number node) string {
	if number.Text() == "1" {
		return "0"
	}
	return "1"
}

func TestOneChangeChangesNothingElse(t *testing.T) {
	eachResource(t, func(t *testing.T, content []byte) {
		random := rand.New(rand.NewPCG(uint64(len(content)), 1))
		for _, o := range []Options{{}, withPack(t)} {
			text := textOf(t, content, o)
			root, _ := jsontree.Parse(text)
			numbers := editableNumbers(root, nil)
			if len(numbers) == 0 {
				continue
			}
			number := numbers[random.IntN(len(numbers))]
			edited := withValue(text, number, otherValue(number))
			patched, _, err := patch(edited, content, o)
			if err != nil || patched == nil {
				t.Fatalf("%s: got %d bytes and %v", number.Path(), len(patched), err)
			}
			if d := firstDifference(textOf(t, patched, o), edited); d != "" {
				t.Errorf("%s: %s", number.Path(), d)
			}
		}
	})
}

// materialPlace matches where a mesh's materials lie, which depends on whether they store their defaults.
var materialPlace = regexp.MustCompile(`"offset": \d+,\s+"size": \d+`)

// A modder's JSON, patched onto its resource, must say the same as a resource made from it alone.
func TestModdersFilesImport(t *testing.T) {
	for line := range strings.Lines(string(corpus.ReadFile(t, "imports/PAIRS.tsv"))) {
		fields := strings.Split(line, "\t")
		if !strings.HasSuffix(fields[0], ".json") {
			continue
		}
		t.Run(path.Base(fields[0]), func(t *testing.T) {
			text, content := string(corpus.ReadFile(t, "imports/"+fields[0])), corpus.ReadFile(t, "imports/"+fields[1])
			if strings.HasSuffix(fields[0], ".Material.json") {
				_, _, err := patch(text, content, Options{})
				wantError(t, err, ".Material.json")
				return
			}
			o := withPack(t)
			says := func(content []byte) string { return materialPlace.ReplaceAllString(textOf(t, content, o), "") }
			want, patched := says(mustCreate(t, text, o)), mustPatch(t, text, content, o)
			if !bytes.Equal(patched, content) && says(content) == want {
				t.Error("the resource changed, though the JSON agrees with it")
			}
			if d := firstDifference(says(patched), want); d != "" {
				t.Error(d)
			}
			bare, _, err := patch(text, content, Options{})
			if err != nil {
				wantError(t, err, "xfmount data fetch")
			} else if bare != nil && says(bare) != want {
				t.Error("with no pack:", firstDifference(says(bare), want))
			}
		})
	}
}
