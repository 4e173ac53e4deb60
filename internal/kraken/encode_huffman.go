package kraken

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	maxListedCodes = 4
	// minSixStreams is where Oodle's encoder changes from three streams to six.
	minSixStreams = 1000
)

type huffmanEncoder struct {
	symbols symbolSet
	lengths [256]byte   // by value
	codes   [256]uint32 // by value: the reversed code, above 8 bits of length
}

// plan makes a code for two symbols or more and returns the size of the coded bytes.
func (h *huffmanEncoder) plan(counts *histogram) int {
	var keys [256]uint32
	n := 0
	for value, count := range counts {
		h.symbols.values[byte(n)], keys[byte(n)] = byte(value), count<<8|uint32(value)
		if count != 0 {
			n++
		}
	}
	h.symbols.count = n
	rising := keys[:n]
	sortKeys(rising)
	perLength, ok := huffmanShape(rising)
	if !ok {
		perLength = limitedShape(rising)
	}
	total := 0
	for length := maxCodeLength; length > 0; length-- {
		for _, key := range rising[:perLength[length]] {
			h.lengths[byte(key)] = byte(length)
			total += int(key>>8) * length
		}
		rising = rising[perLength[length]:]
	}
	var next [16]uint16 // left-aligned
	for length := 1; length < maxCodeLength; length++ {
		next[length+1] = next[length] + uint16(perLength[length]<<(16-length))
	}
	for _, value := range h.symbols.values[:n] {
		length := h.lengths[value] & 15
		h.codes[value] = uint32(bits.Reverse16(next[length]))<<8 | uint32(length)
		next[length] += 1 << (16 - length)
	}
	return total / 8
}

// sortKeys sorts by count. Most counts are small, and one pass places those.
func sortKeys(keys []uint32) {
	const large = 127
	var starts [large + 2]uint16
	for _, key := range keys {
		starts[min(key>>8, large)+1]++
	}
	for i := range large {
		starts[i+1] += starts[i]
	}
	firstLarge := starts[large]
	var sorted [256]uint32
	for _, key := range keys {
		start := &starts[min(key>>8, large)]
		sorted[byte(*start)] = key
		*start++
	}
	copy(keys, sorted[:])
	slices.Sort(keys[firstLarge:])
}

// A codeShape is the number of codes of each length.
type codeShape [maxCodeLength + 1]int

// huffmanShape runs Huffman's algorithm. It reports false if a code is too long.
func huffmanShape(rising []uint32) (shape codeShape, ok bool) {
	const none = 1 << 30
	var weights [256]uint32
	var parents [256]byte // of inner nodes, which are made in rising order
	leaf, inner, root := 0, 0, len(rising)-2
	for node := 0; node <= root; node++ {
		var sum uint32
		weights[node] = none
		for range 2 {
			if leaf < len(rising) && rising[leaf]>>8 <= weights[byte(inner)] {
				sum += rising[leaf] >> 8
				leaf++
			} else {
				sum += weights[byte(inner)]
				parents[byte(inner)] = byte(node)
				inner++
			}
		}
		weights[node] = sum
	}
	var depths [256]byte
	shape[1] = 2
	for node := root - 1; node >= 0; node-- {
		depth := depths[parents[node]] + 1
		if depth == maxCodeLength {
			return shape, false
		}
		depths[node] = depth
		shape[depth]--
		shape[depth+1] += 2
	}
	return shape, true
}

// limitedShape runs package-merge, which is slower but keeps to the longest length.
func limitedShape(rising []uint32) (shape codeShape) {
	const none = 1 << 30
	var leaves, packages [256 + 1]uint32
	for i, key := range rising {
		leaves[i] = key >> 8
	}
	leaves[len(rising)] = none
	// leavesIn[level][i] is how many of that level's first i items are leaves.
	var leavesIn [maxCodeLength][512]uint16
	var items [512]uint32
	packed := 0
	for level := range leavesIn {
		packages[packed] = none
		leaf, count := 0, len(rising)+packed
		for i := range count {
			a, b := leaves[leaf], packages[i-leaf]
			items[i] = min(a, b)
			leaf += int((a - b - 1) >> 31)
			leavesIn[level][i+1] = uint16(leaf)
		}
		packed = count / 2
		for i := range packed {
			packages[i] = items[2*i] + items[2*i+1]
		}
	}
	take := 2*len(rising) - 2
	for length := 1; length <= maxCodeLength; length++ {
		atLeast := int(leavesIn[maxCodeLength-length][take])
		shape[length-1] -= atLeast
		shape[length] = atLeast
		take = 2 * (take - atLeast)
	}
	return shape
}

