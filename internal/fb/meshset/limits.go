package meshset

const (
	// MaxSize bounds a MeshSet and its geometry. Real ones have a few MiB.
	MaxSize = 256 << 20
	// maxOverlap bounds how many times over the sections of a level may use its geometry. Real ones use it once.
	maxOverlap = 4
	// maxNameLength bounds the name of a mesh or a material.
	maxNameLength = 1024
)
