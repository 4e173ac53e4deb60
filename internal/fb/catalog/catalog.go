// Package catalog finds the files of a Frostbite game by path. Making one reads every
// manifest, so it is saved, and is used from then on as it lies in its file.
package catalog

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"xfmount/internal/fb/stack"
	"xfmount/internal/index"
	"xfmount/internal/pathhash"
)

// version is part of a saved table's key. Raise it when paths, winners or the note change.
const version = 1

// Scope says which copies a catalog chooses from. The zero Scope is the tree as it is listed.
type Scope struct {
	// WithHidden adds the files of a game that is hidden or absent.
	WithHidden bool
	// Only, if set, limits the catalog to what lies in one layer, whether that wins or not.
	Only *stack.Layer
}

// File is a file or a folder of the tree.
type File struct {
	Path  string
	IsDir bool
	// Size is only a guess if the place is in a chunk table, whose rows have no decoded size.
	Size    int64
	ModTime time.Time
	Place   stack.Place
}

// note is what a table holds besides its files.
type note struct {
	// Starts has, for each TOC, the index.File.Source of its chunk table. Those of its bundles follow.
	Starts   []uint32
	Problems []string
	Skate    bool
}

// Catalog is safe for concurrent use until it is closed.
type Catalog struct {
	stack     *stack.Stack
	scope     Scope
	store     index.Store
	slot, key index.Key

	mu    sync.RWMutex
	table *index.Table
	note  note
}

// Open uses the saved catalog of the stack, or makes and saves one.
func Open(s *stack.Stack, scope Scope, store index.Store) (*Catalog, error) {
	name := fmt.Sprintln("frostbite", version, scope.WithHidden)
	if scope.Only != nil {
		name += fmt.Sprintln("only", scope.Only.Rank)
	}
	for _, layer := range s.Layers {
		name += fmt.Sprintln(layer.Dir, layer.Hidden)
	}
	c := &Catalog{stack: s, scope: scope, store: store, slot: sha256.Sum256([]byte(name))}
	c.key = sha256.Sum256(append(c.slot[:], s.Stamp[:]...))
	if table, err := store.Open(c.slot, c.key); err == nil {
		var saved []byte
		if index.Guard(func() { saved = table.Note() }) && json.Unmarshal(saved, &c.note) == nil && len(c.note.Starts) == len(s.TOCs) {
			c.table = table
			return c, nil
		}
		table.Close()
	}
	return c, c.rebuild()
}

func (c *Catalog) rebuild() error {
	b, err := build(c.stack, c.scope)
	if err != nil {
		return err
	}
	var saved bytes.Buffer
	if err := json.MarshalWrite(&saved, b.note); err != nil {
		return err
	}
	if c.table != nil {
		c.table.Close()
	}
	c.table, c.note = b.table().Finish(c.key, saved.Bytes()), b.note
	if b.mayDiffer {
		return nil
	}
	if err := c.store.Save(c.slot, c.table); err != nil {
		slog.Warn("the index cannot be saved, so the next start will be slow too", "error", err)
	} else if mapped, err := c.store.Open(c.slot, c.key); err == nil {
		c.table = mapped
	}
	return nil
}

// Close frees the catalog's file.
func (c *Catalog) Close() { c.table.Close() }

// use calls read, and again with a new table if the saved one turns out to be damaged.
func (c *Catalog) use(read func(*index.Table)) {
	c.mu.RLock()
	table := c.table
	sound := index.Guard(func() { read(table) }) && !table.Damaged()
	c.mu.RUnlock()
	if sound {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.table == table {
		if err := c.rebuild(); err != nil {
			slog.Error("the saved index is damaged and cannot be made again", "error", err)
		}
	}
	index.Guard(func() { read(c.table) })
}

// Len counts the files.
func (c *Catalog) Len() (count int) {
	c.use(func(t *index.Table) { count = t.Len() })
	return count
}

// Problems tells of the TOCs and bundles that could not be read.
func (c *Catalog) Problems() (problems []error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, text := range c.note.Problems {
		problems = append(problems, errors.New(text))
	}
	return problems
}

// IsSkate reports whether the bundles have the form that only skate. is known to use.
func (c *Catalog) IsSkate() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.note.Skate
}

func hashOf(path string) uint64 {
	if path == "." {
		return 0
	}
	return pathhash.Of(path)
}

// Lookup finds a file or a folder in any letter case.
func (c *Catalog) Lookup(name string) (file File, found bool) {
	if name = strings.ToLower(name); strings.Contains(name, `\`) { // which hashes as a slash does
		return file, false
	}
	c.use(func(t *index.Table) {
		var number int
		if number, found = t.FindFile(hashOf(name)); found {
			file = c.file(name, t.File(number))
		} else if _, found = t.FindFolder(hashOf(name)); found {
			file = File{Path: name, IsDir: true}
		}
	})
	return file, found
}

// List returns what is in a folder.
func (c *Catalog) List(dir string) (files []File, found bool) {
	dir = strings.ToLower(dir)
	prefix := strings.TrimSuffix(path.Join(dir, "x"), "x")
	c.use(func(t *index.Table) {
		var folder index.Folder
		if folder, found = t.FindFolder(hashOf(dir)); !found {
			return
		}
		first, end := t.FilesIn(folder)
		files = make([]File, 0, end-first)
		for _, name := range t.Subfolders(folder) {
			files = append(files, File{Path: prefix + name, IsDir: true})
		}
		for number := first; number < end; number++ {
			_, name := t.Name(number)
			files = append(files, c.file(prefix+string(name), t.File(number)))
		}
	})
	return files, found
}

// Paths returns the path of every file.
func (c *Catalog) Paths() (paths []string) {
	c.use(func(t *index.Table) {
		paths = make([]string, t.Len())
		for number := range paths {
			paths[number] = t.Path(number)
		}
	})
	return paths
}

func (c *Catalog) file(path string, f index.File) File {
	starts := c.note.Starts
	toc := sort.Search(len(starts), func(i int) bool { return starts[i] > f.Source }) - 1
	return File{Path: path, Size: f.Size, ModTime: time.Unix(0, f.Time), Place: stack.Place{
		TOC: toc, Bundle: int(f.Source-starts[toc]) + stack.InChunkTable, Entry: int(int32(f.Number)),
	}}
}
