package cyberpunk

import (
	"bytes"
	"path/filepath"
	"testing"

	"xfmount/compression"
	"xfmount/internal/corpus"
	"xfmount/internal/filetype"
	"xfmount/names"
	"xfmount/vfs"
)

func TestCorpusIsListedUnderItsNames(t *testing.T) {
	options := Options{ReadOnly: true, Names: []string{corpus.Path(t, "data/usedhashes.kark")}, Home: t.TempDir()}
	for _, a := range corpus.Archives(t) {
		b := open(t, options, a.File)
		files := walk(t, b, ".")
		if d := b.Describe(); len(files) != len(a.Entries) || d.Resources != len(files) || d.Problems != nil {
			t.Errorf("%s: %d files and %+v, want %d", a.Name, len(files), d, len(a.Entries))
		}
		for _, e := range a.Entries {
			entry, ok := b.Lookup(names.Unnamed(e.Hash, ".bin"))
			if !ok || entry.Size != int64(e.Size) || e.Path != "" && entry.Path != names.Clean(e.Path) {
				t.Errorf("%s: found %+v", e, entry)
			} else if corpus.Digest([]byte(read(t, b, entry.Path))) != e.Raw {
				t.Errorf("%s: wrong bytes", e)
			}
		}
		b.Close()
	}
}

func TestCorpusSurvivesExtractingAndPacking(t *testing.T) {
	for _, a := range corpus.Archives(t) {
		b := open(t, Options{Out: filepath.Join(t.TempDir(), "new.archive"), Level: compression.Fast})
		var changes []vfs.Change
		for _, e := range a.Entries {
			if data := e.Bytes(t); len(data) < 200_000 {
				path := e.Path
				if names.Hash(path) != e.Hash {
					path = names.Unnamed(e.Hash, filetype.GuessExtension(data))
				}
				if !b.IsResource(path, data[:min(16, len(data))]) {
					t.Errorf("%s is not taken for a resource", e)
				}
				changes = append(changes, vfs.Change{Path: path, Content: bytes.NewReader(data)})
			}
		}
		if notes := pack(t, b, changes...); notes != nil {
			t.Errorf("%s: %q", a.Name, notes)
		}
		for _, e := range a.Entries {
			if e.Size < 200_000 && corpus.Digest([]byte(read(t, b, names.Unnamed(e.Hash, ".bin")))) != e.Raw {
				t.Errorf("%s: wrong bytes", e)
			}
		}
		b.Close()
	}
}
