//go:build linux && !cgofuse

package mount

import (
	"io/fs"
	"path"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"xfmount/vfs"
)

// listing is an open folder. The kernel sends its requests one at a time.
type listing struct {
	entries []vfs.Attr
	dir     string
}

func (g *goFuse) OpenDir(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	return g.run(func() error {
		n, name, _ := g.nodes.find(in.NodeId)
		if _, err := g.statNode(caller(in.Pid), n, name); err != nil {
			return err
		}
		out.Fh = g.lastDir.Add(1)
		g.listings.Store(out.Fh, new(listing))
		return nil
	})
}

func (g *goFuse) ReadDir(_ <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return g.run(func() (err error) {
		found, _ := g.listings.Load(in.Fh)
		list := found.(*listing)
		if in.Offset == 0 {
			if _, list.dir, _ = g.nodes.find(in.NodeId); list.dir == unnamed {
				return fs.ErrNotExist
			}
			if list.entries, err = g.core.list(list.dir); err != nil {
				return err
			}
		}
		for i := int(in.Offset); i < 2+len(list.entries) && out.AddDirEntry(list.entry(i)); {
			i++
		}
		return nil
	})
}

func (l *listing) entry(i int) fuse.DirEntry {
	switch i {
	case 0:
		return fuse.DirEntry{Name: ".", Mode: syscall.S_IFDIR, Ino: inodeNumber(l.dir)}
	case 1:
		return fuse.DirEntry{Name: "..", Mode: syscall.S_IFDIR, Ino: inodeNumber(path.Dir(l.dir))}
	}
	attr := &l.entries[i-2]
	return fuse.DirEntry{Name: path.Base(attr.Path), Mode: fileMode(*attr), Ino: inodeNumber(attr.Path)}
}

func (g *goFuse) ReleaseDir(in *fuse.ReleaseIn) { g.listings.Delete(in.Fh) }

func (g *goFuse) FsyncDir(<-chan struct{}, *fuse.FsyncIn) fuse.Status { return fuse.OK }
