package bcn

import "math"

// holeBelow is the alpha under which a BC1 texel becomes transparent.
const holeBelow = 128

// EncodeBC1 writes 8 bytes, and ignores alpha.
func EncodeBC1(dst []byte, block *Block) {
	var c cloud
	for _, t := range block {
		c.add(toLanes(t[0], t[1], t[2], 0))
	}
	c.measure()
	// Where the texels are close, the steps between two endpoints hit their mean
	// more finely than an endpoint does.
	best := fourColourBlock(&c, solid565(c.mean))
	if c.spread > 0 {
		var indices [16]uint8
		c.spreadIndices(&indices, 2)
		for round := range 3 {
			next := fourColourBlock(&c, ends565(c.solve(&indices, 2)))
			if next.err < best.err {
				best = next
			} else if round > 0 {
				break
			}
			for t := range indices {
				indices[t] = [4]uint8{0, 3, 1, 2}[next.indices>>(2*t)&3]
			}
		}
	}
	le.PutUint32(dst, best.ends)
	le.PutUint32(dst[4:], best.indices)
}

// EncodeBC1Holes is EncodeBC1, but texels of little alpha become transparent black.
func EncodeBC1Holes(dst []byte, block *Block) {
	var c cloud
	for _, t := range block {
		if t[3] >= holeBelow {
			c.add(toLanes(t[0], t[1], t[2], 0))
		}
	}
	if c.n == len(block) {
		EncodeBC1(dst, block)
		return
	}
	var (
		ends, indices uint32
		palette       [4]uint32
	)
	if c.n > 0 {
		c.measure()
		ends = ends565(c.mean.plus(c.axis.times(c.low)), c.mean.plus(c.axis.times(c.high)))
		ends = min(ends&0xffff, ends>>16) | max(ends&0xffff, ends>>16)<<16
		bc1Colours(&palette, ends)
		indices, _ = nearestColours(&c, palette[:3])
	}
	var all uint32
	for i, t := range block {
		index := uint32(3)
		if t[3] >= holeBelow {
			index, indices = indices&3, indices>>2
		}
		all |= index << (2 * i)
	}
	le.PutUint32(dst, ends)
	le.PutUint32(dst[4:], all)
}

// EncodeBC2 writes 16 bytes.
func EncodeBC2(dst []byte, block *Block) {
	var alphas uint64
	for i, t := range block {
		alphas |= (uint64(t[3]) + 8) / 17 << (4 * i)
	}
	le.PutUint64(dst, alphas)
	EncodeBC1(dst[8:], block)
}

// EncodeBC3 writes 16 bytes.
func EncodeBC3(dst []byte, block *Block) {
	Nearest.encodeChannel(dst, block, 3)
	EncodeBC1(dst[8:], block)
}

type colourBlock struct {
	ends, indices uint32
	err           int32
}

// fourColourBlock orders the endpoints so that BC1 reads four colours, and picks indices.
func fourColourBlock(c *cloud, ends uint32) colourBlock {
	ends = max(ends&0xffff, ends>>16) | min(ends&0xffff, ends>>16)<<16
	var palette [4]uint32
	fourColours(&palette, ends, 0)
	// With equal endpoints every texel gets index 0, the first of equals.
	indices, err := nearestColours(c, palette[:])
	return colourBlock{ends, indices, err}
}

func nearestColours(c *cloud, palette []uint32) (indices uint32, err int32) {
	var colours [4]lanes
	for i, p := range palette {
		colours[i] = toLanes(uint8(p), uint8(p>>8), uint8(p>>16), 0)
	}
	for t, texel := range c.texels[:c.n] {
		best := int32(math.MaxInt32)
		for i, colour := range colours[:len(palette)] {
			best = min(best, distance(colour, texel)<<2|int32(i))
		}
		indices, err = indices|uint32(best&3)<<(2*t), err+best>>2
	}
	return indices, err
}

func ends565(e0, e1 vec) uint32 {
	code := func(v float32, top int32) uint32 { return uint32(clamp(int32(v*float32(top)/255+0.5), top)) }
	pack := func(v vec) uint32 { return code(v.r, 31)<<11 | code(v.g, 63)<<5 | code(v.b, 31) }
	return pack(e0) | pack(e1)<<16
}

// solid5 and solid6 hold the neighbouring endpoints whose index 2 is nearest each value.
var solid5, solid6 = solidThirds(31), solidThirds(63)

func solidThirds(top uint32) (table [256]uint32) {
	for v := range uint32(256) {
		sum := (6*top*v + 255) / 510
		first := (sum + 1) / 3
		table[v] = first | (sum-2*first)<<16
	}
	return table
}

func solid565(v vec) uint32 {
	return solid5[uint8(v.r+0.5)]<<11 | solid6[uint8(v.g+0.5)]<<5 | solid5[uint8(v.b+0.5)]
}
