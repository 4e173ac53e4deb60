package cyberpunk

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/glob"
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
		matches, invalid := s.match(pattern)
		if err = cmp.Or(err, invalid); len(matches) == 0 && err == nil {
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

// match finds a file, all that is in a folder, or what fits a pattern.
func (t *tree) match(typed string) ([]uint64, error) {
	name := fold(path.Clean(names.Clean(typed)))
	switch entry, r, ok := t.lookup(name); {
	case ok && !entry.IsDir:
		return []uint64{r.Hash}, nil
	case ok:
		return t.collect(name, func(string) bool { return true }), nil
	}
	pattern, err := glob.Parse(typed)
	if err != nil {
		return nil, err
	}
	return t.collect(fold(pattern.Folder()), pattern.Match), nil
}

// collect returns the wanted files in and below a folder.
func (t *tree) collect(dir string, wanted func(path string) bool) (hashes []uint64) {
	t.winners(dir, func(h hit) bool {
		if wanted(h.shownPath()) {
			hashes = append(hashes, h.resource().Hash)
		}
		return true
	})
	for _, name := range t.subfolders(dir) {
		hashes = append(hashes, t.collect(path.Join(dir, name), wanted)...)
	}
	return hashes
}

// referencesOf returns the hashes of what a resource refers to.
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
	references, err := file.References()
	for _, reference := range references {
		hashes = append(hashes, reference.Hash)
	}
	return hashes, err
}
