//go:build windows || (darwin && cgo) || (linux && cgofuse)

package mount

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/winfsp/cgofuse/fuse"

	"xfmount/vfs"
)

const (
	// notifyLull is how long the tree must be quiet before Windows is told. Saves
	// end in renames, with which a notification can deadlock in WinFsp before 2.2.
	notifyLull = 50 * time.Millisecond
	// maxLulls bounds that wait, so that a long copy still shows.
	maxLulls = 20

	notifyChanged = fuse.NOTIFY_TRUNCATE | fuse.NOTIFY_UTIME
)

// notifier tells Windows of the files that appear, change and vanish, so that
// it drops what it has cached, and Explorer and editors refresh.
type notifier struct {
	adapter *cgoFuse
	wake    chan struct{}

	mu      sync.Mutex
	pending map[string]vfs.Event
}

func newNotifier(adapter *cgoFuse) *notifier {
	return &notifier{adapter: adapter, wake: make(chan struct{}, 1), pending: map[string]vfs.Event{}}
}

// add never blocks: it runs within requests, from which Notify must not be called.
func (n *notifier) add(events []vfs.Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, event := range events {
		if earlier, ok := n.pending[event.Path]; !ok || earlier.Op != vfs.Created || event.Op != vfs.Changed {
			n.pending[event.Path] = event
		}
	}
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

func (n *notifier) deliver(notify func(systemPath string, action uint32) bool, ended <-chan struct{}) {
	for {
		select {
		case <-ended:
			return
		case <-n.wake:
		}
		for range maxLulls {
			time.Sleep(notifyLull)
			if len(n.wake) == 0 {
				break
			}
			<-n.wake
		}
		for _, event := range n.take() {
			notify(n.adapter.systemPath(event.Path), notifyAction(event))
		}
	}
}

// take returns the pending events, folders before what is in them.
func (n *notifier) take() []vfs.Event {
	n.mu.Lock()
	pending := n.pending
	n.pending = map[string]vfs.Event{}
	n.mu.Unlock()

	if _, anything := pending["."]; anything { // Windows caches only what is open
		for _, name := range n.adapter.core.handles.names(func(h *handle) bool { return h.name != unnamed }) {
			pending[name] = vfs.Event{Path: name, Op: vfs.Changed}
		}
	}
	events := slices.SortedFunc(maps.Values(pending), func(a, b vfs.Event) int { return strings.Compare(a.Path, b.Path) })
	// Windows knows of its own writes, and would flush and purge the file at each.
	return slices.DeleteFunc(events, func(event vfs.Event) bool {
		return slices.ContainsFunc(n.adapter.core.handles.named(event.Path), (*handle).writable)
	})
}

func notifyAction(event vfs.Event) uint32 {
	switch {
	case event.Op == vfs.Changed:
		return notifyChanged
	case event.Op == vfs.Created && event.IsDir:
		return fuse.NOTIFY_MKDIR
	case event.Op == vfs.Created:
		return fuse.NOTIFY_CREATE
	case event.IsDir:
		return fuse.NOTIFY_RMDIR
	}
	return fuse.NOTIFY_UNLINK
}
