package main

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"xfmount/internal/corpus"
	"xfmount/vfs"
	"xfmount/vfs/cyberpunk"
)

func TestSearchFindsWhatTheJSONShows(t *testing.T) {
	// Paths, names, a class and an enum member. None can be a default, or part of a key or of base64.
	texts := []string{`base\characters\`, ".xbm", "metal_base", "_shadow", "entSkinnedMeshComponent", "TEXG_Generic_UI"}
	t.Setenv("XFMOUNT_HOME", t.TempDir())
	hits := map[string]int{}
	for i, mod := range corpus.Archives(t) {
		if info, err := os.Stat(mod.File); err != nil || i%2 != 0 || info.Size() > 1<<20 {
			continue // the large ones would take a minute
		}
		inJSON := resourcesWhoseJSONHolds(t, mod.File, texts)
		for _, text := range texts {
			var found, log bytes.Buffer
			if run([]string{"search", "--no-game", "-l", mod.File, text}, &found, &log) != exitDone {
				t.Fatal(log.String())
			}
			if diff := cmp.Diff(inJSON[text], slices.Sorted(strings.Lines(found.String()))); diff != "" {
				t.Errorf("%s in %s (-JSON +search):\n%s", text, mod.Name, diff)
			}
			hits[text] += len(inJSON[text])
		}
	}
	for _, text := range texts {
		if hits[text] == 0 {
			t.Errorf("%s is in no mod, so it tests nothing", text)
		}
	}
}

// resourcesWhoseJSONHolds returns sorted lines for each text, as "grep -rli" would.
func resourcesWhoseJSONHolds(t *testing.T, mod string, texts []string) map[string][]string {
	backend, err := cyberpunk.Open([]string{mod}, cyberpunk.Options{ReadOnly: true, NoGame: true})
	if err != nil {
		t.Fatal(err)
	}
	defer backend.Close()
	tree, err := vfs.New(backend, vfs.Options{Show: []string{"json"}})
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	found := map[string][]string{}
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".xfmount" {
			return fs.SkipDir
		} else if err != nil || entry.IsDir() {
			return err
		}
		document, err := tree.ReadFile(name)
		_, document, _ = bytes.Cut(bytes.ToLower(document), []byte(`"data":`)) // the header has the file's own name
		for _, text := range texts {
			if bytes.Contains(document, []byte(strings.ToLower(strings.ReplaceAll(text, `\`, `\\`)))) {
				found[text] = append(found[text], strings.TrimSuffix(name, ".json")+"\n")
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, lines := range found {
		slices.Sort(lines)
	}
	return found
}
