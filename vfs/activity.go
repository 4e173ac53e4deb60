package vfs

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"
)

const (
	// quietTime is how long writing must have stopped before saves are imported unasked.
	// Some programs save twice in a row.
	quietTime = 400 * time.Millisecond
	// maxQuietWait keeps a program that never stops writing from holding that up.
	maxQuietWait = 10 * time.Second
	// burstGap is the pause that ends a burst: the writes of one copy of a folder.
	burstGap = 2 * time.Second
	// ghostTime is how long after the last change a removed resource's siblings can be reached.
	ghostTime = 5 * time.Second
)

var started = time.Now()

// activity follows when the user writes.
type activity struct {
	last  atomic.Int64 // as time since started; 0 before the first write
	burst atomic.Uint64
	wake  chan struct{}
}

func (a *activity) note() {
	if a.idleFor() > burstGap || a.burst.Load() == 0 {
		a.burst.Add(1)
	}
	a.stillBusy()
}

// stillBusy keeps the time that a change itself took from counting as a pause.
func (a *activity) stillBusy() { a.last.Store(int64(time.Since(started))) }

func (a *activity) idleFor() time.Duration { return time.Since(started) - time.Duration(a.last.Load()) }

func (a *activity) wakeUp() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

// finishSaves imports, and packs if asked to, each time the user stops writing.
func (f *FS) finishSaves() {
	for f.awaitQuiet() {
		var events []Event
		for _, h := range f.settleAll(f.ctx, closedFilesOnly) {
			op := Changed
			if f.find(h.path).kind != resource {
				op = Removed
			}
			events = append(events, f.familyEvents(h.path, op)...)
		}
		f.mu.Lock()
		events, f.lateEvents = append(events, f.lateEvents...), nil
		f.mu.Unlock()
		f.emit(events)
		if f.options.PackOnSave {
			if _, err := f.pack(f.ctx, nil, keepOverlay); err != nil && !errors.Is(err, context.Canceled) {
				slog.Error("not packed; your edits are kept", "cause", err)
			}
		}
	}
}

// awaitQuiet waits for a change and the pause after it. It returns false when the tree closes.
func (f *FS) awaitQuiet() bool {
	select {
	case <-f.activity.wake:
	case <-f.ctx.Done():
		return false
	}
	for start := time.Now(); f.activity.idleFor() < quietTime && time.Since(start) < maxQuietWait; {
		select {
		case <-time.After(quietTime - f.activity.idleFor()):
		case <-f.ctx.Done():
			return false
		}
	}
	return true
}
