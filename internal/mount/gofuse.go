//go:build linux && !cgofuse

package mount

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"xfmount/vfs"
)

// longTimeout is for what the kernel may keep until it is told otherwise.
const longTimeout = time.Hour

// goFuse adapts the core to go-fuse's raw API.
//
// The kernel must look a file's name up at each use. That look-up brings fresh
// attributes, lets each process have its own view, and spares us notifications,
// which deadlock when sent from within a request. The names of folders are
// cached: one that has gone answers ESTALE, and the kernel then looks again.
type goFuse struct {
	fuse.RawFileSystem
	core   *core
	nodes  *nodeTable
	server *fuse.Server
	owner  fuse.Owner
	// listings maps the handle of an open folder to its *listing.
	listings sync.Map
	lastDir  atomic.Uint64
}

func serve(c *core, point string, options Options) (session, error) {
	g := &goFuse{
		RawFileSystem: fuse.NewDefaultRawFileSystem(),
		core:          c,
		nodes:         newNodeTable(),
		owner:         fuse.Owner{Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid())},
	}
	settings := &fuse.MountOptions{
		Name:               fileSystemName,
		FsName:             options.Name,
		DirectMountStrict:  mayMount(),
		MaxBackground:      32,
		DisableXAttrs:      true,
		DisableReadDirPlus: true,
		ExtraCapabilities:  fuse.CAP_ATOMIC_O_TRUNC,
		Logger:             slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		PanicHandler:       func(cause any) fuse.Status { logPanic(cause); return fuse.EIO },
	}
	if c.readOnly() {
		settings.Options = []string{"ro"}
	}
	server, err := fuse.NewServer(g, point, settings)
	if err != nil {
		return session{}, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		server.Serve()
	}()
	go g.trimNodes(ended)
	if err := server.WaitMount(); err != nil {
		return session{}, errors.Join(err, detach(point))
	}
	return session{detach: func() error { return detach(point) }, ended: ended}, nil
}

func (g *goFuse) Init(server *fuse.Server) { g.server = server }

// trimNodes keeps the node table small by making the kernel forget old names.
func (g *goFuse) trimNodes(ended <-chan struct{}) {
	for {
		select {
		case <-ended:
			return
		case <-g.nodes.crowded:
			for _, old := range g.nodes.surplus() {
				g.server.EntryNotify(old.parent, old.name)
			}
		}
	}
}

func (g *goFuse) run(request func() error) fuse.Status { return fuse.Status(g.core.run(request)) }

// inFolder serves a request about a name in the folder that header gives.
func (g *goFuse) inFolder(header *fuse.InHeader, base string, request func(parent *node, name string) error) fuse.Status {
	return g.run(func() error {
		parent, name, err := g.child(header.NodeId, base)
		if err != nil {
			return err
		}
		return request(parent, name)
	})
}

func (g *goFuse) child(id uint64, base string) (parent *node, name string, err error) {
	parent, dir, _ := g.nodes.find(id)
	switch {
	case len(base) > maxNameLength:
		return nil, "", syscall.ENAMETOOLONG
	case dir == unnamed:
		return nil, "", syscall.ESTALE
	case dir == ".":
		return parent, base, nil
	}
	return parent, dir + "/" + base, nil
}

// orStale makes the kernel look again at a node whose name has gone.
func orStale(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return syscall.ESTALE
	}
	return err
}

func (g *goFuse) fill(out *fuse.Attr, attr vfs.Attr) {
	*out = fuse.Attr{
		Ino:     inodeNumber(attr.Path),
		Mode:    fileMode(attr),
		Size:    uint64(attr.Size),
		Blocks:  uint64(attr.Size+511) / 512,
		Blksize: readSize,
		Nlink:   1,
		Owner:   g.owner,
	}
	modified := modTime(attr)
	out.SetTimes(&modified, &modified, &modified)
}

func fileMode(attr vfs.Attr) uint32 {
	if attr.IsDir {
		return syscall.S_IFDIR | 0o755
	}
	return syscall.S_IFREG | 0o644
}

func attrTimeout(attr vfs.Attr) time.Duration {
	if attr.IsDir || attr.Estimated || attr.Volatile || attr.Vanished {
		return 0
	}
	return longTimeout
}

func (g *goFuse) enter(parent *node, base string, attr vfs.Attr, out *fuse.EntryOut) *node {
	n := g.nodes.enter(parent, base, attr)
	out.NodeId = n.id
	g.fill(&out.Attr, attr)
	out.SetAttrTimeout(attrTimeout(attr))
	if attr.IsDir && attr.Origin == "" && !attr.Vanished && base == path.Base(attr.Path) {
		out.SetEntryTimeout(longTimeout)
	}
	return n
}

func (g *goFuse) Lookup(_ <-chan struct{}, in *fuse.InHeader, base string, out *fuse.EntryOut) fuse.Status {
	return g.inFolder(in, base, func(parent *node, name string) error {
		attr, err := g.core.lookup(caller(in.Pid), eitherSlash(name))
		if err == nil {
			g.enter(parent, base, attr, out)
		}
		return err
	})
}

func (g *goFuse) Forget(id, lookups uint64) { g.nodes.forget(id, lookups) }

