// Package diskfile reads files that other programs may replace at any moment,
// writes files whole or not at all, and tells where paths lead.
//
// A File holds a handle only while it is being read, so thousands fit within the
// limit on open files and a mod manager is never locked out. It yields the bytes
// of the version that it was opened on or an error, never those of another.
package diskfile

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// linger is how long a handle outlives a read, to serve the next one.
	linger = 100 * time.Millisecond
	// maxLingering bounds the handles that are kept for that.
	maxLingering = 64
)

// ErrChanged is the cause of a read from a file that is no longer what it was.
var ErrChanged = errors.New("the file was replaced, changed or removed while in use")

var lingering atomic.Int32

// File is one version of a file. It is safe for concurrent use and needs no closing.
type File struct {
	path string
	info fs.FileInfo

	reading sync.RWMutex

	mu      sync.Mutex
	handle  *os.File
	readers int
	pinned  bool
	expiry  *time.Timer // set while the handle lingers
}

// Stat is os.Stat, with the identity that Same compares taken at once.
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil {
		os.SameFile(info, info) // Windows would otherwise look the identity up later, by path
	}
	return info, err
}

// Open returns the present version of the file at path.
func Open(path string) (*File, error) {
	info, err := Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a file")}
	}
	return New(path, info), nil
}

// New returns the version of the file at path that info describes.
func New(path string, info fs.FileInfo) *File { return &File{path: path, info: info} }

// Same reports whether two descriptions are of one version of one file.
func Same(a, b fs.FileInfo) bool {
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && os.SameFile(a, b)
}

// Size returns the file's length.
func (f *File) Size() int64 { return f.info.Size() }

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, off int64) (int, error) {
	f.reading.RLock()
	defer f.reading.RUnlock()
	handle, err := f.acquire()
	if err != nil {
		return 0, err
	}
	defer f.release()
	n, err := handle.ReadAt(p, off)
	// Checking afterwards also catches a program that overwrites the file in place.
	if !unchanged(handle, f.info) {
		return 0, f.changed()
	}
	return n, err
}

// Pin keeps this version readable after the file is replaced or removed,
// until Release is called or f is no longer referred to.
func (f *File) Pin() error {
	if _, err := f.acquire(); err != nil {
		return err
	}
	defer f.release()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pinned = true
	return nil
}

// Release gives the handle back without waiting for it to expire. f stays usable.
func (f *File) Release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pinned = false
	f.closeIfIdle()
}

// Closed calls do while no handle is held, which Windows may need to replace the file. Reads wait for it.
func (f *File) Closed(do func() error) error {
	f.reading.Lock()
	defer f.reading.Unlock()
	f.Release()
	return do()
}

func (f *File) changed() error { return &fs.PathError{Op: "read", Path: f.path, Err: ErrChanged} }

func (f *File) acquire() (*os.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.handle == nil {
		handle, err := openShared(f.path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, f.changed()
		} else if err != nil {
			return nil, err
		}
		if info, err := handle.Stat(); err != nil || !Same(info, f.info) {
			handle.Close()
			return nil, f.changed()
		}
		f.handle = handle
	}
	f.readers++
	return f.handle, nil
}

func (f *File) release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.readers--
	if f.expiry != nil || f.pinned {
		return
	}
	if lingering.Add(1) > maxLingering {
		lingering.Add(-1)
		f.closeIfIdle()
		return
	}
	// Later reads do not extend the time, so that a busy file comes free too.
	f.expiry = time.AfterFunc(linger, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.expiry = nil
		lingering.Add(-1)
		f.closeIfIdle()
	})
}

func (f *File) closeIfIdle() {
	if f.handle != nil && f.readers == 0 && !f.pinned {
		f.handle.Close()
		f.handle = nil
	}
}

func unchanged(handle *os.File, was fs.FileInfo) bool {
	now, err := handle.Stat()
	return err == nil && now.Size() == was.Size() && now.ModTime().Equal(was.ModTime())
}
