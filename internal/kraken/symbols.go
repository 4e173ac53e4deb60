package kraken

import "math/bits"

// A symbolSet lists the byte values that occur in an array, in rising order.
// Huffman and tANS tables store it alike: two counts, a unary number for each
// symbol, more unary numbers for the runs and gaps, and later their low bits.
type symbolSet struct {
	count   int
	extra   int
	values  [256]byte
	numbers [512]byte // count for the caller, then extra for the runs and gaps
}

// readNumbers reads the counts and the unary numbers.
func (s *symbolSet) readNumbers(r *bitReader) bool {
	s.count, s.extra = r.read(8)+1, 0
	if s.count < 256 {
		width, short := extraCode(s.count)
		if s.extra = r.read(width - 1); s.extra >= short {
			s.extra = 2*s.extra + r.read(1) - short
		}
	}
	numbers := s.numbers[:s.count+s.extra]
	for i := 0; i < len(numbers); {
		// Each 1 ends a number. Reversed, they can be cleared one by one.
		word, used := bits.Reverse64(r.peek()), 0
		if word == 0 {
			return false
		}
		for ; word != 0 && i < len(numbers); i++ {
			at := bits.TrailingZeros64(word)
			numbers[i] = byte(at - used)
			word, used = word&(word-1), at+1
		}
		r.pos += uint(used)
	}
	return true
}

// extraCode describes the truncated binary code for the number of runs and
// gaps: values below short take width-1 bits, the others width.
func extraCode(count int) (width, short int) {
	limit := 2 * min(count, 257-count)
	width = log2(limit-1) + 1
	return width, 1<<width - limit
}

// readValues reads the runs and gaps.
func (s *symbolSet) readValues(r *bitReader) bool {
	value, n := 0, 0
	for i, number := range s.numbers[s.count:][:s.extra] {
		if number > 8 {
			return false
		}
		if isGap := (s.extra-i)&1 == 1; isGap {
			value += r.top(int(number)+1) - 1
			continue
		}
		run := r.top(int(number))
		if n+run >= s.count {
			return false
		}
		s.mark(n, value, run)
		n, value = n+run, value+run
	}
	s.mark(n, value, s.count-n)
	return value+s.count-n <= 256
}

func (s *symbolSet) mark(at, first, n int) {
	run := s.values[at:][:n]
	for i := range run {
		run[i] = byte(first + i)
	}
}
