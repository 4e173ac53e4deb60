package mount

import (
	"maps"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"xfmount/vfs"
)

// caller is the thread or process that a request came from.
type caller int

// nobody is the caller of a request that the system makes by itself.
const nobody caller = 0

// habits are what a program is known to do. An unknown program has none, which
// may cost it time but never gives it a wrong byte.
type habits uint8

const (
	// lists: it shows sizes and never reads by them, so an estimate will do.
	lists habits = 1 << iota
	// moves: it is handed names to remove or rename, and looks at each first.
	moves
	// manages: it removes and renames what it has listed, and looks at each first.
	manages
	// copies: it creates files exclusively and never reads them back.
	copies
)

var knownPrograms = map[string]habits{
	"ls": lists, "du": lists, "tree": lists, "eza": lists, "ncdu": lists,
	"find": lists | manages,
	"rm":   moves, "unlink": moves, "rmdir": moves, "gio": moves,
	"mv": moves | copies,
	"cp": copies, "tar": copies, "bsdtar": copies, "unzip": copies,
	"nautilus": manages, "nemo": manages, "caja": manages, "thunar": manages,
	"pcmanfm": manages, "dolphin": manages, "kioworker": manages, "kioslave5": manages, "mc": manages,
}

func (who caller) is(h habits) bool { return who != nobody && knownPrograms[who.program()]&h != 0 }

const (
	// copyPause is the silence after which an unknown program is taken to have finished copying.
	copyPause = 2 * time.Second
	// memorySpan is how long the doings of a silent process are remembered.
	memorySpan = time.Minute
)

// activity is what one process has lately done to the tree. Paths are folded.
type activity struct {
	// lastChange is in Unix nanoseconds. Writes set it without a lock.
	lastChange atomic.Int64
	pause      time.Duration
	// created holds what the process made exclusively in its current copy.
	created map[string]bool
	// filling holds the folders it has made or added to since it last removed something.
	filling map[string]bool
	removes bool
}

func (a *activity) touch()              { a.lastChange.Store(time.Now().UnixNano()) }
func (a *activity) idle() time.Duration { return time.Since(time.Unix(0, a.lastChange.Load())) }

// callers lets folders be copied, moved and deleted file by file, in any order,
// although each resource brings its siblings along and takes them away.
//
// A process that copies a.xbm in must not find a.png there before it has copied
// that too, or its exclusive create would fail. A process that has removed
// a.xbm must still find the a.png that it listed before.
type callers struct {
	mu        sync.Mutex
	processes map[caller]*activity
}

func fold(name string) string { return strings.ToLower(name) }

// record calls note with the activity of who's process, and returns that.
func (c *callers) record(who caller, note func(*activity)) *activity {
	if who == nobody {
		return nil
	}
	process := who.process()
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.processes[process]
	if a == nil {
		c.forgetIdle()
		a = &activity{pause: copyPause, created: map[string]bool{}, filling: map[string]bool{}}
		if who.is(copies) {
			a.pause = memorySpan
		}
		c.processes[process] = a
	}
	if a.idle() > a.pause {
		clear(a.created)
		clear(a.filling)
	}
	note(a)
	a.touch()
	return a
}

func (c *callers) forgetIdle() {
	maps.DeleteFunc(c.processes, func(_ caller, a *activity) bool { return a.idle() > memorySpan })
}

func (c *callers) createdFile(who caller, name string) *activity {
	return c.record(who, func(a *activity) {
		a.created[fold(name)] = true
		a.filling[fold(path.Dir(name))] = true
	})
}

func (c *callers) createdDir(who caller, name string) {
	c.record(who, func(a *activity) {
		a.created[fold(name)] = true
		a.filling[fold(name)] = true
	})
}

func (c *callers) removed(who caller, name string) {
	c.record(who, func(a *activity) {
		a.removes = true
		delete(a.created, fold(name))
		clear(a.filling)
	})
}

// ask answers a question about the activity of who's process, or says no if it has none.
func (c *callers) ask(who caller, question func(*activity) bool) bool {
	c.mu.Lock()
	c.forgetIdle()
	quiet := len(c.processes) == 0
	c.mu.Unlock()
	if quiet {
		return false
	}
	process := who.process()
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.processes[process]
	return a != nil && question(a)
}

// finds reports whether a look-up by who finds the file.
func (c *callers) finds(who caller, attr vfs.Attr) bool {
	switch {
	case who == nobody: // it asks about what some program has found and opened
		return true
	case attr.Vanished:
		refilling := func(a *activity) bool { return a.filling[fold(path.Dir(attr.Path))] }
		return !c.ask(who, refilling) && (who.is(moves) || c.ask(who, func(a *activity) bool { return a.removes }))
	case attr.Origin != "":
		return !c.ask(who, func(a *activity) bool {
			return a.idle() <= a.pause && a.created[fold(attr.Origin)] && !a.created[fold(attr.Path)]
		})
	}
	return true
}
