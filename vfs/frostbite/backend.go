// Package frostbite serves a Frostbite game, such as skate., to package vfs, and
// packs edits into a mod folder.
//
// The tree merges all bundles of the game's Data, its Patch and any mods:
//
//	<name>.ebx                             with <name>.ebx.json
//	<name>.<type>.res                      a texture with <name>.png, a MeshSet with <name>.glb
//	chunks/<guid>.chunk
//	bundles/<superbundle>/<bundle>.bundle  a manifest, with .bundle.json
//
// The first Open reads every manifest and saves an index, so that the next takes no time.
package frostbite

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync"

	"xfmount/compression"
	"xfmount/internal/diskfile"
	"xfmount/internal/fault"
	"xfmount/internal/fb/mod"
	"xfmount/internal/fb/stack"
	"xfmount/internal/home"
	"xfmount/internal/index"
	"xfmount/internal/target"
	"xfmount/vfs"
)

// Options adjust Open. The zero value works.
type Options struct {
	// Out is the mod folder that edits are packed into. If it exists, it is the top
	// source. Without it the back end is read-only.
	Out string
	// Game is the game behind the sources, if none of them is one or lies in one.
	// Its assets open by name, but are not listed.
	Game string
	// Level says how hard to compress.
	Level compression.Level
	// Home is the folder for indexes and locks, in place of XFMOUNT_HOME or the user's own.
	Home string
}

// Backend is a game with its mods. It is safe for concurrent use.
type Backend struct {
	packer mod.Packer
	store  index.Store
	lock   *target.Target

	packing sync.Mutex
	mu      sync.RWMutex // held for reading while state is in use
	state   *state       // nil once closed
}

var (
	_ vfs.Backend = (*Backend)(nil)
	_ vfs.Packer  = (*Backend)(nil)
	_ vfs.Layered = (*Backend)(nil)
)

// Detect reports whether dir is a Frostbite game's folder, its Data or Patch, or a mod
// folder. That includes the games with older layouts, which Open refuses by name.
func Detect(dir string) bool {
	dir = diskfile.Resolve(dir)
	return stack.IsGame(dir) || stack.IsData(dir) || stack.IsMod(dir)
}

// Open opens at most one game and any mod folders for it, of which the first wins.
// The game lies below them all, under its Patch and the mods that are installed in it.
//
// A TOC or a bundle that cannot be read is reported by Describe and skipped.
// If the back end has a target, no other process can write that until Close.
func Open(sources []string, options Options) (_ *Backend, err error) {
	defer fault.Recover(&err)
	h, err := home.Find(options.Home)
	if err != nil {
		return nil, err
	}
	b := &Backend{store: index.Store(h.Indexes()), packer: mod.Packer{Level: options.Level}}
	b.packer.Sources = stack.Sources{Game: resolve(options.Game), Target: resolve(options.Out)}
	for _, source := range sources {
		b.packer.Sources.Folders = append(b.packer.Sources.Folders, resolve(source))
	}
	if options.Out != "" {
		if err := b.claimTarget(h); err != nil {
			return nil, errors.Join(err, b.Close())
		}
	}
	if err := b.reload(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	if problems := b.Describe().Problems; len(problems) > 0 {
		slog.Warn("part of the game cannot be read", "problems", len(problems), "first", problems[0])
	}
	return b, nil
}

func resolve(path string) string {
	if path == "" {
		return ""
	}
	return diskfile.Resolve(path)
}

func (b *Backend) claimTarget(h home.Home) error {
	if err := mod.Protect(b.packer.Sources); err != nil {
		return err
	}
	var err error
	if b.lock, err = target.Acquire(filepath.Join(b.Target(), stack.LayoutName), h); err != nil {
		return err
	}
	return mod.Recover(b.Target())
}

// reload serves the sources as they are now.
func (b *Backend) reload() error {
	s, err := stack.Open(b.packer.Sources)
	if err != nil {
		return err
	}
	next, err := newState(s, b.store)
	if err == nil {
		b.replace(next)
	}
	return err
}

func (b *Backend) replace(next *state) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.state != nil {
		b.state.close()
	}
	b.state = next
}

// use calls read with the present state, which stays valid until that returns.
func (b *Backend) use(read func(*state) error) (err error) {
	defer fault.Recover(&err)
	b.mu.RLock()
	defer b.mu.RUnlock()
	if b.state == nil {
		return fs.ErrClosed
	}
	return read(b.state)
}

// Close frees the index and the target. The back end is empty afterwards.
func (b *Backend) Close() error {
	b.packing.Lock()
	defer b.packing.Unlock()
	b.replace(nil)
	if b.lock == nil {
		return nil
	}
	return b.lock.Release()
}

// Stamp implements vfs.Backend.
func (b *Backend) Stamp() (stamp uint64) {
	_ = b.use(func(s *state) error {
		stamp = binary.LittleEndian.Uint64(s.stack.Stamp[:])
		return nil
	})
	return stamp
}

// Describe implements vfs.Backend.
func (b *Backend) Describe() (d vfs.Description) {
	_ = b.use(func(s *state) error {
		for _, layer := range s.shownLayers() {
			d.Sources = append(d.Sources, layer.Dir)
		}
		d.Resources, d.Problems = s.listed.Len(), append(s.listed.Problems(), s.stack.Problems...)
		return nil
	})
	return d
}
