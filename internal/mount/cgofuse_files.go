//go:build windows || (darwin && cgo) || (linux && cgofuse)

package mount

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/winfsp/cgofuse/fuse"
)

// osFlags translates open flags, which have other values on Windows.
func osFlags(fuseFlags int) int {
	var flags int
	switch fuseFlags & fuse.O_ACCMODE {
	case fuse.O_WRONLY:
		flags = os.O_WRONLY
	case fuse.O_RDWR:
		flags = os.O_RDWR
	}
	for theirs, ours := range map[int]int{
		fuse.O_APPEND: os.O_APPEND, fuse.O_CREAT: os.O_CREATE, fuse.O_EXCL: os.O_EXCL, fuse.O_TRUNC: os.O_TRUNC,
	} {
		if fuseFlags&theirs != 0 {
			flags |= ours
		}
	}
	return flags
}

// pageCache knows which version of a file the system has cached. A system that
// works by paths has one cache for all who have a file open, whenever they opened it.
type pageCache struct {
	// versions is by the name as it was spelled: each spelling has pages of its own.
	versions *lru.Cache[string, uint64]
	// opening orders the opens of one name.
	opening [64]sync.Mutex
}

func newPageCache() *pageCache {
	const remembered = 4096
	versions, _ := lru.New[string, uint64](remembered) // fails only for a size below 1
	return &pageCache{versions: versions}
}

func (t *handleTable) named(name string) []*handle {
	return t.matching(func(h *handle) bool { return strings.EqualFold(h.name, name) })
}

func (f *cgoFuse) CreateEx(systemPath string, _ uint32, info *fuse.FileInfo_t) int {
	return f.run(func() error { return f.open(f.name(systemPath), osFlags(info.Flags)|os.O_CREATE, info) })
}

func (f *cgoFuse) OpenEx(systemPath string, info *fuse.FileInfo_t) int {
	return f.run(func() error {
		err := f.open(f.name(systemPath), osFlags(info.Flags), info)
		if errors.Is(err, fs.ErrNotExist) && runtime.GOOS == "linux" && !f.windows {
			return syscall.ESTALE // the kernel had the name cached: it looks again, and may then create it
		}
		return err
	})
}

func (f *cgoFuse) open(name string, flags int, info *fuse.FileInfo_t) error {
	order := &f.pages.opening[inodeNumber(name)>>1%uint64(len(f.pages.opening))]
	order.Lock()
	defer order.Unlock()
	who := f.caller()
	if flags&os.O_CREATE == 0 {
		if _, err := f.core.lookup(who, name); err != nil {
			return err
		}
	}
	if f.windows {
		flags &^= os.O_APPEND // WinFsp gives the right offset, also for the pages it writes back
	}
	h, attr, err := f.core.open(who, name, flags)
	if err != nil {
		return err
	}
	cached, known := f.pages.versions.Get(name)
	info.Fh, info.DirectIo = h.id, h.appends()
	info.KeepCache = known && cached == attr.Version && !attr.Volatile && !h.writable()
	if !info.KeepCache {
		f.pages.versions.Remove(name)
	}
	for _, other := range f.core.handles.named(name) {
		if other != h && !other.writable() && (other.version != attr.Version || attr.Volatile) {
			f.renew(other, name)
		}
	}
	return nil
}

// renew gives the new content to one who opened name earlier, as if it had been
// overwritten. Its reads would otherwise put old bytes into the shared cache.
func (f *cgoFuse) renew(h *handle, name string) {
	file, err := f.core.tree.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return
	}
	h.mu.Lock()
	if slices.Contains(f.core.handles.named(name), h) { // not closed meanwhile
		file, h.file = h.file, file
	}
	h.mu.Unlock()
	file.Close()
}

// Release notes the version in the cache. An open could not: the system drops
// the old pages after our reply, and a second open could get in before.
func (f *cgoFuse) Release(systemPath string, id uint64) int {
	return f.withFile(id, func(h *handle) error {
		name := f.name(systemPath)
		attr, err := h.file.Attr()
		last := slices.Equal(f.core.handles.named(name), []*handle{h})
		if last && err == nil && !h.writable() && attr.Version == h.version {
			f.pages.versions.Add(name, h.version)
		}
		return f.core.release(h)
	})
}

func (f *cgoFuse) withFile(id uint64, request func(*handle) error) int {
	return f.run(func() error { return f.core.handles.use(id, request) })
}

// transfer returns the count of a read or write, or its negative error code.
func (f *cgoFuse) transfer(id uint64, request func(*handle) (int, error)) int {
	var n int
	if code := f.withFile(id, func(h *handle) (err error) { n, err = request(h); return err }); code != 0 {
		return code
	}
	return n
}

func (f *cgoFuse) Read(_ string, p []byte, offset int64, id uint64) int {
	return f.transfer(id, func(h *handle) (int, error) { return h.read(p, offset) })
}

func (f *cgoFuse) Write(_ string, p []byte, offset int64, id uint64) int {
	return f.transfer(id, func(h *handle) (int, error) { return h.write(p, offset) })
}

func (f *cgoFuse) Truncate(systemPath string, size int64, id uint64) int {
	if id == noHandle {
		return f.run(func() error { return f.core.truncate(f.caller(), f.name(systemPath), size) })
	}
	return f.withFile(id, func(h *handle) error { return h.truncate(size) })
}

func (f *cgoFuse) Flush(_ string, id uint64) int { return f.withFile(id, (*handle).flush) }

func (f *cgoFuse) Fsync(_ string, _ bool, id uint64) int {
	return f.withFile(id, func(h *handle) error { return h.file.Sync() })
}
