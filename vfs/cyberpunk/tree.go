package cyberpunk

import (
	"path"
	"slices"
	"strings"
	"time"

	"xfmount/archive"
	"xfmount/internal/index"
	"xfmount/internal/parallel"
	"xfmount/internal/pathhash"
	"xfmount/names"
	"xfmount/vfs"
)

// tree is tiers seen as one folder. Its paths are in lower case, and "" is the root.
type tree struct {
	tiers   []*tier // in load order
	modTime time.Time
}

// hit is a file of a tier.
type hit struct {
	tier   *tier
	number int
}

func (h hit) path() string { return h.tier.table.Path(h.number) }

// shownPath is the path under which the file is listed.
func (h hit) shownPath() string {
	if path := h.path(); path != "" {
		return path
	}
	return h.resource().unnamedPath()
}

func (h hit) resource() resource {
	f := h.tier.table.File(h.number)
	source := h.tier.layers[int(f.Source)%len(h.tier.layers)].source // in range even if the table is damaged
	return resource{source, archive.Entry{Hash: f.Hash, Size: f.Size, Time: archive.FileTime(f.Time), Number: f.Number}}
}

// find returns the winning file with a hash.
func (t *tree) find(hash uint64) (hit, bool) { return findIn(t.tiers, hash) }

func findIn(tiers []*tier, hash uint64) (hit, bool) {
	for _, tier := range tiers {
		if number, ok := tier.table.FindFile(hash); ok {
			return hit{tier, number}, true
		}
	}
	return hit{}, false
}

func (t *tree) folder(path string) vfs.Entry {
	if path == "" {
		path = "."
	}
	return vfs.Entry{Path: path, IsDir: true, ModTime: t.modTime}
}

// folderIn finds a folder in one tier, where Unnamed always exists.
func folderIn(tier *tier, dir string) (index.Folder, bool) {
	if dir == names.UnnamedFolder {
		return index.Unnamed, true
	}
	return tier.table.FindFolder(pathhash.Of(dir))
}

func (t *tree) lookupFolder(dir string) (vfs.Entry, bool) {
	entry := t.folder(dir)
	switch dir {
	case "":
		return entry, true
	case names.UnnamedFolder:
		entry.Unlisted = !t.hasUnnamed()
		return entry, true
	}
	for _, tier := range t.tiers {
		if _, ok := folderIn(tier, dir); ok {
			entry.Path, entry.Unlisted = strings.ReplaceAll(dir, `\`, "/"), tier.kind == hiddenGroup
			return entry, true
		}
	}
	return vfs.Entry{}, false
}

func (t *tree) lookup(name string) (vfs.Entry, resource, bool) {
	if entry, ok := t.lookupFolder(name); ok {
		return entry, resource{}, true
	}
	hash, byHash := names.ParseUnnamed(name)
	if !byHash {
		hash = pathhash.Of(name)
	}
	found, ok := t.find(hash)
	if !ok {
		return vfs.Entry{}, resource{}, false
	}
	r := found.resource()
	entry := r.describe(found.path())
	entry.Unlisted = found.tier.kind == hiddenGroup
	switch {
	case entry.Path != "":
	case !byHash && names.Safe(name):
		// The caller knows the path. Under it, an edit gives the entry its name.
		entry.Path, entry.Unlisted = name, true
	default:
		entry.Path = r.unnamedPath()
	}
	// Any other extension is that of a sibling, or of nothing.
	if ext := path.Ext(name); byHash && ext != ".bin" && ext != path.Ext(entry.Path) && ext != path.Ext(r.unnamedPath()) {
		return vfs.Entry{}, resource{}, false
	}
	return entry, r, true
}

// listed returns the tiers whose files are listed.
func (t *tree) listed() []*tier {
	if last := len(t.tiers) - 1; last >= 0 && t.tiers[last].kind == hiddenGroup {
		return t.tiers[:last]
	}
	return t.tiers
}

// winners calls found with each listed file of a folder, until it returns false.
func (t *tree) winners(dir string, found func(hit) bool) {
	folderHash := pathhash.Of(dir)
	for i, tier := range t.listed() {
		folder, ok := folderIn(tier, dir)
		if !ok {
			continue
		}
		first, end := tier.table.FilesIn(folder)
		for number := first; number < end; number++ {
			if h := (hit{tier, number}); (i == 0 || !h.shadowedBy(t.tiers[:i], folderHash)) && !found(h) {
				return
			}
		}
	}
}

// shadowedBy tries the hash of the file's path as well as its own, since the two can differ.
func (h hit) shadowedBy(above []*tier, folderHash uint64) bool {
	hash := h.tier.table.File(h.number).Hash
	_, shadowed := findIn(above, hash)
	if _, name := h.tier.table.Name(h.number); !shadowed && len(name) > 0 {
		if ofPath := pathhash.In(folderHash, string(name)); ofPath != hash {
			_, shadowed = findIn(above, ofPath)
		}
	}
	return shadowed
}

func (t *tree) hasUnnamed() (has bool) {
	t.winners(names.UnnamedFolder, func(hit) bool {
		has = true
		return false
	})
	return has
}

func (t *tree) subfolders(dir string) (subfolders []string) {
	for _, tier := range t.listed() {
		if folder, ok := folderIn(tier, dir); ok {
			subfolders = append(subfolders, tier.table.Subfolders(folder)...)
		}
	}
	if dir == "" && t.hasUnnamed() {
		subfolders = append(subfolders, names.UnnamedFolder)
	}
	slices.Sort(subfolders)
	return slices.Compact(subfolders)
}

func (t *tree) list(dir string) ([]vfs.Entry, bool) {
	if _, ok := t.lookupFolder(dir); !ok {
		return nil, false
	}
	if dir == names.UnnamedFolder {
		return t.listUnnamed(), true
	}
	prefix := strings.TrimPrefix(dir+"/", "/")
	subfolders, files, textSize := t.subfolders(dir), 0, 0
	t.winners(dir, func(h hit) bool {
		_, name := h.tier.table.Name(h.number)
		files, textSize = files+1, textSize+len(prefix)+len(name)
		return true
	})
	entries := make([]vfs.Entry, 0, len(subfolders)+files)
	for _, name := range subfolders {
		entries = append(entries, t.folder(prefix+name))
	}
	var paths strings.Builder // one allocation for them all
	paths.Grow(textSize)
	t.winners(dir, func(h hit) bool {
		_, name := h.tier.table.Name(h.number)
		start := paths.Len()
		paths.WriteString(prefix)
		paths.Write(name)
		entries = append(entries, h.resource().describe(paths.String()[start:]))
		return true
	})
	return entries, true
}

func (t *tree) listUnnamed() []vfs.Entry {
	var resources []resource
	t.winners(names.UnnamedFolder, func(h hit) bool {
		resources = append(resources, h.resource())
		return true
	})
	entries := make([]vfs.Entry, len(resources))
	parallel.For(len(entries), func(i int) { entries[i] = resources[i].describe(resources[i].unnamedPath()) })
	return entries
}

// fold turns a path of io/fs into one of a tree.
func fold(path string) string {
	if path == "." {
		return ""
	}
	return strings.ToLower(path)
}
