package vfs

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"xfmount/internal/overlay"
)

// history is what the user has done with one resource.
//
// A resource is always its base, which is the user's file or else the sources', with the
// saved siblings applied in order. A sibling that is saved again takes the place of its
// earlier save, so saving it as it was served undoes the edit, bit for bit.
type history struct {
	path string
	lock sync.Mutex // held to import or to change it; mu is needed as well to write a field

	deleted  bool          // the sources' file does not count
	declared bool          // the user's file is a resource, whatever it holds
	origin   *overlay.Blob // the base, once a pack has put the result into the sources
	edits    []*edit
	result   version // of the edits
	// resultOf is the id of the base that result was made from. It is valid if replayed is set.
	resultOf uint64
	replayed bool

	companions companions // as they were before the edits
	shown      companions // as they are after them

	files   map[string]*written // saved siblings, by link.key
	shelved []*edit             // dropped with the resource, and back if it returns in this burst

	edited      bool   // it has been touched since the overlay was last emptied of it
	packed      bool   // the target holds its present state
	rewrittenBy uint64 // the number of the last pack that changed it

	// These change under mu alone.
	served map[string][]*overlay.Blob // by link.key, oldest first; nil stands for the sources' version
	source servedSource
	hidden map[string]bool // siblings that the user has removed

	// announced is set once someone has been shown a resource that a waiting save will make.
	announced atomic.Bool
}

// edit is one saved sibling, with the outcome of its last import.
type edit struct {
	link  link
	saved *overlay.Blob
	from  []*overlay.Blob
	time  time.Time
	burst atomic.Uint64 // as in written

	input uint64 // stands for what it was last applied to
	outcome
}

// outcome is what an import gave.
type outcome struct {
	output  *overlay.Blob // nil if the resource stayed as it was
	others  companions
	overlap bool
	failure error
}

func (o outcome) changesNothing() bool { return o.output == nil && len(o.others) == 0 }

// historyIndex holds histories by the keys of their folder and of their path. It needs mu.
type historyIndex map[string]map[string]*history

func (x historyIndex) get(name string) *history {
	if len(x) == 0 {
		return nil
	}
	key := overlay.Key(name)
	return x[path.Dir(key)][key]
}

func (x historyIndex) add(name string) *history {
	if h := x.get(name); h != nil {
		return h
	}
	h := &history{path: name, files: map[string]*written{}, served: map[string][]*overlay.Blob{}, hidden: map[string]bool{}}
	key := overlay.Key(name)
	dir := path.Dir(key)
	if x[dir] == nil {
		x[dir] = map[string]*history{}
	}
	x[dir][key] = h
	return h
}

// editedHistories returns the histories that a pack has to look at, in order.
func (f *FS) editedHistories() (all []*history) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	for _, folder := range f.histories {
		for _, h := range folder {
			if h.edited {
				all = append(all, h)
			}
		}
	}
	slices.SortFunc(all, func(a, b *history) int { return cmp.Compare(a.path, b.path) })
	return all
}

// applyTo adds the imports to a place that has its base. It needs mu.
func (h *history) applyTo(p *place) {
	maker := "" // the sibling that makes the resource where there is no base
	p.unsettled = len(h.companions) > 0 && !h.replayed
	if len(h.edits) > 0 {
		p.current, p.unlisted, maker = h.result, false, h.edits[0].link.path()
		p.unsettled = !h.replayed || h.resultOf != p.base.id
		if h.resultOf != p.base.id && p.base.file != nil {
			p.current = p.base // closer to what it will be than the result of another base
		}
	}
	for _, w := range h.files {
		if w.link.Import != nil && w.importable() {
			p.unsettled, p.unlisted = true, false
			if maker == "" && w.link.Creates {
				maker = w.link.path()
			}
		}
	}
	if !p.base.exists() && maker != "" && (p.unsettled || p.current.exists()) {
		p.kind, p.path, p.origin = resource, h.path, maker
	}
}

// editOf returns the latest edit from a sibling, or nil.
func (h *history) editOf(l link) *edit {
	for _, e := range slices.Backward(h.edits) {
		if e.link.key() == l.key() {
			return e
		}
	}
	return nil
}

// savedFiles returns the saved siblings in the order of their saves. It needs mu or the lock.
func (h *history) savedFiles() []*written {
	return slices.SortedFunc(maps.Values(h.files), func(a, b *written) int { return cmp.Compare(a.order, b.order) })
}

// setEdits replaces the edits, to be replayed when the resource is next needed. It needs mu.
func (h *history) setEdits(edits []*edit) { h.edits, h.replayed = edits, false }

// persist stores a history. It needs the history's lock.
func (f *FS) persist(h *history) error {
	f.mu.RLock()
	r := overlay.Record{Path: h.path, Deleted: h.deleted, Resource: h.declared, Origin: h.origin, Companions: h.companions, Inert: map[string]uint64{}}
	for key, w := range h.files {
		if w.inert != 0 {
			r.Inert[key] = w.inert
		}
	}
	if h.edited {
		r.Served = maps.Clone(h.served)
	}
	for _, e := range h.edits {
		r.Imports = append(r.Imports, overlay.Import{Sibling: e.link.key(), Saved: e.saved, From: e.from, Time: e.time})
	}
	f.mu.RUnlock()
	return f.store.Save(r)
}

// update changes a history and stores it. If it cannot be stored, it stays as it was.
// It needs the history's lock.
func (f *FS) update(h *history, apply func()) error {
	f.mu.Lock()
	deleted, origin, edits := h.deleted, h.origin, h.edits
	apply()
	f.mu.Unlock()
	err := f.persist(h)
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		h.deleted, h.origin = deleted, origin
		h.setEdits(edits)
	}
	return err
}

// endBurst marks a resource's saves as seen, and so as no part of a folder that is being copied.
func (f *FS) endBurst(h *history) {
	if h == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range h.edits {
		e.burst.Store(0)
	}
	for _, w := range h.files {
		w.burst = 0
	}
}
