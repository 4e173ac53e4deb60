package pngfile

import "encoding/binary"

const adlerModulus = 65521

// adler is the Adler-32 sums of a run of bytes, both started from zero.
// Unlike hash/adler32's, runs can be summed in any order and joined.
type adler struct{ a, b uint32 }

// join returns the sums of s followed by a run of n bytes.
func (s adler) join(next adler, n int) adler {
	b := uint64(s.b) + uint64(next.b) + uint64(s.a)*uint64(n)
	return adler{(s.a + next.a) % adlerModulus, uint32(b % adlerModulus)}
}

// startOfStream is what a zlib stream's checksum is joined onto.
var startOfStream = adler{a: 1}

func (s adler) checksum() uint32 { return s.b<<16 | s.a }

// sumBytes may be replaced by a faster version for the processor.
var sumBytes = sumPortable

// sumPortable adds four bytes at a time, in the 16-bit lanes of a word.
func sumPortable(data []byte) adler {
	const (
		evenBytes = 0x00ff_00ff_00ff_00ff
		evenLanes = 0x0000_ffff_0000_ffff
		run       = 128 // short enough that no lane overflows
	)
	// dot multiplies the lanes by w, w-2, w-4 and w-6 and adds them up.
	dot := func(lanes, w uint64) uint64 {
		return (lanes&evenLanes*(w<<32|(w-4)) + lanes>>16&evenLanes*((w-2)<<32|(w-6))) >> 32
	}
	total := func(x, y uint64) uint64 {
		return (x&evenLanes + x>>16&evenLanes + y&evenLanes + y>>16&evenLanes) * (1<<32 | 1) >> 32
	}
	var a, b uint64
	for ; len(data) >= run; data = data[run:] {
		var even, odd, evenBefore, oddBefore uint64
		words := (*[run]byte)(data)
		for i := 0; i <= run-16; i += 16 {
			v, w := binary.LittleEndian.Uint64(words[i:]), binary.LittleEndian.Uint64(words[i+8:])
			evenBefore, oddBefore = evenBefore+even, oddBefore+odd
			even, odd = even+v&evenBytes, odd+v>>8&evenBytes
			evenBefore, oddBefore = evenBefore+even, oddBefore+odd
			even, odd = even+w&evenBytes, odd+w>>8&evenBytes
		}
		b += run*a + 8*total(evenBefore, oddBefore) + dot(even, 8) + dot(odd, 7)
		a += total(even, odd)
	}
	for _, v := range data {
		a += uint64(v)
		b += a
	}
	return adler{uint32(a % adlerModulus), uint32(b % adlerModulus)}
}
