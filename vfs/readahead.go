package vfs

import (
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// A program that reads this many siblings of listed folders, with no pause longer than
	// walkPause, is taken to be copying them. Once it has changed folders, it is copying a tree.
	walkEvidence = 3
	walkPause    = 500 * time.Millisecond
	// listingsKept covers the folders that a copy is in the middle of, and those listed ahead of it.
	listingsKept = 64
	foldersAhead = 8
	// filesAhead and aheadShare, a fraction of the cache, bound what is decoded in vain.
	filesAhead = 256
	aheadShare = 2
)

// readAhead decodes siblings on an idle core while a program is busy with others.
// It expects no order within a folder: Explorer goes by name, but cp by inode number.
type readAhead struct {
	mu       sync.Mutex
	listings []*listing // the one that was read in last is last
	walk     walk
	running  bool
	halted   bool
	worker   sync.WaitGroup
}

// walk is a run of reads with no pause.
type walk struct {
	reads    int
	lastRead time.Time
	folder   string
	isTree   bool
	kinds    map[string]bool  // those that the program reads
	ready    map[string]int64 // siblings that are decoded and not read yet, with their sizes
	entered  map[string]bool  // folders that were listed ahead and not by the program yet
}

// listing is what is left to do in a folder.
type listing struct {
	folder     string
	siblings   []listedSibling // by path
	next       int             // the one after that which was read last
	subfolders []string
}

type listedSibling struct {
	path, kind string
	size       int64
	taken      bool
}

func newListing(folder string, attrs []Attr) *listing {
	l := &listing{folder: folder}
	for _, a := range attrs {
		if a.IsDir && a.Path != OwnFolder {
			l.subfolders = append(l.subfolders, a.Path)
		} else if a.Origin != "" {
			l.siblings = append(l.siblings, listedSibling{path: a.Path, kind: a.Kind, size: a.Size})
		}
	}
	return l
}

// listed tells that a program has listed a folder.
func (r *readAhead) listed(folder string, attrs []Attr) {
	l := newListing(folder, attrs)
	r.mu.Lock()
	defer r.mu.Unlock()
	if earlier := r.find(folder); earlier != nil && r.walk.entered[folder] {
		l = earlier
	}
	delete(r.walk.entered, folder)
	if parent := r.find(path.Dir(folder)); parent != nil {
		parent.subfolders = slices.DeleteFunc(parent.subfolders, func(other string) bool { return other == folder })
	}
	r.putLast(l)
}

func (r *readAhead) find(folder string) *listing {
	if i := slices.IndexFunc(r.listings, func(l *listing) bool { return l.folder == folder }); i >= 0 {
		return r.listings[i]
	}
	return nil
}

// putLast makes room by dropping the oldest listing that the walk does not return to.
func (r *readAhead) putLast(l *listing) {
	r.listings = slices.DeleteFunc(r.listings, func(old *listing) bool { return old.folder == l.folder })
	if len(r.listings) >= listingsKept {
		i := max(0, slices.IndexFunc(r.listings, func(old *listing) bool { return !leadsTo(old.folder, l.folder) }))
		r.listings = slices.Delete(r.listings, i, i+1)
	}
	r.listings = append(r.listings, l)
}

func leadsTo(folder, name string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

// noteRead tells that a program has begun to read a sibling.
func (f *FS) noteRead(p *place) {
	r := &f.ahead
	r.mu.Lock()
	defer r.mu.Unlock()
	l, w := r.find(path.Dir(p.path)), &r.walk
	if l == nil {
		return
	}
	if time.Since(w.lastRead) > walkPause {
		*w = walk{folder: l.folder, kinds: map[string]bool{}, ready: map[string]int64{}, entered: map[string]bool{}}
	}
	w.reads, w.lastRead, w.kinds[p.link.Kind] = w.reads+1, time.Now(), true
	w.folder, w.isTree = l.folder, w.isTree || w.folder != l.folder
	delete(w.ready, p.path)
	if i, ok := slices.BinarySearchFunc(l.siblings, p.path, func(s listedSibling, name string) int { return strings.Compare(s.path, name) }); ok {
		l.siblings[i].taken, l.next = true, i+1
	}
	r.putLast(l)
	if w.reads >= walkEvidence && !r.running && !r.halted && runtime.GOMAXPROCS(0) > 1 {
		r.running = true
		r.worker.Go(f.workAhead)
	}
}

func (f *FS) workAhead() {
	for {
		switch name, isFolder := f.ahead.pick(f.cache.Budget() / aheadShare); {
		case name == "":
			return
		case isFolder:
			f.listAhead(name)
		default:
			f.decodeAhead(name)
		}
	}
}

func (f *FS) listAhead(folder string) {
	attrs, err := f.shownIn(folder)
	l, r := newListing(folder, attrs), &f.ahead
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && r.walk.entered[folder] {
		r.putLast(l)
	}
}

func (f *FS) decodeAhead(name string) {
	f.trouble.hush(name)
	defer f.trouble.hush("")
	p, size, err := f.measure(name)
	if err != nil || p.kind != sibling {
		return
	}
	if item, err := f.export(&p); err == nil {
		item.Warm()
	}
	f.ahead.mu.Lock()
	defer f.ahead.mu.Unlock()
	if _, unread := f.ahead.walk.ready[name]; unread {
		f.ahead.walk.ready[name] = size
	}
}

// pick returns a sibling to decode or a folder to list. With "" it ends the worker's run.
func (r *readAhead) pick(budget int64) (name string, isFolder bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	w := &r.walk
	for _, size := range w.ready {
		budget -= size
	}
	if !r.halted && w.reads >= walkEvidence && budget > 0 && len(w.ready) < filesAhead {
		for _, l := range slices.Backward(r.listings) {
			if name, isFolder = w.pickIn(l, budget); name != "" {
				return name, isFolder
			}
		}
	}
	r.running = false
	return "", false
}

func (w *walk) pickIn(l *listing, budget int64) (name string, isFolder bool) {
	if l.folder != w.folder && !w.isTree {
		return "", false
	}
	var largest *listedSibling // the one that the program would wait longest for
	for i := range min(len(l.siblings), 2*filesAhead) {
		s := &l.siblings[(l.next+i)%len(l.siblings)]
		if !s.taken && w.kinds[s.kind] && s.size <= budget && (largest == nil || s.size > largest.size) {
			largest = s
		}
	}
	if largest != nil {
		largest.taken, w.ready[largest.path] = true, 0
		return largest.path, false
	}
	if !w.isTree || len(l.subfolders) == 0 || len(w.entered) >= foldersAhead {
		return "", false
	}
	name, l.subfolders = l.subfolders[0], l.subfolders[1:]
	w.entered[name] = true
	return name, true
}

func (r *readAhead) halt() {
	r.mu.Lock()
	r.halted = true
	r.mu.Unlock()
	r.worker.Wait()
}
