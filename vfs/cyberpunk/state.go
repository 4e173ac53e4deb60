package cyberpunk

import (
	"slices"
	"sync"

	"xfmount/internal/index"
	"xfmount/vfs"
)

// state is a plan with its indexes: everything that the back end serves. It does not change.
type state struct {
	tree
	plan  plan
	lists []nameList
	stamp uint64
	issues
	// unreadable are archives that the system refused to read, which may pass.
	unreadable []*source
	selection  *selection // nil unless Options.Only is in use

	viewsOnce sync.Once
	views     *views
}

// tables returns all that can name a hash: the tiers in load order, then the lists.
func (s *state) tables() []*index.Table {
	tables := make([]*index.Table, 0, len(s.tiers)+len(s.lists))
	for _, t := range s.tiers {
		tables = append(tables, t.table)
	}
	for _, list := range s.lists {
		tables = append(tables, list.table)
	}
	return tables
}

// pathOf returns the path with a hash, or "" if none is known.
func (s *state) pathOf(hash uint64) string {
	for _, table := range s.tables() {
		if number, ok := table.FindFile(hash); ok {
			if path := table.Path(number); path != "" {
				return path
			}
		}
	}
	return ""
}

func (s *state) damaged() bool {
	return slices.ContainsFunc(s.tiers, func(t *tier) bool { return t.table.Damaged() }) ||
		slices.ContainsFunc(s.lists, func(list nameList) bool { return list.table.Damaged() })
}

func (s *state) close() {
	for _, table := range s.tables() {
		table.Close()
	}
}

// resources counts those that are listed.
func (s *state) resources() (count int) {
	if s.selection != nil {
		return s.selection.resources
	}
	for _, t := range s.tiers {
		if t.kind != hiddenGroup {
			count += t.added
		}
	}
	return count
}

// lookup finds a path among the views, or else in the tree as the selection shows it.
func (s *state) lookup(path string) (vfs.Entry, resource, bool) {
	path = fold(path)
	if inViews(path) {
		return s.allViews().lookup(path)
	}
	entry, r, ok := s.tree.lookup(path)
	if ok && s.selection != nil {
		entry.Unlisted = !s.selection.paths[entry.Path]
	}
	return entry, r, ok
}

func (s *state) list(dir string) ([]vfs.Entry, bool) {
	switch dir = fold(dir); {
	case inViews(dir):
		return s.allViews().list(dir)
	case s.selection != nil:
		entry, ok := s.lookupFolder(dir)
		return slices.Clone(s.selection.folders[entry.Path]), ok
	}
	return s.tree.list(dir)
}
