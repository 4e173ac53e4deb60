// Package query answers questions about the resources of a tree: where a text is, what
// refers to what, what differs and who wins. It also moves resources with their references.
package query

import (
	"context"
	"errors"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/filetype"
	"xfmount/internal/inspect"
	"xfmount/internal/parallel"
	"xfmount/vfs"
)

// batchSize is how many resources are read between two rounds of results.
const batchSize = 2048

// Source is a tree that lists only resources, with what it takes to speak of their JSON.
type Source struct {
	Tree *vfs.FS
	inspect.Options
	// Progress, if set, is told of work done and of work found, in resources.
	Progress func(done, found int64)
	// Unreadable, if set, is told of each resource that is skipped in whole or in part.
	Unreadable func(path string, err error)
}

// Walk visits every listed file in and below a folder, in order.
func Walk(ctx context.Context, tree *vfs.FS, dir string, visit func(vfs.Attr) error) error {
	attrs, err := tree.List(dir)
	for _, a := range attrs {
		switch {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case !a.IsDir:
			err = visit(a)
		case a.Path != vfs.OwnFolder:
			err = Walk(ctx, tree, a.Path, visit)
		}
	}
	return err
}

// Paths returns the resources in and below a folder.
func (s Source) Paths(ctx context.Context, dir string) (paths []string, _ error) {
	err := Walk(ctx, s.Tree, dir, func(a vfs.Attr) error {
		paths = append(paths, a.Path)
		return nil
	})
	return paths, err
}

// each runs work for every path on all cores, and hands the results to emit in order.
func each[R any](ctx context.Context, s Source, paths []string, work func(path string) (R, error), emit func(path string, result R) error) error {
	s.progress(0, len(paths))
	for len(paths) > 0 {
		batch := paths[:min(batchSize, len(paths))]
		paths = paths[len(batch):]
		results, failures := make([]R, len(batch)), make([]error, len(batch))
		parallel.ForSized(len(batch), func(i int) int64 { return s.sizeOf(batch[i]) }, func(i int) {
			defer fault.Recover(&failures[i])
			if ctx.Err() == nil {
				results[i], failures[i] = work(batch[i])
				s.progress(1, 0)
			}
		})
		for i, path := range batch {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if failures[i] != nil && s.Unreadable != nil {
				s.Unreadable(path, failures[i])
			}
			if err := emit(path, results[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Source) sizeOf(path string) int64 {
	a, _ := s.Tree.Peek(path) // what is not there is no work
	return a.Size
}

func (s Source) progress(done, found int) {
	if s.Progress != nil {
		s.Progress(int64(done), int64(found))
	}
}

// open returns a resource as a CR2W file, or nil if it is in another format.
func (s Source) open(path string) (*cr2w.File, error) {
	if filetype.FormatOf(path) == filetype.Media {
		return nil, nil
	}
	r, err := s.Tree.OpenResource(path)
	if err != nil {
		return nil, err
	}
	return OpenCR2W(r.Content)
}

// OpenCR2W returns content as a CR2W file, or nil if it is in another format.
func OpenCR2W(content vfs.Content) (*cr2w.File, error) {
	if found, err := cr2w.HasMagic(content); !found {
		return nil, err
	}
	return cr2w.Open(content, content.Size())
}
