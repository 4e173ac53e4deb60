//go:build windows || (darwin && cgo) || (linux && cgofuse)

package mount

import (
	"io/fs"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/winfsp/cgofuse/fuse"

	"xfmount/vfs"
)

// noHandle is what cgofuse passes when a request is not about an open file.
const noHandle = ^uint64(0)

// cgoFuse adapts the core to cgofuse, which names files by their paths.
type cgoFuse struct {
	fuse.FileSystemBase
	core *core
	// windows selects WinFsp's ways. It is a field so that any system can test them.
	windows bool
	// caller returns who made the request under way.
	caller func() caller
	// started is called when the system has connected.
	started func()
	pages   *pageCache
}

func newCgoFuse(c *core, windows bool) *cgoFuse {
	return &cgoFuse{core: c, windows: windows, caller: contextCaller, pages: newPageCache()}
}

// contextCaller is nobody on Windows for all requests but those that open, create or rename.
func contextCaller() caller {
	_, _, pid := fuse.Getcontext()
	return max(caller(int32(pid)), nobody)
}

// fuseCodes translates errors, whose numbers cgofuse has its own of on Windows.
var fuseCodes = map[syscall.Errno]int{
	0:                    0,
	syscall.EACCES:       fuse.EACCES,
	syscall.EBADF:        fuse.EBADF,
	syscall.EEXIST:       fuse.EEXIST,
	syscall.EFBIG:        fuse.EFBIG,
	syscall.EINVAL:       fuse.EINVAL,
	syscall.EIO:          fuse.EIO,
	syscall.EISDIR:       fuse.EISDIR,
	syscall.ENAMETOOLONG: fuse.ENAMETOOLONG,
	syscall.ENOENT:       fuse.ENOENT,
	syscall.ENOSPC:       fuse.ENOSPC,
	syscall.ENOTCONN:     fuse.ENOTCONN,
	syscall.ENOTDIR:      fuse.ENOTDIR,
	syscall.ENOTEMPTY:    fuse.ENOTEMPTY,
	syscall.EROFS:        fuse.EROFS,
	syscall.ESTALE:       int(syscall.ESTALE), // only on Linux
}

func (f *cgoFuse) run(request func() error) int { return -fuseCodes[f.core.run(request)] }

// name turns the system's path into the tree's.
func (f *cgoFuse) name(systemPath string) string {
	name := strings.Trim(systemPath, "/")
	switch {
	case name == "":
		return "."
	case f.windows:
		return mapNames(name, unescapeWindows)
	}
	return eitherSlash(name)
}

// systemPath is the inverse of name.
func (f *cgoFuse) systemPath(name string) string {
	switch {
	case name == ".":
		return "/"
	case f.windows:
		name = mapNames(name, escapeWindows)
	}
	return "/" + name
}

func (f *cgoFuse) Init() { f.started() }

func (f *cgoFuse) Statfs(_ string, out *fuse.Statfs_t) int {
	total, free := f.core.space()
	*out = fuse.Statfs_t{Bsize: blockSize, Frsize: blockSize, Namemax: maxNameLength, Blocks: total, Bfree: free, Bavail: free}
	return 0
}

func (f *cgoFuse) fill(out *fuse.Stat_t, attr vfs.Attr) {
	modified := fuse.NewTimespec(modTime(attr))
	*out = fuse.Stat_t{
		Ino:  inodeNumber(attr.Path),
		Mode: fuse.S_IFREG | 0o644, Nlink: 1,
		Size: attr.Size, Blocks: (attr.Size + 511) / 512, Blksize: readSize,
		Atim: modified, Mtim: modified, Ctim: modified, Birthtim: modified,
	}
	if attr.IsDir {
		out.Mode = fuse.S_IFDIR | 0o755
	}
	if f.windows { // WinFsp makes access lists of the mode
		out.Mode |= 0o022
	}
}

// Getattr is exact on Windows for every caller: it comes before each Open, and
// the driver keeps that size for as long as the file is open.
func (f *cgoFuse) Getattr(systemPath string, out *fuse.Stat_t, id uint64) int {
	return f.run(func() (err error) {
		var attr vfs.Attr
		name := f.name(systemPath)
		if id == noHandle && isHidden(name) {
			id = f.openAs(name).id
		}
		if f.core.handles.use(id, func(h *handle) error { attr, err = h.file.Attr(); return nil }) != nil {
			attr, err = f.core.stat(f.caller(), name)
		}
		if err == nil {
			f.fill(out, attr)
		}
		return err
	})
}