// present fails for a vanished name, unless who looks at files before it removes them.
func present(who caller, attr vfs.Attr) error {
	if attr.Vanished && !who.is(moves|manages) {
		return fs.ErrNotExist
	}
	return nil
}

func (g *goFuse) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return g.run(func() error { return g.describe(&in.InHeader, out) })
}

// describe gives the attributes of a node: those of its open file, if it has one.
func (g *goFuse) describe(in *fuse.InHeader, out *fuse.AttrOut) error {
	attr, err := g.nodeAttr(caller(in.Pid), in.NodeId)
	if err == nil {
		g.fill(&out.Attr, attr)
		out.SetTimeout(attrTimeout(attr))
	}
	return err
}

func (g *goFuse) nodeAttr(who caller, id uint64) (vfs.Attr, error) {
	for {
		n, name, open := g.nodes.find(id)
		if open != nil {
			return open.file.Attr()
		}
		if attr, err := g.statNode(who, n, name); err != nil || g.nodes.tell(n, attr) {
			return attr, err
		}
	}
}

func (g *goFuse) statNode(who caller, n *node, name string) (vfs.Attr, error) {
	if name == unnamed {
		return vfs.Attr{}, syscall.ESTALE
	}
	attr, err := g.core.stat(who, name)
	switch {
	case err != nil:
		return attr, orStale(err)
	case attr.IsDir != n.isDir:
		return attr, syscall.ESTALE
	}
	return attr, present(who, attr)
}

// SetAttr takes sizes and times. Modes and owners are accepted and ignored.
func (g *goFuse) SetAttr(_ <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	return g.run(func() error {
		_, name, open := g.nodes.find(in.NodeId)
		size, resizes := in.GetSize()
		id, byHandle := in.GetFh()
		modified, setsTime := in.GetMTime()
		var err error
		switch {
		case resizes && byHandle:
			err = g.core.handles.use(id, func(h *handle) error { return h.truncate(int64(size)) })
		case resizes:
			err = g.core.truncate(caller(in.Pid), name, int64(size))
		case setsTime && (open == nil || g.core.handles.hasName(open)):
			err = g.core.tree.Chtimes(name, modified)
		}
		if err != nil {
			return err
		}
		return g.describe(&in.InHeader, out)
	})
}

// hasName reports whether an open file has been neither removed nor replaced.
func (t *handleTable) hasName(h *handle) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return h.name != unnamed
}

func (g *goFuse) Access(_ <-chan struct{}, in *fuse.AccessIn) fuse.Status {
	return g.run(func() error {
		_, name, _ := g.nodes.find(in.NodeId)
		if name == unnamed {
			return syscall.ESTALE
		}
		attr, err := g.core.lookup(caller(in.Pid), name)
		if err != nil {
			return orStale(err)
		}
		if in.Mask&unix.X_OK != 0 && !attr.IsDir {
			return fs.ErrPermission
		}
		return present(caller(in.Pid), attr)
	})
}

func (g *goFuse) Mkdir(_ <-chan struct{}, in *fuse.MkdirIn, base string, out *fuse.EntryOut) fuse.Status {
	return g.inFolder(&in.InHeader, base, func(parent *node, name string) error {
		if err := g.core.mkdir(caller(in.Pid), name); err != nil {
			return err
		}
		attr, err := g.core.tree.Peek(name)
		if err == nil {
			g.nodes.remove(parent, base)
			g.enter(parent, base, attr, out)
		}
		return err
	})
}

func (g *goFuse) Unlink(_ <-chan struct{}, in *fuse.InHeader, base string) fuse.Status {
	return g.inFolder(in, base, func(parent *node, name string) error {
		err := g.core.remove(caller(in.Pid), name, unnamed)
		if err == nil {
			g.nodes.remove(parent, base)
		}
		return err
	})
}

func (g *goFuse) Rmdir(cancel <-chan struct{}, in *fuse.InHeader, base string) fuse.Status {
	return g.Unlink(cancel, in, base)
}

func (g *goFuse) Rename(_ <-chan struct{}, in *fuse.RenameIn, base, newBase string) fuse.Status {
	if in.Flags&^unix.RENAME_NOREPLACE != 0 { // the kernel has checked that one itself
		return fuse.EINVAL
	}
	return g.inFolder(&in.InHeader, base, func(parent *node, name string) error {
		newParent, newName, err := g.child(in.Newdir, newBase)
		if err == nil {
			err = g.core.rename(caller(in.Pid), name, newName)
		}
		if err == nil {
			g.nodes.rename(parent, base, newParent, newBase)
		}
		return err
	})
}

// Link and Symlink fail as on other file systems without links, so that programs copy instead.
func (g *goFuse) Link(<-chan struct{}, *fuse.LinkIn, string, *fuse.EntryOut) fuse.Status {
	return fuse.EPERM
}

func (g *goFuse) Symlink(<-chan struct{}, *fuse.InHeader, string, string, *fuse.EntryOut) fuse.Status {
	return fuse.EPERM
}

func (g *goFuse) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	total, free := g.core.space()
	*out = fuse.StatfsOut{Bsize: blockSize, Frsize: blockSize, NameLen: maxNameLength, Blocks: total, Bfree: free, Bavail: free}
	return fuse.OK
}
