package vfs

import (
	"errors"
	"io"
	"log/slog"
	"path"
	"sync"

	"xfmount/internal/overlay"
)

// headSize is how much of a file a Packer sees to tell whether it is a resource.
const headSize = 16

// written is a file that the user wrote: a resource, a saved sibling, or neither.
// It changes under the gate or its history's lock, and mu.
type written struct {
	node *overlay.Node
	role
	writers int  // open Files that have written to it
	dirty   bool // it has been written since it was last flushed or closed

	// For a saved sibling.
	pending     bool   // it has not been imported
	order       uint64 // of its save among all saves
	burst       uint64 // in which it was saved; 0 once the user has seen the result
	failure     error  // why it could not be imported
	foreign     bool   // it is of a kind that cannot be imported, and not what the resource gives
	inert       uint64 // its blob's ID, if its import changed nothing; tried again, it might undo later saves
	retiredFrom string // the name that the tree, and not the user, has taken from it

	freezing sync.Mutex
	frozen   version
}

// role is what a user's file counts as. The zero value is a file that is only kept.
type role struct {
	isResource bool
	link       *link // set for a saved sibling
}

// importable reports whether w is a save that is waiting. An empty file is one in progress.
func (w *written) importable() bool { return w.pending && !w.dirty && w.node.Size() > 0 }

// newWritten makes a file with no name. The caller releases its node.
func (f *FS) newWritten(content io.Reader) (*written, error) {
	node, err := f.store.NewFile(content)
	return &written{node: node}, err
}

func (f *FS) kindOf(w *written) string {
	f.mu.RLock()
	defer f.mu.RUnlock()
	switch {
	case w == nil:
	case w.isResource:
		return rawKind
	case w.link != nil:
		return w.link.Kind
	}
	return ""
}

// classify tells what w counts as under a name.
func (f *FS) classify(w *written, name string) (role, error) {
	head := make([]byte, min(headSize, w.node.Size()))
	if _, err := w.node.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return role{}, err
	}
	p := f.find(name)
	f.mu.RLock()
	declared := p.history != nil && p.history.declared
	f.mu.RUnlock()
	switch {
	case isLitter(name) && !p.inSource:
		return role{}, nil
	case declared, w.dirty && p.kind == resource, f.packer.IsResource(name, head):
		return role{isResource: true}, nil
	}
	return role{link: f.linkFor(name)}, nil
}

// linkFor finds the resource that a saved file belongs to: one that exists, or else
// one that is yet to be copied or made.
func (f *FS) linkFor(name string) (found *link) {
	for _, l := range f.table.candidates(name) {
		if l.Parts != nil && l.part == "" {
			continue
		}
		p := f.find(l.resource)
		if p.kind != resource {
			if found == nil && l.Parts == nil && l.derivesFrom(Resource{Path: l.resource, Env: quietEnv{f}}) {
				found = &l
			}
		} else if r := f.glanceAt(&p); l.derivesFrom(r) || p.current.size == 0 && l.derivesFrom(Resource{Path: p.path, Env: r.Env}) {
			l.resource = p.path
			// A resource that only this file has made must not keep it from a better one.
			if p.base.exists() {
				return &l
			} else if found == nil || l.Parts != nil {
				found = &l
			}
		}
	}
	return found
}

// openFiles says what becomes of the Files that are open under a name that gets a new file.
type openFiles bool

const (
	keepOpenFiles   openFiles = true  // it is the same file to them
	detachOpenFiles openFiles = false // it is replaced
)

// put gives w a name, in place of any that it had and of any file that had it.
func (c *change) put(w *written, name string, others openFiles) error {
	f := c.tree
	r, err := f.classify(w, name)
	if err != nil {
		return err
	}
	replaced := f.find(name)
	if err := c.touchOwners(name, r, replaced.file); err != nil {
		return err
	}
	f.mu.Lock()
	if err = f.store.Place(w.node, name); err == nil {
		if old := replaced.file; old != nil && old != w {
			f.forget(old)
		}
		if others == detachOpenFiles && replaced.file != w {
			f.renameOpenFiles(name, "")
		}
		f.written[w.node] = w
		f.assign(w, r)
	}
	f.mu.Unlock()
	if err != nil {
		return err
	}
	if replaced.kind == nothing {
		c.note(Created, name, false)
	}
	return c.took(w)
}

