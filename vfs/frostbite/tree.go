package frostbite

import (
	"io/fs"
	"sync"

	"xfmount/internal/fault"
	"xfmount/internal/fb/catalog"
	"xfmount/internal/fb/stack"
	"xfmount/vfs"
)

// Lookup implements vfs.Backend.
func (b *Backend) Lookup(path string) (entry vfs.Entry, ok bool) {
	err := b.use(func(s *state) error {
		f, err := s.find(path)
		if err == nil {
			entry = s.measured(f)
		}
		return err
	})
	return entry, err == nil
}

// measured returns an entry with its exact size. A chunk that cannot be measured keeps its guess, and fails when it is read.
func (s *state) measured(f found) vfs.Entry {
	entry := s.entry(f)
	if entry.Estimated {
		entry.Estimated = false
		if size, err := s.stack.Measure(f.Place); err == nil {
			entry.Size = size
			s.sizes.Store(f.Place, size)
		}
	}
	return entry
}

// List implements vfs.Backend.
func (b *Backend) List(dir string) (entries []vfs.Entry, err error) {
	err = b.use(func(s *state) error {
		f, err := s.find(dir)
		if err != nil {
			return err
		}
		if !f.IsDir {
			return vfs.ErrNotDir
		}
		var files []catalog.File
		switch {
		case f.in == nil:
			for _, layer := range s.shownLayers() {
				files = append(files, catalog.File{Path: vfs.LayersFolder + "/" + layer.Name, IsDir: true})
			}
		case !f.unlisted:
			files, _ = f.in.List(f.Path)
		}
		entries = make([]vfs.Entry, len(files))
		for i, file := range files {
			entries[i] = s.entry(found{File: file, view: f.view})
		}
		return nil
	})
	return entries, err
}

// Open implements vfs.Backend.
func (b *Backend) Open(path string) (content vfs.Content, err error) {
	err = b.use(func(s *state) error {
		f, err := s.find(path)
		switch {
		case err != nil:
		case f.IsDir:
			err = vfs.ErrIsDir
		case f.Place.Bundle == stack.InChunkTable || s.stack.TOCs[f.Place.TOC].Layer == s.stack.Target:
			// The one has no known size, and the other may be replaced before it is read.
			content, err = s.open(f.File)
		default:
			content = &deferred{size: f.Size, open: func() (vfs.Content, error) { return s.open(f.File) }}
		}
		return err
	})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return content, nil
}

// open does not use the catalog, and so works on after the state is closed.
func (s *state) open(file catalog.File) (vfs.Content, error) {
	content, err := s.stack.Open(file.Place)
	if err == nil && file.Place.Bundle != stack.InChunkTable {
		err = stack.CheckSize(content, file.Size)
	}
	return content, err
}

// deferred is a content of known size that does not touch the disk before it is read.
type deferred struct {
	size int64
	open func() (vfs.Content, error)

	mu      sync.Mutex
	content vfs.Content
}

func (d *deferred) Size() int64 { return d.size }

func (d *deferred) ReadAt(p []byte, offset int64) (_ int, err error) {
	defer fault.Recover(&err)
	content, err := d.opened()
	if err != nil {
		return 0, err
	}
	return content.ReadAt(p, offset)
}

func (d *deferred) opened() (vfs.Content, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.content == nil {
		content, err := d.open()
		if err != nil {
			return nil, err
		}
		d.content = content
	}
	return d.content, nil
}

func (d *deferred) Memory() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch content := d.content.(type) {
	case nil:
		return 0
	case interface{ Memory() int64 }:
		return content.Memory()
	}
	return d.size
}
