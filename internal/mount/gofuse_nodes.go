//go:build linux && !cgofuse

package mount

import (
	"slices"
	"strings"
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"

	"xfmount/vfs"
)

// maxNodes is how many files the kernel may remember before it is
// asked to forget the oldest. Left alone it keeps every name that a walk
// of the whole game touches, and so would this table.
const maxNodes = 50_000

// node is an inode of the kernel. Its table's lock guards the fields that change.
type node struct {
	id    uint64
	isDir bool
	// parent is nil for the root, and for a folder that has been removed.
	parent  *node
	name    string
	lookups uint64
	// version is the content that the kernel's attributes and pages belong to.
	version uint64
	cached  cacheState
	open    []*handle
}

// cacheState says whether what the kernel has cached of a node is of the node's version.
type cacheState uint8

const (
	cacheCurrent cacheState = iota
	cacheStale
	// cacheDropping lasts from an open that drops the cache until all have closed the
	// file. The kernel drops it after our reply, and a second open could get in before.
	cacheDropping
)

// current returns the open file that speaks for the node: a writer if there is one.
func (n *node) current() *handle {
	if i := slices.IndexFunc(n.open, (*handle).writable); i >= 0 {
		return n.open[i]
	}
	if len(n.open) > 0 {
		return n.open[0]
	}
	return nil
}

// holdsOldContent reports whether programs have a content open that attr no longer describes.
func (n *node) holdsOldContent(attr vfs.Attr) bool {
	switch h := n.current(); {
	case h == nil || h.saving.Load():
		return false
	case attr.Estimated || attr.Volatile:
		return true
	case h.writable():
		written, err := h.file.Attr()
		return err != nil || written.Version != attr.Version
	}
	return attr.Version != n.version
}

type nodeKey struct {
	parent *node
	folded string
}

type nodeTable struct {
	mu     sync.Mutex
	byID   map[uint64]*node
	byName map[nodeKey]*node
	lastID uint64
	// files counts the nodes that are not folders.
	files int
	// crowded gets a value when the kernel should forget some.
	crowded chan struct{}
}

func newNodeTable() *nodeTable {
	return &nodeTable{
		byID:    map[uint64]*node{fuse.FUSE_ROOT_ID: {id: fuse.FUSE_ROOT_ID, isDir: true}},
		byName:  map[nodeKey]*node{},
		lastID:  fuse.FUSE_ROOT_ID,
		crowded: make(chan struct{}, 1),
	}
}

// find returns a node, its path (or unnamed) and its current open file, if any.
func (t *nodeTable) find(id uint64) (n *node, name string, open *handle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n = t.byID[id]
	return n, n.path(), n.current()
}

func (n *node) path() string {
	if n.id == fuse.FUSE_ROOT_ID {
		return "."
	}
	parts := make([]string, 0, 16)
	for ; n.id != fuse.FUSE_ROOT_ID; n = n.parent {
		if n.parent == nil {
			return unnamed
		}
		parts = append(parts, n.name)
	}
	slices.Reverse(parts)
	return eitherSlash(strings.Join(parts, "/"))
}

// enter counts a look-up of name. When a file has changed under its readers,
// the name gets a new node, so that their size and pages stay their own.
func (t *nodeTable) enter(parent *node, name string, attr vfs.Attr) *node {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := nodeKey{parent, fold(name)}
	n := t.byName[key]
	if n != nil && (n.isDir != attr.IsDir || n.holdsOldContent(attr)) {
		t.unname(n)
		n = nil
	}
	if n == nil {
		t.lastID++
		n = &node{id: t.lastID, isDir: attr.IsDir, parent: parent, name: name, version: attr.Version}
		t.byID[n.id], t.byName[key] = n, n
		t.count(n, 1)
	}
	n.lookups++
	n.told(attr)
	return n
}

func (t *nodeTable) count(n *node, change int) {
	if n.isDir {
		return
	}
	if t.files += change; change > 0 && t.files > maxNodes {
		select {
		case t.crowded <- struct{}{}:
		default:
		}
	}
}

func (n *node) told(attr vfs.Attr) {
	if attr.Version != n.version {
		n.version, n.cached = attr.Version, cacheStale
	}
}

// tell notes that the kernel is being given the attributes of a node's name.
// It refuses if the node has been opened meanwhile, perhaps on other content.
func (t *nodeTable) tell(n *node, attr vfs.Attr) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(n.open) > 0 {
		return false
	}
	n.told(attr)
	return true
}

// caching is what an open does with the kernel's cache.
type caching int

const (
	keepCache caching = iota
	dropCache
	// bypassCache is for a file that changed between look-up and open, while others read it.
	bypassCache
)

// opened adds an open file to a node.
func (t *nodeTable) opened(n *node, h *handle, attr vfs.Attr) caching {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !h.writable() && n.holdsOldContent(attr) {
		return bypassCache
	}
	n.told(attr)
	n.open = append(n.open, h)
	current := n.cached == cacheCurrent && !attr.Volatile
	if h.writable() {
		n.cached = cacheStale
	} else if !current && len(n.open) == 1 {
		n.cached = cacheDropping
	}
	if current {
		return keepCache
	}
	return dropCache
}

func (t *nodeTable) closed(id uint64, h *handle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := t.byID[id]; n != nil {
		n.open = slices.DeleteFunc(n.open, func(other *handle) bool { return other == h })
		if len(n.open) == 0 && n.cached == cacheDropping {
			n.cached = cacheCurrent
		}
	}
}

// unname takes a node out of its folder. A file keeps its path, for a program
// that has just looked it up and is about to open whatever is there.
func (t *nodeTable) unname(n *node) {
	if n == nil {
		return
	}
	if key := (nodeKey{n.parent, fold(n.name)}); t.byName[key] == n {
		delete(t.byName, key)
	}
	if n.isDir {
		n.parent = nil
	}
}

func (t *nodeTable) remove(parent *node, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unname(t.byName[nodeKey{parent, fold(name)}])
}

func (t *nodeTable) rename(parent *node, name string, newParent *node, newName string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n, key := t.byName[nodeKey{parent, fold(name)}], nodeKey{newParent, fold(newName)}
	t.unname(n)
	t.unname(t.byName[key])
	if n != nil {
		n.parent, n.name, t.byName[key] = newParent, newName, n
	}
}

func (t *nodeTable) forget(id, lookups uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.byID[id]
	if n == nil || id == fuse.FUSE_ROOT_ID {
		return
	}
	if n.lookups -= lookups; n.lookups == 0 {
		t.unname(n)
		delete(t.byID, id)
		t.count(n, -1)
	}
}

// dentry is a name in one of the kernel's folders.
type dentry struct {
	parent uint64
	name   string
}

// surplus returns the files that are not open and not among the newest, if there are too many.
func (t *nodeTable) surplus() (names []dentry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files <= maxNodes {
		return nil
	}
	for _, n := range t.byName {
		if !n.isDir && len(n.open) == 0 && n.id+maxNodes/2 < t.lastID {
			names = append(names, dentry{n.parent.id, n.name})
		}
	}
	return names
}
