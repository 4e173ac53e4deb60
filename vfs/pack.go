package vfs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"xfmount/internal/overlay"
	"xfmount/internal/samebytes"
)

// Report tells what a pack did.
type Report struct {
	Time time.Time `json:"time"`
	// Written and Removed are the resources that changed in the target.
	// If both are empty, the target was left untouched.
	Written []string `json:"written"`
	Removed []string `json:"removed"`
	// Failed are the saves that could not be packed. They go on waiting.
	Failed []KeptFile `json:"failed"`
	// Kept are the other files of the user's that were not packed.
	Kept []KeptFile `json:"kept"`
	// Notes are sentences from the back end.
	Notes []string `json:"notes"`
}

// KeptFile is a user's file that is not in the target.
type KeptFile struct {
	Path string `json:"path"`
	// Location is where the file is on disk.
	Location string `json:"location"`
	Reason   string `json:"reason"`
}

// Pack imports what is waiting, packs every edit into the target, and empties the overlay of
// those. If it fails, they all go on waiting. Writes wait until it ends. progress may be nil.
func (f *FS) Pack(ctx context.Context, progress func(done, total int64)) (Report, error) {
	if f.store == nil {
		return Report{}, ErrReadOnly
	}
	return f.pack(ctx, progress, emptyOverlay)
}

// afterPack says what becomes of the overlay.
type afterPack bool

const (
	emptyOverlay afterPack = true
	keepOverlay  afterPack = false // saved siblings go on reading back as the user's own bytes
)

func (f *FS) pack(ctx context.Context, progress func(done, total int64), after afterPack) (Report, error) {
	c := &change{tree: f}
	f.gate.Lock()
	report, err := c.pack(ctx, progress, after)
	c.release()
	f.gate.Unlock()
	changed := len(report.Written)+len(report.Removed) > 0
	if changed || len(c.events) > 0 {
		f.emit(everything)
	}
	if changed && f.options.Packed != nil {
		f.options.Packed(report)
	}
	return report, err
}

func (c *change) pack(ctx context.Context, progress func(done, total int64), after afterPack) (Report, error) {
	f := c.tree
	if f.ctx.Err() != nil {
		return Report{}, fs.ErrClosed
	}
	f.settleAll(ctx, allFiles)
	if after == emptyOverlay {
		f.retryFailures()
		f.settleAll(ctx, allFiles)
	}
	f.doubtEarlierPacks()
	plan, err := f.planPack()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Report{}, err
	}
	report, err := f.runPack(ctx, plan, progress)
	if err != nil {
		return Report{}, err
	}
	if after == emptyOverlay {
		err = c.emptyOverlay()
	}
	report.Failed, report.Kept = f.failedSaves(), f.keptFiles()
	f.mu.Lock()
	defer f.mu.Unlock()
	if after == emptyOverlay {
		f.setAside = nil
	}
	if len(plan.changes) > 0 {
		f.lastPack = &report
	}
	return report, err
}

// retryFailures gives another chance to the imports that failed for a reason that may have gone.
func (f *FS) retryFailures() {
	for _, h := range f.editedHistories() {
		h.lock.Lock()
		f.retry(h)
		h.lock.Unlock()
	}
}

// doubtEarlierPacks has every edit compared with the target anew, if that may have been replaced since the last pack.
func (f *FS) doubtEarlierPacks() {
	if f.backend.Stamp() == f.packedStamp {
		return
	}
	for _, h := range f.editedHistories() {
		h.lock.Lock()
		f.mu.Lock()
		h.packed = false
		f.mu.Unlock()
		h.lock.Unlock()
	}
}

// packPlan is the edits that a pack takes.
type packPlan struct {
	covered []*history // the target will hold their present state
	changed []*history // of those, the ones that it does not hold yet
	changes []Change
}

