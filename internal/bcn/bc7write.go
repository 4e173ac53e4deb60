package bcn

import "math/bits"

// bitWriter fills a 128-bit block from its lowest bit.
type bitWriter struct {
	lo, hi uint64
}

// put shifts the low 1 to 63 bits of v in from the top, so they are in place once all 128 are written.
func (w *bitWriter) put(v uint64, n uint) {
	w.lo, w.hi = w.lo>>(n&63)|w.hi<<(-n&63), w.hi>>(n&63)|v<<(-n&63)
}

// putIndices writes indices that are packed at their full width, less the top bit of each anchor.
func (w *bitWriter) putIndices(packed uint64, width, secondAnchor uint8) {
	n := 16 * uint(width)
	cut := func(texel uint8) {
		below := uint64(1)<<(texel*width+width-1) - 1
		packed, n = packed&below|packed>>1&^below, n-1
	}
	if secondAnchor > 0 {
		cut(secondAnchor)
	}
	cut(0)
	w.put(packed, n)
}

// putEnds writes one channel of a line's endpoints.
func (w *bitWriter) putEnds(l *line, lane, bits uint) {
	shift := (lane + 8 - bits) & 63
	w.put(l.ends[0]>>shift&(1<<bits-1)|l.ends[1]>>shift<<bits, 2*bits)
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
			w.putEnds(&lines[i], at, p.bits)
		}
	}
	for i := range lines {
		w.put(lines[i].ends[0]>>(7-p.bits), 1)
		if !p.sharedP {
			w.put(lines[i].ends[1]>>(7-p.bits), 1)
		}
	}
	var packed uint64
	for t, inSecond := 0, 0; t < 16; t++ {
		subset := int(split.second >> t & 1)
		rank := t - inSecond + subset*(2*inSecond-t) // of the texel within its subset
		packed |= uint64(c.lines[subset].indices[rank&15]) << (uint8(t) * p.indexWidth & 63)
		inSecond += subset
	}
	w.putIndices(packed, p.indexWidth, split.anchor)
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
		w.putEnds(shared, at, c.accuracy[0].bits)
	}
	w.putEnds(alone, 0, c.accuracy[1].bits)
	selector := c.variant >> 2
	for _, which := range [2]uint8{selector, 1 - selector} {
		packed, width := uint64(0), c.accuracy[which].indexWidth
		for t, index := range &c.lines[which].indices {
			packed |= uint64(index) << (uint8(t) * width & 63)
		}
		w.putIndices(packed, width, 0)
	}
}
