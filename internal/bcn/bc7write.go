package bcn

import "math/bits"

// bitWriter fills a 128-bit block from its lowest bit.
type bitWriter struct {
	lo, hi uint64
}

// put shifts the low n bits of v in from the top, so they are in place once all 128 are written.
func (w *bitWriter) put(v uint64, n uint) {
	w.lo, w.hi = w.lo>>n|w.hi<<(64-n), w.hi>>n|v<<(64-n)
}

// channelLanes is the position of red, green, blue and alpha.
var channelLanes = [4]uint{0, 32, 16, 48}

// anchor makes the top bit of one index zero, since it is not stored.
func (l *line) anchor(at int, width uint8) {
	if l.indices[at]>>(width-1) == 0 {
		return
	}
	l.ends[0], l.ends[1] = l.ends[1], l.ends[0]
	for i := range l.indices {
		l.indices[i] ^= 1<<width - 1
	}
}

func (c *choice) write(dst []byte) {
	var w bitWriter
	w.put(1<<c.mode, uint(c.mode)+1)
	switch c.mode {
	case 4, 5:
		c.writeSeparate(&w)
	case 6:
		c.writeSubsets(&w, c.lines[:1], partition2{})
	default:
		w.put(uint64(c.variant), 6)
		c.writeSubsets(&w, c.lines[:], partitions2[c.variant])
	}
	le.PutUint64(dst, w.lo)
	le.PutUint64(dst[8:], w.hi)
}

func (c *choice) writeSubsets(w *bitWriter, lines []line, split partition2) {
	p := c.accuracy[0]
	lines[0].anchor(0, p.indexWidth)
	if len(lines) > 1 {
		lines[1].anchor(bits.OnesCount16(split.second&(1<<split.anchor-1)), p.indexWidth)
	}
	channels := channelLanes[:]
	if c.mode < 6 {
		channels = channels[:3]
	}
	for _, at := range channels {
		for i := range lines {
			w.put(lines[i].ends[0]>>(at+8-p.bits), p.bits)
			w.put(lines[i].ends[1]>>(at+8-p.bits), p.bits)
		}
	}
	for i := range lines {
		w.put(lines[i].ends[0]>>(7-p.bits), 1)
		if !p.sharedP {
			w.put(lines[i].ends[1]>>(7-p.bits), 1)
		}
	}
	var next [2]int
	for t := range uint8(16) {
		subset, width := split.second>>t&1, p.indexWidth
		if t == 0 || t == split.anchor {
			width--
		}
		w.put(uint64(c.lines[subset].indices[next[subset]]), uint(width))
		next[subset]++
	}
}

func (c *choice) writeSeparate(w *bitWriter) {
	shared, alone := &c.lines[0], &c.lines[1]
	shared.anchor(0, c.accuracy[0].indexWidth)
	alone.anchor(0, c.accuracy[1].indexWidth)
	w.put(uint64(c.variant), uint(7-c.mode))
	for _, at := range channelLanes[:3] {
		if at == uint(aloneLane[c.variant&3]) {
			at = channelLanes[3]
		}
		for _, end := range shared.ends {
			w.put(end>>(at+8-c.accuracy[0].bits), c.accuracy[0].bits)
		}
	}
	for _, end := range alone.ends {
		w.put(end>>(8-c.accuracy[1].bits), c.accuracy[1].bits)
	}
	selector := c.variant >> 2
	for _, which := range [2]uint8{selector, 1 - selector} {
		l, width := &c.lines[which], uint(c.accuracy[which].indexWidth)
		w.put(uint64(l.indices[0]), width-1)
		for _, index := range l.indices[1:] {
			w.put(uint64(index), width)
		}
	}
}
