package query

import (
	"regexp"
	"strings"

	"xfmount/names"
)

// A dynamic path is ArchiveXL's: it starts with a star, and has gaps that
// are filled in while the game runs, as in *mod\jacket_{body}.mesh.

var gap = regexp.MustCompile(`\{[^}]*\}`)

// dynamicPattern returns a dynamic path without its star, in the tree's spelling.
func dynamicPattern(path string) (pattern string, ok bool) {
	pattern, ok = strings.CutPrefix(strings.TrimSpace(path), "*")
	return names.Clean(pattern), ok
}

// canBecome returns a test for the paths that a pattern can stand for.
// One that starts with a gap could be anything, and so says nothing.
func canBecome(pattern string) func(path string) bool {
	fixed := gap.Split(strings.ToValidUTF8(strings.TrimSuffix(pattern, "?"), ""), -1) // a question mark makes it optional
	for i, text := range fixed {
		fixed[i] = regexp.QuoteMeta(text)
	}
	whole, err := regexp.Compile("^" + strings.Join(fixed, ".*") + "$")
	return func(path string) bool { return err == nil && fixed[0] != "" && whole.MatchString(path) }
}
