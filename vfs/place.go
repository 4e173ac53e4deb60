package vfs

import (
	"io/fs"
	"path"
	"strings"
	"time"

	"xfmount/internal/overlay"
)

// placeKind is what a name stands for.
type placeKind uint8

const (
	nothing      placeKind = iota
	folder                 // of the sources, of the overlay, or derived: see place.link
	resource               // from the sources, written by the user, or made by an import
	userFile               // anything else that the user wrote, saved siblings included
	sibling                // derived on demand
	statusReport           // a file in .xfmount
)

// place is what is known of one name at one moment.
type place struct {
	path string // in its true letter case
	kind placeKind

	inSource bool     // the sources have this path, even if it is deleted
	unlisted bool     // only the sources have it, and they do not list it
	file     *written // the user's file under this name
	history  *history
	dirTime  time.Time

	// For a resource, and for what is derived from it.
	base      version // before imports
	current   version // after those done so far
	unsettled bool    // there are more to do
	origin    string  // see Attr.Origin

	link     *link // set for what is derived
	vanished bool
}

// find looks for a real name: one that is not derived from a resource.
func (f *FS) find(name string) place {
	if f.store != nil {
		f.mu.RLock()
		defer f.mu.RUnlock()
	}
	entry, inSource := f.backend.Lookup(name)
	switch {
	case name == ".":
		entry.Path, entry.IsDir, entry.Unlisted, inSource = ".", true, false, true
	case !inSource:
		entry = Entry{Path: name}
	case entry.Path != name:
		// Edits stay under their path when it becomes an alias, as it does once a hash's name is known.
		if h := f.histories.get(name); h != nil && h.edited && !strings.EqualFold(entry.Path, name) {
			entry.Path = h.path
		}
	}
	return f.merge(entry, inSource)
}

// merge lays the user's edits over an entry of the sources. It needs mu.
func (f *FS) merge(entry Entry, inSource bool) place {
	p := place{path: entry.Path, inSource: inSource, history: f.histories.get(entry.Path)}
	h := p.history
	switch {
	case h != nil && h.origin != nil:
		p.kind, p.base = resource, blobVersion(h.origin, entry.ModTime)
	case !inSource || h != nil && h.deleted:
	case entry.IsDir:
		p.kind, p.dirTime, p.unlisted = folder, entry.ModTime, entry.Unlisted
	default:
		p.kind, p.base, p.unlisted = resource, sourceVersion(entry), entry.Unlisted
	}
	if len(f.supplies) > 0 && (h == nil || !h.deleted) {
		if s, ok := f.supplies[overlay.Key(p.path)]; ok {
			p.kind, p.base = resource, s.version
		}
	}
	if node := f.store.Lookup(p.path); node != nil {
		if !node.IsDir() || p.kind != folder {
			p.path, p.dirTime = node.Path(), node.Info().ModTime
		}
		p.base, p.unlisted = version{}, false
		if p.file = f.written[node]; node.IsDir() {
			p.kind = folder
			return p
		} else if !p.file.isResource {
			p.kind, p.current = userFile, f.fileVersion(p.file)
			return p
		}
		p.kind, p.base = resource, f.fileVersion(p.file)
	}
	if p.current = p.base; h != nil && p.kind != folder {
		h.applyTo(&p)
	}
	return p
}

// resolve looks for any name. It runs no converter.
func (f *FS) resolve(name string) (place, error) {
	if !fs.ValidPath(name) {
		return place{}, fs.ErrInvalid
	}
	if p, ok := findReport(name); ok {
		return p, nil
	}
	// A back end may take a backslash for a separator, which would give a file two names.
	if strings.Contains(name, `\`) {
		return place{}, fs.ErrNotExist
	}
	p := f.find(name)
	if p.kind == nothing {
		p = f.derive(p.path)
	}
	if p.kind == nothing {
		return p, fs.ErrNotExist
	}
	return p, nil
}

// resolveSettled is resolve after any imports that the name's content waits for.
func (f *FS) resolveSettled(name string) (place, error) {
	f.settleSuppliers()
	p, err := f.resolve(name)
	if err != nil || !p.unsettled || p.kind == folder {
		return p, err
	}
	f.settle(p.history)
	if p, err = f.resolve(name); err == nil && !p.current.exists() {
		return p, fs.ErrNotExist
	}
	return p, err
}

// derive looks for a name among the siblings.
func (f *FS) derive(name string) place {
	for _, l := range f.table.candidates(name) {
		p := f.find(l.resource)
		if p.kind != resource {
			p = f.ghost(p.path)
		}
		if p.kind != resource || !l.derivesFrom(f.glanceAt(&p)) {
			continue
		}
		if p = f.siblingOf(p, l); p.kind == nothing {
			continue
		}
		if !strings.EqualFold(p.path, name) { // reached through an alias of the resource
			if actual := f.find(p.path); actual.kind != nothing {
				return actual
			}
		}
		return p
	}
	return place{path: name}
}

// siblingOf returns one sibling of a resource, unless the user has removed it.
func (f *FS) siblingOf(res place, l link) place {
	l.resource = res.path
	p := place{
		kind: sibling, link: &l, history: res.history, unlisted: res.unlisted, vanished: res.vanished,
		current: res.current, unsettled: res.unsettled, origin: res.origin, dirTime: res.current.modTime,
	}
	if p.origin == "" {
		p.origin = res.path
	}
	if l.Parts != nil {
		if p.kind, l.part = f.findPart(res, l); p.kind == nothing {
			return place{}
		}
	}
	p.path = l.path()
	if h := p.history; h != nil {
		f.mu.RLock()
		defer f.mu.RUnlock()
		if h.hidden[l.key()] {
			return place{}
		}
	}
	return p
}

// findPart tells whether l.part is a file or a folder, and how it is spelled.
func (f *FS) findPart(res place, l link) (kind placeKind, part string) {
	if l.part == "" {
		return folder, ""
	}
	for _, part := range f.partsOf(res, l) {
		if strings.EqualFold(part, l.part) {
			return sibling, part
		}
		if end := len(l.part); len(part) > end && part[end] == '/' && strings.EqualFold(part[:end], l.part) {
			return folder, part[:end]
		}
	}
	return nothing, ""
}

// glanceAt returns a resource as it is now, for a look at its header.
func (f *FS) glanceAt(p *place) Resource {
	r := Resource{Path: p.path, Env: quietEnv{f}}
	if p.current.exists() {
		r.Content = glance{f, &p.current}
	}
	return r
}

// ghost returns a resource that has just been removed, for the sake of programs
// that go on to remove or move its siblings.
func (f *FS) ghost(name string) place {
	if f.store == nil || f.activity.idleFor() > ghostTime {
		return place{}
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.ghosts[overlay.Key(name)]
}

// newName checks that a file or folder can be made at name, and spells its folder truly.
func (f *FS) newName(name string) (string, error) {
	if strings.ContainsFunc(name, func(c rune) bool { return c < ' ' || c == '\\' }) {
		return "", fs.ErrInvalid
	}
	parent, err := f.resolve(path.Dir(name))
	switch {
	case err != nil:
		return "", err
	case parent.kind != folder:
		return "", ErrNotDir
	}
	name = path.Join(parent.path, path.Base(name))
	if isReserved(name) {
		return "", fs.ErrPermission
	}
	return name, nil
}
