//go:build linux && !cgofuse

package mount

import (
	"errors"
	"os"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"xfmount/vfs"
)

// openFlags are the flags that mean something to the tree.
const openFlags = syscall.O_ACCMODE | os.O_CREATE | os.O_EXCL | os.O_TRUNC | os.O_APPEND

func (g *goFuse) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	return g.run(func() error {
		n, name, _ := g.nodes.find(in.NodeId)
		if name == unnamed {
			return syscall.ESTALE
		}
		h, attr, err := g.core.open(caller(in.Pid), name, int(in.Flags)&openFlags)
		if err != nil {
			return orStale(err)
		}
		if err := present(caller(in.Pid), attr); err != nil && !h.writable() {
			return errors.Join(err, g.core.release(h))
		}
		g.attach(n, h, attr, out)
		return nil
	})
}

func (g *goFuse) Create(_ <-chan struct{}, in *fuse.CreateIn, base string, out *fuse.CreateOut) fuse.Status {
	return g.inFolder(&in.InHeader, base, func(parent *node, name string) error {
		h, attr, err := g.core.open(caller(in.Pid), name, int(in.Flags)&openFlags|os.O_CREATE)
		if err == nil {
			g.nodes.remove(parent, base) // others may have a derived file of that name open
			g.attach(g.enter(parent, base, attr, &out.EntryOut), h, attr, &out.OpenOut)
		}
		return err
	})
}

func (g *goFuse) attach(n *node, h *handle, attr vfs.Attr, out *fuse.OpenOut) {
	cache := g.nodes.opened(n, h, attr)
	if cache == dropCache {
		g.server.InodeNotify(n.id, -1, 0) // attributes alone, which cannot block
	}
	out.Fh = h.id
	switch {
	case cache == bypassCache || h.appends():
		out.OpenFlags = fuse.FOPEN_DIRECT_IO
	case cache == keepCache:
		out.OpenFlags = fuse.FOPEN_KEEP_CACHE
	}
	if !h.writable() {
		out.OpenFlags |= fuse.FOPEN_NOFLUSH
	}
}

func (g *goFuse) withFile(id uint64, request func(*handle) error) fuse.Status {
	return g.run(func() error { return g.core.handles.use(id, request) })
}

func (g *goFuse) Read(_ <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	var n int
	status := g.withFile(in.Fh, func(h *handle) (err error) {
		n, err = h.read(buf[:in.Size], int64(in.Offset))
		return err
	})
	return fuse.ReadResultData(buf[:n]), status
}

func (g *goFuse) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	var n int
	status := g.withFile(in.Fh, func(h *handle) (err error) {
		n, err = h.write(data, int64(in.Offset))
		return err
	})
	return uint32(n), status
}

func (g *goFuse) Flush(_ <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	return g.withFile(in.Fh, (*handle).flush)
}

func (g *goFuse) Fsync(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	return g.withFile(in.Fh, func(h *handle) error { return h.file.Sync() })
}

func (g *goFuse) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	g.withFile(in.Fh, func(h *handle) error {
		g.nodes.closed(in.NodeId, h)
		return g.core.release(h)
	})
}
