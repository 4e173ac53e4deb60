package vfs

import (
	"path"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// A program that reads this many siblings of a folder it has just listed, with no pause
	// longer than walkPause, is taken to be copying the folder.
	walkEvidence = 3
	walkPause    = 500 * time.Millisecond
	// walksFollowed covers the folders that a recursive copy is in the middle of.
	walksFollowed = 16
	// aheadFiles and aheadShare, a fraction of the cache, bound what is decoded in vain.
	aheadFiles = 32
	aheadShare = 4
)

// readAhead decodes siblings on idle cores while a program is busy with the ones before them.
type readAhead struct {
	mu       sync.Mutex
	walks    []*walk // the latest last
	streak   int     // siblings read in a row from listed folders
	lastRead time.Time
	running  bool
	halted   bool
	worker   sync.WaitGroup
}

// walk is a folder that has been listed.
type walk struct {
	dir    string
	unread []Attr           // siblings that nobody has asked for, in order
	ready  map[string]int64 // decoded and not read yet, with their sizes
	kinds  map[string]bool  // those that the program reads
}

func (r *readAhead) listed(dir string, attrs []Attr) {
	w := &walk{dir: dir, ready: map[string]int64{}, kinds: map[string]bool{}}
	for _, a := range attrs {
		if a.Origin != "" && !a.IsDir {
			w.unread = append(w.unread, a)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.walks = slices.DeleteFunc(r.walks, func(old *walk) bool { return old.dir == dir })
	if len(w.unread) > 0 {
		r.walks = append(r.walks[max(0, len(r.walks)+1-walksFollowed):], w)
	}
}

// noteRead tells that a program has begun to read a sibling.
func (f *FS) noteRead(p *place) {
	r := &f.ahead
	r.mu.Lock()
	defer r.mu.Unlock()
	dir := path.Dir(p.path)
	at := slices.IndexFunc(r.walks, func(w *walk) bool { return w.dir == dir })
	if at < 0 || time.Since(r.lastRead) > walkPause {
		r.streak = 0
	}
	if r.lastRead = time.Now(); at < 0 {
		return
	}
	w := r.walks[at]
	w.kinds[p.link.Kind] = true
	delete(w.ready, p.path)
	if i := slices.IndexFunc(w.unread[:min(len(w.unread), aheadFiles)], func(a Attr) bool { return a.Path == p.path }); i >= 0 {
		w.unread = w.unread[i+1:]
	}
	if r.streak++; r.streak >= walkEvidence && !r.running && !r.halted && runtime.GOMAXPROCS(0) > 1 {
		r.running = true
		r.worker.Go(func() { f.decodeAhead(w) })
	}
}

func (f *FS) decodeAhead(w *walk) {
	for {
		name, ok := f.ahead.next(w, f.cache.Budget()/aheadShare)
		if !ok {
			return
		}
		p, size, err := f.measure(name)
		if err != nil || p.kind != sibling {
			continue
		}
		if item, err := f.export(&p); err == nil {
			item.Warm()
		}
		f.ahead.mu.Lock()
		if _, unread := w.ready[name]; unread {
			w.ready[name] = size
		}
		f.ahead.mu.Unlock()
	}
}

// next picks a sibling to decode, or ends the worker's run.
func (r *readAhead) next(w *walk, budget int64) (name string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, size := range w.ready {
		budget -= size
	}
	if !r.halted && budget > 0 && len(w.ready) < aheadFiles {
		for _, a := range w.unread[:min(len(w.unread), aheadFiles)] {
			if _, done := w.ready[a.Path]; !done && w.kinds[a.Kind] {
				w.ready[a.Path] = 0
				return a.Path, true
			}
		}
	}
	r.running = false
	return "", false
}

func (r *readAhead) halt() {
	r.mu.Lock()
	r.halted = true
	r.mu.Unlock()
	r.worker.Wait()
}
