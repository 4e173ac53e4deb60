package vfs

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"xfmount/internal/overlay"
)

// Rename moves a file or a folder, replacing any file or empty folder at the new name.
// Renaming a sibling leaves its resource where it is.
func (f *FS) Rename(from, to string) error {
	return pathError("rename", from, f.mutate(func(c *change) error {
		p, err := f.resolve(from)
		if err != nil {
			return err
		}
		if p.path == "." || isReserved(p.path) {
			return fs.ErrPermission
		}
		if to, err = f.renameTarget(p, to); err != nil || to == p.path {
			return err
		}
		return c.move(p, to)
	}))
}

// renameTarget checks that p can take a name, and returns its true spelling.
func (f *FS) renameTarget(p place, name string) (string, error) {
	old, err := f.resolve(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", err
	case isReserved(old.path):
		return "", fs.ErrPermission
	case old.path == p.path:
		if p.file == nil || p.inSource { // only a new file has a letter case of its own
			return p.path, nil
		}
	case old.kind == folder && p.kind != folder:
		return "", ErrIsDir
	case old.kind != folder && p.kind == folder:
		return "", ErrNotDir
	case old.kind != folder:
		return old.path, nil
	case old.origin == "":
		if _, err := f.removable(name); err != nil {
			return "", err
		}
	}
	if name, err = f.newName(name); err != nil {
		return "", err
	}
	if strings.HasPrefix(overlay.Key(name), overlay.Key(p.path)+"/") {
		return "", fs.ErrInvalid
	}
	return name, nil
}

// move renames one file or folder. What is at the new name is whole before the old one goes.
func (c *change) move(p place, to string) error {
	defer c.release()
	f := c.tree
	put := func(w *written) error { return c.put(w, to, detachOpenFiles) }
	if p.kind == resource {
		put = func(w *written) error { return c.putResource(w, p.path, to) }
	}
	p, err := c.settled(p)
	switch {
	case err != nil:
	case p.kind == folder:
		return c.moveFolder(p, to)
	case strings.EqualFold(p.path, to):
		f.mu.Lock()
		err = f.store.Place(p.file.node, to)
		f.mu.Unlock()
	case p.kind == userFile:
		// A file that would make a resource nobody has seen yet had only a temporary name.
		if l := p.file.link; l != nil && !f.isUnseenMaker(*l) {
			err = c.importBeforeLeaving(p.file)
		} else if l != nil {
			c.touch(l.resource)
		}
		if err == nil {
			err = c.leave(p, put)
		}
	case p.kind == resource && !p.unsettled && p.file != nil && p.current.file == p.file:
		err = c.dropResource(p.path, discardSaves, put)
	default:
		err = c.moveCopy(p, put)
	}
	if err != nil {
		return err
	}
	c.note(Removed, p.path, false)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.renameOpenFiles(p.path, to)
	return nil
}

// settled returns a resource as it is with all its saves, and anything else as it is.
func (c *change) settled(p place) (place, error) {
	if p.kind != resource || p.history == nil {
		return p, nil
	}
	p.history.lock.Lock()
	defer p.history.lock.Unlock()
	if err := c.tree.settleForGood(p.history); err != nil {
		return p, err
	}
	return c.tree.resolve(p.path)
}

// putResource names a resource that is moving. An empty or damaged one, which nothing
// in it tells for a resource, stays one as long as it keeps its extension.
func (c *change) putResource(w *written, from, to string) error {
	f := c.tree
	r, err := f.classify(w, to)
	if err == nil && !r.isResource && !isLitter(to) && strings.EqualFold(path.Ext(from), path.Ext(to)) {
		h := c.touch(to)
		err = f.update(h, func() { h.declared = true })
	}
	if err != nil {
		return err
	}
	return c.put(w, to, detachOpenFiles)
}

func (f *FS) isUnseenMaker(l link) bool {
	p := f.find(l.resource)
	return !p.current.exists() && p.history != nil && !p.history.announced.Load()
}

// moveCopy moves a file whose bytes are not a user's file yet.
func (c *change) moveCopy(p place, put func(*written) error) error {
	f := c.tree
	file, err := f.OpenFile(p.path, os.O_RDONLY)
	if err != nil {
		return errors.Unwrap(err)
	}
	w, err := f.newWritten(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	defer w.node.Release()
	if err := errors.Join(w.node.SetModTime(file.opened.current.modTime), put(w)); err != nil {
		return err
	}
	if p.kind == sibling {
		c.hide(p.path)
		return nil
	}
	return c.dropResource(p.path, discardSaves, c.erase)
}

func (c *change) moveFolder(dir place, to string) error {
	f := c.tree
	if err := c.mkdir(to); err != nil {
		return err
	}
	children, err := f.realChildren(dir)
	if err != nil {
		return err
	}
	// Resources go first and take their saved siblings along.
	slices.SortFunc(children, func(a, b place) int {
		return cmp.Or(cmp.Compare(moveRank(a), moveRank(b)), cmp.Compare(a.path, b.path))
	})
	for _, child := range slices.Concat(children, f.partsIn(dir)) {
		now, err := f.resolve(child.path)
		if err != nil || now.vanished && !dir.vanished || now.link != nil && child.link == nil {
			continue // it has gone with its resource
		}
		move := c.move
		if now.kind == resource {
			move = c.moveWithSaves
		}
		if err := move(now, path.Join(to, path.Base(now.path))); err != nil {
			return err
		}
	}
	c.note(Removed, dir.path, true)
	return c.removeFolder(dir)
}

func moveRank(p place) int {
	if p.kind == resource {
		return 0
	}
	return 1
}

// moveWithSaves moves a resource as its base and its edits, so that its saved siblings
// still read back as the user's own bytes, and can be saved again.
func (c *change) moveWithSaves(p place, to string) error {
	f := c.tree
	f.mu.RLock()
	simple := p.history == nil || len(p.history.files) == 0
	f.mu.RUnlock()
	if simple {
		return c.move(p, to)
	}
	defer c.release()
	old, moved := c.touch(p.path), c.touch(to)
	if err := errors.Join(f.settleForGood(old), f.preserveServed(old)); err != nil {
		return err
	}
	if p = f.find(p.path); p.base.exists() {
		if err := c.putCopy(p, to); err != nil {
			return err
		}
	}
	err := f.update(moved, func() {
		edits := make([]*edit, len(old.edits))
		for i, e := range old.edits {
			edits[i] = &edit{link: e.link.of(to), saved: e.saved, from: e.from, time: e.time}
		}
		moved.setEdits(edits)
		moved.served = maps.Clone(old.served)
	})
	if err != nil {
		return err
	}
	for _, w := range old.savedFiles() {
		from, name, inert := w.node.Path(), w.link.of(to).path(), w.inert
		if err := c.put(w, name, detachOpenFiles); err != nil {
			return err
		}
		f.trouble.clear(from)
		f.mu.Lock()
		f.renameOpenFiles(from, name)
		w.inert = inert
		f.mu.Unlock()
	}
	if err := f.persist(moved); err != nil {
		return err
	}
	f.endBurst(moved)
	return c.dropResource(p.path, discardSaves, c.erase)
}

// putCopy copies a resource's base to a new name.
func (c *change) putCopy(p place, to string) error {
	content, err := c.tree.content(p.base)
	if err != nil {
		return err
	}
	w, err := c.tree.newWritten(reader(content))
	if err != nil {
		return err
	}
	defer w.node.Release()
	return errors.Join(w.node.SetModTime(p.base.modTime), c.putResource(w, p.path, to))
}
