package query

import (
	"regexp"
	"slices"
	"strings"

	"xfmount/internal/cr2w"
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

// meansAny reports whether a pattern can stand for one of some sorted paths.
// One that starts with a gap could be anything, and so says nothing.
func meansAny(pattern string, paths []string) bool {
	fixed := gap.Split(strings.TrimSuffix(pattern, "?"), -1) // a question mark makes it optional
	start := fixed[0]
	for i, text := range fixed {
		fixed[i] = regexp.QuoteMeta(text)
	}
	whole, err := regexp.Compile("^" + strings.Join(fixed, ".*") + "$")
	if err != nil || start == "" {
		return false
	}
	for i, _ := slices.BinarySearch(paths, start); i < len(paths) && strings.HasPrefix(paths[i], start); i++ {
		if whole.MatchString(paths[i]) {
			return true
		}
	}
	return false
}

// gameFolders are where the game keeps its own resources.
var gameFolders = []string{"base", "ep1", "engine", "dlc"}

// dynamic is what a move does to the dynamic paths of one resource. See Moved.
type dynamic struct {
	following       map[uint64]string
	stale, doubtful []string
}

func (s Source) moveDynamic(m move, references []cr2w.Reference) dynamic {
	d := dynamic{following: map[uint64]string{}}
	for _, r := range references {
		pattern, ok := dynamicPattern(s.pathOf(r))
		if !ok || !meansAny(pattern, m.old) {
			continue
		}
		rest, inside := strings.CutPrefix(pattern, m.from)
		if !inside || m.from == "" {
			d.stale = append(d.stale, "*"+pattern)
			continue
		}
		d.following[r.Hash] = "*" + m.to + rest
		if top, _, _ := strings.Cut(pattern, "/"); slices.Contains(gameFolders, top) && gap.MatchString(pattern) {
			d.doubtful = append(d.doubtful, d.following[r.Hash])
		}
	}
	return d
}
