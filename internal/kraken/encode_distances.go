package kraken

import "xfmount/compression"

const maxScale = 128

// splitDistance returns a distance's code, remainder and extra bits. A job's
// window is too small to need the classic coding's far codes.
func splitDistance(distance int32, scale int) (code, remainder byte, bits, width int) {
	if scale == 0 {
		x := int(distance) + nearBias
		width = (log2(x) - 4) & 31
		return byte((width-4)<<4 | x&15), 0, x >> 4 & (1<<width - 1), width
	}
	x := int(uint32(distance)/uint32(scale)) + 8
	width = (log2(x) - 3) & 31
	return byte(width<<3 | x>>width&7), byte(uint32(distance) % uint32(scale)), x & (1<<width - 1), width
}

// chooseScale picks the coding of distances. A scale pays where the data is
// made of records of that size, which then shows as a common short distance.
func chooseScale(distances []int32, level compression.Level) int {
	if level == compression.Fast || len(distances) <= maxRawArray {
		return 0
	}
	best, bestSize := 0, scaledSize(distances, 0)
	try := func(scale int) {
		if size := scaledSize(distances, scale); size < bestSize {
			best, bestSize = scale, size
		}
	}
	try(1)
	var counts [maxScale + 2]int
	for _, distance := range distances {
		counts[min(distance, maxScale+1)]++
	}
	candidates := 1
	if level == compression.Best {
		candidates = 6
		try(2)
		try(4)
	}
	for range candidates {
		common := 0
		for scale := minDistance; scale <= maxScale; scale++ {
			if counts[scale] > counts[common] {
				common = scale
			}
		}
		if common == 0 {
			break
		}
		try(common)
		counts[common] = 0
	}
	return best
}

// scaledSize estimates the size of the distances, from a sample if there are many.
func scaledSize(distances []int32, scale int) int {
	var codes, remainders histogram
	step, samples, extra := len(distances)/1024+1, 0, 0
	for i := 0; i < len(distances); i += step {
		code, remainder, _, width := splitDistance(distances[i], scale)
		codes[code]++
		remainders[remainder]++
		extra += width
		samples++
	}
	cost, symbols := codes.entropy(samples)
	tables := tableSize(symbols) + min(scale, 1)
	if scale > 1 {
		more, symbols := remainders.entropy(samples)
		cost, tables = cost+more, tables+tableSize(symbols)
	}
	return (int(cost/byteCost)+extra/8)*len(distances)/samples + tables
}
