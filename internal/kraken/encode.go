package kraken

// Level says how hard Encode tries.
type Level int

// The levels.
const (
	Default Level = iota
	Fast
	Best
)

// Encode appends a Kraken stream of src to dst. Empty input has an empty stream.
func Encode(dst, src []byte, _ Level) []byte {
	for start := 0; start < len(src); start += blockSize {
		flags := byte(blockMagic | blockStored)
		if start == 0 {
			flags |= blockRestart
		}
		dst = append(append(dst, flags, codecKraken), src[start:min(start+blockSize, len(src))]...)
	}
	return dst
}
