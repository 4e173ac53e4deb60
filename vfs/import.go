package vfs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"xfmount/internal/fault"
	"xfmount/internal/overlay"
	"xfmount/internal/samebytes"
)

// maxSavedSibling is the largest file that is imported, since that takes place in memory.
const maxSavedSibling = 2 << 30

// Import applies every saved sibling now instead of when it is next needed,
// so that Status can tell which ones fail.
func (f *FS) Import(ctx context.Context) error {
	f.settleAll(ctx, allFiles)
	return ctx.Err()
}

// fileChoice says which saves a round of imports takes.
type fileChoice bool

const (
	allFiles        fileChoice = true
	closedFilesOnly fileChoice = false
)

// settleAll imports on all cores, and returns the histories that had something to import.
func (f *FS) settleAll(ctx context.Context, choice fileChoice) (settled []*history) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, h := range f.editedHistories() {
		if ctx.Err() == nil && f.needsSettling(h, choice) {
			settled = append(settled, h)
			workers.Go(func() error {
				f.settle(h)
				return nil
			})
		}
	}
	_ = workers.Wait() // failures stay with their files
	return settled
}

func (f *FS) needsSettling(h *history, choice fileChoice) bool {
	p := f.find(h.path)
	f.mu.RLock()
	defer f.mu.RUnlock()
	needed, open := p.unsettled, p.file != nil && p.file.writers > 0
	for _, w := range h.files {
		needed, open = needed || w.importable(), open || w.writers > 0
	}
	return needed && (choice == allFiles || !open)
}

func (f *FS) settle(h *history) {
	h.lock.Lock()
	defer h.lock.Unlock()
	f.settleLocked(h)
}

// settleLocked imports the saves that are waiting, and brings the result up to date.
func (f *FS) settleLocked(h *history) {
	defer func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.suppliers, h)
	}()
	p := f.find(h.path)
	f.mu.RLock()
	waiting := slices.DeleteFunc(h.savedFiles(), func(w *written) bool { return !w.importable() })
	f.mu.RUnlock()
	if !p.unsettled && len(waiting) == 0 {
		return
	}
	im := importer{tree: f, history: h, base: p.base}
	im.baseBlob, im.baseErr = f.preserve(p.base)
	if errors.Is(im.baseErr, errChanged) {
		return // it is being written, and will ask again when that ends
	}
	// What can make a resource goes first where there is none.
	if !p.base.exists() {
		slices.SortStableFunc(waiting, func(a, b *written) int { return creationRank(a) - creationRank(b) })
	}
	for _, w := range waiting {
		if w.link.Import != nil {
			im.importFile(w)
		}
	}
	result, others := im.replay(h.edits)
	for _, e := range h.edits {
		if e.failure != nil {
			f.trouble.fail(e.link.path(), 0, importing, e.failure)
		}
	}
	f.mu.Lock()
	h.result, h.resultOf, h.replayed = result, p.base.id, true
	f.showCompanions(h, others, result.modTime)
	f.mu.Unlock()
	for _, w := range waiting {
		if w.link.Import == nil {
			im.compareFile(w, result)
		}
	}
}

// retry has the imports done again that failed for a reason that may have gone. It needs the history's lock.
func (f *FS) retry(h *history) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, w := range h.files {
		w.pending = w.pending || mayPassLater(*w.link, w.failure)
	}
	if slices.ContainsFunc(h.edits, isTransient) {
		h.replayed = false
	}
}

// settleForGood is settleLocked before saves lose their files. It fails if only the disk keeps one from its effect.
func (f *FS) settleForGood(h *history) error {
	f.retry(h)
	f.settleLocked(h)
	for _, w := range h.files {
		if isDiskError(w.failure) {
			return w.failure
		}
	}
	for _, e := range h.edits {
		if isDiskError(e.failure) {
			return e.failure
		}
	}
	return nil
}

// creationRank puts first the sibling that describes a whole resource.
func creationRank(w *written) int {
	switch {
	case w.link.Creates && w.link.From == "":
		return 0
	case w.link.Creates:
		return 1
	}
	return 2
}

// importer applies saved siblings to one resource, under its history's lock.
type importer struct {
	tree     *FS
	history  *history
	base     version
	baseBlob *overlay.Blob
	baseErr  error
}

