package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"xfmount/vfs"
)

// ownFolder is the tree's folder for its reports, which is no part of the sources.
const ownFolder = ".xfmount"

// walk visits every listed file in and below a folder, in order.
func (s *session) walk(ctx context.Context, dir string, visit func(vfs.Attr) error) error {
	attrs, err := s.List(dir)
	for _, a := range attrs {
		switch {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case !a.IsDir:
			err = visit(a)
		case a.Path != ownFolder:
			err = s.walk(ctx, a.Path, visit)
		}
	}
	return err
}

// find describes a path that a user typed. If there is none, it says what there is instead.
func (s *session) find(typed string) (vfs.Attr, error) {
	name := treePath(typed)
	a, err := s.Peek(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return a, err
	}
	known := path.Dir(name)
	for _, err := s.Peek(known); err != nil; _, err = s.Peek(known) {
		known = path.Dir(known)
	}
	if known == "." {
		return a, fmt.Errorf("the sources have no %s; `xfmount ls` shows what they have", name)
	}
	return a, fmt.Errorf("the sources have no %s, though they have %s; `xfmount ls` shows what is in it", name, known)
}

// patterns are globs for paths. One without a slash is for a file's name, and one for a folder takes all in it.
type patterns []string

func parsePatterns(typed []string) (patterns, error) {
	var all patterns
	for _, text := range typed {
		pattern := strings.ToLower(treePath(text))
		if !doublestar.ValidatePattern(pattern) {
			return nil, usageErrorf("%q is not a valid pattern", text)
		}
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		all = append(all, pattern)
	}
	return all, nil
}

// mark notes which patterns match a file or the resource that it comes from, and reports whether any does.
func (p patterns) mark(a vfs.Attr, matched []bool) (found bool) {
	for i, pattern := range p {
		for _, name := range []string{a.Path, a.Origin} {
			if name = strings.ToLower(name); name != "" && (doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)) {
				matched[i], found = true, true
			}
		}
	}
	return found || len(p) == 0
}
