package cr2w

import (
	"slices"
	"strings"

	"xfmount/names"
)

// Reference is a resource that a file names.
type Reference struct {
	// Path is as the file spells it, or empty if only the hash is stored.
	Path string
	Hash uint64
	// Embedded is set if the file carries the resource itself.
	Embedded bool
}

// isPathHash reports whether v is a hash in a fixed layout, which no table lists.
func (v *Value) isPathHash() bool {
	return v.typ.form == formHash && (v.kind == KindRef || v.kind == KindPath)
}

func (s *source) reference(i int) Reference {
	if s.pkg != nil && s.pkg.hashedRefs {
		return Reference{Hash: s.imports[i].hash}
	}
	return Reference{Path: s.imports[i].Path, Hash: names.Hash(s.imports[i].Path)}
}

// References lists the resources that the stored file names, each once and in the
// order met, those in packages, nested files and parsed buffers included.
// It returns what it found even with an error.
func (f *File) References() ([]Reference, error) {
	var all []Reference
	places := map[uint64]int{}
	add := func(r Reference) {
		if at, ok := places[r.Hash]; ok {
			all[at].Embedded = all[at].Embedded || r.Embedded
			if all[at].Path == "" {
				all[at].Path = r.Path
			}
		} else if r.Hash != 0 {
			places[r.Hash], all = len(all), append(all, r)
		}
	}
	s := scanner{
		sieve: &Sieve{
			Stored: func([]byte) bool { return false }, // the tables have those
			Hash:   func(kind Kind, _ uint64) bool { return kind == KindRef || kind == KindPath },
		},
		table: func(src *source) {
			for i := range src.imports {
				add(src.reference(i))
			}
			if src.file != nil {
				for _, e := range src.file.Embedded {
					add(Reference{e.Path, names.Hash(e.Path), true})
				}
			}
		},
		visit: func(v *Value) bool {
			if v.isPathHash() {
				add(Reference{Hash: v.Hash()})
			}
			return true
		},
	}
	s.source(f.src)
	return all, f.Err()
}

// Retarget points references at new paths, wherever References finds them and in the
// strings that are a whole path, as a factory's table has. It returns how many it changed.
// Moves maps the hash of an old path to the new path.
// What refers to an embedded file stays. Save then changes only the entries concerned.
func (f *File) Retarget(moves func(hash uint64) (path string, ok bool)) (changed int, err error) {
	references, err := f.References()
	affected := map[uint64]string{}
	for _, r := range references {
		if path, ok := moves(r.Hash); ok && !r.Embedded && names.Hash(path) != r.Hash {
			affected[r.Hash] = names.Depot(path)
		}
	}
	movedText := func(v *Value) (path string, ok bool) {
		if v.kind == KindString && strings.ContainsAny(v.Text(""), `/\`) {
			path, ok = moves(names.Hash(v.Text("")))
		}
		return names.Depot(path), ok
	}
	inText := false
	if err == nil && len(affected) == 0 {
		err = f.Scan(func(v *Value) bool { _, inText = movedText(v); return !inText })
	}
	if err != nil || len(affected) == 0 && !inText {
		return 0, err
	}
	s := scanner{
		keep: true,
		table: func(src *source) {
			src.imports = slices.Clone(src.imports)
			for i := range src.imports {
				if path, ok := affected[src.reference(i).Hash]; ok {
					src.imports[i].Path, src.imports[i].hash, src.retargeted = path, names.Hash(path), true
					changed++
				}
			}
		},
		visit: func(v *Value) bool {
			if path, ok := movedText(v); ok {
				v.Assign(v.typ.Text(path))
				changed++
			}
			if !v.isPathHash() {
				return true
			}
			if path, ok := affected[v.Hash()]; ok {
				v.Assign(v.typ.Hash(names.Hash(path)))
				changed++
			}
			return true
		},
	}
	s.source(f.src)
	return changed, f.Err()
}
