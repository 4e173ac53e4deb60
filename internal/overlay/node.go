package overlay

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// Node is a file or a folder in the overlay. A file outlives its name while it is retained.
type Node struct {
	children map[string]*Node // by Key; nil for a file

	mu      sync.Mutex
	path    string // "" while it has no name
	disk    string
	file    *os.File // open while retained, once used
	users   int
	size    int64
	modTime time.Time
	serial  uint64
}

// Info is a file's state at one moment.
type Info struct {
	Size    int64
	ModTime time.Time
	// Serial is unique in this process to one content of one file.
	Serial uint64
}

var lastSerial atomic.Uint64

// NewFile makes a file with no name. The caller releases it, after placing it or not.
func (s *Store) NewFile(content io.Reader) (*Node, error) {
	name, size, err := s.writeTemp(content)
	if err != nil {
		return nil, err
	}
	return &Node{disk: name, users: 1, size: size, modTime: time.Now(), serial: lastSerial.Add(1)}, nil
}

// IsDir reports whether n is a folder.
func (n *Node) IsDir() bool { return n.children != nil }

// Path returns n's place in the tree, or "" if it has none.
func (n *Node) Path() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.path
}

// DiskPath returns where n is stored.
func (n *Node) DiskPath() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.disk
}

// Info returns n's state.
func (n *Node) Info() Info {
	n.mu.Lock()
	defer n.mu.Unlock()
	return Info{n.size, n.modTime, n.serial}
}

// Size returns the file's length.
func (n *Node) Size() int64 { return n.Info().Size }

// Reader returns a reader of the whole file.
func (n *Node) Reader() io.Reader { return io.NewSectionReader(n, 0, n.Size()) }

// Retain keeps the file's bytes available until Release, whatever happens to its name.
func (n *Node) Retain() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.users++
}

// Release undoes Retain.
func (n *Node) Release() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.users--; n.users == 0 {
		n.closeFile()
		if n.path == "" {
			_ = os.Remove(n.disk) // the next Open clears tmp in any case
		}
	}
}

// ReadAt implements io.ReaderAt.
func (n *Node) ReadAt(p []byte, off int64) (count int, err error) {
	err = n.use(func(file *os.File) error {
		count, err = file.ReadAt(p, off)
		return err
	})
	return count, err
}

// WriteAt implements io.WriterAt.
func (n *Node) WriteAt(p []byte, off int64) (count int, err error) {
	if err := step("write", n.DiskPath()); err != nil {
		return 0, err
	}
	err = n.use(func(file *os.File) error {
		count, err = file.WriteAt(p, off)
		if count > 0 {
			n.changed(max(n.size, off+int64(count)))
		}
		return err
	})
	return count, err
}

// Truncate shrinks or grows the file.
func (n *Node) Truncate(size int64) error {
	if err := step("truncate", n.DiskPath()); err != nil {
		return err
	}
	return n.use(func(file *os.File) error {
		err := file.Truncate(size)
		if err == nil {
			n.changed(size)
		}
		return err
	})
}

// SetModTime changes the file's time, which is no edit.
func (n *Node) SetModTime(t time.Time) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.modTime = t
	return os.Chtimes(n.disk, time.Time{}, t)
}

func (n *Node) changed(size int64) {
	n.size, n.modTime, n.serial = size, time.Now(), lastSerial.Add(1)
}

// use runs op on the open file. Only retained files stay open, so that an overlay
// of any size works within the limit on open files.
func (n *Node) use(op func(*os.File) error) (err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.file == nil {
		if n.file, err = os.OpenFile(n.disk, os.O_RDWR, 0); err != nil {
			return err
		}
	}
	if n.users == 0 {
		defer n.closeFile()
	}
	return op(n.file)
}

// closeFile also comes before every rename and removal, which Windows refuses for open files.
func (n *Node) closeFile() {
	if n.file != nil {
		_ = n.file.Close() // writes are unbuffered and have reported their errors
		n.file = nil
	}
}
