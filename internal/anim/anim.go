// Package anim converts Cyberpunk 2077's rigs and animation sets to GLB, with
// the extras that WolvenKit and the Cyberpunk add-on for Blender read.
package anim

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
)

var le = binary.LittleEndian

// The root classes that this package converts.
const (
	RigClass = "animRig"
	SetClass = "animAnimSet"
)

// Options adjust the conversion of an animation set.
type Options struct {
	// RootMotion makes the first joint carry the movement of the whole character.
	RootMotion bool
	// Open finds the set's rig by its depot path.
	Open func(path string) (*cr2w.File, error)
	// Warn is told when joints had to be made up.
	Warn func(format string, args ...any)
}

// ExportRig converts a rig, whose depot path is given, to a skeleton without clips.
func ExportRig(file *cr2w.File, path string) (*gltf.File, error) {
	r, err := readRig(file)
	if err != nil {
		return nil, err
	}
	b := gltf.NewBuilder()
	if err := r.addTo(b, path); err != nil {
		return nil, err
	}
	return b.Finish()
}

// ExportSet converts an animation set. If its rig cannot be read, the clips come on numbered joints.
func ExportSet(file *cr2w.File, opts Options) (*gltf.File, error) {
	clips, err := readClips(file.Root())
	if err = cmp.Or(file.Err(), err); err != nil {
		return nil, err
	}
	path := file.Root().Field("rig").Text("")
	r := rigFor(clips, path, opts)
	w := newClipWriter(r, opts.RootMotion)
	if err := r.addTo(w.Builder, path); err != nil {
		return nil, err
	}
	for i, c := range clips {
		if err := w.add(c); err != nil {
			return nil, fmt.Errorf("clip %s: %w", c.name, err)
		}
		clips[i] = nil // its keys take more memory than the GLB's copy
	}
	return w.Finish()
}

// rigFor returns a rig with a bone for every joint that the clips move.
func rigFor(clips []*clip, path string, opts Options) *rig {
	declared, moved := 0, min(len(clips), 1) // a clip without keys still needs a joint
	for _, c := range clips {
		declared = max(declared, c.jointCount)
		for _, ch := range c.channels {
			moved = max(moved, ch.joint+1)
		}
	}
	file, err := opts.Open(path)
	r := &rig{}
	if err == nil {
		r, err = readRig(file)
	}
	if err != nil {
		opts.Warn("the clips are on numbered joints for want of the rig %s: %v", cmp.Or(path, "(none is named)"), err)
		r, moved = &rig{}, max(declared, moved)
	} else if moved > len(r.bones) {
		opts.Warn("the clips move %d joints, and the rig %s has %d: the others are numbered", moved, path, len(r.bones))
	}
	for i := len(r.bones); i < moved; i++ {
		r.bones = append(r.bones, bone{name: fmt.Sprintf("joint_%03d", i), parent: -1, rest: restingPose})
	}
	return r
}
