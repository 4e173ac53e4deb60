package schema

const (
	// maxFileSize bounds a schema file, also after gunzipping. A type pack of the whole game has 20 MB.
	maxFileSize = 256 << 20
	// maxAncestors bounds a line of parents, which a damaged file could close into a ring.
	maxAncestors = 64
	// maxDefaultDepth bounds the nesting of a default.
	maxDefaultDepth = 64
)
