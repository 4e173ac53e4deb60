package mount

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"xfmount/vfs"
)

// unnamed is the name of an open file that has been removed or replaced.
const unnamed = ""

// handle is a file that a program has open.
type handle struct {
	id     uint64
	opener caller
	flags  int
	// version is the content that was opened.
	version uint64
	// copy is the activity that writes keep alive, if the file was created exclusively.
	copy *activity
	// saving is set from a change until the program closes a descriptor.
	saving atomic.Bool
	// name follows renames. The table's lock guards it.
	name string

	// mu is held for reading while file is in use, since a reader's may be exchanged.
	mu   sync.RWMutex
	file *vfs.File
}

func (h *handle) writable() bool { return h.flags&(os.O_WRONLY|os.O_RDWR) != 0 }
func (h *handle) appends() bool  { return h.flags&os.O_APPEND != 0 }

func (h *handle) read(p []byte, offset int64) (int, error) {
	n, err := h.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

func (h *handle) write(p []byte, offset int64) (int, error) {
	h.changing()
	if h.appends() { // the kernel may have taken its offset from an estimated size
		attr, err := h.file.Attr()
		if err != nil {
			return 0, err
		}
		offset = attr.Size
	}
	return h.file.WriteAt(p, offset)
}

func (h *handle) truncate(size int64) error {
	h.changing()
	return h.file.Truncate(size)
}

func (h *handle) changing() {
	h.saving.Store(true)
	if h.copy != nil {
		h.copy.touch()
	}
}

func (h *handle) flush() error {
	h.saving.Store(false)
	return h.file.Flush()
}

// handleTable numbers the open files, from 1.
type handleTable struct {
	mu     sync.RWMutex
	byID   map[uint64]*handle
	lastID uint64
}

func (t *handleTable) add(h *handle, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastID++
	h.id, h.name = t.lastID, name
	t.byID[h.id] = h
}

func (t *handleTable) remove(h *handle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byID, h.id)
}

// use calls do with an open file.
func (t *handleTable) use(id uint64, do func(*handle) error) error {
	t.mu.RLock()
	h := t.byID[id]
	t.mu.RUnlock()
	if h == nil {
		return fs.ErrClosed
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	return do(h)
}

// matching returns the handles that match, which is called under the table's lock.
func (t *handleTable) matching(match func(*handle) bool) (found []*handle) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, h := range t.byID {
		if match(h) {
			found = append(found, h)
		}
	}
	return found
}

// names is like matching, but returns the files' names.
func (t *handleTable) names(match func(*handle) bool) (names []string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, h := range t.byID {
		if match(h) {
			names = append(names, h.name)
		}
	}
	return names
}

// rename follows the renaming of a file or folder.
func (t *handleTable) rename(from, to string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, h := range t.byID {
		switch {
		case strings.EqualFold(h.name, from):
			h.name = to
		case strings.EqualFold(h.name, to):
			h.name = unnamed
		case len(h.name) > len(from) && h.name[len(from)] == '/' && strings.EqualFold(h.name[:len(from)], from):
			h.name = to + h.name[len(from):]
		}
	}
}
