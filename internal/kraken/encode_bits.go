package kraken

import (
	"encoding/binary"
	"slices"
)

// A bitWriter appends what a bitReader reads.
type bitWriter struct {
	out   []byte
	word  uint64
	count uint // of bits in word
}

// write writes v, which must fit, in n bits, at most 32.
func (w *bitWriter) write(v, n int) {
	w.word = w.word<<(n&63) | uint64(v)
	if w.count += uint(n); w.count >= 32 {
		w.count -= 32
		w.out = binary.BigEndian.AppendUint32(w.out, uint32(w.word>>(w.count&63)))
	}
}

// top writes v without its leading 1.
func (w *bitWriter) top(v int) { w.write(v-1<<log2(v), log2(v)) }

func (w *bitWriter) unary(v int) { w.write(1, v+1) }

// finish pads the last byte and returns all that was written.
func (w *bitWriter) finish() []byte {
	for word := w.word << (64 - w.count); w.count > 0; w.count -= min(w.count, 8) {
		w.out, word = append(w.out, byte(word>>56)), word<<8
	}
	return w.out
}

// appendReversed turns a stream into one that is read from the back.
func appendReversed(dst, stream []byte) []byte {
	dst = append(dst, stream...)
	reverse(dst[len(dst)-len(stream):])
	return dst
}

func reverse(b []byte) {
	for ; len(b) >= 16; b = b[8 : len(b)-8] {
		front, back := binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[len(b)-8:])
		store64(b, 0, back)
		store64(b, len(b)-8, front)
	}
	slices.Reverse(b)
}

// zigzag is the inverse of unzig.
func zigzag(v int) int { return v<<1 ^ v>>63 }

// writeNumbers is the inverse of readNumbers. It works out the runs and gaps
// from the values, and returns them for writeRuns.
func (s *symbolSet) writeNumbers(w *bitWriter, runs []int) []int {
	next := 0 // the value after the last run
	for i := 0; i < s.count; {
		first, run := int(s.values[i]), 1
		for i+run < s.count && int(s.values[i+run]) == first+run {
			run++
		}
		if first > next {
			s.numbers[s.count+len(runs)] = byte(log2(first-next+1) - 1)
			runs = append(runs, first-next+1)
		}
		if i, next = i+run, first+run; i < s.count {
			s.numbers[s.count+len(runs)] = byte(log2(run))
			runs = append(runs, run)
		}
	}
	w.write(s.count-1, 8)
	if s.count < 256 {
		if width, short := extraCode(s.count); len(runs) < short {
			w.write(len(runs), width-1)
		} else {
			w.write(len(runs)+short, width)
		}
	}
	for _, number := range s.numbers[:s.count+len(runs)] {
		w.unary(int(number))
	}
	return runs
}

func writeRuns(w *bitWriter, runs []int) {
	for _, run := range runs {
		w.top(run)
	}
}
