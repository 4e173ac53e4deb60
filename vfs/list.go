package vfs

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"xfmount/internal/overlay"
)

// List describes what is in a folder, sorted by name. Like Peek, it converts nothing.
func (f *FS) List(dir string) ([]Attr, error) {
	attrs, err := f.shownIn(dir)
	for i, a := range attrs {
		if a.Estimated && f.options.ExactSizes {
			if exact, err := f.Measure(a.Path); err == nil {
				attrs[i] = exact
			}
		}
	}
	if len(attrs) > 0 {
		f.ahead.listed(path.Dir(attrs[0].Path), attrs)
	}
	return attrs, err
}

func (f *FS) shownIn(dir string) ([]Attr, error) {
	p, err := f.resolve(dir)
	if err == nil && p.kind != folder {
		err = ErrNotDir
	}
	if err != nil {
		return nil, pathError("readdir", dir, err)
	}
	attrs, err := f.list(p, f.table.shows)
	if err != nil {
		return nil, pathError("readdir", dir, err)
	}
	attrs = slices.DeleteFunc(attrs, func(a Attr) bool { return !f.isShown(a) })
	slices.SortFunc(attrs, func(a, b Attr) int { return strings.Compare(a.Path, b.Path) })
	return attrs, nil
}

// isShown applies Options.Show. What the user wrote is always shown.
func (f *FS) isShown(a Attr) bool {
	if a.Kind == "" || f.table.shows(a.Kind) {
		return true
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.store.Lookup(a.Path) != nil
}

// list returns, in no order, what is really in a folder and the siblings of the wanted kinds.
func (f *FS) list(dir place, wanted func(kind string) bool) ([]Attr, error) {
	children, err := f.realChildren(dir)
	if err != nil {
		return nil, err
	}
	attrs := make([]Attr, len(children))
	var derived []Attr
	add := func(p place) {
		if p.kind != nothing && p.link != nil {
			a := f.attr(&p)
			a.Kind = p.link.Kind // a sibling folder is shown or not with its files
			derived = append(derived, a)
		}
	}
	for i := range children {
		p := &children[i]
		if attrs[i] = f.attr(p); p.kind == resource {
			for l := range f.table.linksOfKinds(f.glanceAt(p), wanted) {
				if s := f.siblingOf(*p, l); s.kind != nothing && f.table.yields(l.Sibling) {
					add(f.derive(s.path)) // as a look-up would
				} else {
					add(s)
				}
			}
		}
	}
	for _, p := range f.partsIn(dir) {
		add(p)
	}
	return appendUnshadowed(attrs, derived), nil
}

// appendUnshadowed adds the derived names that nothing else has taken.
func appendUnshadowed(attrs, derived []Attr) []Attr {
	if len(derived) == 0 {
		return attrs
	}
	taken := make(map[string]bool, len(attrs)+len(derived))
	for _, a := range attrs {
		taken[overlay.Key(a.Path)] = true
	}
	for _, a := range derived {
		if key := overlay.Key(a.Path); !taken[key] {
			taken[key] = true
			attrs = append(attrs, a)
		}
	}
	return attrs
}

// realChildren returns what is in a folder and not derived.
func (f *FS) realChildren(dir place) ([]place, error) {
	if dir.path == OwnFolder {
		return reportPlaces(), nil
	}
	var entries []Entry
	if entry, ok := f.backend.Lookup(dir.path); ok && entry.IsDir {
		var err error
		if entries, err = f.backend.List(entry.Path); err != nil {
			return nil, err
		}
	}
	places := make([]place, 0, len(entries)+1)
	if dir.path == "." {
		places = append(places, reportPlace(OwnFolder, folder))
	}

	f.mu.RLock()
	edited := f.editedNames(dir.path)
	for _, entry := range entries {
		if len(edited) > 0 {
			delete(edited, overlay.Key(entry.Path))
		}
		if p := f.merge(entry, true); p.kind != nothing && p.path != OwnFolder && fs.ValidPath(p.path) {
			places = append(places, p)
		}
	}
	f.mu.RUnlock()

	for key, name := range edited {
		if p := f.find(name); p.kind != nothing && !p.unlisted && overlay.Key(p.path) == key {
			places = append(places, p)
		}
	}
	return places, nil
}

// editedNames returns, by key, the names in a folder that the user has had a hand in. It needs mu.
func (f *FS) editedNames(dir string) map[string]string {
	names := map[string]string{}
	for key, h := range f.histories[overlay.Key(dir)] {
		names[key] = h.path
	}
	if node := f.store.Lookup(dir); node != nil {
		for child := range node.Children() {
			names[overlay.Key(child.Path())] = child.Path()
		}
	}
	return names
}

// partsIn returns what a sibling folder, or a folder inside one, derives from its resource.
func (f *FS) partsIn(dir place) (places []place) {
	if dir.link == nil { // a real folder stands in for it once a part has been saved
		if dir = f.derive(dir.path); dir.kind != folder || dir.link == nil {
			return nil
		}
	}
	res := f.find(dir.link.resource)
	if dir.vanished {
		res = f.ghost(dir.link.resource)
	}
	prefix := strings.TrimPrefix(dir.link.part+"/", "/")
	for _, part := range f.partsOf(res, *dir.link) {
		if rest, ok := strings.CutPrefix(part, prefix); ok {
			name, _, _ := strings.Cut(rest, "/")
			l := *dir.link
			l.part = path.Join(prefix, name)
			places = append(places, f.siblingOf(res, l))
		}
	}
	return places
}
