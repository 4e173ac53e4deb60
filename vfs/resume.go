package vfs

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/overlay"
)

// openOverlay makes the tree writable, with the edits that an earlier one left.
func (f *FS) openOverlay(packer Packer) (err error) {
	if f.store, err = overlay.Open(f.options.Overlay, packer.Target()); err != nil {
		return err
	}
	f.packer = packer
	f.activity.wake = make(chan struct{}, 1)
	f.written, f.histories = map[*overlay.Node]*written{}, historyIndex{}
	f.supplies, f.suppliers = map[string]supply{}, map[*history]bool{}
	f.ghosts, f.open = map[string]place{}, map[string][]*File{}
	if err := errors.Join(f.resumeRecords(), f.resumeFiles()); err != nil {
		return errors.Join(fmt.Errorf("overlay %s: %w", f.store.Dir(), err), f.store.Close())
	}
	f.resumeInert()
	if waiting := len(f.waitingEdits()); waiting > 0 {
		slog.Info("resumed the edits that an earlier mount left waiting", "files", waiting)
		f.epoch.Store(rand.Uint64())
		f.activity.wakeUp()
	}
	return nil
}

func (f *FS) resumeRecords() error {
	for _, r := range f.store.Records() {
		h := f.histories.add(r.Path)
		h.edited, h.deleted, h.origin, h.companions = true, r.Deleted, r.Origin, r.Companions
		h.declared = r.Resource
		if len(r.Companions) > 0 {
			f.suppliers[h] = true
		}
		for key, versions := range r.Served {
			h.served[key] = versions
		}
		for _, i := range r.Imports {
			l, ok := f.table.byKey(r.Path, i.Sibling)
			if !ok || l.Import == nil {
				return fault.Unsupportedf("%s has an edit from a kind of file (%s) that this xfmount cannot import: use a newer one", r.Path, i.Sibling)
			}
			h.edits = append(h.edits, &edit{link: l, saved: i.Saved, from: i.From, time: i.Time})
		}
	}
	return nil
}

// resumeFiles takes every saved sibling as waiting. One that a record holds is not imported twice.
func (f *FS) resumeFiles() error {
	var files []*written
	for node := range filesUnder(f.store.Lookup(".")) {
		f.written[node] = &written{node: node}
		files = append(files, f.written[node])
	}
	slices.SortFunc(files, func(a, b *written) int {
		return cmp.Or(a.node.Info().ModTime.Compare(b.node.Info().ModTime), cmp.Compare(a.node.Path(), b.node.Path()))
	})
	// Which resource a sibling belongs to depends on which ones there are, so those come first.
	for _, resources := range []bool{true, false} {
		for order, w := range files {
			r, err := f.classify(w, w.node.Path())
			if err != nil {
				return err
			}
			if r.isResource != resources {
				continue
			}
			f.assign(w, r)
			w.order = uint64(order)
			if r.isResource {
				f.histories.add(w.node.Path()).edited = true
			} else if r.link != nil {
				f.histories.add(r.link.resource).edited = true
			}
		}
	}
	return nil
}

func (f *FS) resumeInert() {
	for _, r := range f.store.Records() {
		for key, w := range f.histories.get(r.Path).files {
			w.inert = r.Inert[key]
		}
	}
}
