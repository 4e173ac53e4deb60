package vfs

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"xfmount/internal/overlay"
)

// CanRemove reports why Remove would refuse a name, or nil.
func (f *FS) CanRemove(name string) error {
	_, err := f.removable(name)
	return pathError("remove", name, err)
}

// Remove deletes a file or an empty folder. Deleting a resource takes it out of the
// target at the next pack. Deleting a sibling only hides that name.
func (f *FS) Remove(name string) error {
	return pathError("remove", name, f.mutate(func(c *change) error {
		p, err := f.removable(name)
		if err != nil {
			return err
		}
		return c.remove(p)
	}))
}

func (f *FS) removable(name string) (place, error) {
	p, err := f.resolve(name)
	switch {
	case err != nil:
		return p, err
	case f.store == nil:
		return p, ErrReadOnly
	case p.path == "." || isReserved(p.path):
		return p, fs.ErrPermission
	case p.kind != folder:
		return p, nil
	}
	inside, err := f.list(p, anyKind)
	if err == nil && slices.ContainsFunc(inside, func(a Attr) bool { return !a.Vanished || p.vanished }) {
		err = ErrNotEmpty
	}
	return p, err
}

func (c *change) remove(p place) error {
	f := c.tree
	var err error
	switch p.kind {
	case folder:
		err = c.removeFolder(p)
	case resource:
		err = c.dropResource(p.path, keepSaves, c.erase)
	case userFile:
		if err = c.importBeforeLeaving(p.file); err == nil {
			err = c.leave(p, c.erase)
		}
	case sibling:
		c.hide(p.path)
	}
	if err == nil {
		c.note(Removed, p.path, p.kind == folder)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.renameOpenFiles(p.path, "")
	}
	return err
}

func (c *change) removeFolder(p place) error {
	f := c.tree
	if entry, ok := f.backend.Lookup(p.path); ok && entry.IsDir && !entry.Unlisted {
		h := c.touch(p.path)
		if err := f.update(h, func() { h.deleted = true }); err != nil {
			return err
		}
	}
	f.mu.Lock()
	var err error
	if node := f.store.Lookup(p.path); node != nil {
		err = f.store.Remove(node)
	}
	f.mu.Unlock()
	c.hide(p.path)
	return err
}

// hide keeps a sibling from showing at a name that the user has emptied. If it came
// straight back, a program that deletes a file in order to create it anew would fail.
func (c *change) hide(name string) {
	f := c.tree
	if p := f.derive(name); p.link != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		h := f.histories.add(p.link.resource)
		h.hidden[p.link.key()] = true
		if ghost, ok := f.ghosts[overlay.Key(h.path)]; ok {
			ghost.history = h
			f.ghosts[overlay.Key(h.path)] = ghost
		}
	}
}

// importBeforeLeaving makes sure that a saved sibling has had its effect before it loses its name.
func (c *change) importBeforeLeaving(w *written) error {
	if w.link == nil {
		return nil
	}
	return c.tree.settleForGood(c.touch(w.link.resource))
}

// leave takes a user's file that is no resource away from its name, by means of move.
func (c *change) leave(p place, move func(*written) error) error {
	f := c.tree
	if entry, ok := f.backend.Lookup(p.path); ok && !entry.IsDir {
		h := c.touch(p.path)
		if err := f.update(h, func() { h.deleted = true }); err != nil {
			return err
		}
	}
	if err := move(p.file); err != nil {
		return err
	}
	f.trouble.clear(p.path)
	c.hide(p.path)
	return nil
}

// saves says what becomes of the siblings that were saved over a resource that goes.
type saves bool

const (
	keepSaves    saves = true
	discardSaves saves = false // the resource lives on under another name, with their changes
)

// dropResource takes a resource out of the tree. move disposes of the user's file, if it is one.
func (c *change) dropResource(name string, fate saves, move func(*written) error) error {
	f := c.tree
	h := c.touch(name)
	f.settleLocked(h)
	p := f.find(name)
	ghost := f.ghostOf(p)
	for _, e := range h.edits {
		reason := reasonDeleted
		if fate == discardSaves {
			if reason = reasonRenamed; e.failure == nil && len(e.others) == 0 {
				continue
			}
		}
		if err := f.keep(e.link.path(), e.saved, reason); err != nil {
			return err
		}
	}
	for _, w := range h.savedFiles() {
		if w.writers == 0 {
			if err := c.retire(w, reasonDeleted); err != nil {
				return err
			}
		}
	}
	// The folder stays when a pack has taken the last of its files out of the sources.
	f.mu.Lock()
	_, err := f.store.MkdirAll(path.Dir(p.path))
	f.mu.Unlock()
	if err != nil {
		return err
	}
	// The record takes the file's place first, or a kill could leave the file without its edits.
	if p.file != nil && len(h.edits) > 0 {
		if err := f.pinBase(h); err != nil {
			return err
		}
		if err := move(p.file); err != nil {
			return err
		}
		p.file = nil
	}
	err = f.update(h, func() {
		if h.shelved = nil; fate == keepSaves {
			h.shelved = h.edits
		}
		h.deleted, h.origin = p.inSource, nil
		h.setEdits(nil)
		f.dropCompanions(h)
		f.ghosts[overlay.Key(name)] = ghost
	})
	if err == nil && p.file != nil {
		err = move(p.file)
	}
	if err != nil || !h.declared {
		return err
	}
	return f.update(h, func() { h.declared = false })
}

// ghostOf returns what a resource's siblings come from once it is gone, if it has any.
func (f *FS) ghostOf(p place) place {
	for range f.table.linksOf(f.glanceAt(&p)) {
		if last, err := f.freeze(p.current); err == nil && last.exists() {
			return place{path: p.path, kind: resource, current: last, history: p.history, vanished: true}
		}
		break
	}
	return place{}
}

// pruneFolders removes the overlay's empty folders, which no pack has a use for. It needs mu.
func (f *FS) pruneFolders(dir *overlay.Node) (err error) {
	for _, child := range slices.Collect(dir.Children()) {
		if child.IsDir() {
			if err = errors.Join(err, f.pruneFolders(child)); child.IsEmpty() {
				err = errors.Join(err, f.store.Remove(child))
			}
		}
	}
	return err
}
