package vfs

import (
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"xfmount/internal/overlay"
)

const (
	// maxSpares is how many versions of the sources have a copy at one time.
	maxSpares = 256
	// Of the resources whose siblings were read without a pause, the last maxWanted are
	// copied, if they are no larger than maxWantedSize. So a copy of a folder costs little.
	maxWanted     = 8
	maxWantedSize = 32 << 20
)

// spares are copies of resources of the sources, for the programs that still have them
// or their siblings open when a pack or a mod manager replaces them.
type spares struct {
	blobs *lru.Cache[uint64, *overlay.Blob] // by the version's id
	wake  chan struct{}

	mu     sync.Mutex
	wanted []version
}

func newSpares() *spares {
	blobs, _ := lru.New[uint64, *overlay.Blob](maxSpares) // fails only for a size below 1
	return &spares{blobs: blobs, wake: make(chan struct{}, 1)}
}

// of returns the copy of a version, or nil.
func (s *spares) of(v version) *overlay.Blob {
	blob, _ := s.blobs.Get(v.id)
	return blob
}

// want asks for a copy to be made at the next pause in reading.
func (s *spares) want(v version) {
	if v.size > maxWantedSize || s.of(v) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wanted = slices.DeleteFunc(s.wanted, func(other version) bool { return other.id == v.id })
	s.wanted = append(s.wanted[max(0, len(s.wanted)+1-maxWanted):], v)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *spares) takeWanted() (wanted []version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted, s.wanted = s.wanted, nil
	return wanted
}

// makeWantedSpares runs until the tree closes.
func (f *FS) makeWantedSpares() {
	var pause <-chan time.Time
	for {
		select {
		case <-f.spares.wake:
			pause = time.After(quietTime)
		case <-pause:
			for _, v := range f.spares.takeWanted() {
				if f.ctx.Err() == nil {
					f.makeSpare(v)
				}
			}
		case <-f.ctx.Done():
			return
		}
	}
}

// makeSpare copies a version of the sources, if it can still be read.
func (f *FS) makeSpare(v version) {
	if blob, err := f.preserve(v); err == nil && !f.replacedSince(v) {
		f.spares.blobs.Add(v.id, blob)
	}
}

// spareBeforePack copies the sources' version of a resource, if a program may be reading it or a sibling of it.
func (f *FS) spareBeforePack(h *history) {
	f.mu.RLock()
	inUse := len(h.edits) > 0 || len(f.open) > 0
	f.mu.RUnlock()
	if entry, ok := f.backend.Lookup(h.path); inUse && ok && !entry.IsDir {
		f.makeSpare(sourceVersion(entry))
	}
}
