// Package kraken reads Oodle's Kraken, Mermaid, Selkie and Leviathan streams
// and writes Kraken ones.
//
// A stream is a row of 256 KiB blocks, each made of up to two 128 KiB chunks.
// A chunk is LZ77 with its literals, commands, distances and lengths kept in
// separate arrays, each entropy-coded on its own. The codecs share everything
// but the layout and meaning of those arrays.
//
// Streams are untrusted, and all functions are safe for concurrent use. There
// is no checksum: a damaged stream often decodes, to wrong bytes.
package kraken

const (
	blockSize = 1 << 18
	chunkSize = 1 << 17

	// plainStart bytes open the first LZ chunk as they are, so that the first
	// recent distance has something to refer to.
	plainStart = 8
	// minDistance is also the value that recent distances start a chunk with.
	minDistance = 8
)

// The two bytes before a block.
const (
	blockMagic     = 0x0C
	blockMagicMask = 0x3F
	blockStored    = 0x40
	blockRestart   = 0x80

	blockChecksum  = 0x80
	codecLZNA      = 5
	codecKraken    = 6
	codecMermaid   = 10
	codecBitKnit   = 11
	codecLeviathan = 12
)

// The three bytes before a block's payload, and before a chunk.
const (
	sizeMask    = 0x3FFFF
	quantumFill = 0x07FFFF

	chunkLZ        = 1 << 23
	chunkModeShift = 19
	chunkSizeMask  = 1<<chunkModeShift - 1
)

// A chunk's mode says how its literals are stored.
const (
	modeDelta = 0 // less the byte at the latest match distance
	modePlain = 1
)

// The types of array.
const (
	arrayRaw       = 0
	arrayTANS      = 1
	arrayHuffman3  = 2
	arrayRunLength = 3
	arrayHuffman6  = 4
	arrayComposite = 5
)

func u24be(b []byte) int { return int(b[0])<<16 | int(b[1])<<8 | int(b[2]) }
func u24le(b []byte) int { return int(b[2])<<16 | int(b[1])<<8 | int(b[0]) }
func u16le(b []byte) int { return int(b[1])<<8 | int(b[0]) }

func fill(dst []byte, value byte) {
	if value == 0 || len(dst) == 0 {
		clear(dst)
		return
	}
	done := min(len(dst), 16)
	for i := range done {
		dst[i] = value
	}
	for done < len(dst) {
		done += copy(dst[done:], dst[:done])
	}
}
