package vfs

import (
	"errors"
	"io"
	"sync"

	"xfmount/internal/cache"
)

func (f *FS) openSource(v version) (*cache.Item, error) {
	return f.cache.Open(v.id, func() (cache.Content, error) {
		s := &sourceFile{tree: f, version: v}
		return s, s.reopen()
	})
}

// sourceFile is a resource of the back end that stays readable when a pack moves it.
type sourceFile struct {
	tree    *FS
	version version

	mu      sync.Mutex
	content Content
	packs   uint64 // how many packs there had been when content was opened
}

func (s *sourceFile) Size() int64 { return s.version.size }

func (s *sourceFile) Memory() int64 {
	content, _ := s.opened()
	return cache.Memory(content)
}

func (s *sourceFile) ReadAt(p []byte, off int64) (int, error) {
	for {
		content, packs := s.opened()
		n, err := content.ReadAt(p, off)
		if err == nil || errors.Is(err, io.EOF) {
			return n, err
		}
		if spare := s.tree.spares.of(s.version); spare != nil {
			return spare.ReadAt(p, off)
		}
		if !s.tree.movedByPack(s.version.source, packs) {
			return n, err
		}
		if err := s.reopen(); err != nil {
			return 0, err
		}
	}
}

func (s *sourceFile) opened() (Content, uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.content, s.packs
}

func (s *sourceFile) reopen() error {
	packs := s.tree.packs.Load()
	content, err := s.tree.backend.Open(s.version.source)
	// Asked afterwards, since a pack may be under way.
	if spare := s.tree.spares.of(s.version); spare != nil && s.tree.replacedSince(s.version) {
		content, err = spare, nil
	}
	if err != nil {
		return err
	}
	if content.Size() != s.version.size {
		return errChanged
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.content, s.packs = content, packs
	return nil
}

// movedByPack reports whether there has been a pack since the given count of them,
// which left this resource's bytes as they were. It waits for one that is running.
func (f *FS) movedByPack(resource string, packs uint64) bool {
	f.packing.RLock()
	defer f.packing.RUnlock()
	f.mu.RLock()
	defer f.mu.RUnlock()
	h := f.histories.get(resource)
	return f.packs.Load() != packs && (h == nil || h.rewrittenBy <= packs)
}

// replacedSince reports whether the sources have moved on from a version of theirs.
func (f *FS) replacedSince(v version) bool {
	if v.source == "" {
		return false
	}
	entry, ok := f.backend.Lookup(v.source)
	return !ok || sourceVersion(entry).id != v.id
}
