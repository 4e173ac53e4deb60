package kraken

const (
	maxTANSBits = 11
	tansSize    = 1 << maxTANSBits
	tansStates  = 5

	minTANSPayload = 8
)

// A tansEntry gives a state's symbol, and the next state: base plus some bits.
type tansEntry struct {
	bits   uint8
	symbol uint8
	base   uint16
}

type tansTable [tansSize]tansEntry

// tansWeights holds a weight for each symbol of a symbolSet.
type tansWeights [256]int

func (d *decoder) tansArray(dst, src []byte) error {
	r := bitReader{src: src}
	if len(src) < minTANSPayload || len(dst) < tansStates || r.read(1) != 0 {
		return errTANS
	}
	width := 8 + r.read(2)
	var weights tansWeights
	var ok bool
	if r.read(1) == 1 {
		ok = weights.readDense(&r, &d.symbols)
	} else {
		ok = weights.readList(&r, &d.symbols, width)
	}
	data, inside := r.rest()
	if !ok || !inside || !d.tans.build(d.symbols.values[:d.symbols.count], &weights, width) ||
		!d.tans.decode(dst, data, uint(width)) {
		return errTANS
	}
	return nil
}

func (w *tansWeights) readDense(r *bitReader, s *symbolSet) bool {
	k := r.read(3)
	if !s.readNumbers(r) || s.count < 2 || !s.readValues(r) {
		return false
	}
	average := 6
	for i, number := range s.numbers[:s.count] {
		if k+int(number) > 15 {
			return false
		}
		v, predicted := r.top(k+int(number))-1<<k, average>>2
		if v <= 2*predicted {
			v = predicted + unzig(v)
		}
		w[i] = v + 1
		average += min(v, 2*predicted) - predicted
	}
	return true
}

func (w *tansWeights) readList(r *bitReader, s *symbolSet, width int) bool {
	count, stepWidth := r.read(3)+1, r.read(4)
	if stepWidth == 0 || stepWidth > width {
		return false
	}
	var bySymbol tansWeights
	weight, left := 0, 1<<width
	for range count {
		symbol := r.read(8)
		if weight += r.read(stepWidth); weight == 0 || bySymbol[symbol] != 0 {
			return false
		}
		bySymbol[symbol] = weight
		left -= weight
	}
	last := r.read(8)
	if left < max(2, weight) || bySymbol[last] != 0 {
		return false
	}
	bySymbol[last] = left
	s.count = 0
	for symbol, weight := range &bySymbol {
		if weight != 0 {
			s.values[s.count], w[s.count] = byte(symbol), weight
			s.count++
		}
	}
	return true
}

// build fills the table. It reports false unless the weights sum to its size,
// which is what keeps every state inside it.
func (t *tansTable) build(symbols []byte, weights *tansWeights, width int) bool {
	size, sum, singles := 1<<width, 0, 0
	for _, weight := range weights[:len(symbols)] {
		sum += weight
		if weight == 1 {
			singles++
		}
	}
	if sum != size {
		return false
	}
	// Symbols of weight 1 come last. The others are dealt into four lanes.
	single := size - singles
	var lanes [4]int
	for j := range 3 {
		lanes[j+1] = lanes[j] + (single+3-j)/4
	}
	dealt := 0
	for i, symbol := range symbols {
		weight := weights[i]
		if weight == 1 {
			t[single] = tansEntry{bits: uint8(width), symbol: symbol}
			single++
			continue
		}
		shift := width - log2(weight)
		base := weight<<shift - size
		for j := range lanes {
			n := (weight + (dealt-j-1)&3) >> 2
			lane := t[lanes[j]:][:n]
			for k := range lane {
				lane[k] = tansEntry{bits: uint8(shift), symbol: symbol, base: uint16(base)}
				if base += 1 << (shift & 15); base == size {
					base, shift = 0, shift-1
				}
			}
			lanes[j] += n
		}
		dealt += weight
	}
	return true
}

// A tansRun is five states that take turns with two bit streams.
type tansRun struct {
	dst         []byte // what is left to decode, less the final states
	src         []byte
	front, back uint // bits used
	states      [tansStates]uint64
}

func (t *tansTable) decode(dst, src []byte, width uint) bool {
	end := len(dst) - tansStates
	run := tansRun{dst: dst[:end], src: src, front: 3 * width, back: 2 * width}
	words := [2]uint64{lowFront(src, 0), lowBack(src, 0)}
	for i := range run.states {
		run.states[i] = words[i&1] & (1<<width - 1)
		words[i&1] >>= width
	}
	run.hurry(t)
	for len(run.dst) > 0 {
		run.front += run.turn(t, lowFront(src, run.front))
		run.back += run.turn(t, lowBack(src, run.back))
	}
	for i, state := range run.states {
		if state > 255 {
			return false
		}
		dst[end+i] = byte(state)
	}
	return wholeBytes(run.front)+wholeBytes(run.back) == len(src)
}

// turn decodes a symbol from each state and returns the bits taken from word.
func (r *tansRun) turn(t *tansTable, word uint64) (used uint) {
	dst := r.dst[:min(len(r.dst), tansStates)]
	for i := range dst {
		entry := t[r.states[i]%tansSize]
		dst[i] = entry.symbol
		r.states[i] = uint64(entry.base) + word&(1<<(entry.bits&63)-1)
		word >>= entry.bits & 63
		used += uint(entry.bits)
	}
	r.dst = r.dst[len(dst):]
	return used
}
