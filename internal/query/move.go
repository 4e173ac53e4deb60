package query

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"xfmount/internal/kark"
	"xfmount/names"
)

// Moved tells what Move did.
type Moved struct {
	// Moves maps old paths to new ones.
	Moves map[string]string `json:"moves"`
	// Rewritten counts, by a resource's new path, the references in it that were changed.
	Rewritten map[string]int `json:"rewritten"`
}

// Move moves a resource or a folder in a writable tree, and points every reference in the tree
// at the new paths. A resource goes into to if that ends in a slash or is a folder.
func (s Source) Move(ctx context.Context, from, to string, level kark.Level) (Moved, error) {
	moves, err := s.planMove(ctx, from, to)
	if err != nil {
		return Moved{}, err
	}
	byHash := map[uint64]string{}
	for old, now := range moves {
		byHash[names.Resolve(old)] = names.Depot(now)
	}
	all, err := s.Paths(ctx, ".")
	if err != nil {
		return Moved{}, err
	}
	moved := Moved{moves, map[string]int{}}
	rewrite := func(name string) (r rewritten, err error) {
		file, err := s.open(name)
		if file == nil {
			return r, err
		}
		if r.count, err = file.Retarget(byHash); err == nil && r.count > 0 {
			r.data, err = file.Save(level)
		}
		return r, err
	}
	return moved, each(ctx, s, all, rewrite, func(name string, r rewritten) error { return s.place(name, r, &moved) })
}

type rewritten struct {
	data  []byte // nil if the resource stays as it is
	count int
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
	if r.data == nil {
		return nil
	}
	moved.Rewritten[name] = r.count
	return s.Tree.WriteFile(name, bytes.NewReader(r.data))
}

func (s Source) planMove(ctx context.Context, from, to string) (map[string]string, error) {
	source, err := s.Tree.Peek(names.Clean(from))
	if err != nil || !source.IsDir && source.Origin != "" {
		return nil, fmt.Errorf("the archive has no resource or folder %s; `xfmount ls --show raw` shows what it has", from)
	}
	into := strings.HasSuffix(to, "/") || strings.HasSuffix(to, `\`)
	to = names.Clean(to)
	moves := map[string]string{}
	if source.IsDir {
		paths, err := s.Paths(ctx, source.Path)
		if err != nil {
			return nil, err
		}
		for _, old := range paths {
			moves[old] = path.Join(to, strings.TrimPrefix(old, source.Path+"/"))
		}
	} else if a, err := s.Tree.Peek(to); into || err == nil && a.IsDir {
		moves[source.Path] = path.Join(to, path.Base(source.Path))
	} else {
		moves[source.Path] = to
	}
	for old, now := range moves {
		if err := s.checkMove(old, now); err != nil {
			return nil, err
		}
	}
	return moves, nil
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
