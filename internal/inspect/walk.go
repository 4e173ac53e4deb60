// Package inspect searches, compares and verifies resources without writing
// their JSON, and names each place by the path that it has there.
package inspect

import (
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsonexport"
	"xfmount/internal/schema"
	"xfmount/names"
)

// membersOnce lists the members of an object, with only the first copy of what JSON shows twice.
func membersOnce(l *jsonexport.Lister, v *cr2w.Value, depth int) []jsonexport.Member {
	materials := v.Class() == "meshMeshMaterialBuffer"
	return slices.DeleteFunc(l.Members(v, depth), func(m jsonexport.Member) bool {
		if materials {
			return m.Name == "rawData"
		}
		return m.View
	})
}

// walker visits values in the order of JSON, and objects where JSON first spells them out.
type walker struct {
	jsonexport.Lister
	// visit returns whether to go into the value.
	visit func(at path, v *cr2w.Value) bool
	seen  map[*cr2w.Value]bool
	err   error
}

func walk(f *cr2w.File, types *schema.Set, visit func(at path, v *cr2w.Value) bool) error {
	w := walker{Lister: jsonexport.Lister{Types: types}, visit: visit, seen: map[*cr2w.Value]bool{}}
	w.value(rootPath(), cr2w.Nested(f))
	if w.err != nil {
		return w.err
	}
	return f.Err()
}

func (w *walker) value(at path, v *cr2w.Value) {
	if len(at) > cr2w.MaxDepth {
		w.err = cr2w.ErrTooDeep
	}
	if v == nil || w.err != nil || !w.visit(at, v) {
		return
	}
	switch v.Kind() {
	case cr2w.KindFile:
		w.value(at.key("RootChunk"), v.File().Root())
		for i, embedded := range v.File().Embedded {
			w.value(at.key("EmbeddedFiles").at(i).key("FileName"), cr2w.PathType.Text(embedded.Path))
			w.value(at.key("EmbeddedFiles").at(i).key("Content"), embedded.Root)
		}
	case cr2w.KindHandle:
		if !w.seen[v.Target()] {
			w.seen[v.Target()] = true
			w.value(at.key("Data"), v.Target())
		}
	case cr2w.KindBuffer:
		w.value(at.key("Data"), v.Data())
	case cr2w.KindArray:
		var (
			c       cr2w.Cursor
			scratch cr2w.Value
		)
		c.Reset(v)
		for i, item := 0, c.Next(&scratch); item != nil; i, item = i+1, c.Next(&scratch) {
			w.value(at.elements(v).at(i), item)
		}
	case cr2w.KindStruct, cr2w.KindRecord, cr2w.KindVariant, cr2w.KindParameter:
		for _, m := range membersOnce(&w.Lister, v, len(at)) {
			w.value(at.member(m), m.Value)
		}
	}
}

// Options may be left empty.
type Options struct {
	// Types is the schema of the JSON that paths refer to. Nil stands for the built-in classes.
	Types *schema.Set
	// Names returns the depot path with a hash.
	Names func(hash uint64) (string, bool)
}

// describe spells a value in a few words, and a path as JSON does.
func (o Options) describe(v *cr2w.Value) string {
	if v.Kind() != cr2w.KindRef && v.Kind() != cr2w.KindPath {
		return v.String()
	}
	if v.HasText() {
		return names.Depot(v.Text(""))
	}
	if o.Names != nil {
		if text, ok := o.Names(v.Hash()); ok {
			return names.Depot(text)
		}
	}
	return v.String()
}
