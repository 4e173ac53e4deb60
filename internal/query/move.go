package query

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"xfmount/compression"
	"xfmount/names"
)

// Moved tells what Move did.
type Moved struct {
	// Moves maps old paths to new ones.
	Moves map[string]string `json:"moves"`
	// Rewritten counts, by a resource's new path, the references in it that were changed.
	Rewritten map[string]int `json:"rewritten"`
	// Stale are dynamic paths that may mean a moved resource, and could not follow it.
	Stale []Use `json:"stale"`
	// Doubtful are dynamic paths that have followed, out of folders in which the game has files too.
	Doubtful []Use `json:"doubtful"`
}

// Move moves a resource or a folder in a writable tree, and points every reference in the tree
// at the new paths. A resource goes into to if that ends in a slash or is a folder.
func (s Source) Move(ctx context.Context, from, to string, level compression.Level) (Moved, error) {
	m, err := s.planMove(ctx, from, to)
	if err != nil {
		return Moved{}, err
	}
	all, err := s.Paths(ctx, ".")
	if err != nil {
		return Moved{}, err
	}
	moved := Moved{m.paths, map[string]int{}, []Use{}, []Use{}}
	rewrite := func(name string) (r rewritten, err error) {
		file, err := s.open(name)
		if file == nil {
			return r, err
		}
		references, _ := file.References() // Retarget meets the same error
		r.dynamic = s.moveDynamic(m, references)
		r.count, err = file.Retarget(func(hash uint64) (string, bool) {
			to := cmp.Or(m.byHash[hash], r.following[hash])
			return to, to != ""
		})
		if err == nil && r.count > 0 {
			r.data, err = file.Save(level)
		}
		return r, err
	}
	return moved, each(ctx, s, all, rewrite, func(name string, r rewritten) error { return s.place(name, r, &moved) })
}

// move is where resources are to go.
type move struct {
	paths  map[string]string // old to new
	byHash map[uint64]string
	old    []string // sorted
	// from and to end in a slash if a folder moves, and are empty otherwise.
	from, to string
}

type rewritten struct {
	data  []byte // nil if the resource stays as it is
	count int
	dynamic
}

func (s Source) place(name string, r rewritten, moved *Moved) error {
	if to, moves := moved.Moves[name]; moves {
		if err := s.Tree.MkdirAll(path.Dir(to)); err != nil {
			return err
		}
		if err := s.Tree.Rename(name, to); err != nil {
			return err
		}
		name = to
	}
	for _, pattern := range r.stale {
		moved.Stale = append(moved.Stale, Use{name, pattern, Dynamic})
	}
	for _, pattern := range r.doubtful {
		moved.Doubtful = append(moved.Doubtful, Use{name, pattern, Dynamic})
	}
	if r.data == nil {
		return nil
	}
	moved.Rewritten[name] = r.count
	return s.Tree.WriteFile(name, bytes.NewReader(r.data))
}

func (s Source) planMove(ctx context.Context, from, to string) (move, error) {
	source, err := s.Tree.Peek(names.Clean(from))
	if err != nil || !source.IsDir && source.Origin != "" {
		return move{}, fmt.Errorf("the archive has no resource or folder %s; `xfmount ls --show raw` shows what it has", from)
	}
	into := strings.HasSuffix(to, "/") || strings.HasSuffix(to, `\`)
	to = names.Clean(to)
	m := move{paths: map[string]string{}, byHash: map[uint64]string{}}
	if source.IsDir {
		paths, err := s.Paths(ctx, source.Path)
		if err != nil {
			return move{}, err
		}
		m.from, m.to = source.Path+"/", strings.TrimPrefix(to+"/", "/")
		for _, old := range paths {
			m.paths[old] = path.Join(to, strings.TrimPrefix(old, m.from))
		}
	} else if a, err := s.Tree.Peek(to); into || err == nil && a.IsDir {
		m.paths[source.Path] = path.Join(to, path.Base(source.Path))
	} else {
		m.paths[source.Path] = to
	}
	for old, now := range m.paths {
		if err := s.checkMove(old, now); err != nil {
			return move{}, err
		}
		m.byHash[names.Resolve(old)] = names.Depot(now)
	}
	m.old = slices.Sorted(maps.Keys(m.paths))
	return m, nil
}

func (s Source) checkMove(old, now string) error {
	a, err := s.Tree.Peek(now)
	switch {
	case !fs.ValidPath(now) || !names.Safe(now):
		return fmt.Errorf("%s is not a path that a resource can have", now)
	case !strings.EqualFold(path.Ext(old), path.Ext(now)) && path.Ext(old) != ".bin":
		return fmt.Errorf("%s must keep its extension, by which the game loads it; end a folder's name with a slash", old)
	case err == nil && a.Origin == "":
		return fmt.Errorf("the archive already has %s: move or delete that first", now)
	}
	return nil
}
