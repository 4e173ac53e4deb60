package vfs

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"xfmount/internal/overlay"
)

// A companion is a resource that the import of another one replaces too, as where a game
// keeps a texture's header and its pixels apart. It belongs to the other's history, so
// the two are stored, undone and packed together.

// companions maps paths to contents. A map is never changed once it is shared.
type companions map[string]*overlay.Blob

// supply is a companion as the tree shows it.
type supply struct {
	path    string
	version version
}

func (c companions) with(newer companions) companions {
	if len(newer) == 0 {
		return c
	}
	all := companions{}
	maps.Copy(all, c)
	maps.Copy(all, newer)
	return all
}

// storeCompanions stores what an import gave, and remembers what each replaces for the first time.
func (im *importer) storeCompanions(others map[string][]byte) (stored companions, err error) {
	f, h := im.tree, im.history
	stored, originals := companions{}, companions{}
	for name, data := range others {
		p := f.find(depotPath(name))
		if stored[p.path], err = f.store.Put(bytes.NewReader(data)); err != nil {
			return nil, err
		}
		if _, known := h.companions[p.path]; !known && p.current.exists() {
			if originals[p.path], err = f.preserve(p.current); err != nil {
				return nil, err
			}
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	h.companions = h.companions.with(originals)
	return stored, nil
}

// showCompanions puts a history's companions into the tree, in place of those it had. It needs mu.
func (f *FS) showCompanions(h *history, now companions, modTime time.Time) {
	for name := range h.shown.with(now) {
		if h.shown[name] != now[name] {
			f.lateEvents = append(f.lateEvents, Event{Path: name})
		}
		delete(f.supplies, overlay.Key(name))
	}
	for name, blob := range now {
		f.supplies[overlay.Key(name)] = supply{name, blobVersion(blob, modTime)}
	}
	if h.shown = now; len(f.lateEvents) > 0 {
		f.activity.wakeUp()
	}
}

// dropCompanions ends a history's hold on other resources. It needs mu.
func (f *FS) dropCompanions(h *history) {
	h.companions = nil
	f.showCompanions(h, nil, time.Time{})
}

// settleSuppliers does the waiting imports that might replace any resource.
func (f *FS) settleSuppliers() {
	if f.store == nil {
		return
	}
	f.mu.RLock()
	waiting := slices.Collect(maps.Keys(f.suppliers))
	f.mu.RUnlock()
	for _, h := range waiting {
		f.settle(h)
	}
}

// companionEnv shows an import the companions as the edits before it left them.
type companionEnv struct {
	Env
	tree   *FS
	before companions
}

func (e companionEnv) OpenResource(name string) (Resource, error) {
	name = e.tree.find(depotPath(name)).path
	if blob := e.before[name]; blob != nil {
		return Resource{name, blob, e}, nil
	}
	return e.Env.OpenResource(name)
}
