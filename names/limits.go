package names

// Limits on name lists and paths. The largest real values are in the comments.
const (
	maxListSize = 1 << 30 // 135 MB of text
	maxPathSize = 1000    // 199 bytes
	maxNameSize = 240     // leaves room for a sibling's suffix within the usual 255
	maxDepth    = 64      // 14
)
