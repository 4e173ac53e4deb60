package inspect

const (
	// maxResults bounds the hits, differences or findings of one resource.
	maxResults = 100_000
	// maxPathSteps bounds a printed path, whose middle is then left out. Only graphs go deeper.
	maxPathSteps = 256
	// maxCompared bounds the bytes of buffers that one comparison reads, since many values can point at one.
	maxCompared = 4 << 30
)
