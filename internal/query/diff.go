package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"xfmount/internal/inspect"
	"xfmount/internal/samebytes"
	"xfmount/vfs"
)

// Change says what became of a resource or of a value.
type Change string

// The changes.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
	// Repacked is for a resource whose bytes differ, but not what they say.
	Repacked Change = "stored differently"
)

var changeNames = map[inspect.Change]Change{inspect.Added: Added, inspect.Removed: Removed, inspect.Changed: Changed}

// ResourceDiff is a resource that two sources do not share.
type ResourceDiff struct {
	Resource string      `json:"resource"`
	Change   Change      `json:"change"`
	Values   []ValueDiff `json:"values,omitempty"`
}

// ValueDiff is a place in the JSON where two resources differ.
type ValueDiff struct {
	// Path is empty if the resource has no JSON, and the values are then its sizes.
	Path   string `json:"path"`
	Change Change `json:"change"`
	Old    string `json:"old,omitempty"`
	New    string `json:"new,omitempty"`
}

// Diff compares the listed resources of s with those of an older tree.
// What that has, but does not list, is compared too and never counts as removed.
func (s Source) Diff(ctx context.Context, old *vfs.FS, wanted func(path string) bool, found func(ResourceDiff) error) error {
	paths, err := s.Paths(ctx, ".")
	if err != nil {
		return err
	}
	err = Walk(ctx, old, ".", func(a vfs.Attr) error {
		if now, err := s.Tree.Peek(a.Path); err != nil || now.Origin != "" {
			paths = append(paths, a.Path)
		}
		return nil
	})
	if err != nil {
		return err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !wanted(path) })
	slices.Sort(paths)
	compare := func(path string) (ResourceDiff, error) { return s.diffOne(old, path) }
	return each(ctx, s, paths, compare, func(_ string, d ResourceDiff) error {
		if d.Change == "" {
			return nil
		}
		return found(d)
	})
}

func (s Source) diffOne(old *vfs.FS, path string) (d ResourceDiff, err error) {
	before, errBefore := old.OpenResource(path)
	after, errAfter := s.Tree.OpenResource(path)
	switch {
	case errors.Is(errBefore, fs.ErrNotExist):
		return ResourceDiff{Resource: path, Change: Added}, nil
	case errors.Is(errAfter, fs.ErrNotExist):
		return ResourceDiff{Resource: path, Change: Removed}, nil
	case errBefore != nil || errAfter != nil:
		return d, cmp.Or(errBefore, errAfter)
	}
	d, err = DiffContents(before.Content, after.Content, s.Options)
	if d.Resource = path; err == nil && len(d.Values) == 1 && d.Values[0].Path == "" {
		if values, err := diffSiblings(old, s.Tree, path+".json"); err == nil && len(values) > 0 {
			d.Values = values
		}
	}
	return d, err
}

// DiffContents compares two versions of a resource. The result has no Change if they are the same.
func DiffContents(before, after vfs.Content, options inspect.Options) (d ResourceDiff, _ error) {
	if same, err := samebytes.Equal(before, after); same || err != nil {
		return d, err
	}
	d.Change = Changed
	old, errOld := OpenCR2W(before)
	now, errNow := OpenCR2W(after)
	if old == nil || now == nil {
		d.Values = []ValueDiff{{"", Changed, fmt.Sprintf("%d bytes", before.Size()), fmt.Sprintf("%d other bytes", after.Size())}}
		return d, cmp.Or(errOld, errNow)
	}
	differences, err := inspect.Diff(old, now, options)
	for _, v := range differences {
		d.Values = append(d.Values, ValueDiff{v.Path, changeNames[v.Change], v.Old, v.New})
	}
	if len(d.Values) == 0 && err == nil {
		d.Change = Repacked
	}
	return d, err
}
