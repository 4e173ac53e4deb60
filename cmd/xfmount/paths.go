package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"xfmount/internal/glob"
	"xfmount/internal/query"
	"xfmount/vfs"
)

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

// patterns are the globs of --match.
type patterns []glob.Pattern

func parsePatterns(typed []string) (all patterns, _ error) {
	for _, text := range typed {
		pattern, err := glob.Parse(text)
		if err != nil {
			return nil, &exitError{exitUsage, err}
		}
		all = append(all, pattern)
	}
	return all, nil
}

// match reports whether any pattern matches a path. No patterns match everything.
func (p patterns) match(name string) bool {
	return len(p) == 0 || slices.ContainsFunc(p, func(pattern glob.Pattern) bool { return pattern.Match(name) })
}

var errNoMatch = errors.New("nothing matches")

// choose returns the listed files that match, or whose resource does. Finding none is an error.
func (s *session) choose(ctx context.Context, globs []string) (files []vfs.Attr, _ error) {
	wanted, err := parsePatterns(globs)
	if err != nil {
		return nil, err
	}
	matched := make([]bool, len(wanted))
	err = query.Walk(ctx, s.FS, ".", func(f vfs.Attr) error {
		chosen := len(wanted) == 0
		for i, pattern := range wanted {
			if pattern.Match(f.Path) || f.Origin != "" && pattern.Match(f.Origin) {
				matched[i], chosen = true, true
			}
		}
		if chosen {
			files = append(files, f)
		}
		return nil
	})
	if i := slices.Index(matched, false); err == nil && i >= 0 {
		err = fmt.Errorf("%w %q; `xfmount ls` shows the paths", errNoMatch, globs[i])
	} else if err == nil && len(files) == 0 {
		err = errors.New("the sources have no files of that kind")
	}
	return files, err
}

// checkPatterns fails if a pattern matches nothing.
func (s *session) checkPatterns(ctx context.Context, globs []string) (err error) {
	if len(globs) > 0 {
		_, err = s.choose(ctx, globs)
	}
	return err
}

// treePath spells a path that a user typed as the tree does.
func treePath(typed string) string {
	cleaned := path.Clean("/" + strings.ReplaceAll(typed, `\`, "/"))
	if cleaned == "/" {
		return "."
	}
	return cleaned[1:]
}
