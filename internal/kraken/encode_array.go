package kraken

import (
	"slices"

	"xfmount/compression"
)

const (
	arrayHeaderSize = 5
	// maxParts is about the most that Oodle's encoder cuts an array into.
	maxParts    = 16
	minPartSize = 256
)

// An arrayEncoder chooses and writes the coding of arrays. It uses long
// headers only: in some places bit 7 of the first byte means something else.
type arrayEncoder struct {
	level   compression.Level
	parts   [maxParts]arrayPart
	huffman huffmanEncoder
	tans    tansEncoder
	runs    runEncoder
	spare   []byte
}

// An arrayPart is a stretch of an array that may get a code of its own.
type arrayPart struct {
	counts     histogram
	start, end int
	size       int // estimated
	joined     int // estimated size together with the next part
}

func (a *arrayEncoder) append(dst, data []byte) []byte {
	if len(data) <= maxRawArray {
		return appendRaw(dst, data)
	}
	var order [maxParts]*arrayPart
	parts := a.split(order[:0], data)
	if len(parts) == 1 {
		return a.appendPart(dst, data, &parts[0].counts)
	}
	start := len(dst)
	dst = append(openArray(dst), byte(len(parts)))
	for _, part := range parts {
		dst = a.appendPart(dst, data[part.start:part.end], &part.counts)
	}
	return closeArray(dst, start, arrayComposite, data)
}

// split cuts data into even parts, then joins neighbours while that pays.
func (a *arrayEncoder) split(parts []*arrayPart, data []byte) []*arrayPart {
	count := 1
	if a.level != compression.Fast {
		count = min(max(len(data)/minPartSize, 1), maxParts)
	}
	for i := range count {
		part := &a.parts[i]
		*part = arrayPart{start: i * len(data) / count, end: (i + 1) * len(data) / count}
		part.counts.count(data[part.start:part.end])
		parts = append(parts, part)
	}
	if count == 1 {
		return parts
	}
	for i, part := range parts {
		part.size = part.counts.arraySize(part.end - part.start)
		estimateJoin(parts, i)
	}
	for len(parts) > 1 {
		best, bestGain := 0, -len(data)
		for i, part := range parts[:len(parts)-1] {
			if gain := part.size + parts[i+1].size - part.joined; gain > bestGain {
				best, bestGain = i, gain
			}
		}
		// Each table costs the decoder time, so it has to save a little.
		if bestGain < -16 {
			break
		}
		part, next := parts[best], parts[best+1]
		part.counts.add(&next.counts)
		part.end, part.size = next.end, part.joined
		parts = slices.Delete(parts, best+1, best+2)
		estimateJoin(parts, best-1)
		estimateJoin(parts, best)
	}
	return parts
}

func estimateJoin(parts []*arrayPart, i int) {
	if i >= 0 && i+1 < len(parts) {
		both := parts[i].counts
		both.add(&parts[i+1].counts)
		parts[i].joined = both.arraySize(parts[i+1].end - parts[i].start)
	}
}

// appendPart writes data as one array, with or without run-length coding.
func (a *arrayEncoder) appendPart(dst, data []byte, counts *histogram) []byte {
	start := len(dst)
	if int(counts[data[0]]) == len(data) {
		return closeArray(append(openArray(dst), data[0]), start, arrayRunLength, data)
	}
	dst = a.appendCoded(dst, data, counts)
	if a.level == compression.Fast || !a.runs.collect(data, len(dst)-start) {
		return dst
	}
	a.spare = closeArray(a.runs.appendPayload(openArray(a.spare[:0]), a), 0, arrayRunLength, data)
	if len(a.spare) < len(dst)-start {
		return append(dst[:start], a.spare...)
	}
	return dst
}

// appendCoded writes data, which has two symbols or more, as a Huffman, tANS
// or raw array.
func (a *arrayEncoder) appendCoded(dst, data []byte, counts *histogram) []byte {
	cost, symbols := counts.entropy(len(data))
	ideal := int(cost / byteCost)
	// Raw data decodes fastest, so coding has to save a little.
	worthwhile := len(data) - len(data)/128
	if a.level == compression.Fast {
		worthwhile = len(data) - len(data)/16
	}
	if ideal+tableSize(symbols)*3/4 >= worthwhile {
		return appendRaw(dst, data)
	}
	start := len(dst)
	dst = openArray(dst)
	// tANS wastes no fractions of bits, but decodes more slowly.
	huffmanSize := a.huffman.plan(counts)
	if a.level != compression.Fast && ideal+ideal/32+tableSize(symbols)/4+8 < huffmanSize {
		if dst = a.tans.append(dst, data, counts); len(dst)-start-arrayHeaderSize >= minTANSPayload {
			return closeArray(dst, start, arrayTANS, data)
		}
		dst = dst[:start+arrayHeaderSize]
	}
	dst, kind := a.huffman.append(dst, data)
	return closeArray(dst, start, kind, data)
}

func appendRaw(dst, data []byte) []byte { return append(appendU24(dst, len(data)), data...) }

// openArray leaves room for a header.
func openArray(dst []byte) []byte { return append(dst, make([]byte, arrayHeaderSize)...) }

// closeArray fills in the header at start, or replaces the array with a raw
// one if that is no larger.
func closeArray(dst []byte, start, kind int, data []byte) []byte {
	if len(dst)-start >= 3+len(data) {
		return appendRaw(dst[:start], data)
	}
	payload, last := len(dst)-start-arrayHeaderSize, len(data)-1
	appendU24(append(dst[:start], byte(kind<<4|last>>14), byte(last>>6)), last&63<<18|payload)
	return dst
}