// adopt takes note that a save of w has begun or ended.
func (c *change) adopt(w *written) error {
	f, name := c.tree, w.node.Path()
	if name == "" {
		if w.retiredFrom != "" && !w.dirty {
			return f.keep(w.retiredFrom, w.node, "it was written to after its resource had been replaced or deleted")
		}
		return nil
	}
	r, err := f.classify(w, name)
	if err != nil {
		return err
	}
	if err := c.touchOwners(name, r, w); err != nil {
		return err
	}
	f.mu.Lock()
	f.assign(w, r)
	f.mu.Unlock()
	return c.took(w)
}

// touchOwners locks the resources that a file at name belongs to, before and after. It stores
// what their siblings were served from, so that no save can be on disk without that.
func (c *change) touchOwners(name string, r role, old *written) error {
	roles := []role{r}
	if old != nil {
		roles = append(roles, old.role)
	}
	for _, r := range roles {
		owner := name
		if r.link != nil {
			owner = r.link.resource
		} else if !r.isResource {
			continue
		}
		h := c.touch(owner)
		if r.isResource && c.tree.hasOlderSaves(h) {
			c.tree.settleLocked(h) // what becomes of them must not depend on how soon they were imported
		}
		if r.link != nil {
			if err := c.tree.prepareForSave(h); err != nil {
				return err
			}
		}
		if old != nil && r.link != nil && r.link == old.link {
			c.tree.mu.Lock()
			old.inert = 0
			c.tree.mu.Unlock()
		}
		if err := c.tree.persist(h); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) took(w *written) error {
	name := w.node.Path()
	c.note(Changed, name, false)
	c.tree.trouble.clear(name)
	if w.isResource {
		return c.rebase(c.touch(name))
	}
	return nil
}

// assign files w under its role. A saved sibling waits for its import from here on. It needs mu.
func (f *FS) assign(w *written, r role) {
	f.unassign(w)
	if w.role = r; r.link != nil {
		w.pending, w.order, w.burst = true, w.node.Info().Serial, f.activity.burst.Load()
		h := f.histories.add(r.link.resource)
		h.files[r.link.key()] = w
		if r.link.UsesOthers && r.link.Import != nil && !w.dirty {
			f.suppliers[h] = true
		}
	}
}

// unassign parts w from its resource. An import that it has made stays. It needs mu.
func (f *FS) unassign(w *written) {
	if w.link != nil {
		if h := f.histories.get(w.link.resource); h.files[w.link.key()] == w {
			delete(h.files, w.link.key())
		}
	}
	w.role, w.pending, w.failure, w.foreign, w.inert = role{}, false, nil, false, 0
}

// forget drops a file that has lost its name. It needs mu.
func (f *FS) forget(w *written) {
	f.unassign(w)
	delete(f.written, w.node)
}

// erase removes a user's file from the overlay.
func (c *change) erase(w *written) error {
	f, name := c.tree, w.node.Path()
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.store.Remove(w.node); err != nil {
		return err
	}
	// The overlay had the folders of a part only in order to hold it.
	if w.link != nil {
		for dir, part := path.Dir(name), w.link.part; part != "" && part != "."; dir, part = path.Dir(dir), path.Dir(part) {
			if node := f.store.Lookup(dir); !node.IsEmpty() || f.store.Remove(node) != nil {
				break
			}
		}
	}
	f.forget(w)
	f.renameOpenFiles(name, "")
	f.trouble.clear(name)
	return nil
}

// retire removes a saved sibling that no longer applies, keeping a copy unless an import holds it.
func (c *change) retire(w *written, reason string) error {
	if w.importable() || w.failure != nil || w.foreign {
		if err := c.tree.keep(w.node.Path(), w.node, reason); err != nil {
			return err
		}
	}
	w.retiredFrom = w.node.Path()
	return c.erase(w)
}

// keep sets a copy of a user's file aside, and says so.
func (f *FS) keep(name string, content Content, reason string) error {
	location, err := f.store.Keep(name, reader(content))
	if err != nil {
		return err
	}
	slog.Warn(reason, "file", name, "kept at", location, "topic", "kept")
	f.mu.Lock()
	defer f.mu.Unlock()
	f.setAside = append(f.setAside, KeptFile{name, location, reason})
	return nil
}
