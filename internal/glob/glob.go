// Package glob matches paths against the patterns that users type.
package glob

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is a path or a glob, in any letter case and with either slash.
// One with no slash fits at any depth, and one that fits a folder takes all in it.
type Pattern struct{ self, inside string }

// Parse reads a pattern.
func Parse(typed string) (Pattern, error) {
	text := path.Clean("/" + strings.ReplaceAll(strings.ToLower(typed), `\`, "/"))[1:]
	if !doublestar.ValidatePattern(text) {
		return Pattern{}, fmt.Errorf("%q is not a valid pattern", typed)
	}
	if !strings.Contains(text, "/") {
		text = path.Join("**", text)
	}
	return Pattern{text, text + "/**"}, nil
}

// Match reports whether the pattern takes a path, which has forward slashes.
func (p Pattern) Match(name string) bool {
	name = strings.ToLower(name)
	return doublestar.MatchUnvalidated(p.self, name) || doublestar.MatchUnvalidated(p.inside, name)
}

// Folder returns the deepest folder that holds every match, or ".".
func (p Pattern) Folder() string {
	folder, _ := doublestar.SplitPattern(p.self)
	return folder
}
