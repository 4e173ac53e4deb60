// Package toygame is a whole back end in miniature, for tests of the tree and of mounts.
//
// A resource is "TOY\n" and a JSON object of text fields. A resource a.toy has these siblings:
//
//	a.toy.json      all its fields as JSON; can be saved over, and can make a resource
//	a.png           "PNG " and the field "pixels"; can be saved over, and can make a resource
//	a.glb           "GLB " and the field "shape"; can be saved over
//	a.info          read-only; the "pixels" of the resource that the field "uses" names
//	a_layers/N.png  "PNG " and the field "layer:N", if it has such fields; can be saved over
//
// A resource a.tune has a.wav, which is the resource that its field "sound" names, both ways.
// Files that end in ".wem" are resources too, of any content and with no siblings.
package toygame

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"hash/fnv"
	"io/fs"
	"maps"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"xfmount/vfs"
)

// Game is the back end. Its archive is one JSON file.
type Game struct {
	target  string
	changed chan struct{}

	mu      sync.RWMutex
	files   map[string][]byte
	entries map[string]vfs.Entry // by lower-case path, folders included
	// failure, if set, is what Pack returns.
	failure error
}

// modTime is the time of every resource.
var modTime = time.Date(2020, 12, 10, 0, 0, 0, 0, time.UTC)

// Create writes an archive of files, by path, and opens it.
func Create(target string, files map[string][]byte) (*Game, error) {
	if err := write(target, files); err != nil {
		return nil, err
	}
	return Open(target)
}

// Open opens an archive.
func Open(target string) (*Game, error) {
	g := &Game{target: target, changed: make(chan struct{}, 1)}
	data, err := os.ReadFile(target)
	if err != nil {
		return nil, err
	}
	var files map[string][]byte
	if err := json.Unmarshal(data, &files); err != nil {
		return nil, err
	}
	g.serve(files)
	return g, nil
}

func write(target string, files map[string][]byte) error {
	data, err := json.Marshal(files)
	if err != nil {
		return err
	}
	if err := os.WriteFile(target+".new", data, 0o666); err != nil {
		return err
	}
	return os.Rename(target+".new", target)
}

func (g *Game) serve(files map[string][]byte) {
	entries := map[string]vfs.Entry{".": {Path: ".", IsDir: true, ModTime: modTime}}
	for name, data := range files {
		version := fnv.New64a()
		version.Write(data)
		entries[strings.ToLower(name)] = vfs.Entry{Path: name, Size: int64(len(data)), ModTime: modTime, Version: version.Sum64()}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			entries[strings.ToLower(dir)] = vfs.Entry{Path: dir, IsDir: true, ModTime: modTime}
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.files, g.entries = files, entries
}

// Files returns what the archive holds.
func (g *Game) Files() map[string][]byte {
	g.mu.RLock()
	defer g.mu.RUnlock()
	files := map[string][]byte{}
	maps.Copy(files, g.files)
	return files
}

// Replace changes the archive behind the tree's back, as a mod manager does.
func (g *Game) Replace(files map[string][]byte) error {
	if err := write(g.target, files); err != nil {
		return err
	}
	g.serve(files)
	select {
	case g.changed <- struct{}{}:
	default:
	}
	return nil
}

// FailPacks makes Pack return err, or work again if err is nil.
func (g *Game) FailPacks(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failure = err
}

// Watch implements vfs.Watcher.
func (g *Game) Watch(ctx context.Context, changed func()) {
	for {
		select {
		case <-g.changed:
			changed()
		case <-ctx.Done():
			return
		}
	}
}

// Lookup implements vfs.Backend.
func (g *Game) Lookup(name string) (vfs.Entry, bool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	entry, ok := g.entries[strings.ToLower(name)]
	return entry, ok
}

// List implements vfs.Backend.
func (g *Game) List(dir string) (entries []vfs.Entry, _ error) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for key, entry := range g.entries {
		if key != "." && strings.EqualFold(path.Dir(key), dir) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// Open implements vfs.Backend.
func (g *Game) Open(name string) (vfs.Content, error) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	entry, ok := g.entries[strings.ToLower(name)]
	if !ok || entry.IsDir {
		return nil, fs.ErrNotExist
	}
	return bytes.NewReader(g.files[entry.Path]), nil
}

// Stamp implements vfs.Backend.
func (g *Game) Stamp() (stamp uint64) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for _, entry := range g.entries {
		stamp += entry.Version
	}
	return stamp
}

// Describe implements vfs.Backend.
func (g *Game) Describe() vfs.Description {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return vfs.Description{Sources: []string{g.target}, Resources: len(g.files)}
}

// Target implements vfs.Packer.
func (g *Game) Target() string { return g.target }

// IsResource implements vfs.Packer.
func (g *Game) IsResource(name string, head []byte) bool {
	entry, known := g.Lookup(name)
	return known && !entry.IsDir || bytes.HasPrefix(head, []byte(magic)) || path.Ext(name) == ".wem"
}

// Pack implements vfs.Packer.
func (g *Game) Pack(ctx context.Context, changes []vfs.Change, _ func(done, total int64)) ([]string, error) {
	g.mu.RLock()
	err := errors.Join(g.failure, ctx.Err())
	g.mu.RUnlock()
	files := g.Files()
	for _, change := range changes {
		if change.Content == nil {
			delete(files, change.Path)
		} else if err == nil {
			files[change.Path], err = readAll(change.Content)
		}
	}
	if err == nil {
		err = write(g.target, files)
	}
	if err == nil {
		g.serve(files)
	}
	return nil, err
}