func (f *FS) planPack() (plan packPlan, _ error) {
	planned := map[string]bool{} // a companion may have edits of its own too
	for _, h := range f.editedHistories() {
		p := f.find(h.path)
		f.mu.RLock()
		skip := h.packed && !p.unsettled || p.file != nil && p.file.dirty
		names := append(slices.Sorted(maps.Keys(h.shown)), h.path)
		f.mu.RUnlock()
		if skip {
			continue
		}
		before := len(plan.changes)
		for _, name := range names {
			change, err := f.changeFor(f.find(name))
			if err != nil {
				return plan, pathError("pack", name, err)
			}
			if key := overlay.Key(name); change != nil && !planned[key] {
				planned[key], plan.changes = true, append(plan.changes, *change)
			}
		}
		if plan.covered = append(plan.covered, h); len(plan.changes) > before {
			plan.changed = append(plan.changed, h)
		}
	}
	return plan, nil
}

// changeFor returns what the target needs in order to hold p, or nil if nothing.
func (f *FS) changeFor(p place) (*Change, error) {
	entry, inSource := f.backend.Lookup(p.path)
	inSource = inSource && !entry.IsDir
	if p.kind != resource || !p.current.exists() {
		if inSource && p.history != nil && p.history.deleted {
			return &Change{Path: entry.Path}, nil
		}
		return nil, nil
	}
	if p.current.source != "" {
		return nil, nil
	}
	content, err := f.content(p.current)
	if err != nil {
		return nil, err
	}
	if inSource && !entry.Unlisted && f.sourceHolds(entry, content) {
		return nil, nil
	}
	return &Change{Path: p.path, Content: content, ModTime: p.current.modTime}, nil
}

// sourceHolds takes a resource that cannot be read for a different one.
func (f *FS) sourceHolds(entry Entry, content Content) (same bool) {
	if entry.Size != content.Size() {
		return false
	}
	if stored, err := f.backend.Open(entry.Path); err == nil {
		same, _ = samebytes.Equal(stored, content)
	}
	return same
}

func (f *FS) runPack(ctx context.Context, plan packPlan, progress func(done, total int64)) (report Report, err error) {
	report.Time = time.Now()
	if len(plan.changes) > 0 {
		unpin, err := f.pinBases(plan.changed)
		if err == nil {
			report.Notes, err = f.writeTarget(ctx, plan, progress)
		}
		if err != nil {
			return report, errors.Join(err, unpin())
		}
	}
	for _, change := range plan.changes {
		if change.Content == nil {
			report.Removed = append(report.Removed, change.Path)
		} else {
			report.Written = append(report.Written, change.Path)
		}
	}
	f.packedStamp = f.backend.Stamp()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, h := range plan.covered {
		h.packed = true
	}
	return report, nil
}

func (f *FS) writeTarget(ctx context.Context, plan packPlan, progress func(done, total int64)) ([]string, error) {
	f.packing.Lock()
	defer f.packing.Unlock()
	notes, err := f.packer.Pack(ctx, plan.changes, progress)
	if err != nil {
		return nil, err
	}
	f.epoch.Store(rand.Uint64())
	f.mu.Lock()
	defer f.mu.Unlock()
	count := f.packs.Add(1)
	for _, h := range plan.changed {
		h.rewrittenBy = count
	}
	return notes, nil
}

// pinBases makes resources independent of the target, which is about to get their result.
// They then come out the same whether or not the process lives to see the pack end.
func (f *FS) pinBases(changed []*history) (unpin func() error, err error) {
	var undo []func() error
	unpin = func() (err error) {
		for _, step := range undo {
			err = errors.Join(err, step())
		}
		return err
	}
	for _, h := range changed {
		h.lock.Lock()
		deleted, origin := h.deleted, h.origin
		err := f.pinBase(h)
		h.lock.Unlock()
		if err != nil {
			return unpin, pathError("pack", h.path, err)
		}
		undo = append(undo, func() error {
			h.lock.Lock()
			defer h.lock.Unlock()
			return f.update(h, func() { h.deleted, h.origin = deleted, origin })
		})
	}
	return unpin, nil
}

func (f *FS) pinBase(h *history) error {
	f.spareBeforePack(h)
	// An original that cannot be read must not keep its replacement from being packed.
	if err := f.preserveServed(h); isDiskError(err) {
		return err
	}
	if len(h.edits) == 0 {
		return f.persist(h)
	}
	origin, err := f.preserve(f.find(h.path).base)
	if err != nil {
		return err
	}
	return f.update(h, func() { h.origin, h.deleted = origin, h.deleted || origin == nil })
}