// append writes the payload for the planned code and returns its type of array.
func (h *huffmanEncoder) append(dst, data []byte) ([]byte, int) {
	w := bitWriter{out: dst}
	if h.symbols.count <= maxListedCodes {
		h.writeList(&w)
	} else {
		h.writeRice(&w)
	}
	dst = w.finish()
	if len(data) < minSixStreams {
		return h.appendGroup(dst, data), arrayHuffman3
	}
	start, half := len(dst), (len(data)+1)/2
	dst = h.appendGroup(appendU24(dst, 0), data[:half])
	size := len(dst) - start - 3
	dst[start], dst[start+1], dst[start+2] = byte(size), byte(size>>8), byte(size>>16)
	return h.appendGroup(dst, data[half:]), arrayHuffman6
}

func (h *huffmanEncoder) writeList(w *bitWriter) {
	values := h.symbols.values[:h.symbols.count]
	width := 0
	for _, value := range values {
		width = max(width, bits.Len8(h.lengths[value]-1))
	}
	w.write(0, 2)
	w.write(len(values), 8)
	w.write(width, 3)
	for _, value := range values {
		w.write(int(value), 8)
		w.write(int(h.lengths[value])-1, width)
	}
}

func (h *huffmanEncoder) writeRice(w *bitWriter) {
	s := &h.symbols
	var deltas [256]int
	var sizes [4]int
	average := 30
	for i, value := range s.values[:s.count] {
		delta := int(h.lengths[value]) - (average>>2 + 1)
		average += delta
		v := zigzag(delta)
		deltas[i] = v
		sizes = [4]int{sizes[0] + v, sizes[1] + v>>1 + 1, sizes[2] + v>>2 + 2, sizes[3] + v>>3 + 3}
	}
	k := slices.Index(sizes[:], slices.Min(sizes[:]))
	for i, v := range deltas[:s.count] {
		s.numbers[i] = byte(v >> k)
	}
	w.write(2, 2)
	w.write(k, 2)
	runs := s.writeNumbers(w, make([]int, 0, 256))
	for _, v := range deltas[:s.count] {
		w.write(v&(1<<k-1), k)
	}
	writeRuns(w, runs)
}

func (h *huffmanEncoder) appendGroup(dst, data []byte) []byte {
	start := len(dst)
	dst = h.appendStream(append(dst, 0, 0), data)
	binary.LittleEndian.PutUint16(dst[start:], uint16(len(dst)-start-2))
	dst = h.appendStream(dst, data[2:])
	start = len(dst)
	dst = h.appendStream(dst, data[1:])
	reverse(dst[start:])
	return dst
}

// appendStream codes every third byte of data.
func (h *huffmanEncoder) appendStream(dst, data []byte) []byte {
	pos := len(dst)
	dst = slices.Grow(dst, len(data)/2+16)
	dst = dst[:cap(dst)]
	var word uint64
	var count uint32 // only the low 6 bits matter
	put := func(value byte) {
		code := h.codes[value]
		word |= uint64(code>>8) << (count & 63)
		count += code
	}
	i := 0
	for ; i+13 <= len(data); i += 15 {
		five := (*[13]byte)(data[i:])
		put(five[0])
		put(five[3])
		put(five[6])
		put(five[9])
		put(five[12])
		store64(dst, pos, word)
		pos, word, count = pos+int(count&63>>3), word>>(count&56), count&7
	}
	for ; i < len(data); i += 3 {
		put(data[i])
	}
	store64(dst, pos, word)
	return dst[:pos+wholeBytes(uint(count&63))]
}
