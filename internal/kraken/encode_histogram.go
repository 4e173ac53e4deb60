package kraken

import (
	"math"
	"math/bits"
)

// Costs are in fixed point, so that every machine makes the same choices.
const (
	costShift = 12
	bitCost   = 1 << costShift
	byteCost  = 8 * bitCost
)

const mantissaBits = 11

var mantissaLogs = func() (logs [1 << mantissaBits]uint16) {
	for i := range logs {
		logs[i] = uint16(math.Round(math.Log2(1+float64(i)/float64(len(logs))) * bitCost))
	}
	return logs
}()

// logCost returns log2(x) as a cost. x must not be 0.
func logCost(x uint32) int {
	zeros := bits.LeadingZeros32(x | 1)
	return (31-zeros)<<costShift + int(mantissaLogs[x<<(zeros&31)>>(31-mantissaBits)%(1<<mantissaBits)])
}

type histogram [256]uint32

func (h *histogram) count(data []byte) {
	for ; len(data) >= 4; data = data[4:] {
		h[data[0]]++
		h[data[1]]++
		h[data[2]]++
		h[data[3]]++
	}
	for _, b := range data {
		h[b]++
	}
}

func (h *histogram) add(other *histogram) {
	for i := range h {
		h[i] += other[i]
	}
}

// smallWeights holds n*log2(n) as a cost, with one added far above it unless n
// is 0, so that a single sum gives both the entropy and the number of symbols.
var smallWeights = func() (weights [1024]int64) {
	for n := 1; n < len(weights); n++ {
		weights[n] = weight(uint32(n))
	}
	return weights
}()

const symbolShift = 48

func weight(n uint32) int64 { return int64(n)*int64(logCost(n)) + 1<<symbolShift }

// entropy returns the cost of the total bytes counted, under an ideal code,
// and how many different ones there are.
func (h *histogram) entropy(total int) (cost int64, symbols int) {
	var sum int64
	for _, n := range h {
		if n < uint32(len(smallWeights)) {
			sum += smallWeights[n]
		} else {
			sum += weight(n)
		}
	}
	return int64(total)*int64(logCost(uint32(total))) - sum%(1<<symbolShift), int(sum >> symbolShift)
}

// arraySize estimates the size of an array of the total bytes counted.
func (h *histogram) arraySize(total int) int {
	cost, symbols := h.entropy(total)
	return min(int(cost/byteCost)+tableSize(symbols), total+3)
}

// tableSize estimates the headers and the code table of an array.
func tableSize(symbols int) int { return 11 + min(symbols*5/8+2, 40+symbols/6) }

// estimateSize estimates the size of data as an array, from a sample if it is long.
func estimateSize(data []byte) int {
	const samples, sampleSize = 64, 96
	var h histogram
	if len(data) <= samples*sampleSize {
		h.count(data)
		return h.arraySize(len(data))
	}
	for i := range samples {
		h.count(data[i*(len(data)/samples):][:sampleSize])
	}
	cost, symbols := h.entropy(samples * sampleSize)
	return int(cost*int64(len(data))/(samples*sampleSize*byteCost)) + tableSize(symbols)
}
