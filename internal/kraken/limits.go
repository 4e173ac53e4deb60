package kraken

const (
	// maxNesting bounds arrays within arrays. Real streams reach 3.
	maxNesting = 8

	// scratchSize bounds all the arrays of one chunk together, and with that
	// the work that a chunk can cause. Real chunks need under a quarter of it.
	scratchSize = 2 << 20
)
