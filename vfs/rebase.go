package vfs

import (
	"iter"
	"slices"
	"strings"

	"xfmount/internal/overlay"
)

const (
	reasonReplaced = "its resource was replaced after it was saved"
	reasonDeleted  = "its resource was deleted after it was saved"
	reasonRenamed  = "its resource was renamed, and does not hold all that it changed"
	reasonTwoNames = "it was edited under another name too, and that edit is packed"
	reasonOverlap  = "a later save changed the same part of its resource"
)

// rebase deals with the saved siblings of a resource that the user has just written.
//
// Those of the same burst are part of a folder that is being copied, in whatever
// order, and apply to the new resource. Older ones lose to it and are kept.
func (c *change) rebase(h *history) error {
	f := c.tree
	burst := f.activity.burst.Load()
	var staying []*edit
	for _, e := range slices.Concat(h.shelved, h.edits) {
		if e.burst.Load() == burst {
			staying = append(staying, e)
		} else if slices.Contains(h.edits, e) {
			if err := f.keep(e.link.path(), e.saved, reasonReplaced); err != nil {
				return err
			}
		}
	}
	for _, w := range h.savedFiles() {
		f.mu.Lock()
		stays := w.dirty || w.burst == burst || w.failure != nil || w.foreign
		w.pending, w.inert = w.pending || stays, 0
		f.mu.Unlock()
		if !stays {
			if err := c.retire(w, reasonReplaced); err != nil {
				return err
			}
		}
	}
	f.trouble.clearAll(f.familyEvents(h.path, Changed))
	err := f.update(h, func() {
		if h.setEdits(staying); len(staying) == 0 {
			f.dropCompanions(h)
		}
		h.origin, h.shelved = nil, nil
		clear(h.hidden)
		delete(f.ghosts, overlay.Key(h.path))
	})
	if err != nil {
		return err
	}
	return c.claimSiblings(h)
}

// hasOlderSaves reports whether a resource has saves from before this burst that still wait.
func (f *FS) hasOlderSaves(h *history) bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.ContainsFunc(h.savedFiles(), func(w *written) bool { return w.importable() && w.burst != f.activity.burst.Load() })
}

// claimSiblings takes over the files that were written before their resource, and
// could not be told for its siblings then.
func (c *change) claimSiblings(h *history) error {
	f := c.tree
	p := f.find(h.path)
	for l := range f.table.linksOf(f.glanceAt(&p)) {
		for _, node := range slices.Collect(filesUnder(f.store.Lookup(l.path()))) {
			w := f.written[node]
			if w.isResource || w.link != nil && strings.EqualFold(w.link.resource, h.path) {
				continue
			}
			if err := c.withdraw(w); err != nil {
				return err
			}
			if err := c.adopt(w); err != nil {
				return err
			}
		}
	}
	return nil
}

// withdraw undoes a saved sibling's import, if that has made a resource out of nothing.
func (c *change) withdraw(w *written) error {
	if w.link == nil || c.tree.find(w.link.resource).base.exists() {
		return nil
	}
	h := c.touch(w.link.resource)
	made := h.editOf(*w.link)
	return c.tree.update(h, func() {
		h.setEdits(slices.DeleteFunc(slices.Clone(h.edits), func(e *edit) bool { return e == made }))
	})
}

// filesUnder visits node if it is a file, or else the files in and below it. node may be nil.
func filesUnder(node *overlay.Node) iter.Seq[*overlay.Node] {
	return func(yield func(*overlay.Node) bool) {
		if node == nil || !node.IsDir() && !yield(node) {
			return
		}
		for child := range node.Children() {
			for file := range filesUnder(child) {
				if !yield(file) {
					return
				}
			}
		}
	}
}
