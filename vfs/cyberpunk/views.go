package cyberpunk

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"xfmount/internal/index"
	"xfmount/vfs"
)

// maxViews is how many layers keep an index of their own at a time.
const maxViews = 32

// views shows each layer alone, under vfs.LayersFolder.
type views struct {
	state  *state
	layers []view         // in load order
	byName map[string]int // in lower case

	mu    sync.Mutex
	trees *simplelru.LRU[int, *tree]
}

type view struct {
	layer
	name string
	kind groupKind
}

func inViews(name string) bool {
	rest, ok := strings.CutPrefix(name, vfs.LayersFolder)
	return ok && (rest == "" || rest[0] == '/')
}

func (s *state) allViews() *views {
	s.viewsOnce.Do(func() {
		v := &views{state: s, byName: map[string]int{}}
		v.trees, _ = simplelru.NewLRU[int, *tree](maxViews, nil) // fails only for a size of 0
		uses := map[string]int{}
		for _, t := range s.tiers {
			for _, l := range t.layers {
				v.layers = append(v.layers, view{layer: l, kind: t.kind})
				uses[fold(filepath.Base(l.path))]++
			}
		}
		for i, l := range v.layers {
			v.layers[i].name = v.claim(i, viewName(l.path, uses[fold(filepath.Base(l.path))] > 1))
		}
		s.views = v
	})
	return s.views
}

// viewName tells archives of one name apart by the nearest folder that says something: "ep1+audio.archive".
func viewName(file string, repeated bool) string {
	name := filepath.Base(file)
	if repeated {
		dir := filepath.Dir(file)
		if strings.EqualFold(filepath.Base(dir), "archives") { // a REDmod
			dir = filepath.Dir(dir)
		}
		name = filepath.Base(dir) + "+" + name
	}
	return strings.NewReplacer("/", "_", `\`, "_", ":", "_").Replace(name)
}

func (v *views) claim(layer int, wanted string) string {
	name := wanted
	for n := 2; ; n++ {
		if _, used := v.byName[fold(name)]; !used {
			v.byName[fold(name)] = layer
			return name
		}
		name = fmt.Sprintf("%d+%s", n, wanted)
	}
}

// enter returns the tree that a path leads into, the tree's own place, and the rest of the path.
func (v *views) enter(name string) (t *tree, root, rest string, ok bool) {
	folder, rest, _ := strings.Cut(strings.TrimPrefix(name, vfs.LayersFolder+"/"), "/")
	number, ok := v.byName[folder]
	if !ok {
		return nil, "", "", false
	}
	l := v.layers[number]
	v.mu.Lock()
	defer v.mu.Unlock()
	if t, ok = v.trees.Get(number); !ok {
		// As part of the game it is not searched for names, which the state has already done.
		alone := group{kind: gameGroup, layers: []layer{l.layer}}
		table, _ := v.state.buildTable(alone, alone.read(), index.Key{})
		t = &tree{tiers: []*tier{{group: alone, table: table}}, modTime: l.modTime}
		v.trees.Add(number, t)
	}
	return t, path.Join(vfs.LayersFolder, l.name), rest, true
}

func (v *views) folder(l view) vfs.Entry {
	return vfs.Entry{Path: path.Join(vfs.LayersFolder, l.name), IsDir: true, ModTime: l.modTime}
}

func (v *views) lookup(name string) (vfs.Entry, resource, bool) {
	if name == vfs.LayersFolder {
		return vfs.Entry{Path: name, IsDir: true, ModTime: v.state.modTime, Unlisted: true}, resource{}, true
	}
	if number, ok := v.byName[strings.TrimPrefix(name, vfs.LayersFolder+"/")]; ok {
		return v.folder(v.layers[number]), resource{}, true // without indexing it
	}
	t, root, rest, ok := v.enter(name)
	if !ok {
		return vfs.Entry{}, resource{}, false
	}
	entry, r, ok := t.lookup(rest)
	entry.Path = path.Join(root, entry.Path)
	return entry, r, ok
}

func (v *views) list(dir string) (entries []vfs.Entry, ok bool) {
	if dir == vfs.LayersFolder {
		for _, l := range v.layers {
			entries = append(entries, v.folder(l))
		}
		return entries, true
	}
	t, root, rest, ok := v.enter(dir)
	if !ok {
		return nil, false
	}
	entries, ok = t.list(rest)
	for i := range entries {
		entries[i].Path = root + "/" + entries[i].Path
	}
	return entries, ok
}
