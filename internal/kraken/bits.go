package kraken

import (
	"encoding/binary"
	"math/bits"
)

// Bit streams run forwards from the start of a byte range or backwards from
// its end. Reading past the range gives zeros; whoever reads checks the bits
// used once, at the end.

// loadFront returns the 8 bytes from src[at] on, the first one lowest.
func loadFront(src []byte, at uint) uint64 {
	if at+8 <= uint(len(src)) {
		return binary.LittleEndian.Uint64(src[at:])
	}
	var word uint64
	for i := uint(len(src)); i > at; i-- {
		word = word<<8 | uint64(src[i-1])
	}
	return word
}

// loadBack returns the 8 bytes before the last skip ones, the last one lowest.
func loadBack(src []byte, skip uint) uint64 {
	if skip+8 <= uint(len(src)) {
		return binary.BigEndian.Uint64(src[uint(len(src))-skip-8:])
	}
	var word uint64
	for i := uint(0); i+skip < uint(len(src)); i++ {
		word = word<<8 | uint64(src[i])
	}
	return word
}

// lowFront and lowBack return at least 57 bits from bit pos of a stream that
// takes the low bit of each byte first.
func lowFront(src []byte, pos uint) uint64 { return loadFront(src, pos>>3) >> (pos & 7) }
func lowBack(src []byte, pos uint) uint64  { return loadBack(src, pos>>3) >> (pos & 7) }

func wholeBytes(bitCount uint) int { return int((bitCount + 7) >> 3) }

// A bitReader takes the high bit of each byte first.
type bitReader struct {
	src      []byte
	pos      uint
	backward bool
}

// readerPair returns the two readers that share src from its ends.
func readerPair(src []byte) [2]bitReader {
	return [2]bitReader{{src: src}, {src: src, backward: true}}
}

// peek returns at least the next 57 bits, the first one highest.
func (r *bitReader) peek() uint64 {
	if r.backward {
		return bits.ReverseBytes64(loadBack(r.src, r.pos>>3)) << (r.pos & 7)
	}
	return bits.ReverseBytes64(loadFront(r.src, r.pos>>3)) << (r.pos & 7)
}

func (r *bitReader) read(n int) int {
	v := r.peek() >> 1 >> (63 - uint(n))
	r.pos += uint(n)
	return int(v)
}

// top reads a number of n+1 bits whose leading 1 is not stored.
func (r *bitReader) top(n int) int { return 1<<n + r.read(n) }

// unary counts the zeros before the next 1. It reports false past limit.
func (r *bitReader) unary(limit int) (int, bool) {
	for count := 0; count <= limit; count += 56 {
		if zeros := bits.LeadingZeros64(r.peek()); zeros < 56 {
			r.pos += uint(zeros) + 1
			return count + zeros, count+zeros <= limit
		}
		r.pos += 56
	}
	return 0, false
}

// rest returns the bytes after the last one read from, or false after an overrun.
func (r *bitReader) rest() ([]byte, bool) {
	if wholeBytes(r.pos) > len(r.src) {
		return nil, false
	}
	return r.src[wholeBytes(r.pos):], true
}

// unzig maps 0, 1, 2, 3, 4 to 0, -1, 1, -2, 2.
func unzig(v int) int { return v>>1 ^ -(v & 1) }

func log2(x int) int { return bits.Len(uint(x)) - 1 }
