package kraken

import (
	"cmp"
	"math/bits"
	"slices"
)

const maxListedWeights = 7

type tansEncoder struct {
	symbols symbolSet
	weights tansWeights
	table   tansTable
	// states lists, symbol after symbol, the states that give each one.
	states  [tansSize]uint16
	steps   []tansStep
	streams [2][]byte
}

// A tansStep is the bits that lead from one state to the next.
type tansStep struct{ value, bits uint16 }

// append writes the payload for data, which has two symbols or more.
func (t *tansEncoder) append(dst, data []byte, counts *histogram) []byte {
	width := min(max(log2(len(data))-1, 8), maxTANSBits)
	t.normalise(counts, len(data), 1<<width)
	w := bitWriter{out: dst}
	w.write(width-8, 3)
	if t.symbols.count <= maxListedWeights {
		t.writeList(&w)
	} else {
		t.writeDense(&w)
	}
	return t.appendSteps(w.finish(), t.walkBack(data, width), width)
}

// normalise scales the counts to weights that sum to size.
func (t *tansEncoder) normalise(counts *histogram, total, size int) {
	s, sum := &t.symbols, 0
	s.count = 0
	for value, count := range counts {
		if count != 0 {
			s.values[s.count], t.weights[s.count] = byte(value), max(1, (int(count)*size+total/2)/total)
			sum += t.weights[s.count]
			s.count++
		}
	}
	// Move one unit at a time, where that costs least or gains most.
	step := cmp.Compare(size, sum)
	gain := func(i int) int {
		weight := t.weights[i]
		if weight+step == 0 {
			return -1 << 62
		}
		return int(counts[s.values[i]]) * (logCost(uint32(weight+step)) - logCost(uint32(weight)))
	}
	var gains [256]int
	for i := range s.count {
		gains[i] = gain(i)
	}
	for ; sum != size; sum += step {
		i := slices.Index(gains[:], slices.Max(gains[:s.count]))
		t.weights[i] += step
		gains[i] = gain(i)
	}
}

func (t *tansEncoder) writeList(w *bitWriter) {
	order := []int{0, 1, 2, 3, 4, 5, 6}[:t.symbols.count]
	slices.SortStableFunc(order, func(a, b int) int { return t.weights[a] - t.weights[b] })
	listed, last := order[:len(order)-1], order[len(order)-1]
	stepWidth, previous := 1, 0
	for _, i := range listed {
		stepWidth, previous = max(stepWidth, bits.Len(uint(t.weights[i]-previous))), t.weights[i]
	}
	w.write(len(listed)-1, 1+3)
	w.write(stepWidth, 4)
	previous = 0
	for _, i := range listed {
		w.write(int(t.symbols.values[i]), 8)
		w.write(t.weights[i]-previous, stepWidth)
		previous = t.weights[i]
	}
	w.write(int(t.symbols.values[last]), 8)
}

func (t *tansEncoder) writeDense(w *bitWriter) {
	s := &t.symbols
	var stored [256]int
	var sizes [8]int
	average := 6
	for i, weight := range t.weights[:s.count] {
		v, predicted := weight-1, average>>2
		average += min(v, 2*predicted) - predicted
		if v <= 2*predicted {
			v = zigzag(v - predicted)
		}
		stored[i] = v
		for k := range sizes {
			sizes[k] += 2*log2(v+1<<k) - k
		}
	}
	k := slices.Index(sizes[:], slices.Min(sizes[:]))
	for i, v := range stored[:s.count] {
		s.numbers[i] = byte(log2(v+1<<k) - k)
	}
	w.write(1, 1)
	w.write(k, 3)
	writeRuns(w, s.writeNumbers(w, make([]int, 0, 256)))
	for _, v := range stored[:s.count] {
		w.top(v + 1<<k)
	}
}

// walkBack runs the decoder in reverse. It fills steps and returns the first states.
func (t *tansEncoder) walkBack(data []byte, width int) (states [tansStates]int) {
	values := t.symbols.values[:t.symbols.count]
	t.table.build(values, &t.weights, width)
	// A symbol of some weight owns the numbers from weight to twice that. A
	// state plus size is shifted down into this range.
	type rule struct{ offset, shift, threshold int32 }
	var rules [256]rule
	size, first := 1<<width, 0
	for i, value := range values {
		weight := t.weights[i]
		shift := width - log2(weight)
		rules[value] = rule{int32(first - weight), int32(shift), int32(weight << shift)}
		first += weight
	}
	for state, entry := range t.table[:size] {
		t.states[int(rules[entry.symbol].offset)+(int(entry.base)+size)>>entry.bits] = uint16(state)
	}
	t.steps = resize(t.steps, len(data)-tansStates)
	for i, value := range data[len(t.steps):] {
		states[i] = int(value)
	}
	turn := len(t.steps) % tansStates
	for i := len(t.steps) - 1; i >= 0; i-- {
		if turn--; turn < 0 {
			turn = tansStates - 1
		}
		rule, target := rules[data[i]], int32(states[turn]+size)
		shift := (rule.shift + (target-rule.threshold)>>31) & 15
		t.steps[i] = tansStep{uint16(target & (1<<shift - 1)), uint16(shift)}
		states[turn] = int(t.states[uint32(rule.offset+target>>shift)%tansSize])
	}
	return states
}

func (t *tansEncoder) appendSteps(dst []byte, states [tansStates]int, width int) []byte {
	for side := range t.streams {
		out := resize(t.streams[side], len(t.steps)+32)
		var word uint64
		var pos, count int
		for i := side; i < tansStates; i += 2 {
			word |= uint64(states[i]) << count
			count += width
		}
		for i := side * tansStates; ; i += 2 * tansStates {
			store64(out, pos, word)
			pos, word, count = pos+count>>3, word>>(count&56), count&7
			if i >= len(t.steps) {
				break
			}
			for _, step := range t.steps[i:min(i+tansStates, len(t.steps))] {
				word |= uint64(step.value) << (count & 63)
				count += int(step.bits)
			}
		}
		t.streams[side] = out[:pos+min(count, 1)]
	}
	return appendReversed(append(dst, t.streams[0]...), t.streams[1])
}
