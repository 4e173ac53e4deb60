package vfs

import (
	"errors"
	"io/fs"
	"time"
)

// Attr describes a file or folder in more detail than fs.FileInfo does.
type Attr struct {
	// Path is the true path, in its true letter case.
	Path  string
	IsDir bool
	Size  int64
	// Estimated is set if Size is a guess. A guess is never 0.
	Estimated bool
	ModTime   time.Time
	// Version changes whenever the content may have.
	Version uint64
	// Kind is "raw" for a resource, a sibling's kind, or "" for anything else.
	Kind string
	// Origin is set for a name that exists only because of another file: a sibling, or
	// a resource made from a saved sibling. It is the real file at the root of that chain.
	Origin string
	// Vanished marks a sibling whose resource has just been removed or renamed. It is not
	// listed and io/fs does not find it, but for a few seconds it can still be removed,
	// renamed and opened with OpenFile.
	Vanished bool
	// Volatile is set if the file can change with no Event for its name.
	Volatile bool
}

// A sibling that is not decoded yet is guessed to be this much larger than its resource.
const (
	estimateFactor = 4
	estimateFloor  = 4096
)

// maxRetries bounds how often a file that is being rewritten is looked up again.
const maxRetries = 8

// Peek describes a file without converting anything, so its size may be a guess.
func (f *FS) Peek(name string) (Attr, error) {
	if f.options.ExactSizes {
		return f.Measure(name)
	}
	p, err := f.resolve(name)
	if err != nil {
		return Attr{}, pathError("stat", name, err)
	}
	return f.attr(&p), nil
}

// Measure describes a file with its exact size, converting if it must.
// A sibling that cannot be made has size 0, so that it can still be replaced.
func (f *FS) Measure(name string) (Attr, error) {
	p, size, err := f.measure(name)
	if p.kind == nothing {
		return Attr{}, pathError("stat", name, err)
	}
	return f.exactAttr(&p, size), nil
}

// measure returns a place whose version can be read for as long as it is held, and its size.
// If only the conversion fails, the place comes with the error.
func (f *FS) measure(name string) (p place, size int64, err error) {
	for range maxRetries {
		if p, err = f.resolveSettled(name); err != nil {
			return place{}, 0, err
		}
		if p.kind != sibling {
			return p, f.attr(&p).Size, nil
		}
		if p.current, err = f.freeze(p.current); err == nil {
			size, err = f.siblingSize(&p)
		}
		if !errors.Is(err, errChanged) {
			break
		}
	}
	return p, size, err
}

func (f *FS) exactAttr(p *place, size int64) Attr {
	p.unsettled = false // what was saved since then has not been asked for
	a := f.attr(p)
	a.Size, a.Estimated = size, false
	return a
}

func (f *FS) attr(p *place) Attr {
	a := Attr{
		Path: p.path, Size: p.current.size, Estimated: p.current.estimated, ModTime: p.current.modTime, Version: p.current.id,
		Origin: p.origin, Vanished: p.vanished,
	}
	switch p.kind {
	case folder:
		a.IsDir, a.Size, a.Estimated, a.ModTime, a.Version = true, 0, false, p.dirTime, 0
		return a
	case statusReport:
		text := f.report(p.path)
		a.Size, a.Version, a.Volatile = int64(len(text)), digest(string(text)), true
	case resource:
		if a.Kind = rawKind; p.origin != "" {
			p.history.announced.Store(true)
		}
	case userFile:
		a.Kind = f.kindOf(p.file)
	case sibling:
		a.Kind, a.Version = p.link.Kind, f.siblingKey(p)
		a.Volatile = f.store != nil && (p.link.UsesOthers || p.link.Parts != nil)
		size, known := f.sizes.Get(a.Version)
		if a.Size, a.Estimated = size, false; !known {
			a.Size, a.Estimated = estimateFactor*p.current.size+estimateFloor, true
		}
	}
	if p.unsettled {
		a.Size, a.Estimated, a.Volatile = max(a.Size, estimateFloor), true, true
		a.Version = digest(p.path, f.epoch.Load())
	}
	return a
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
