package texture

import (
	"bytes"
	"slices"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/pixel"
)

// Edit is a file that a user has saved over a texture's sibling.
type Edit struct {
	// Path names the resource; a new one gets its settings from it.
	Path  string
	Saved []byte
	// Current is the resource, or nil to create one. Served holds the versions of it
	// that the file may have been made from, oldest first.
	Current []byte
	Served  [][]byte
	Level   compression.Level
	Warnf   func(format string, args ...any)
}

// Result is the outcome of an import.
type Result struct {
	// Resource is nil if the edit changes nothing.
	Resource []byte
	// Overlaps is set if the edit overwrote a change made since its file was served.
	Overlaps bool
}

func parse(resource []byte) (*cr2w.File, *Texture, error) {
	file, err := cr2w.Parse(resource)
	if err != nil {
		return nil, nil, err
	}
	t, err := FromRoot(file, file.Root())
	return file, t, err
}

// stale reports whether the file may have been made from anything but the current resource.
func (e Edit) stale() bool {
	return slices.ContainsFunc(e.Served, func(version []byte) bool { return !bytes.Equal(version, e.Current) })
}

// servedTextures yields the served versions. One that cannot be read cannot have been served.
func (e Edit) servedTextures(yield func(*Texture) bool) {
	for _, version := range e.Served {
		if _, t, err := parse(version); err == nil && !yield(t) {
			return
		}
	}
}

func (e Edit) servedSurfaces(yield func(pixel.Surface) bool) {
	for t := range e.servedTextures {
		if s, err := t.surface(0); err == nil && !yield(s) {
			return
		}
	}
}

func (e Edit) warnShape(format pixel.Format, width, height int) {
	if format.Compressed() && (width%4 != 0 || height%4 != 0) {
		e.Warnf("%s is %d x %d: the game may not load a compressed texture unless both sides are multiples of 4", e.Path, width, height)
	}
}

func (e Edit) warnDropped(format pixel.Format) {
	held := [...]string{1: "grey (taken from red)", 2: "red and green", 3: "colour, with no transparency"}[format.Channels()]
	e.Warnf("%s is stored as %s, which holds only %s: the rest of the picture was left out", e.Path, format, held)
}
