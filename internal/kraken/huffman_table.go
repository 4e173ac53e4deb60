package kraken

import "math/bits"

const (
	maxCodeLength = 11
	huffmanSize   = 1 << maxCodeLength
)

// A huffmanTable maps the next 11 bits to a symbol (high byte) and its length.
type huffmanTable [huffmanSize]uint16

// codeLengths holds a length for each symbol of a symbolSet.
type codeLengths [256]byte

func (c *codeLengths) set(i, length int) bool {
	c[byte(i)] = byte(length)
	return uint(length-1) < maxCodeLength
}

// read reads a table in any of its three forms.
func (c *codeLengths) read(r *bitReader, s *symbolSet) bool {
	switch r.read(2) {
	case 0:
		return c.readList(r, s)
	case 1:
		return c.readRuns(r, s)
	case 2:
		return c.readRice(r, s)
	}
	return false
}

func (c *codeLengths) readRice(r *bitReader, s *symbolSet) bool {
	k := uint(r.read(2))
	if !s.readNumbers(r) {
		return false
	}
	average := 30
	var word uint64
	for i, high := range s.numbers[:s.count] {
		if i&15 == 0 {
			word = r.peek()
		}
		delta := unzig(int(high)<<(k&3) | int(word>>61>>((3-k)&3)))
		word <<= k & 3
		r.pos += k
		if !c.set(i, average>>2+1+delta) {
			return false
		}
		average += delta
	}
	return s.readValues(r)
}

func (c *codeLengths) readRuns(r *bitReader, s *symbolSet) bool {
	k, present := r.read(2), r.read(1) == 1
	average := 32
	s.count = 0
	for value := 0; value < 256; present = !present {
		width, ok := r.unary(7)
		if !ok {
			return false
		}
		end := value + r.top(width+1) - 1
		if end > 256 {
			return false
		}
		for ; present && value < end; value++ {
			high, ok := r.unary(2 * maxCodeLength)
			length := (average+2)>>2 + unzig(high<<k|r.read(k))
			if !ok || !c.set(s.count, length) {
				return false
			}
			average = length + (3*average+2)>>2
			s.values[s.count] = byte(value)
			s.count++
		}
		value = end
	}
	return s.count > 1
}

func (c *codeLengths) readList(r *bitReader, s *symbolSet) bool {
	if s.count = r.read(8); s.count < 2 {
		s.values[0] = byte(r.read(8))
		return s.count == 1
	}
	width := r.read(3)
	for i := range s.count {
		s.values[i] = byte(r.read(8))
		if !c.set(i, r.read(width)+1) || i > 0 && s.values[i] <= s.values[i-1] {
			return false
		}
	}
	return width <= 4
}

// build fills the table with the canonical code. It reports false unless the
// code is complete, which is what makes every look-up valid.
func (t *huffmanTable) build(symbols []byte, lengths *codeLengths) bool {
	var byLength [16][256]byte
	var counts [16]int
	space := 0
	for i, symbol := range symbols {
		length := lengths[byte(i)] & 15
		byLength[length][byte(counts[length])] = symbol
		counts[length]++
		space += huffmanSize >> length
	}
	if space != huffmanSize {
		return false
	}
	// The table for codes of up to n bits is that for n-1 bits twice over,
	// plus one entry for each code of n bits.
	code := uint16(0) // left-aligned
	for length := 1; length <= maxCodeLength; length++ {
		half := 1 << (length - 1)
		copy(t[half:], t[:half])
		step := uint16(1 << (16 - length))
		for _, symbol := range byLength[length][:counts[length]] {
			t[bits.Reverse16(code)%huffmanSize] = uint16(symbol)<<8 | uint16(length)
			code += step
		}
	}
	return true
}
