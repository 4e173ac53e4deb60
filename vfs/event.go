package vfs

import "slices"

// Op is what happened to a name.
type Op int

// The things that happen to names.
const (
	Changed Op = iota
	Created
	Removed
)

// Event tells that a name of the tree has changed. Path "." means that any name may have.
type Event struct {
	Path  string
	Op    Op
	IsDir bool
}

// Watch has changed called with the names that each change of the tree affects, siblings
// included. It is called with no lock held, before the call that made the change returns.
// The first Watch also starts to follow the back end's sources.
func (f *FS) Watch(changed func([]Event)) {
	f.gate.Lock()
	defer f.gate.Unlock()
	all := []func([]Event){changed}
	if earlier := f.watchers.Load(); earlier != nil {
		all = slices.Concat(*earlier, all)
	} else if sources, ok := f.backend.(Watcher); ok && f.ctx.Err() == nil {
		f.background.Go(func() {
			sources.Watch(f.ctx, func() { f.emit(everything) })
		})
	}
	f.watchers.Store(&all)
}

var everything = []Event{{Path: ".", IsDir: true}}

func (f *FS) emit(events []Event) {
	if watchers := f.watchers.Load(); watchers != nil && len(events) > 0 {
		for _, changed := range *watchers {
			changed(events)
		}
	}
}

// familyEvents reports one thing of a resource and of all its siblings.
func (f *FS) familyEvents(resource string, op Op) []Event {
	events := []Event{{Path: resource, Op: op}}
	for l := range f.table.linksOf(Resource{Path: resource}) {
		events = append(events, Event{Path: l.path(), Op: op, IsDir: l.Parts != nil})
	}
	return events
}
