package frostbite

import (
	"hash/fnv"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"xfmount/internal/fb/catalog"
	"xfmount/internal/fb/stack"
	"xfmount/internal/index"
	"xfmount/vfs"
)

// state is the sources as they were at one time.
type state struct {
	stack  *stack.Stack
	store  index.Store
	listed *catalog.Catalog

	mu sync.Mutex
	// others has the catalogs of single layers and of a hidden game, which are opened on demand.
	others map[catalog.Scope]*catalog.Catalog
	// sizes has the measured size of each chunk that is known from a TOC's row, by stack.Place.
	sizes sync.Map
}

func newState(s *stack.Stack, store index.Store) (*state, error) {
	listed, err := catalog.Open(s, catalog.Scope{}, store)
	return &state{stack: s, store: store, listed: listed, others: map[catalog.Scope]*catalog.Catalog{}}, err
}

func (s *state) close() {
	s.listed.Close()
	for _, other := range s.others {
		other.Close()
	}
	for _, layer := range s.stack.Layers {
		layer.Release()
	}
}

func (s *state) catalogOf(scope catalog.Scope) (c *catalog.Catalog, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c = s.others[scope]; c == nil {
		if c, err = catalog.Open(s.stack, scope, s.store); err == nil {
			s.others[scope] = c
		}
	}
	return c, err
}

// shownLayers leaves out a hidden game, and a target that does not exist yet.
func (s *state) shownLayers() []*stack.Layer {
	return slices.DeleteFunc(slices.Clone(s.stack.Layers), func(l *stack.Layer) bool { return l.Hidden || len(l.Files) == 0 })
}

// found is a file or a folder, with what its path lacks to be a path of the tree.
type found struct {
	catalog.File
	in       *catalog.Catalog // nil for the folder of the layers
	view     string
	unlisted bool
}

// splitView parts a path inside vfs.LayersFolder into the layer's name and the rest.
func splitView(path string) (layer, rest string, ok bool) {
	const prefix = vfs.LayersFolder + "/"
	if len(path) <= len(prefix) || !strings.EqualFold(path[:len(prefix)], prefix) {
		return "", path, false
	}
	if layer, rest, ok = strings.Cut(path[len(prefix):], "/"); !ok {
		rest = "."
	}
	return layer, rest, true
}

func (s *state) find(path string) (found, error) {
	if strings.EqualFold(path, vfs.LayersFolder) {
		return found{File: catalog.File{Path: vfs.LayersFolder, IsDir: true}, unlisted: true}, nil
	}
	if name, rest, ok := splitView(path); ok {
		layer := s.stack.LayerNamed(name)
		if layer == nil {
			return found{}, fs.ErrNotExist
		}
		return s.findIn(catalog.Scope{Only: layer}, rest, found{view: vfs.LayersFolder + "/" + layer.Name})
	}
	if file, ok := s.listed.Lookup(path); ok {
		return found{File: file, in: s.listed}, nil
	}
	// The tree's own files are no reason to index a hidden game.
	if data := s.stack.Data; (data == nil || data.Hidden) && !strings.HasPrefix(path, ".") {
		return s.findIn(catalog.Scope{WithHidden: true}, path, found{unlisted: true})
	}
	return found{}, fs.ErrNotExist
}

func (s *state) findIn(scope catalog.Scope, path string, f found) (_ found, err error) {
	if f.in, err = s.catalogOf(scope); err != nil {
		return f, err
	}
	var ok bool
	if f.File, ok = f.in.Lookup(path); !ok {
		return f, fs.ErrNotExist
	}
	return f, nil
}

func (s *state) entry(f found) vfs.Entry {
	entry := vfs.Entry{Path: f.Path, IsDir: f.IsDir, Size: f.Size, ModTime: f.ModTime, Unlisted: f.unlisted}
	if f.view != "" {
		entry.Path = strings.TrimSuffix(f.view+"/"+f.Path, "/.")
	}
	if f.IsDir {
		entry.ModTime = s.stack.Layout.Info.ModTime()
		return entry
	}
	entry.Version = s.version(f.Place)
	if f.Place.Bundle == stack.InChunkTable {
		size, measured := s.sizes.Load(f.Place)
		if entry.Size, entry.Estimated = max(f.Size, 1), !measured; measured {
			entry.Size = size.(int64)
		}
	}
	return entry
}

// version stands for a place and all the files that it can lead to.
func (s *state) version(place stack.Place) uint64 {
	toc := s.stack.TOCs[place.TOC]
	digest := fnv.New64a()
	for _, layer := range []*stack.Layer{toc.Layer, s.stack.Data, s.stack.Patch} {
		if layer != nil {
			digest.Write(layer.Stamp[:8])
		}
	}
	digest.Write([]byte(toc.Path))
	return digest.Sum64() + uint64(place.Bundle)<<32 + uint64(uint32(place.Entry))
}
