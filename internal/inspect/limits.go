package inspect

import "xfmount/internal/fault"

const (
	// maxResults bounds the hits, differences or findings of one resource.
	maxResults = 100_000
	// maxPathSteps bounds a printed path, whose middle is then left out. Only graphs go deeper.
	maxPathSteps = 256
	// maxDecoded bounds the bytes of buffers that one call reads, since many values can point at one.
	maxDecoded = 4 << 30
)

var errDecoded = fault.OverLimitf("the buffers to read take more than %d MiB", maxDecoded>>20)
