package bcn

// EncodeBC4 writes 8 bytes for the red channel.
func (r Rounding) EncodeBC4(dst []byte, block *Block) { r.encodeChannel(dst, block, 0) }

// EncodeBC5 writes 16 bytes for the red and green channels.
func EncodeBC5(dst []byte, block *Block) {
	Nearest.encodeChannel(dst, block, 0)
	Nearest.encodeChannel(dst[8:], block, 1)
}

type scalarBlock struct {
	bits uint64
	err  int32
}

func (r Rounding) encodeChannel(dst []byte, block *Block, channel int) {
	var values [16]int32
	low, high := int32(255), int32(0)
	innerLow, innerHigh := low, high // of the values other than 0 and 255
	for t := range values {
		v := int32(block[t][channel])
		values[t], low, high = v, min(low, v), max(high, v)
		if v != 0 && v != 255 {
			innerLow, innerHigh = min(innerLow, v), max(innerHigh, v)
		}
	}
	if low == high {
		le.PutUint64(dst, uint64(low|low<<8))
		return
	}
	best := r.scalarBlock(&values, high, low)
	// A fitted line may pull its ends in, but fully clear and fully solid texels must stay so.
	hasExtreme := low == 0 || high == 255
	for round := 0; round < 2 && best.err > 0; round++ {
		e0, e1 := best.solve(&values)
		if low == 0 {
			e1 = 0
		}
		if high == 255 {
			e0 = 255
		}
		if e0 <= e1 || uint64(e0|e1<<8) == best.bits&0xffff {
			break
		}
		next := r.scalarBlock(&values, e0, e1)
		if next.err >= best.err {
			break
		}
		best = next
	}
	if best.err > 0 && innerLow <= innerHigh && (hasExtreme || high-low < 32) {
		if next := r.scalarBlock(&values, innerLow, innerHigh); next.err < best.err {
			best = next
		}
	}
	le.PutUint64(dst, best.bits)
}

// scalarBlock gives each value the nearest entry of the endpoints' palette.
func (r Rounding) scalarBlock(values *[16]int32, e0, e1 int32) scalarBlock {
	b := scalarBlock{bits: uint64(e0 | e1<<8)}
	var p [8]uint32
	r.palette(&p, b.bits)
	for t, v := range values {
		key := func(i int32) int32 { return squares[(int32(p[i])+256-v)&511]<<3 | i }
		best := min(key(0), key(1), key(2), key(3), key(4), key(5), key(6), key(7))
		b.bits, b.err = b.bits|uint64(best&7)<<(16+3*t), b.err+best>>3
	}
	return b
}

// solve returns the endpoints with the least squared error for the indices of a
// block that has the palette of eight.
func (b scalarBlock) solve(values *[16]int32) (e0, e1 int32) {
	var w1, w2, v1, vw int32
	for t, v := range values {
		w := [8]int32{0, 7, 1, 2, 3, 4, 5, 6}[b.bits>>(16+3*t)&7]
		w1, w2, v1, vw = w1+w, w2+w*w, v1+v, vw+v*w
	}
	slope := float32(16*vw-v1*w1) / float32(max(16*w2-w1*w1, 1))
	start := (float32(v1)-slope*float32(w1))/16 + 0.5
	return clamp(int32(start), 255), clamp(int32(start+7*slope), 255)
}
