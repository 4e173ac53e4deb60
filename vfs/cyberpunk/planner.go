package cyberpunk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"xfmount/internal/diskfile"
	"xfmount/internal/fault"
	"xfmount/internal/game"
	"xfmount/internal/index"
)

// planner makes a plan.
type planner struct {
	*plan
	known, found   map[index.Key]*source
	out            fs.FileInfo
	installedLists []string
}

// source returns the source with a stamp, and whether this is its first place in the plan.
func (p *planner) source(stamp index.Key, create func() *source) (*source, bool) {
	if s, ok := p.found[stamp]; ok {
		return s, false
	}
	s, ok := p.known[stamp]
	if !ok {
		s = create()
		s.stamp = stamp
	}
	p.found[stamp] = s
	return s, true
}

func (p *planner) addLayer(origin string, kind groupKind, l layer) {
	if len(p.groups) == 0 || p.groups[len(p.groups)-1].kind != kind {
		p.groups = append(p.groups, group{kind: kind})
	}
	g := &p.groups[len(p.groups)-1]
	g.layers = append(g.layers, l)
	if !slices.Contains(g.origins, origin) {
		g.origins = append(g.origins, origin)
	}
	if kind != hiddenGroup && !slices.Contains(p.origins, origin) {
		p.origins = append(p.origins, origin)
	}
}

// addOut puts the target on top. It is left out wherever else it turns up.
func (p *planner) addOut(path string) {
	p.addArchive(path, targetGroup, game.Archive{Path: path})
	p.out, _ = diskfile.Stat(path) // nil if it has vanished
}

func (p *planner) isOut(path string) bool {
	info, err := os.Stat(path)
	return err == nil && p.out != nil && diskfile.Same(info, p.out)
}

func (p *planner) addArchive(origin string, kind groupKind, a game.Archive) {
	named := origin == a.Path
	info, err := os.Stat(a.Path)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not an archive, but a folder or a device", a.Path)
	}
	if err != nil {
		p.add(err, named)
		return
	}
	if p.out != nil && diskfile.Same(info, p.out) {
		return
	}
	s, first := p.source(fileStamp(a.Path, info), func() *source {
		return &source{container: &packed{file: diskfile.New(a.Path, info)}, path: a.Path, modTime: info.ModTime()}
	})
	if first {
		p.addLayer(origin, kind, layer{s, named, a.Doubt})
	}
}

func (p *planner) addSource(path string) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		kind := modGroup
		if game.InOwnFolder(path) {
			kind = gameGroup
		}
		p.addArchive(path, kind, game.Archive{Path: path})
		return
	}
	layout, err := game.Scan(path)
	switch {
	case err != nil:
		p.add(err, true)
	case len(layout.Archives) == 1 && p.isOut(layout.Archives[0].Path):
		p.addLoose(path, info) // packing into a folder of resources does not make it one of archives
	case len(layout.Archives) > 0:
		p.addLayout(path, layout, false)
	case !p.addLoose(path, info):
		p.add(fault.Unsupportedf("%s holds no archives and no resources, and is not a game folder or a Mod Organizer instance", path), true)
	}
}

func (p *planner) addLayout(origin string, layout game.Layout, hidden bool) {
	p.game = cmp.Or(p.game, layout.Root)
	p.installedLists = append(p.installedLists, layout.NameLists...)
	for _, note := range layout.Notes {
		p.add(errors.New(note), false)
	}
	for _, a := range layout.Archives {
		switch {
		case hidden:
			p.addArchive(origin, hiddenGroup, a)
		case a.Own:
			p.addArchive(origin, gameGroup, a)
		default:
			p.addArchive(origin, modGroup, a)
		}
	}
}

// addLoose reports whether the folder has any resources.
func (p *planner) addLoose(dir string, info fs.FileInfo) bool {
	files, stamp := walkLoose(dir)
	if len(files) == 0 {
		return false
	}
	if s, first := p.source(stamp, func() *source { return &source{container: files, path: dir, modTime: info.ModTime()} }); first {
		p.addLayer(dir, modGroup, layer{source: s, named: true})
	}
	return true
}

func (p *planner) addList(path string, named bool) {
	info, err := os.Stat(path)
	if err != nil {
		p.add(fmt.Errorf("a name list cannot be read: %w", err), named)
		return
	}
	if !slices.ContainsFunc(p.lists, func(list nameList) bool { return list.path == path }) {
		p.lists = append(p.lists, nameList{path: path, stamp: fileStamp(path, info), size: info.Size(), named: named})
	}
}
