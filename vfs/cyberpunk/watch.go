package cyberpunk

import (
	"context"
	"slices"
	"time"
)

// Watch implements vfs.Watcher.
//
// It looks at the disk at intervals. Asking the system for notice would hold folders open, which
// on Windows stops a mod manager from renaming them, and would miss changes behind links.
func (b *Backend) Watch(ctx context.Context, changed func()) {
	const (
		shortestPause = 250 * time.Millisecond
		longestPause  = 5 * time.Second
		restPerWork   = 100
	)
	pause, told := shortestPause, b.outsideChanges.Load()
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.suspect:
		case <-time.After(pause):
		}
		b.changing.Lock()
		took := b.refresh(false)
		b.changing.Unlock()
		pause = min(max(restPerWork*took, shortestPause), longestPause)
		if now := b.outsideChanges.Load(); now != told {
			told, pause = now, shortestPause // changes come in runs
			changed()
		}
	}
}

// refresh serves what is on disk now, and returns how long it took to look.
// packed says that a change of the target is our own. The caller holds b.changing.
func (b *Backend) refresh(packed bool) time.Duration {
	if b.scanner.closed {
		return 0
	}
	start := time.Now()
	now := b.scanner.scan()
	took := time.Since(start)
	var was plan
	var unreadable []*source
	b.with(func(s *state) { was, unreadable = s.plan, s.unreadable })
	outside := was.signature(!packed) != now.signature(!packed) || slices.ContainsFunc(unreadable, func(s *source) bool {
		_, err := s.entries()
		return err == nil
	})
	if outside || packed {
		next := b.load(now)
		b.report(next.problems)
		b.install(next)
	}
	if outside {
		b.outsideChanges.Add(1)
	}
	return took
}
