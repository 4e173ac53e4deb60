package jsontree

import "math"

const (
	// MaxSize bounds a document. The largest resource known gives 87 MB.
	MaxSize = 1 << 30
	// maxValues bounds the values of a document. A few world meshes hold 33 million.
	maxValues = 48 << 20
	// maxDepth bounds nesting. Animation graphs nest by their chains of handles, some hundred levels deep.
	maxDepth = 20_000
	// maxKeySize bounds a key with its quotes.
	maxKeySize = math.MaxUint16
)
