package vfs

import (
	"slices"

	"xfmount/internal/overlay"
)

// Discard drops every edit that is waiting. The user's other files stay in the overlay.
func (f *FS) Discard() error {
	err := f.mutate(func(c *change) error {
		for _, h := range f.editedHistories() {
			c.touch(h.path)
			for _, w := range h.savedFiles() {
				if err := c.erase(w); err != nil {
					return err
				}
			}
			if err := c.reset(h); err != nil {
				return err
			}
			c.release()
		}
		return nil
	})
	f.emit(everything)
	return err
}

// emptyOverlay removes what a pack has made redundant.
func (c *change) emptyOverlay() error {
	f := c.tree
	packed := slices.DeleteFunc(f.editedHistories(), func(h *history) bool { return !f.canEmpty(h) })
	if err := f.keepDisplaced(packed); err != nil {
		return err
	}
	for _, h := range packed {
		c.touch(h.path)
		if err := c.emptyHistory(h); err != nil {
			return pathError("tidy up", h.path, err)
		}
		c.release()
	}
	return nil
}

// keepDisplaced keeps the losers where several paths have turned out to be one entry of the target.
func (f *FS) keepDisplaced(packed []*history) error {
	count := map[uint64]int{}
	for _, h := range packed {
		entry, _ := f.backend.Lookup(h.path)
		count[entry.Version]++
	}
	for _, h := range packed {
		entry, ok := f.backend.Lookup(h.path)
		p := f.find(h.path)
		if !ok || count[entry.Version] == 1 || p.kind != resource || !p.current.exists() || p.current.source != "" {
			continue
		}
		content, err := f.content(p.current)
		if err == nil && !f.sourceHolds(entry, content) {
			err = f.keep(h.path, content, reasonTwoNames)
		}
		if err != nil {
			return pathError("keep", h.path, err)
		}
	}
	return nil
}

// canEmpty reports whether a resource is packed and no program can still write to its files.
func (f *FS) canEmpty(h *history) bool {
	p := f.find(h.path)
	f.mu.RLock()
	defer f.mu.RUnlock()
	names := []string{h.path}
	for _, w := range h.files {
		names = append(names, w.node.Path())
	}
	open := slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(f.open[overlay.Key(name)], (*File).canWrite)
	})
	return h.packed && !open && (p.kind != userFile || len(h.edits) == 0)
}

// emptyHistory goes in an order in which the resource comes out the same after every step.
func (c *change) emptyHistory(h *history) error {
	f := c.tree
	for _, e := range h.edits {
		w := h.files[e.link.key()]
		if e.failure != nil && w != nil && !w.pending {
			f.mu.Lock()
			w.failure = e.failure
			f.mu.Unlock()
		} else if e.failure != nil {
			if err := f.keep(e.link.path(), e.saved, "it no longer applies to its resource: "+e.failure.Error()); err != nil {
				return err
			}
		}
	}
	for _, w := range h.savedFiles() {
		if w.failure == nil && !w.pending {
			if err := c.retire(w, "this kind of file cannot be imported"); err != nil {
				return err
			}
		}
	}
	if len(h.edits) == 1 && h.edits[0].failure == nil {
		// The file in the user's editor is the packed resource now, and no older one.
		f.mu.Lock()
		delete(h.served, h.edits[0].link.key())
		f.mu.Unlock()
	}
	return c.reset(h)
}

// reset makes a resource the sources' again.
func (c *change) reset(h *history) error {
	f := c.tree
	if p := f.find(h.path); p.file != nil && p.file.isResource {
		// The file may stand in for a deleted one, and a kill after it has gone must not bring that deletion back.
		if h.deleted {
			if err := f.update(h, func() { h.deleted = false }); err != nil {
				return err
			}
		}
		if err := c.erase(p.file); err != nil {
			return err
		}
	}
	return f.update(h, func() {
		h.deleted, h.declared, h.origin, h.shelved, h.result = false, false, nil, nil, version{}
		h.edited, h.packed = len(h.files) > 0, true
		h.setEdits(nil)
		f.dropCompanions(h)
		clear(h.hidden)
	})
}
