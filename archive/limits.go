package archive

// Limits on what an archive may claim. The largest real values are in the comments.
const (
	maxIndexSize     = 128 << 20 // 29 MiB
	maxNameBlockSize = 64 << 20  // 0.4 MiB
	maxNames         = 1 << 20
	// maxDecodedSize bounds one compressed segment. Raw ones are streamed, and have no limit.
	maxDecodedSize = 512 << 20 // 85 MiB
	// maxSegments bounds one entry. Resources number their buffers with 16 bits.
	maxSegments = 1 << 16
	// maxSharing is how many entries may use the same segments, on average. No real archive shares any.
	maxSharing = 16
)
