package mod

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"xfmount/internal/diskfile"
	"xfmount/internal/fb/stack"
)

// ErrOwnFile is the cause of a refusal by Protect.
var ErrOwnFile = errors.New("xfmount never writes a game's own folders; give --out a new folder, such as one under Mods")

// Protect refuses a target by which a pack could change a game, whatever links lead there.
func Protect(sources stack.Sources) error {
	target := diskfile.Resolve(sources.Target)
	if info, err := os.Stat(target); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, but a Frostbite mod is a folder", target)
	}
	content := diskfile.Resolve(contentOf(target))
	if stack.IsGame(target) || isInAGame(target) || isInAGame(content) {
		return fmt.Errorf("%s: %w", target, ErrOwnFile)
	}
	s, err := stack.Open(sources)
	if err != nil {
		return err
	}
	for _, layer := range []*stack.Layer{s.Data, s.Patch} {
		if layer != nil && overlaps(layer, target, content) {
			return fmt.Errorf("%s: %w", target, ErrOwnFile)
		}
	}
	if filepath.Dir(content) != target {
		return fmt.Errorf("%s is a link, which a pack would replace; give --out the folder that holds the real one", contentOf(target))
	}
	return nil
}

// overlaps reports whether the target is inside a layer, or any of the layer inside what a pack replaces.
func overlaps(layer *stack.Layer, target, content string) bool {
	places := slices.Clone(layer.Dirs)
	for _, file := range layer.Files {
		if file.IsLink {
			places = append(places, diskfile.Resolve(file.Path))
		}
	}
	return diskfile.Within(target, places...) || diskfile.Within(content, places...) ||
		slices.ContainsFunc(places, func(place string) bool { return diskfile.Within(place, content) })
}

// isInAGame knows the Data and Patch of games that are not mounted, too.
func isInAGame(path string) bool {
	for dir := range diskfile.Ancestors(path) {
		if stack.IsData(dir) || stack.IsPatch(dir) {
			return true
		}
	}
	return false
}
