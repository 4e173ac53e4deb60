package game

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// view is a game folder as the game sees it: the real one, perhaps under
// the folders of a mod manager, and with letter case ignored as on Windows.
type view struct {
	// layers mirror the game folder. For one path, the first that has it wins.
	layers []string
	// hidden, if set, tells which names the mod manager keeps from the game.
	hidden   func(name string, isDir bool) bool
	listings map[string][]item
}

// item is a file or a folder on disk.
type item struct {
	name, path string
	isDir      bool
}

func newView(layers ...string) *view { return &view{layers: layers, listings: map[string][]item{}} }

// list merges the folder at a slash-separated path of every layer, and sorts it by bytes.
func (v *view) list(path string) []item {
	var merged []item
	layerOf := map[string]int{}
	for n, layer := range v.layers {
		for _, dir := range v.folders(layer, path) {
			for _, it := range v.read(dir) {
				name := strings.ToLower(it.name)
				if first, seen := layerOf[name]; !seen || first == n {
					layerOf[name] = n
					merged = append(merged, it)
				}
			}
		}
	}
	slices.SortStableFunc(merged, func(a, b item) int { return strings.Compare(a.name, b.name) })
	return merged
}

// folders returns each spelling of a folder in one layer. On Linux there can be several.
func (v *view) folders(layer, path string) []string {
	dirs := []string{layer}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		var next []string
		for _, dir := range dirs {
			for _, it := range v.read(dir) {
				if it.isDir && strings.EqualFold(it.name, name) {
					next = append(next, it.path)
				}
			}
		}
		dirs = next
	}
	return dirs
}

// file returns the place on disk of the file with that name in the folder at path, or "".
func (v *view) file(path, name string) string {
	for _, it := range v.list(path) {
		if !it.isDir && strings.EqualFold(it.name, name) {
			return it.path
		}
	}
	return ""
}

// archives returns the archives directly in the folder at path, sorted by bytes.
func (v *view) archives(path string) []item {
	return slices.DeleteFunc(v.list(path), func(it item) bool { return it.isDir || !IsArchiveName(it.name) })
}

// IsArchiveName reports whether the game would take a file of this name for an archive.
func IsArchiveName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".archive") }

// read takes a folder that cannot be read for an empty one, as the game does.
func (v *view) read(dir string) []item {
	items, ok := v.listings[dir]
	if ok {
		return items
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		it := item{entry.Name(), filepath.Join(dir, entry.Name()), entry.IsDir()}
		if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			info, err := os.Stat(it.path)
			it.isDir = err == nil && info.IsDir()
		}
		if v.hidden == nil || !v.hidden(it.name, it.isDir) {
			items = append(items, it)
		}
	}
	v.listings[dir] = items
	return items
}
