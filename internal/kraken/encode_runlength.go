package kraken

import (
	"math/bits"
	"slices"
)

const (
	// maxRunWork keeps the data and commands within what Oodle's encoder writes.
	maxRunWork = 0xC000

	minRun = 3
	// minNewRun also pays for changing the run value.
	minNewRun = 8
)

// A runEncoder writes run-length arrays.
type runEncoder struct {
	data     []byte
	commands []byte // in the order they are read; stored in reverse
	nested   []byte
}

// collect finds the runs in src. It reports whether they stand a chance
// against the given size of src without them.
func (r *runEncoder) collect(src []byte, size int) bool {
	r.data, r.commands = r.data[:0], r.commands[:0]
	value, done := byte(0), 0
	for pos := nextRun(src, 0); pos < len(src); {
		run := 1 + matchLength(src, pos+1, 1, len(src))
		if src[pos] == value || run >= minNewRun {
			if src[pos] != value {
				value = src[pos]
				r.data, r.commands = append(r.data, value), append(r.commands, 1)
			}
			r.add(src[done:pos], run)
			done = pos + run
		}
		pos = nextRun(src, pos+run)
	}
	kept := len(r.data) + len(src) - done
	if kept+len(r.commands) > len(src)-len(src)/16 {
		return false
	}
	r.add(src[done:], 0)
	return len(r.data)+len(r.commands) <= maxRunWork && len(r.commands)/2 < size
}

// nextRun returns where minRun equal bytes next start, or the end of src.
func nextRun(src []byte, pos int) int {
	const lowBits = 0x0101010101010101
	for ; pos+8+minRun <= len(src); pos += 8 {
		word := load64(src, pos)
		changes := word ^ load64(src, pos+1) | (word ^ load64(src, pos+2))
		if zeros := (changes - lowBits) &^ changes & highBits; zeros != 0 {
			return pos + bits.TrailingZeros64(zeros)>>3
		}
	}
	return len(src)
}

// add writes the commands that copy data and then repeat the run value.
func (r *runEncoder) add(data []byte, run int) {
	long := func(v int) { r.commands = append(r.commands, byte(v>>8), byte(v)) }
	r.data = append(r.data, data...)
	copied := len(data)
	for copied >= 64 {
		units := min(copied/64, 0x700)
		long(0x1FF + units)
		copied -= units * 64
	}
	if copied > 15 && copied <= 30 && run >= minRun && run <= 15 {
		r.commands = append(r.commands, 0)
		copied -= 15
	}
	if rest := run % 128; copied <= 15 && rest >= minRun && rest <= 15 {
		r.commands = append(r.commands, byte(rest<<4|(15-copied)))
	} else if copied+rest > 0 {
		long(0x1000 + rest<<6 + copied)
	}
	if run >= 128 {
		long(0x8FF + run/128)
	}
}

// appendPayload writes what was collected, with the data in a nested array if
// that is smaller.
func (r *runEncoder) appendPayload(dst []byte, arrays *arrayEncoder) []byte {
	slices.Reverse(r.commands)
	if len(r.data) > maxRawArray && !isConstant(r.data) {
		var counts histogram
		counts.count(r.data)
		if r.nested = arrays.appendCoded(r.nested[:0], r.data, &counts); len(r.nested) <= len(r.data) {
			return append(append(dst, r.nested...), r.commands...)
		}
	}
	return append(append(append(dst, 0), r.data...), r.commands...)
}
