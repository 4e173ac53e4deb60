package frostbite

import (
	"context"
	"maps"
	"slices"

	"xfmount/internal/fb/catalog"
	"xfmount/internal/fb/stack"
	"xfmount/vfs"
)

// Conflicts implements vfs.Layered. A layer holds the assets whose bytes lie in it, and
// the manifests of its bundles. Since a bundle replaces a whole bundle, a mod can bring
// the game's copy of an asset back over a lower mod's; the copy that wins is first even then.
func (b *Backend) Conflicts(ctx context.Context) (layers []vfs.Layer, conflicts []vfs.Conflict, err error) {
	err = b.use(func(s *state) error {
		shown := s.shownLayers()
		var last *catalog.Catalog
		holders := map[string][]int{}
		for i, layer := range shown {
			var err error
			if last, err = s.catalogOf(catalog.Scope{Only: layer}); err != nil {
				return err
			}
			layers = append(layers, s.describeLayer(layer, last.Len()))
			if i < len(shown)-1 { // the last is the largest by far, and alone it has no conflict
				for _, path := range last.Paths() {
					holders[path] = append(holders[path], i)
				}
			}
		}
		for _, path := range slices.Sorted(maps.Keys(holders)) {
			if _, ok := last.Lookup(path); ok {
				holders[path] = append(holders[path], len(shown)-1)
			}
			if len(holders[path]) > 1 && ctx.Err() == nil {
				conflicts = append(conflicts, s.conflict(path, shown, holders[path]))
			}
		}
		return ctx.Err()
	})
	return layers, conflicts, err
}

func (s *state) describeLayer(layer *stack.Layer, resources int) vfs.Layer {
	described := vfs.Layer{Name: layer.Name, Path: layer.Dir, Base: layer == s.stack.Data || layer == s.stack.Patch, Resources: resources}
	if layer.Installed {
		described.Doubt = "the mod loader merges the contents of some assets, and its order of mods has not been checked in the game"
	}
	return described
}

func (s *state) conflict(path string, layers []*stack.Layer, holders []int) vfs.Conflict {
	var winner *stack.Layer
	if file, ok := s.listed.Lookup(path); ok {
		winner = s.stack.LayerOf(file.Place)
	}
	conflict := vfs.Conflict{Path: path}
	for _, i := range holders {
		f, err := s.findIn(catalog.Scope{Only: layers[i]}, path, found{})
		if err != nil {
			continue
		}
		at := len(conflict.Copies)
		if layers[i] == winner {
			at = 0
		}
		conflict.Copies = slices.Insert(conflict.Copies, at, vfs.Copy{
			Layer: i, Size: s.measured(f).Size, Open: func() (vfs.Content, error) { return s.open(f.File) },
		})
	}
	return conflict
}
