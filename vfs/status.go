package vfs

import (
	"cmp"
	"slices"
)

// Status is the state of a tree. It is also the content of ".xfmount/status.json".
type Status struct {
	Sources   []string `json:"sources"`
	Resources int      `json:"resources"`
	// Target and Overlay are empty in a read-only tree.
	Target  string        `json:"target,omitempty"`
	Overlay string        `json:"overlay,omitempty"`
	Waiting []WaitingEdit `json:"waiting"`
	// Kept are the user's files in the overlay that no pack will take.
	Kept []KeptFile `json:"kept"`
	// Conversions and Imports count the siblings that have been made and applied.
	Conversions int64   `json:"conversions"`
	Imports     int64   `json:"imports"`
	LastPack    *Report `json:"lastPack"`
}

// WaitingEdit is a change that is not in the target yet.
type WaitingEdit struct {
	Path string `json:"path"`
	// Action is "write" or "delete" for a resource, and "import" for a saved sibling.
	Action string `json:"action"`
	// Failure says why the import failed, if it did.
	Failure string `json:"failure,omitempty"`
}

// Status returns the tree's state. It imports nothing.
func (f *FS) Status() Status {
	sources := f.backend.Describe()
	s := Status{
		Sources: sources.Sources, Resources: sources.Resources, Waiting: []WaitingEdit{}, Kept: []KeptFile{},
		Conversions: f.exports.Load(), Imports: f.imports.Load(),
	}
	if f.store != nil {
		s.Target, s.Overlay = f.packer.Target(), f.store.Dir()
		s.Waiting, s.Kept = append(s.Waiting, f.waitingEdits()...), append(s.Kept, f.keptFiles()...)
		f.mu.RLock()
		defer f.mu.RUnlock()
		s.LastPack = f.lastPack
	}
	return s
}

func (f *FS) waitingEdits() (waiting []WaitingEdit) {
	for _, h := range f.editedHistories() {
		p := f.find(h.path)
		entry, inSource := f.backend.Lookup(h.path)
		f.mu.RLock()
		switch {
		case h.packed:
		case p.file != nil && p.file.isResource:
			waiting = append(waiting, WaitingEdit{Path: p.path, Action: "write"})
		case h.deleted && p.kind != resource && inSource && !entry.IsDir:
			waiting = append(waiting, WaitingEdit{Path: h.path, Action: "delete"})
		}
		waiting = append(waiting, h.waitingImports()...)
		f.mu.RUnlock()
	}
	return waiting
}

// waitingImports needs mu.
func (h *history) waitingImports() (waiting []WaitingEdit) {
	for _, e := range h.edits {
		if w := h.files[e.link.key()]; !h.packed && (w == nil || !w.pending && w.failure == nil) {
			waiting = append(waiting, WaitingEdit{Path: e.link.path(), Action: "import"})
		}
	}
	for _, w := range h.savedFiles() {
		if w.link.Import != nil && w.pending {
			waiting = append(waiting, WaitingEdit{Path: w.node.Path(), Action: "import"})
		} else if w.failure != nil {
			waiting = append(waiting, WaitingEdit{Path: w.node.Path(), Action: "import", Failure: w.failure.Error()})
		}
	}
	return waiting
}

// failedSaves returns the user's resources and siblings that a pack had to leave.
func (f *FS) failedSaves() []KeptFile {
	return f.userFiles(func(w *written) string {
		switch {
		case !w.isResource && (w.link == nil || w.link.Import == nil):
		case w.dirty && w.writers == 0:
			return "its last save broke off: save it again, or delete it"
		case w.dirty:
			return "a program was still writing it"
		case w.failure != nil:
			return w.failure.Error()
		case w.pending && w.node.Size() == 0:
			return "it is empty: save it again, or delete it"
		}
		return ""
	})
}

// keptFiles returns the user's files that are no edits, and those set aside since the last pack.
func (f *FS) keptFiles() []KeptFile {
	files := f.userFiles(func(w *written) string {
		switch {
		case w.isResource || w.link != nil:
			return ""
		case isLitter(w.node.Path()):
			return "a program's temporary file"
		}
		return "not a game resource"
	})
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Concat(f.setAside, files)
}

// userFiles returns the files for which reason gives one.
func (f *FS) userFiles(reason func(*written) string) (files []KeptFile) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	for node, w := range f.written {
		if why := reason(w); why != "" {
			files = append(files, KeptFile{node.Path(), node.DiskPath(), why})
		}
	}
	slices.SortFunc(files, func(a, b KeptFile) int { return cmp.Compare(a.Path, b.Path) })
	return files
}
