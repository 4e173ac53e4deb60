package vfs

import (
	"log/slog"
	"slices"

	"xfmount/internal/overlay"
)

// maxServed is how many versions are remembered per sibling: the first, and the latest.
const maxServed = 4

// servedSource is the version of the sources that nil stands for in a history's served.
type servedSource struct {
	version
	packs uint64 // how many there had been; a pack renumbers versions without changing them
}

// noteServed remembers that a program has read a resource or a sibling of it.
func (f *FS) noteServed(p *place) {
	if f.store == nil || p.vanished {
		return
	}
	f.endBurst(p.history)
	if p.kind != sibling || p.link.Import == nil {
		return
	}
	f.mu.Lock()
	h := f.histories.add(p.link.resource)
	if p.current.source != "" {
		if spare := f.spares.of(h.source.version); spare != nil && h.source.id != p.current.id {
			h.fillServed(spare)
		}
		h.source = servedSource{p.current, f.packs.Load()}
		f.spares.want(p.current)
	}
	store := h.addServed(p.link.key(), p.current.blob) && h.edited
	f.mu.Unlock()
	if store {
		h.lock.Lock()
		defer h.lock.Unlock()
		if err := f.persist(h); err != nil {
			slog.Debug("what a sibling was served from is known only until unmount", "file", p.path, "cause", err)
		}
	}
}

// addServed reports whether the version was not the latest already. It needs mu.
func (h *history) addServed(key string, blob *overlay.Blob) bool {
	versions := h.served[key]
	if len(versions) > 0 && versions[len(versions)-1] == blob {
		return false
	}
	versions = slices.DeleteFunc(slices.Clone(versions), func(b *overlay.Blob) bool { return b == blob })
	if len(versions) == maxServed {
		versions = slices.Delete(versions, 1, 2)
	}
	h.served[key] = append(versions, blob)
	return true
}

// fillServed puts a copy of the sources' version where nil stands for it. It needs mu.
func (h *history) fillServed(blob *overlay.Blob) {
	for key, versions := range h.served {
		if i := slices.Index(versions, nil); i >= 0 {
			h.served[key] = slices.Replace(slices.Clone(versions), i, i+1, blob)
		}
	}
}

// preserveServed copies the sources' version of a resource if siblings were served
// from it, before a pack or a mod manager replaces it.
func (f *FS) preserveServed(h *history) (err error) {
	f.mu.RLock()
	needed, source := false, h.source
	for _, versions := range h.served {
		needed = needed || slices.Contains(versions, nil)
	}
	f.mu.RUnlock()
	if !needed {
		return nil
	}
	blob := f.spares.of(source.version)
	if blob == nil {
		entry, ok := f.backend.Lookup(h.path)
		if !ok || entry.IsDir {
			return nil
		}
		if blob, err = f.preserve(sourceVersion(entry)); err != nil {
			return err
		}
		if source.packs == f.packs.Load() && f.replacedSince(source.version) {
			f.trouble.warn(h.path, "its source was replaced after a sibling was opened; saving that sibling may undo what the replacement changed")
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	h.fillServed(blob)
	return nil
}

// prepareForSave settles what a sibling that is being saved counts as made from. It needs the history's lock.
func (f *FS) prepareForSave(h *history) error {
	if f.find(h.path).kind != resource { // it makes a new one
		f.mu.Lock()
		defer f.mu.Unlock()
		clear(h.served)
		return nil
	}
	if err := f.preserveServed(h); isDiskError(err) {
		return err
	}
	return nil // the import will tell of an original that cannot be read
}

// builtOn reports whether e may have been made from a version that had an earlier save of its sibling in it.
func (e *edit) builtOn(earlier *edit, base *overlay.Blob) bool {
	if len(e.from) == 0 {
		return false
	}
	latest := e.from[len(e.from)-1]
	return latest != base && !slices.Contains(earlier.from, latest)
}
