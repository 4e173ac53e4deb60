// Package vfs is the tree that xfmount shows: a back end's resources, the siblings
// derived from them, and the user's edits on top. It knows no game and no FUSE.
//
// An [FS] is an io/fs.FS that can also be written. Writing a resource replaces it;
// writing a sibling imports it into its resource. Edits wait as plain files in an
// overlay folder until [FS.Pack] hands them to the back end. Look-ups ignore letter case.
package vfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"xfmount/internal/cache"
	"xfmount/internal/overlay"
)

// DefaultCacheSize is the memory for decoded files unless Options says otherwise.
const DefaultCacheSize = 256 << 20

// rememberedPartLists is how many sibling folders can be listed without a new look at their resource.
const rememberedPartLists = 4096

// Errors that the tree gives besides those of io/fs. All come inside an *fs.PathError.
var (
	ErrReadOnly = errors.New("read-only")
	ErrIsDir    = errors.New("is a folder")
	ErrNotDir   = errors.New("not a folder")
	ErrNotEmpty = errors.New("the folder is not empty")
)

// Options sets a tree up. The zero value gives a read-only tree.
type Options struct {
	// Overlay is the folder where edits wait. Edits found there are resumed.
	// Without it, or without a back end that has a target, the tree is read-only.
	Overlay string
	// CacheSize is the memory for decoded files, in bytes.
	CacheSize int64
	// SizeCache is a folder in which the sizes of decoded files are remembered.
	SizeCache string
	// Show names the kinds that are listed: "raw" and those of the siblings.
	// The others still open by name. Empty means all.
	Show []string
	// ExactSizes makes Peek and List decode, so that they never estimate.
	ExactSizes bool
	// PackOnSave packs whenever the user has stopped writing for a moment.
	PackOnSave bool
	// Packed is called after each pack that has changed the target.
	Packed func(Report)
}

// FS is the tree. It is safe for concurrent use.
//
// Locks are taken in this order: gate, a history's lock, mu. Conversions run without
// mu, and an export never starts under a history's lock.
type FS struct {
	backend Backend
	options Options
	table   table
	cache   *cache.Cache
	sizes   *cache.Sizes
	parts   *lru.Cache[uint64, []string]
	spares  *spares
	trouble troubleLog
	ahead   readAhead

	// nonce keeps this process's versions apart from those of any other.
	nonce uint64
	// epoch changes with every edit of a resource, and is 0 while there are none.
	epoch            atomic.Uint64
	exports, imports atomic.Int64

	watchers   atomic.Pointer[[]func([]Event)]
	ctx        context.Context // ends at Close
	stop       context.CancelFunc
	background sync.WaitGroup

	// The rest is unused in a read-only tree, where store is nil.
	packer      Packer
	activity    activity
	gate        sync.Mutex   // one change of the tree, or one pack, at a time
	packing     sync.RWMutex // held while the back end rewrites its target
	packs       atomic.Uint64
	packedStamp uint64 // the back end's, after the last pack; it needs the gate

	mu         sync.RWMutex
	store      *overlay.Store
	written    map[*overlay.Node]*written
	histories  historyIndex
	supplies   map[string]supply // by key
	suppliers  map[*history]bool // those with a waiting import that may have companions
	lateEvents []Event           // of imports, which cannot tell the watchers themselves
	ghosts     map[string]place
	open       map[string][]*File // by the key of their name
	setAside   []KeptFile         // since the last pack
	lastPack   *Report
}

// New returns the tree of a back end.
func New(backend Backend, options Options) (*FS, error) {
	table, err := newTable(backend.Siblings(), options.Show)
	if err != nil {
		return nil, err
	}
	f := &FS{
		backend: backend,
		options: options,
		table:   table,
		cache:   cache.New(cmp.Or(options.CacheSize, DefaultCacheSize)),
		sizes:   cache.OpenSizes(options.SizeCache, backend.Stamp()),
		spares:  newSpares(),
		nonce:   rand.Uint64(),
	}
	f.parts, _ = lru.New[uint64, []string](rememberedPartLists) // fails only for a size below 1
	f.ctx, f.stop = context.WithCancel(context.Background())
	if packer, ok := backend.(Packer); ok && options.Overlay != "" && packer.Target() != "" {
		if err := f.openOverlay(packer); err != nil {
			f.stop()
			return nil, err
		}
		f.background.Go(f.finishSaves)
		f.background.Go(f.makeWantedSpares)
	}
	return f, nil
}

// Close stops the tree's background work and unlocks the overlay. It does not pack:
// edits that are waiting stay for the next tree. Files still open must not be used afterwards.
func (f *FS) Close() error {
	f.gate.Lock()
	closed := f.ctx.Err() != nil
	f.stop()
	f.gate.Unlock()
	if closed {
		return nil
	}
	f.ahead.halt()
	f.background.Wait()
	if err := f.sizes.Save(); err != nil {
		slog.Debug("sizes were not saved", "cause", err)
	}
	if f.store == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := errors.Join(f.pruneFolders(f.store.Lookup(".")), f.store.Close()); err != nil {
		return fmt.Errorf("closing the overlay: %w", err)
	}
	return nil
}
