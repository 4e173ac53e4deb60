// Package names deals with the paths of Cyberpunk 2077 resources.
//
// An archive knows a resource only by the hash of its depot path. This package
// computes those hashes, reads the lists that give the paths back, tells which
// paths are safe as file names, and names the resources that no list knows.
package names

import (
	"slices"
	"strings"
	"unicode/utf8"

	"xfmount/internal/pathhash"
)

// Hash returns the depot hash of a path in any letter case and with either slash.
// The empty path gives 0, which means "no resource".
func Hash(path string) uint64 { return pathhash.Of(Clean(path)) }

// Hashes returns the hashes under which packers are known to have stored a path:
// first Hash, and then, where they differ from it, those of the path with its capitals
// kept and with a question mark for each letter outside ASCII.
func Hashes(path string) []uint64 {
	hashes := []uint64{Hash(path), pathhash.Of(path)}
	if strings.ContainsFunc(path, func(r rune) bool { return r >= utf8.RuneSelf }) {
		hashes = append(hashes, Hash(strings.Map(func(r rune) rune {
			if r >= utf8.RuneSelf {
				return '?'
			}
			return r
		}, path)))
	}
	return slices.Compact(hashes)
}

// Clean returns the usual spelling of a depot path: in lower case, with single
// forward slashes, and with no quote, slash or space at either end.
// Like the game, it does not resolve "." and "..".
func Clean(path string) string {
	if path = trim(path); isClean(path) {
		return path
	}
	path = strings.ToLower(strings.ReplaceAll(path, `\`, "/"))
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	return path
}

func trim(path string) string {
	for path != "" && isPadding(path[0]) {
		path = path[1:]
	}
	for path != "" && isPadding(path[len(path)-1]) {
		path = path[:len(path)-1]
	}
	return path
}

func isPadding(c byte) bool {
	return c == '"' || c == '\'' || c == '/' || c == '\\' || c == ' ' || c == '\r' || c == '\n'
}

func isClean(path string) bool {
	for i := range len(path) {
		if c := path[i]; c-'A' <= 'Z'-'A' || c == '\\' || c >= utf8.RuneSelf {
			return false
		}
	}
	return !strings.Contains(path, "//")
}

// Depot returns a path as the game spells it: clean, but with backslashes.
func Depot(path string) string {
	if path = trim(path); isDepot(path) {
		return path
	}
	return strings.ReplaceAll(Clean(path), "/", `\`)
}

func isDepot(path string) bool {
	for i := range len(path) {
		if c := path[i]; c-'A' <= 'Z'-'A' || c == '/' || c >= utf8.RuneSelf {
			return false
		}
	}
	return !strings.Contains(path, `\\`)
}
