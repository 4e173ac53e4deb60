// Package cyberpunk serves Cyberpunk 2077's archives to package vfs, and packs edits into a mod.
//
// It takes archives, folders of them, whole installations and Mod Organizer 2 instances,
// merges them in the game's load order, and names their resources from every list at hand.
// The result is saved as an index, so that the next start takes no time whatever its size.
package cyberpunk

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"xfmount/compression"
	"xfmount/convert"
	"xfmount/internal/datapack"
	"xfmount/internal/diskfile"
	"xfmount/internal/home"
	"xfmount/internal/index"
	"xfmount/internal/target"
	"xfmount/names"
	"xfmount/vfs"
)

// Options adjust Open. The zero value works.
type Options struct {
	// Out is the archive that edits are packed into. If it exists, it is the top source.
	// Without it, a single mod archive is packed in place, and anything else is read-only.
	Out string
	// Replace makes the first pack start Out afresh, where it would add to what Out holds.
	Replace bool
	// ReadOnly leaves the back end without a target.
	ReadOnly bool
	// Hot also delivers each pack to the running game, through the folder that Red Hot Tools watches.
	Hot bool
	// Names and Types are name lists and type packs, besides those that are found in the game or were fetched.
	Names, Types []string
	// Game is the game's folder, if it should not be sought. Unless a source is a game itself,
	// the game's own resources lie behind the sources: they open by name, but are not listed.
	Game string
	// NoGame leaves the game out of that place.
	NoGame bool
	// Only lists just the resources that match one of these paths, folders or
	// glob patterns, and those that they refer to. The others still open by name.
	Only []string
	// Level says how hard to compress.
	Level compression.Level
	// AllLODs puts every level of detail of a mesh in its GLB, not only the finest.
	AllLODs bool
	// RootMotion makes the clips in an animation set's GLB move through the scene, not play on the spot.
	RootMotion bool
	// MountPoint is the absolute path at which the tree is shown, which each .Material.json tells Blender.
	MountPoint string
	// Home is the folder for indexes, backups and data packs, in place of XFMOUNT_HOME or the user's own.
	Home string
}

// Backend is a set of sources in load order. It is safe for concurrent use.
type Backend struct {
	options   Options
	home      home.Home // zero if there is none, which only a writer needs
	converter convert.Converter
	typeFiles []string

	// changing is held while the sources are scanned, indexed or packed.
	changing sync.Mutex
	scanner  *scanner
	target   *target.Target // nil if read-only
	reported map[string]bool

	mu    sync.RWMutex // held for reading while a state is in use, as its tables are mapped files
	state *state

	outsideChanges atomic.Int64
	suspect        chan struct{} // tells Watch not to wait for its next look
}

var _ interface {
	vfs.Backend
	vfs.Packer
	vfs.Watcher
	vfs.Layered
} = (*Backend)(nil)

// Open opens sources, of which the first wins. Each is an archive, a folder of archives, a game
// folder, the word "game", a Mod Organizer 2 instance or a folder of loose resources.
//
// A bad archive is an error if it is named itself. One in a folder is logged, reported by Describe and skipped.
// If the back end has a target, no other process can write that until Close.
func Open(sources []string, options Options) (_ *Backend, err error) {
	b := &Backend{options: options, reported: map[string]bool{}, suspect: make(chan struct{}, 1), state: &state{}}
	defer func() {
		if err != nil {
			_ = b.Close() // the first error says more
		}
	}()
	var homeErr error
	b.home, homeErr = home.Find(options.Home)
	var fetched datapack.Installed
	if homeErr == nil {
		fetched = datapack.In(b.home.Data())
	}
	if b.scanner, err = newScanner(sources, options, fetched.Names); err != nil {
		return nil, err
	}
	if b.scanner.writable {
		if homeErr != nil {
			return nil, homeErr
		}
		if b.target, err = target.Acquire(b.scanner.out, b.home); err != nil {
			return nil, err
		}
	}
	if err := b.loadTypes(fetched.Types); err != nil {
		return nil, err
	}
	b.state = b.load(b.scanner.scan())
	if b.state.refusal != nil {
		return nil, b.state.refusal
	}
	if options.Hot {
		if err := b.useHotFolder(); err != nil {
			return nil, err
		}
	}
	b.report(b.state.problems)
	b.adviseOnNames()
	return b, nil
}

// adviseOnNames warns before a listing that would have to look into very many resources.
func (b *Backend) adviseOnNames() {
	const many = 10_000
	count := 0
	if b.with(func(s *state) { count = countUnnamed(s.listed()) }); count > many {
		slog.Warn(fmt.Sprintf("%d files have no known path and are in %s, which is slow to list; \"xfmount data fetch\" gets the game's paths",
			count, names.UnnamedFolder))
	}
}

