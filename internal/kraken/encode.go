package kraken

import (
	"bytes"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"xfmount/compression"
)

// The game's decoder is stricter than the format, so the encoder writes only
// what Oodle's own encoder does. These are the rules that shape its matches
// and chunks; the tests check every stream against the full list.
const (
	matchStartMargin = 16 // no match starts this close to the end of its chunk
	matchEndMargin   = 8  // nor ends closer than this
	minNewMatch      = 3  // only a recent distance may have a shorter match
	minLZChunk       = 129
	maxRawArray      = 32 // arrays up to this size stay raw
)

const (
	// Input is cut into jobs that are encoded independently. Their size is
	// fixed, so the output does not depend on the number of cores.
	jobSize = 4 * blockSize
	// A job's matches can reach this far into the input before it.
	historySize = 3 * jobSize
)

// Encode appends a Kraken stream of src to dst. Empty input has an empty
// stream. Large input is encoded on all cores.
func Encode(dst, src []byte, level compression.Level) []byte {
	if len(src) <= jobSize {
		return encodeJob(dst, src, 0, level)
	}
	parts := make([][]byte, (len(src)+jobSize-1)/jobSize)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range parts {
		workers.Go(func() error {
			from, to := max(0, i*jobSize-historySize), min(len(src), (i+1)*jobSize)
			parts[i] = encodeJob(nil, src[from:to], i*jobSize-from, level)
			return nil
		})
	}
	_ = workers.Wait() // jobs cannot fail
	return slices.Concat(append([][]byte{dst}, parts...)...)
}

// An encoder is the scratch memory for one job at a time.
type encoder struct {
	level     compression.Level
	out       []byte
	sequences []sequence
	lazy      lazyParser
	optimal   optimalParser
	lists     commandLists
	arrays    arrayEncoder
	spare     []byte
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encodeJob appends the blocks of src[start:]. What comes before is history.
func encodeJob(dst, src []byte, start int, level compression.Level) []byte {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.level, e.arrays.level, e.out = level, level, e.out[:0]
	e.lazy.reset(src, start, level)
	if level == compression.Best {
		e.optimal.reset(src)
	}
	for pos := start; pos < len(src); pos += blockSize {
		e.out = e.appendBlock(e.out, src[:min(pos+blockSize, len(src))], pos)
	}
	return append(dst, e.out...)
}

// appendBlock encodes src[pos:].
func (e *encoder) appendBlock(dst, src []byte, pos int) []byte {
	block, flags := src[pos:], byte(blockMagic)
	if pos == 0 {
		flags |= blockRestart
	}
	start := len(dst)
	dst = append(dst, flags, codecKraken)
	if len(block) > maxRawArray && isConstant(block) {
		return append(appendU24(dst, quantumFill), block[0])
	}
	dst = appendU24(dst, 0)
	payload := len(dst)
	for ; pos < len(src); pos += chunkSize {
		dst = e.appendChunk(dst, src[:min(pos+chunkSize, len(src))], pos)
	}
	size := len(dst) - payload
	if size+3 >= len(block) {
		return append(append(dst[:start], flags|blockStored, codecKraken), block...)
	}
	appendU24(dst[:payload-3], size-1)
	return dst
}

// appendChunk encodes src[pos:] with matches, as one array or as it is,
// whichever is smallest.
func (e *encoder) appendChunk(dst, src []byte, pos int) []byte {
	chunk, start := src[pos:], len(dst)
	size := 3 + len(chunk)
	tryArray := true
	if len(chunk) >= minLZChunk && !isConstant(chunk) {
		dst = e.appendLZ(dst, src, pos)
		size = min(size, len(dst)-start)
		tryArray = e.arrayMayWin(chunk, size)
	}
	if tryArray {
		e.spare = e.arrays.append(e.spare[:0], chunk)
		if len(e.spare) < size { // so it is not a raw array
			return append(dst[:start], e.spare...)
		}
	}
	if size < 3+len(chunk) {
		return dst
	}
	return append(appendU24(dst[:start], chunkLZ|len(chunk)), chunk...)
}

// arrayMayWin guesses whether a chunk could be smaller without its matches.
func (e *encoder) arrayMayWin(chunk []byte, lzSize int) bool {
	switch {
	case e.level == compression.Best:
		return true
	case e.level == compression.Fast || len(e.lists.plain) < len(chunk)/4 && lzSize > 256:
		return false
	}
	return estimateSize(chunk) < lzSize || lzSize <= 256
}

func (e *encoder) appendLZ(dst, src []byte, pos int) []byte {
	first := max(pos, plainStart)
	e.sequences = e.lazy.parse(e.sequences[:0], src, first)
	e.lists.collect(src, first, e.sequences)
	start := len(dst)
	dst = e.lists.appendChunk(dst, src[pos:first], &e.arrays)
	if e.level != compression.Best {
		return dst
	}
	// Each parse is priced by the one before. Nothing says that it is smaller.
	e.optimal.findMatches(src, first)
	for range optimalPasses {
		e.sequences = e.optimal.parse(e.sequences[:0], src, first, &e.lists)
		e.lists.collect(src, first, e.sequences)
		e.spare = e.lists.appendChunk(e.spare[:0], src[pos:first], &e.arrays)
		if len(e.spare) < len(dst)-start {
			dst = append(dst[:start], e.spare...)
		}
	}
	return dst
}

func isConstant(data []byte) bool { return bytes.Equal(data[1:], data[:len(data)-1]) }

func appendU24(dst []byte, v int) []byte { return append(dst, byte(v>>16), byte(v>>8), byte(v)) }

// resize returns a slice of length n, with any content, reusing s if it can.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