// Getpath gives the true letter case, since Windows may ask in upper case.
func (f *cgoFuse) Getpath(systemPath string, _ uint64) (code int, truePath string) {
	truePath = systemPath
	code = f.run(func() error {
		name := f.name(systemPath)
		attr, err := f.core.tree.Peek(name)
		if err == nil && strings.EqualFold(attr.Path, name) { // an alias keeps its own name
			truePath = f.systemPath(attr.Path)
		}
		return err
	})
	return code, truePath
}

// Access is also how a delete is refused on Windows, which drops the result of Unlink.
func (f *cgoFuse) Access(systemPath string, mask uint32) int {
	return f.run(func() error {
		name := f.name(systemPath)
		if mask&fuse.DELETE_OK != 0 {
			return f.core.tree.CanRemove(name)
		}
		attr, err := f.core.lookup(f.caller(), name)
		if err == nil && mask&fuse.X_OK != 0 && !attr.IsDir {
			return fs.ErrPermission
		}
		return err
	})
}

// Opendir gives no handle: the number would come back in Getattr, as if it were a file's.
func (f *cgoFuse) Opendir(systemPath string) (int, uint64) {
	return f.run(func() error {
		_, err := f.core.lookup(f.caller(), f.name(systemPath))
		return err
	}), noHandle
}

// Readdir gives every entry its attributes, with estimated sizes, or WinFsp would ask for the exact ones.
func (f *cgoFuse) Readdir(systemPath string, add func(string, *fuse.Stat_t, int64) bool, _ int64, _ uint64) int {
	return f.run(func() error {
		dir := f.name(systemPath)
		self, err := f.core.tree.Peek(dir)
		if err != nil {
			return err
		}
		entries, err := f.core.list(dir)
		if err != nil {
			return err
		}
		var stat fuse.Stat_t
		f.fill(&stat, self)
		if !add(".", &stat, 0) || !add("..", &stat, 0) {
			return nil
		}
		for _, attr := range entries {
			base := path.Base(attr.Path)
			if f.windows {
				base = escapeWindows(base)
			}
			if f.fill(&stat, attr); !add(base, &stat, 0) {
				break
			}
		}
		return nil
	})
}

func (f *cgoFuse) Mkdir(systemPath string, _ uint32) int {
	return f.run(func() error { return f.core.mkdir(f.caller(), f.name(systemPath)) })
}

// isHidden tells the names that libfuse gives to open files in place of removing
// them. The tree never sees those: its open files need no name.
func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".fuse_hidden") }

// openAs returns the newest handle that is open under name, or an empty one.
func (f *cgoFuse) openAs(name string) *handle {
	newest := new(handle)
	for _, h := range f.core.handles.named(name) {
		if h.id > newest.id {
			newest = h
		}
	}
	return newest
}

func (f *cgoFuse) Unlink(systemPath string) int {
	return f.run(func() error {
		name, who := f.name(systemPath), f.caller()
		if isHidden(name) {
			return nil
		}
		if who == nobody { // Windows deletes a file as its handle closes
			who = f.openAs(name).opener
		}
		return f.core.remove(who, name, unnamed)
	})
}

func (f *cgoFuse) Rmdir(systemPath string) int { return f.Unlink(systemPath) }

func (f *cgoFuse) Rename(fromPath, toPath string) int {
	return f.run(func() error {
		from, to := f.name(fromPath), f.name(toPath)
		if isHidden(to) {
			return f.core.remove(f.caller(), from, to)
		}
		f.pages.versions.Purge() // pages move with their files
		return f.core.rename(f.caller(), from, to)
	})
}

func (f *cgoFuse) Utimens(systemPath string, times []fuse.Timespec) int {
	return f.run(func() error {
		name, modified := f.name(systemPath), times[1].Time()
		switch {
		case isHidden(name) || times[1].Nsec == fuse.UTIME_OMIT:
			return nil
		case times[1].Nsec == fuse.UTIME_NOW:
			modified = time.Now()
		}
		return f.core.tree.Chtimes(name, modified)
	})
}

func (f *cgoFuse) Chmod(string, uint32) int         { return 0 }
func (f *cgoFuse) Chown(string, uint32, uint32) int { return 0 }

// Link and Symlink fail as on other file systems without links, so that programs copy instead.
func (f *cgoFuse) Link(string, string) int    { return -fuse.EPERM }
func (f *cgoFuse) Symlink(string, string) int { return -fuse.EPERM }