func (im *importer) importFile(w *written) {
	f := im.tree
	serial := w.node.Info().Serial
	err := im.addEdit(w, serial)
	if errors.Is(err, errChanged) {
		return
	}
	f.mu.Lock()
	w.pending, w.failure = w.node.Info().Serial != serial, err
	f.mu.Unlock()
	if err != nil {
		f.trouble.fail(w.node.Path(), 0, importing, err)
	}
}

// addEdit makes w the latest edit of its resource. If that fails, the edits stay as they were.
func (im *importer) addEdit(w *written, serial uint64) error {
	f, h := im.tree, im.history
	e, err := im.newEdit(w, serial)
	if err != nil {
		return err
	}
	earlier := h.editOf(e.link)
	switch {
	case w.inert == e.saved.ID():
		return nil
	case earlier == nil:
	case earlier.saved == e.saved:
		earlier.burst.Store(e.burst.Load())
		return nil
	case e.builtOn(earlier, im.baseBlob):
		earlier = nil // both apply
	}
	edits := slices.DeleteFunc(slices.Clone(h.edits), func(other *edit) bool { return other == earlier })
	at := len(edits)
	if earlier != nil && earlier == h.edits[0] && !im.base.exists() {
		at = 0 // it made the resource, which the others need
	}
	edits = slices.Insert(edits, at, e)
	f.trouble.clear(w.node.Path())
	if im.replay(edits[:at+1]); e.failure != nil {
		return e.failure
	}
	var inert uint64
	if e.changesNothing() {
		edits, inert = slices.Delete(edits, at, at+1), e.saved.ID()
	} else if e.overlap {
		if err := im.keepOverwritten(edits[:at]); err != nil {
			return err
		}
	}
	if err := f.update(h, func() { h.setEdits(edits); w.inert = inert }); err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		w.inert = 0
		return err
	}
	if !e.changesNothing() {
		did := "imported into "
		if !im.base.exists() && at == 0 {
			did = "made a new resource, "
		}
		slog.Info(did+path.Base(h.path), "file", w.node.Path(), "topic", importing.topic)
	}
	return nil
}

func (im *importer) newEdit(w *written, serial uint64) (*edit, error) {
	f, h := im.tree, im.history
	if size := w.node.Size(); size > maxSavedSibling {
		return nil, fault.OverLimitf("it has %d bytes, and the limit is %d", size, int64(maxSavedSibling))
	}
	if im.baseErr != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path.Base(h.path), im.baseErr)
	}
	saved, err := f.store.Put(w.node.Reader())
	if w.node.Info().Serial != serial {
		return nil, errChanged
	} else if err != nil {
		return nil, err
	}
	if err := f.preserveServed(h); err != nil {
		return nil, err
	}
	e := &edit{link: *w.link, saved: saved, time: w.node.Info().ModTime}
	f.mu.RLock()
	defer f.mu.RUnlock()
	e.burst.Store(w.burst)
	if im.base.exists() || len(h.edits) == 0 || h.edits[0].link.key() != e.link.key() {
		e.from = slices.DeleteFunc(slices.Clone(h.served[e.link.key()]), func(b *overlay.Blob) bool { return b == nil })
	}
	if len(e.from) == 0 && im.baseBlob != nil {
		e.from = []*overlay.Blob{im.baseBlob}
	}
	return e, nil
}

// keepOverwritten keeps the files whose changes a later save may have overwritten.
func (im *importer) keepOverwritten(earlier []*edit) error {
	for _, e := range earlier {
		if err := im.tree.keep(e.link.path(), e.saved, reasonOverlap); err != nil {
			return err
		}
	}
	if im.base.file != nil {
		return im.tree.keep(im.history.path, im.baseBlob, reasonOverlap)
	}
	return nil
}

// compareFile settles a sibling of a kind that cannot be imported. It is no edit,
// but unless it is just a copy, the user will want it back.
func (im *importer) compareFile(w *written, result version) {
	f := im.tree
	same := false
	if frozen, err := f.freeze(result); err == nil && result.exists() {
		if content, err := f.runExport(*w.link, frozen, quietEnv{f}); err == nil {
			same, _ = samebytes.Equal(content, w.node) // one that cannot be read is kept
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	w.pending, w.foreign = w.dirty, !same
}
