package mount

import (
	"errors"
	"hash/fnv"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"xfmount/vfs"
)

const (
	blockSize     = 4096
	maxNameLength = 255
	// readSize is the block size of files, by which programs size their reads.
	readSize = 128 << 10
)

// reservedNames cannot be created in the root. Windows would keep deleted files
// in them, and then calls them corrupted; other desktops' trash would be packed.
var reservedNames = []string{"$recycle.bin", "system volume information", ".trash", ".trashes"}

// core is the file system as programs see it, whatever the system. Paths are as in io/fs.
type core struct {
	tree *vfs.FS
	// overlay is where edits are stored, or "" if the tree is read-only.
	overlay string
	callers callers
	handles handleTable

	// gate is held for reading by each request, so that stop can wait for them.
	gate    sync.RWMutex
	stopped bool
}

func newCore(tree *vfs.FS) *core {
	return &core{
		tree:    tree,
		overlay: tree.Status().Overlay,
		callers: callers{processes: map[caller]*activity{}},
		handles: handleTable{byID: map[uint64]*handle{}},
	}
}

func (c *core) readOnly() bool { return c.overlay == "" }

// run serves one request, unless the mount has ended. Requests must not nest.
func (c *core) run(request func() error) (errno syscall.Errno) {
	c.gate.RLock()
	defer c.gate.RUnlock()
	defer func() {
		if cause := recover(); cause != nil {
			logPanic(cause)
			errno = syscall.EIO
		}
	}()
	if c.stopped {
		return syscall.ENOTCONN
	}
	return errnoOf(request())
}

// stop waits for the requests under way, refuses all later ones and closes the open files.
func (c *core) stop() {
	c.gate.Lock()
	defer c.gate.Unlock()
	c.stopped = true
	for _, h := range c.handles.matching(func(*handle) bool { return true }) {
		if err := c.release(h); err != nil {
			slog.Warn("cannot close a file", "cause", err)
		}
	}
}

// lookup finds a name for who. It never decodes, so the size may be an estimate.
func (c *core) lookup(who caller, name string) (vfs.Attr, error) {
	attr, err := c.tree.Peek(name)
	if err == nil && !c.callers.finds(who, attr) {
		return vfs.Attr{}, fs.ErrNotExist
	}
	return attr, err
}

// eitherSlash takes a backslash for a separator, because on Linux and macOS the
// Blender add-on opens paths as resources spell them.
func eitherSlash(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// stat is lookup with an exact size for all but the programs that only list.
func (c *core) stat(who caller, name string) (vfs.Attr, error) {
	attr, err := c.lookup(who, name)
	if err != nil || !attr.Estimated || who.is(lists) {
		return attr, err
	}
	return c.tree.Measure(name)
}

// list leaves out the names that are too long for any system, which would fail the whole listing.
func (c *core) list(dir string) ([]vfs.Attr, error) {
	entries, err := c.tree.List(dir)
	return slices.DeleteFunc(entries, func(attr vfs.Attr) bool {
		return len(attr.Path) > maxNameLength && len(path.Base(attr.Path)) > maxNameLength
	}), err
}

// open opens or creates a file with the flags of package os.
func (c *core) open(who caller, name string, flags int) (*handle, vfs.Attr, error) {
	h := &handle{opener: who, flags: flags}
	if h.writable() || flags&os.O_CREATE != 0 {
		// A system may read through any handle to fill a page that is written in part.
		flags = flags&(os.O_CREATE|os.O_EXCL|os.O_TRUNC) | os.O_RDWR
		attr, err := c.lookup(who, name)
		switch {
		case err != nil && isReserved(name):
			return nil, attr, fs.ErrPermission
		case err == nil && attr.Vanished: // the system took it to exist, and dropped O_CREATE
			flags |= os.O_CREATE
		case err == nil && flags&os.O_EXCL != 0: // WinFsp leaves this check to us
			return nil, attr, fs.ErrExist
		}
	}
	var err error
	if h.file, err = c.tree.OpenFile(name, flags&^os.O_APPEND); err != nil {
		return nil, vfs.Attr{}, err
	}
	attr, err := h.file.Attr()
	if err != nil {
		return nil, attr, errors.Join(err, h.file.Close())
	}
	h.version = attr.Version
	h.saving.Store(flags&(os.O_CREATE|os.O_TRUNC) != 0)
	if flags&os.O_EXCL != 0 {
		h.copy = c.callers.createdFile(who, name)
	}
	c.handles.add(h, name)
	return h, attr, nil
}

func (c *core) release(h *handle) error {
	c.handles.remove(h)
	return h.file.Close()
}

func (c *core) mkdir(who caller, name string) error {
	if isReserved(name) {
		return fs.ErrPermission
	}
	if attr, err := c.lookup(who, name); err == nil && !attr.Vanished {
		return fs.ErrExist
	}
	if err := c.tree.Mkdir(name); err != nil {
		return err
	}
	c.callers.createdDir(who, name)
	return nil
}

func isReserved(name string) bool {
	name = fold(name)
	return slices.Contains(reservedNames, name) || path.Dir(name) == "." && strings.HasPrefix(name, ".trash-")
}

// remove removes a file or an empty folder. Its open handles go by the name left from then on.
func (c *core) remove(who caller, name, left string) error {
	if err := c.tree.Remove(name); err != nil {
		return err
	}
	c.callers.removed(who, name)
	c.handles.rename(name, left)
	return nil
}

func (c *core) rename(who caller, from, to string) error {
	if isReserved(to) {
		return fs.ErrPermission
	}
	if err := c.tree.Rename(from, to); err != nil {
		return err
	}
	c.callers.removed(who, from)
	c.handles.rename(from, to)
	return nil
}

// truncate sets the size of a file that no handle is given for.
func (c *core) truncate(who caller, name string, size int64) error {
	flags := os.O_WRONLY
	if size == 0 {
		flags |= os.O_TRUNC // spares a decode
	}
	h, _, err := c.open(who, name, flags)
	if err != nil {
		return err
	}
	return errors.Join(h.truncate(size), c.release(h))
}

// space returns the size and the free room of the disk that takes the edits, in blocks.
func (c *core) space() (total, free uint64) {
	dir := c.overlay
	if c.readOnly() {
		dir = os.TempDir()
	}
	total, free, err := diskSpace(dir)
	for err != nil && dir != filepath.Dir(dir) { // the overlay may be made only at the first edit
		dir = filepath.Dir(dir)
		total, free, err = diskSpace(dir)
	}
	if c.readOnly() {
		free = 0
	}
	return total / blockSize, free / blockSize
}

// inodeNumber is the same for every spelling of a path, so that cp and mv can tell a file from itself.
func inodeNumber(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(fold(name)))
	return hash.Sum64()>>1 | 1
}

// modTime gives 1970 for a file with no time, since systems cannot hold the year 1.
func modTime(attr vfs.Attr) time.Time {
	if attr.ModTime.IsZero() {
		return time.Unix(0, 0)
	}
	return attr.ModTime
}
