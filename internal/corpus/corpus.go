// Package corpus gives tests real mods and the results expected of them.
//
// The files are no part of the repository. They are sought in a folder named
// shared beside it, and a test that asks for them is skipped when that is absent.
package corpus

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"xfmount/archive"
)

// Archive is a mod with the results expected of it.
type Archive struct {
	// Name is short and unique, and File is where the archive lies.
	Name, File string
	Entries    []*Entry

	read func() (*contents, error)
}

type contents struct {
	reader  *archive.Reader
	entries map[uint64]archive.Entry
}

// Entry is a resource with fingerprints of what the reference tools make of it.
// A fingerprint is empty where they gave no sound result.
type Entry struct {
	Archive *Archive `json:"-"`
	Hash    uint64   `json:"hash,string"`
	// Path has forward slashes, and is empty if no list knows it.
	Path string
	// Listed is set if the archive's own name block has the path.
	Listed bool
	Size   int
	// Raw is the Digest of the extracted bytes.
	Raw  string
	JSON string
	// NeedsPack is set if the reference JSON drops or respells something by its schema.
	NeedsPack bool
	Image     string
	Layers    []string
	Model     json.RawMessage
}

var root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		candidate := filepath.Join(filepath.Dir(dir), "shared", "corpus")
		if _, err := os.Stat(filepath.Join(candidate, "mods")); err == nil {
			return candidate
		}
	}
	return ""
})

// Path returns the place of a file or folder of the corpus, such as "data/types.json.gz" or "imports".
func Path(t testing.TB, name string) string {
	t.Helper()
	if root() == "" {
		t.Skip("no corpus of real mods in ../shared")
	} else if testing.Short() {
		t.Skip("-short leaves the corpus out")
	}
	return filepath.Join(root(), filepath.FromSlash(name))
}

// ReadFile returns a file of the corpus.
func ReadFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Archives returns every mod. The result is shared, and must not be changed.
func Archives(t testing.TB) []*Archive {
	t.Helper()
	Path(t, ".")
	archives, err := loadArchives()
	if err != nil {
		t.Fatal(err)
	}
	return archives
}

var loadArchives = sync.OnceValues(func() ([]*Archive, error) {
	files, err := fs.Glob(os.DirFS(root()), "*/*/*.archive")
	if err != nil {
		return nil, err
	}
	var archives []*Archive
	for _, file := range files {
		_, name, _ := strings.Cut(file, "/")
		a := &Archive{Name: name, File: filepath.Join(root(), filepath.FromSlash(file))}
		a.read = sync.OnceValues(a.readIndex)
		expected, err := os.ReadFile(a.beside(".expected.json"))
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(expected, &a.Entries); err != nil {
			return nil, fmt.Errorf("%s: %w", a.Name, err)
		}
		for _, e := range a.Entries {
			e.Archive = a
		}
		archives = append(archives, a)
	}
	return archives, nil
})

func (a *Archive) beside(suffix string) string {
	return strings.TrimSuffix(a.File, ".archive") + suffix
}

func (a *Archive) readIndex() (*contents, error) {
	reader, err := archive.Open(a.File)
	if err != nil {
		return nil, err
	}
	entries, err := reader.Entries()
	c := &contents{reader, map[uint64]archive.Entry{}}
	for _, e := range entries {
		c.entries[e.Hash] = e
	}
	return c, err
}

// Entries returns the resources of all mods, each distinct content once.
// Given extensions such as ".xbm", it returns only those whose path has one of them.
func Entries(t testing.TB, extensions ...string) []*Entry {
	t.Helper()
	var entries []*Entry
	seen := map[string]bool{}
	for _, a := range Archives(t) {
		for _, e := range a.Entries {
			if !seen[e.Raw] && (len(extensions) == 0 || slices.Contains(extensions, path.Ext(e.Path))) {
				seen[e.Raw] = true
				entries = append(entries, e)
			}
		}
	}
	return entries
}

func (e *Entry) String() string { return fmt.Sprintf("%s %016x %s", e.Archive.Name, e.Hash, e.Path) }

// Open returns the resource as a mount reads it: on demand.
func (e *Entry) Open(t testing.TB) *archive.File {
	t.Helper()
	c, err := e.Archive.read()
	if err != nil {
		t.Fatal(err)
	}
	file, err := c.reader.Open(c.entries[e.Hash])
	if err != nil {
		t.Fatalf("%s: %v", e, err)
	}
	return file
}

// Bytes returns the extracted resource.
func (e *Entry) Bytes(t testing.TB) []byte {
	t.Helper()
	file := e.Open(t)
	data := make([]byte, file.Size())
	if _, err := file.ReadAt(data, 0); err != nil {
		t.Fatalf("%s: %v", e, err)
	}
	return data
}

// Reference returns the ".json", ".png" or ".glb" that the reference tools made, or nil if none was kept.
// The JSON is compact, with its keys in byte order and long base64 replaced by a digest.
func (e *Entry) Reference(t testing.TB, extension string) []byte {
	t.Helper()
	references, err := zip.OpenReader(e.Archive.beside(".reference.zip"))
	var data []byte
	if err == nil {
		defer references.Close()
		data, err = fs.ReadFile(references, fmt.Sprintf("%016x%s", e.Hash, extension))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("%s: %v", e, err)
	}
	return data
}

// Digest returns the fingerprint of data: the first half of its SHA-256, in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:16])
}
