package game

import (
	"strings"
	"unicode/utf8"

	"xfmount/names"
)

// PathTrouble tells why the game or other tools may not find a new resource at a clean path.
// It returns "" for an ordinary one.
func PathTrouble(path string) string {
	const engineBuffer = 216
	switch {
	case strings.ContainsAny(path, `"'`):
		return "the game cuts a path at a quote or an apostrophe"
	case len(path) >= engineBuffer:
		return "the game cuts a path after 215 bytes"
	case strings.ContainsFunc(path, func(r rune) bool { return r >= utf8.RuneSelf }):
		return "the game and its tools disagree on paths with letters outside ASCII"
	case !names.Safe(path):
		return "it cannot be a file name on every system, so it is shown under " + names.UnnamedFolder
	}
	return ""
}
