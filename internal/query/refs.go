package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/inspect"
	"xfmount/names"
)

// Whereabouts says whether a resource that is referred to can be had.
type Whereabouts string

// The whereabouts.
const (
	Found    Whereabouts = "found"
	Embedded Whereabouts = "embedded"
	Missing  Whereabouts = "missing"
	// Dynamic is a pattern that ArchiveXL fills in while the game runs.
	Dynamic Whereabouts = "dynamic"
)

// Use is a reference from one resource to another.
type Use struct {
	Resource string      `json:"resource"`
	Uses     string      `json:"uses"`
	Where    Whereabouts `json:"where"`
}

// Uses reports what some resources refer to.
func (s Source) Uses(ctx context.Context, paths []string, found func(Use) error) error {
	uses := func(path string) (uses []Use, _ error) {
		file, err := s.open(path)
		if file == nil {
			return nil, err
		}
		references, err := file.References()
		for _, r := range references {
			target, where := s.locate(r)
			uses = append(uses, Use{path, target, where})
		}
		slices.SortFunc(uses, func(a, b Use) int { return cmp.Compare(a.Uses, b.Uses) })
		return uses, err
	}
	return each(ctx, s, paths, uses, func(_ string, uses []Use) error {
		for _, use := range uses {
			if err := found(use); err != nil {
				return err
			}
		}
		return nil
	})
}

// pathOf returns "" for a hash whose path is not known.
func (s Source) pathOf(r cr2w.Reference) string {
	if r.Path == "" && s.Names != nil {
		if known, ok := s.Names(r.Hash); ok {
			return known
		}
	}
	return r.Path
}

func (s Source) locate(r cr2w.Reference) (path string, _ Whereabouts) {
	standIn := names.Unnamed(r.Hash, ".bin")
	path = names.Clean(s.pathOf(r))
	a, err := s.Tree.Peek(standIn)
	switch {
	case r.Embedded:
		return cmp.Or(path, standIn), Embedded
	case err == nil:
		return cmp.Or(path, a.Path), Found
	case strings.HasPrefix(path, "*"):
		return path, Dynamic
	}
	return cmp.Or(path, standIn), Missing
}

// UsedBy reports the places at which some resources refer to target, which need not exist.
func (s Source) UsedBy(ctx context.Context, paths []string, target string, found func(Hit) error) error {
	hash := names.Resolve(target)
	places := func(path string) ([]inspect.Hit, error) {
		file, err := s.open(path)
		if file == nil {
			return nil, err
		}
		references, err := file.References()
		if !slices.ContainsFunc(references, func(r cr2w.Reference) bool { return r.Hash == hash }) {
			return nil, err
		}
		hits, walkErr := inspect.Uses(file, hash, s.Options)
		if len(hits) == 0 { // only the file's table of references names it
			hits = []inspect.Hit{{Text: target}}
		}
		return hits, errors.Join(err, walkErr)
	}
	return each(ctx, s, paths, places, reportHits(found))
}
