package cyberpunk

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/parallel"
	"xfmount/names"
	"xfmount/vfs"
)

// selection is the part of a tree that Options.Only lists.
type selection struct {
	paths     map[string]bool // files and folders
	folders   map[string][]vfs.Entry
	resources int
}

// selectOnly also returns a selection along with the error for a pattern that matches nothing.
func (s *state) selectOnly(patterns []string, written []uint64) (sel *selection, err error) {
	sel = &selection{paths: map[string]bool{".": true}, folders: map[string][]vfs.Entry{}}
	wanted := slices.Clone(written)
	for _, pattern := range patterns {
		matches := s.match(strings.TrimPrefix(names.Clean(pattern), "./"))
		if len(matches) == 0 && err == nil {
			err = fmt.Errorf(`--only %q matches no resource: give a path, a folder, or a pattern such as "base/**/*.mesh"`, pattern)
		}
		wanted = append(wanted, matches...)
	}
	seen := map[uint64]bool{}
	for len(wanted) > 0 {
		var round []resource
		for _, hash := range wanted {
			if found, ok := s.find(hash); ok && !seen[found.resource().Hash] {
				r := found.resource()
				seen[r.Hash], round = true, append(round, r)
				sel.add(r.describe(found.shownPath()), &s.tree)
			}
		}
		referred := make([][]uint64, len(round))
		parallel.For(len(round), func(i int) { referred[i], _ = referencesOf(round[i]) }) // a broken one is listed alone
		wanted = slices.Concat(referred...)
	}
	sel.resources = len(seen)
	return sel, err
}

func (sel *selection) add(entry vfs.Entry, t *tree) {
	for !sel.paths[entry.Path] {
		dir := path.Dir(entry.Path)
		sel.paths[entry.Path], sel.folders[dir] = true, append(sel.folders[dir], entry)
		entry = t.folder(dir)
	}
}

// match finds a file, all that is in a folder, or what fits a pattern. One with no slash fits at any depth.
func (t *tree) match(pattern string) (hashes []uint64) {
	entry, r, ok := t.lookup(fold(pattern))
	switch {
	case ok && !entry.IsDir:
		return []uint64{r.Hash}
	case ok:
		return t.glob(fold(pattern), "**")
	case !strings.Contains(pattern, "/"):
		pattern = "**/" + pattern
	}
	dir, _ := doublestar.SplitPattern(pattern)
	return t.glob(fold(dir), pattern)
}

func (t *tree) glob(dir, pattern string) (hashes []uint64) {
	t.winners(dir, func(h hit) bool {
		if ok, _ := doublestar.Match(pattern, h.shownPath()); ok {
			hashes = append(hashes, h.resource().Hash)
		}
		return true
	})
	for _, name := range t.subfolders(dir) {
		hashes = append(hashes, t.glob(path.Join(dir, name), pattern)...)
	}
	return hashes
}

// referencesOf returns the hashes of what a resource refers to, in its packages and nested files too.
func referencesOf(r resource) (hashes []uint64, err error) {
	defer fault.Recover(&err)
	content, err := r.open()
	if err != nil {
		return nil, err
	}
	file, err := cr2w.Open(content, content.Size())
	if err != nil {
		return nil, err
	}
	var pending []*cr2w.Value
	enter := func(f *cr2w.File) {
		pending = append(pending, f.Root())
		for _, embedded := range f.Embedded {
			pending = append(pending, embedded.Root)
		}
	}
	enter(file)
	seen := map[*cr2w.Value]bool{}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch kind := v.Kind(); {
		case kind == cr2w.KindRef || kind == cr2w.KindPath:
			hashes = append(hashes, v.Hash())
		case kind == cr2w.KindHandle && !seen[v.Target()]:
			seen[v.Target()], pending = true, append(pending, v.Target())
		case kind == cr2w.KindBuffer:
			pending = append(pending, v.Data())
		case kind == cr2w.KindFile && v.File() != nil:
			enter(v.File())
		case kind.HasParts():
			var parts cr2w.Cursor
			parts.Reset(v)
			for part := parts.Next(new(cr2w.Value)); part != nil; part = parts.Next(new(cr2w.Value)) {
				pending = append(pending, part)
			}
		}
	}
	return hashes, file.Err()
}
