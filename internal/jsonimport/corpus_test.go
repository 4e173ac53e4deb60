package jsonimport

import (
	"math/rand/v2"
	"os"
	"path"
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
			number, value := numbers[random.IntN(len(numbers))], "1"
			if number.Text() == value {
				value = "0"
			}
			edited := withValue(text, number, value)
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