func countUnnamed(tiers []*tier) (count int) {
	for _, t := range tiers {
		first, end := t.table.FilesIn(index.Unnamed)
		count += end - first
	}
	return count
}

func (b *Backend) loadTypes(fetched []string) (err error) {
	b.converter = convert.Converter{
		Names: b.PathOf, Level: b.options.Level,
		AllLODs: b.options.AllLODs, RootMotion: b.options.RootMotion, MountPoint: b.options.MountPoint,
	}
	if b.typeFiles = slices.Concat(b.options.Types, fetched); len(b.typeFiles) == 0 {
		return nil
	}
	if b.converter.Types, err = convert.LoadTypes(b.typeFiles...); err != nil && len(fetched) > 0 {
		// A damaged download must not stop every mount.
		cause := err
		b.typeFiles = b.options.Types
		if b.converter.Types, err = convert.LoadTypes(b.typeFiles...); err == nil {
			slog.Warn(fmt.Sprintf("%v; run \"xfmount data fetch\" again", cause))
		}
	}
	return err
}

// report logs each problem once.
func (b *Backend) report(problems []error) {
	for _, problem := range problems {
		if message := problem.Error(); !b.reported[message] {
			b.reported[message] = true
			slog.Warn(message)
		}
	}
}

// Close frees the index and the target. The back end is empty afterwards.
func (b *Backend) Close() error {
	b.changing.Lock()
	defer b.changing.Unlock()
	b.install(&state{})
	if b.scanner != nil {
		b.scanner.close()
	}
	if b.target == nil {
		return nil
	}
	return b.target.Release()
}

// install makes s the state that is served.
func (b *Backend) install(s *state) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.state.close()
	b.state = s
}

// with calls use on the present state. If a saved index proves
// damaged meanwhile, it builds the state afresh and calls use again.
func (b *Backend) with(use func(*state)) {
	if s, sound := b.try(use); !sound {
		b.repair(s)
		b.try(use)
	}
}

func (b *Backend) try(use func(*state)) (s *state, sound bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	s = b.state
	return s, index.Guard(func() { use(s) }) && !s.damaged()
}

func (b *Backend) repair(s *state) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.state == s {
		slog.Info("a saved index is damaged, and is being built again")
		s.close() // first, since Windows cannot remove a file that is mapped
		b.state = b.rebuild(s.plan)
	}
}

// Lookup implements vfs.Backend.
func (b *Backend) Lookup(path string) (entry vfs.Entry, ok bool) {
	b.with(func(s *state) { entry, _, ok = s.lookup(path) })
	return entry, ok
}

// List implements vfs.Backend.
func (b *Backend) List(dir string) (entries []vfs.Entry, err error) {
	ok := false
	if b.with(func(s *state) { entries, ok = s.list(dir) }); !ok {
		return nil, &fs.PathError{Op: "list", Path: dir, Err: fs.ErrNotExist}
	}
	return entries, nil
}

// Open implements vfs.Backend.
func (b *Backend) Open(path string) (vfs.Content, error) {
	var found resource
	if b.with(func(s *state) { _, found, _ = s.lookup(path) }); found.source == nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	content, err := found.open()
	if errors.Is(err, diskfile.ErrChanged) {
		select {
		case b.suspect <- struct{}{}:
		default:
		}
	}
	return content, err
}

// PathOf returns the depot path with a given hash, as the game spells it.
func (b *Backend) PathOf(hash uint64) (path string, ok bool) {
	b.with(func(s *state) { path = s.pathOf(hash) })
	return names.Depot(path), path != ""
}

// Stamp implements vfs.Backend.
func (b *Backend) Stamp() (stamp uint64) {
	b.with(func(s *state) { stamp = s.stamp })
	return stamp
}

// Describe implements vfs.Backend.
func (b *Backend) Describe() (d vfs.Description) {
	b.with(func(s *state) {
		d = vfs.Description{Sources: slices.Clone(s.plan.origins), Resources: s.resources(), Problems: slices.Clone(s.problems)}
	})
	return d
}

// Setup is what a back end draws on besides its sources.
type Setup struct {
	// Game is the game's folder, or "" if none is in use.
	Game string
	// NameLists are the lists in use, and Names counts their paths.
	NameLists []string
	Names     int
	// Types are the type packs and class dumps in use.
	Types []string
	// Unnamed counts the resources, the game's included, for which no path is known.
	Unnamed int
}

// Setup tells what the back end draws on.
func (b *Backend) Setup() (setup Setup) {
	b.with(func(s *state) {
		setup = Setup{Game: s.plan.game, Types: slices.Clone(b.typeFiles), Unnamed: countUnnamed(s.tiers)}
		for _, list := range s.lists {
			setup.NameLists = append(setup.NameLists, list.path)
			setup.Names += list.table.Len()
		}
	})
	return setup
}
