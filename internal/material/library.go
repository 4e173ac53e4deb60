// Package material works out what a mesh's materials come to, by following each
// from its instances to its template, and writes the result as a .Material.json.
//
// Nearly every chain ends in the game's own archives. Where a file is missing,
// the result is as complete as the rest allows, and a warning names the file.
package material

import (
	"fmt"
	"path"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/names"
)

// Resource is a file of the depot, or one that is embedded in such a file.
type Resource struct {
	// Path is that of the file in the depot.
	Path string
	File *cr2w.File
	Root *cr2w.Value
}

// Ref is a reference from one resource to another.
type Ref struct {
	// Path is empty if the reference is.
	Path     string
	embedded Resource
}

// isEmbedded reports whether the referring file carries the resource itself.
func (r Ref) isEmbedded() bool { return r.embedded.Root != nil }

// ExportPath is Path, but gives an embedded resource a place beside the file that carries it.
func (r Ref) ExportPath() string {
	if !r.isEmbedded() {
		return r.Path
	}
	return names.Depot(r.embedded.Path) + `_embedded\` + EmbeddedName(r.Path)
}

// EmbeddedName is the file name under which an embedded resource is exported.
func EmbeddedName(resource string) string {
	return fmt.Sprintf("%d%s", names.Hash(resource), path.Ext(names.Clean(resource)))
}

// Library opens the resources that one mesh needs, each once. It is not safe for concurrent use.
type Library struct {
	// Depot opens a resource by its path.
	Depot func(path string) (*cr2w.File, error)
	// Warn is told what is missing or damaged.
	Warn func(format string, args ...any)

	files     map[uint64]*cr2w.File // nil for one that did not open
	embedded  map[*cr2w.File]map[uint64]*cr2w.Value
	templates map[*cr2w.Value]*Template
	standIns  map[string]map[string]bool // the paths, by cause
	memory    int64
	steps     int
}

// Ref reads a reference that is stored in a resource.
func (l *Library) Ref(in Resource, v *cr2w.Value) Ref {
	ref := Ref{Path: v.Text("")}
	if len(in.File.Embedded) == 0 || ref.Path == "" {
		return ref
	}
	if l.embedded[in.File] == nil {
		roots := map[uint64]*cr2w.Value{}
		for _, e := range in.File.Embedded {
			roots[names.Hash(e.Path)] = e.Root
		}
		put(&l.embedded, in.File, roots)
	}
	ref.embedded = Resource{in.Path, in.File, l.embedded[in.File][names.Hash(ref.Path)]}
	return ref
}

// Open returns what a reference points at. If there is nothing, it notes a StandIn.
func (l *Library) Open(ref Ref) (Resource, bool) {
	if ref.isEmbedded() || ref.Path == "" {
		return ref.embedded, ref.isEmbedded()
	}
	hash := names.Hash(ref.Path)
	file, tried := l.files[hash]
	if !tried {
		var err error
		if file, err = l.load(ref.Path); err != nil {
			l.StandIn(ref, err)
		}
		put(&l.files, hash, file)
	}
	if file == nil {
		return Resource{}, false
	}
	return Resource{ref.Path, file, file.Root()}, true
}

var errTooManyFiles = fault.OverLimitf("the materials need more than %d resources or %d MiB", maxFiles, maxMemory>>20)

func (l *Library) load(name string) (*cr2w.File, error) {
	if len(l.files) >= maxFiles || l.memory > maxMemory {
		return nil, errTooManyFiles
	}
	if strings.HasPrefix(name, "*") {
		return nil, fault.Unsupportedf("ArchiveXL fills in this path while the game runs")
	}
	file, err := l.Depot(name)
	if err != nil {
		return nil, err
	}
	l.memory += file.Memory()
	return file, nil
}

// spend reports whether there is still time to look at so many values.
func (l *Library) spend(values int) bool {
	l.steps += values + 1
	return l.steps <= maxSteps
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
