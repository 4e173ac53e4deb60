package convert

import (
	"fmt"

	"xfmount/compression"
	"xfmount/internal/cr2w"
)

// Converter holds what conversions draw on. Its zero value works, and it is safe
// for concurrent use if its fields are.
type Converter struct {
	// Types adds omitted properties to JSON and tells the types of new ones.
	// If it is nil, only the built-in classes are known.
	Types *Types
	// Depot finds other resources, such as a mesh's materials. It may be nil.
	Depot Depot
	// Names returns the depot path with a given hash, for resources that store
	// only that. It may be nil.
	Names func(hash uint64) (string, bool)
	// Level says how hard new buffers are compressed.
	Level compression.Level
	// AllLODs puts every level of detail of a mesh in its GLB, not only the finest.
	AllLODs bool
	// RootMotion makes the clips in an animation set's GLB move the whole character
	// through the scene, by its first joint, instead of playing on the spot.
	RootMotion bool
	// MountPoint is the absolute path of the folder that shows the depot. A .Material.json
	// sends Blender there for textures, and has forward slashes if the path starts with one.
	MountPoint string
	// Warn is told what a user should know about a conversion that succeeded. It may be nil.
	Warn func(message string)
}

// open reads a resource's objects, and leaves its buffers until they are needed.
func (r Resource) open() (*cr2w.File, error) { return cr2w.Open(r, r.Size()) }

// save returns a file with its edits.
func (c *Converter) save(f *cr2w.File) ([]byte, error) { return f.Save(c.Level) }

func (c *Converter) warnf(format string, args ...any) {
	if c.Warn != nil {
		c.Warn(fmt.Sprintf(format, args...))
	}
}
