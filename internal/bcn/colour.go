package bcn

// thirds5 and thirds6 widen the sum of three 5-bit or 6-bit values to a byte.
// Widening the endpoints first, as most decoders do, is off by one for some values.
var thirds5, thirds6 = thirds(31), thirds(63)

func thirds(top uint32) (table [256]uint8) {
	for n := range 3*top + 1 {
		table[n] = uint8(level(n, 3*top))
	}
	return table
}

// level is 255*n/d, rounded to nearest.
func level(n, d uint32) uint32 { return (510*n + d) / (2 * d) }

// midpoints5 and midpoints6 widen the mean of two values. Some means lie exactly
// between two bytes, and go where DirectXTex's single-precision arithmetic sends them.
var midpoints5, midpoints6 = midpoints(31), midpoints(63)

func midpoints(top int) (table [64][64]uint8) {
	unit := 1 / float32(top)
	for a := range top + 1 {
		for b := range top + 1 {
			from, to := float32(float32(a)*unit), float32(float32(b)*unit)
			table[a][b] = uint8(float32((float32((to-from)*0.5) + from + 0.5/255) * 255))
		}
	}
	return table
}

// spread565 gives each channel of a colour a byte: red, green, blue from the lowest.
func spread565(c uint32) uint32 { return c>>11&31 | c<<3&0x3f00 | c<<16&0x1f0000 }

func widenThirds(sum uint32) uint32 {
	return uint32(thirds5[uint8(sum)]) | uint32(thirds6[uint8(sum>>8)])<<8 | uint32(thirds5[uint8(sum>>16)])<<16
}

// fourColours builds the palette for the two endpoints in the halves of ends.
func fourColours(palette *[4]uint32, ends, alpha uint32) {
	a, b := spread565(ends), spread565(ends>>16)
	palette[0] = widenThirds(3*a) | alpha
	palette[1] = widenThirds(3*b) | alpha
	palette[2] = widenThirds(2*a+b) | alpha
	palette[3] = widenThirds(a+2*b) | alpha
}

// bc1Colours is fourColours, or three colours and a hole if the endpoints ascend.
func bc1Colours(palette *[4]uint32, ends uint32) {
	fourColours(palette, ends, opaque)
	if ends&0xffff <= ends>>16 {
		a, b := spread565(ends), spread565(ends>>16)
		palette[2] = uint32(midpoints5[a&31][b&31]) | uint32(midpoints6[a>>8&63][b>>8&63])<<8 |
			uint32(midpoints5[a>>16&31][b>>16&31])<<16 | opaque
		palette[3] = 0
	}
}

func decodeBC1Portable(dst *Rows, src []byte) {
	var p [4]uint32
	for x := 0; len(src) >= 8; x, src = x+16, src[8:] {
		bc1Colours(&p, le.Uint32(src))
		c := le.Uint32(src[4:])
		put(quad(dst[0], x), p[c&3], p[c>>2&3], p[c>>4&3], p[c>>6&3])
		put(quad(dst[1], x), p[c>>8&3], p[c>>10&3], p[c>>12&3], p[c>>14&3])
		put(quad(dst[2], x), p[c>>16&3], p[c>>18&3], p[c>>20&3], p[c>>22&3])
		put(quad(dst[3], x), p[c>>24&3], p[c>>26&3], p[c>>28&3], p[c>>30])
	}
}

// HasHoles reports whether any texel of the BC1 blocks is transparent.
func HasHoles(src []byte) bool {
	for ; len(src) >= 8; src = src[8:] {
		if c := le.Uint32(src[4:]); le.Uint16(src) <= le.Uint16(src[2:]) && c&(c>>1)&0x55555555 != 0 {
			return true
		}
	}
	return false
}

// DecodeBC2 decodes 16-byte blocks to RGBA.
func DecodeBC2(dst *Rows, src []byte) {
	var p [4]uint32
	for x := 0; len(src) >= 16; x, src = x+16, src[16:] {
		fourColours(&p, le.Uint32(src[8:]), 0)
		a, c := le.Uint64(src), le.Uint32(src[12:])
		for t := range 16 {
			le.PutUint32(dst[t/4][x+t%4*4:], p[c>>(2*t)&3]|uint32(a>>(4*t)&15)*17<<24)
		}
	}
}

func decodeBC3Portable(dst *Rows, src []byte) {
	var (
		p [4]uint32
		q [8]uint32
	)
	for x := 0; len(src) >= 16; x, src = x+16, src[16:] {
		fourColours(&p, le.Uint32(src[8:]), 0)
		a, c := le.Uint64(src), le.Uint32(src[12:])
		scalars(&q, a, 24, 0)
		a >>= 16
		for y := range dst {
			put(quad(dst[y], x), p[c&3]|q[a&7], p[c>>2&3]|q[a>>3&7], p[c>>4&3]|q[a>>6&7], p[c>>6&3]|q[a>>9&7])
			a, c = a>>12, c>>8
		}
	}
}
