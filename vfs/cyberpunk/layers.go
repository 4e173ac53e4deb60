package cyberpunk

import (
	"cmp"
	"context"
	"slices"

	"xfmount/archive"
	"xfmount/internal/parallel"
	"xfmount/vfs"
)

// listedLayers returns the layers in load order, without the game behind them.
func (b *Backend) listedLayers() (layers []view) {
	b.with(func(s *state) {
		layers = slices.DeleteFunc(slices.Clone(s.allViews().layers), func(v view) bool { return v.kind == hiddenGroup })
	})
	return layers
}

// pathsOf returns the path under which each resource is shown.
func (b *Backend) pathsOf(resources []resource) []string {
	paths := make([]string, len(resources))
	b.with(func(s *state) {
		for i, r := range resources {
			if found, ok := s.find(r.Hash); ok {
				paths[i] = found.path()
			}
		}
	})
	parallel.For(len(paths), func(i int) {
		if paths[i] == "" {
			paths[i] = resources[i].unnamedPath()
		}
	})
	return paths
}

// Conflicts implements vfs.Layered. An archive that was skipped counts as empty.
func (b *Backend) Conflicts(ctx context.Context) ([]vfs.Layer, []vfs.Conflict, error) {
	views := b.listedLayers()
	layers, entries := make([]vfs.Layer, len(views)), make([][]archive.Entry, len(views))
	parallel.For(len(views), func(i int) {
		if v := views[i]; ctx.Err() == nil {
			entries[i], _ = v.entries() // Describe has the reason
			layers[i] = vfs.Layer{Name: v.name, Path: v.path, Base: v.kind == gameGroup, Resources: len(entries[i]), Doubt: v.doubt}
		}
	})
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	var conflicts []vfs.Conflict
	var winners []resource
	for copies := range archive.Merge(entries...).All() {
		if len(copies) == 1 {
			continue
		}
		var conflict vfs.Conflict
		for _, c := range copies {
			r := resource{views[c.Source].source, c.Entry}
			conflict.Copies = append(conflict.Copies, vfs.Copy{Layer: c.Source, Size: c.Size, Open: r.open})
		}
		conflicts = append(conflicts, conflict)
		winners = append(winners, resource{views[copies[0].Source].source, copies[0].Entry})
	}
	for i, path := range b.pathsOf(winners) {
		conflicts[i].Path = path
	}
	slices.SortFunc(conflicts, func(a, b vfs.Conflict) int { return cmp.Compare(a.Path, b.Path) })
	return layers, conflicts, nil
}
