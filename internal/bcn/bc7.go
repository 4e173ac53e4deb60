package bcn

import "math/bits"

// lanes holds a colour as four 16-bit numbers, so that one multiplication
// interpolates all channels. Their order, red, blue, green and alpha from the
// lowest, lets one shift pack them into RGBA bytes.
type lanes = uint64

const (
	eachLane  = 0x0001_0001_0001_0001
	alphaLane = 0xff << 48
)

// gather puts the low n bits of each channel in its lane.
func gather(r, g, b, a uint64, n uint) lanes {
	return (r&0xffff | b&0xffff<<16 | g&0xffff<<32 | a<<48) & ((1<<n - 1) * eachLane)
}

// widen stretches n-bit channels to bytes.
func widen(c lanes, n uint) lanes {
	c <<= 8 - n
	return (c | c>>n) & (0xff * eachLane)
}

// endpoint widens the low n bits of each lane.
func endpoint(c lanes, n uint) lanes { return widen(c&((1<<n-1)*eachLane), n) }

// endpointP widens the low n bits of each lane, followed by the lowest bit of p.
func endpointP(c lanes, n uint, p uint64) lanes {
	return widen(c&((1<<n-1)*eachLane)<<1|p&1*eachLane, n+1)
}

// pack turns 64 times a colour into RGBA bytes.
func pack(c lanes) uint32 {
	c = c >> 6 & (0xff * eachLane)
	return uint32(c | c>>24)
}

func ramp4(p *[4]uint32, e0, e1 lanes) {
	c, step := e0<<6+32*eachLane, e1-e0
	p[0], p[1], p[2], p[3] = pack(c), pack(c+21*step), pack(c+43*step), pack(c+64*step)
}

func ramp8(p *[8]uint32, e0, e1 lanes) {
	c, step := e0<<6+32*eachLane, e1-e0
	p[0], p[1], p[2], p[3] = pack(c), pack(c+9*step), pack(c+18*step), pack(c+27*step)
	p[4], p[5], p[6], p[7] = pack(c+37*step), pack(c+46*step), pack(c+55*step), pack(c+64*step)
}

// bc7Decoder writes one block at a time at byte x of the rows.
type bc7Decoder struct {
	rows    Rows
	x       int
	palette [32]uint32 // eight entries for each subset
}

// DecodeBC7 decodes 16-byte blocks to RGBA.
func DecodeBC7(dst *Rows, src []byte) {
	d := bc7Decoder{rows: *dst}
	var lastLo, lastHi uint64
	for ; len(src) >= 16; d.x, src = d.x+16, src[16:] {
		lo, hi := le.Uint64(src), le.Uint64(src[8:])
		if lo == lastLo && hi == lastHi && d.x > 0 { // flat areas are common
			for _, row := range &d.rows {
				*quad(row, d.x) = *quad(row, d.x-16)
			}
			continue
		}
		lastLo, lastHi = lo, hi
		switch bits.TrailingZeros8(uint8(lo)) {
		case 0:
			d.mode0(lo, hi)
		case 1:
			d.mode1(lo, hi)
		case 2:
			d.mode2(lo, hi)
		case 3:
			d.mode3(lo, hi)
		case 4:
			d.mode4(lo, hi)
		case 5:
			d.mode5(lo, hi)
		case 6:
			d.mode6(lo, hi)
		case 7:
			d.mode7(lo, hi)
		default:
			for _, row := range &d.rows {
				*quad(row, d.x) = [16]byte{}
			}
		}
	}
}

func (d *bc7Decoder) short(subset int) *[4]uint32 { return (*[4]uint32)(d.palette[8*subset:]) }
func (d *bc7Decoder) long(subset int) *[8]uint32  { return (*[8]uint32)(d.palette[8*subset:]) }

func (d *bc7Decoder) mode0(lo, hi uint64) {
	r, g, b, p := lo>>5, lo>>29, lo>>53|hi<<11, hi>>13
	for subset := range 3 {
		c := gather(r, g, b, 0, 8)
		ramp8(d.long(subset), endpointP(c, 4, p)|alphaLane, endpointP(c>>4, 4, p>>1)|alphaLane)
		r, g, b, p = r>>8, g>>8, b>>8, p>>2
	}
	d.threeSubsets(&partitions3[lo>>1&15], hi>>19, 3)
}

func (d *bc7Decoder) mode2(lo, hi uint64) {
	r, g, b := lo>>9, lo>>39|hi<<25, hi>>5
	for subset := range 3 {
		c := gather(r, g, b, 0, 10)
		ramp4(d.short(subset), endpoint(c, 5)|alphaLane, endpoint(c>>5, 5)|alphaLane)
		r, g, b = r>>10, g>>10, b>>10
	}
	d.threeSubsets(&partitions3[lo>>3&63], hi>>35, 2)
}

func (d *bc7Decoder) threeSubsets(split *partition3, indices uint64, width uint8) {
	a, b := split.anchors[0], split.anchors[1]
	indices = padAnchor(padAnchor(padAnchor(indices, 0, width), min(a, b), width), max(a, b), width)
	for t := range 16 {
		entry := uint16(indices)&(1<<width-1) | split.second>>t&1<<3 | split.third>>t&1<<4
		le.PutUint32(d.rows[t/4][d.x+t%4*4:], d.palette[entry&31])
		indices >>= width
	}
}

func (d *bc7Decoder) mode1(lo, hi uint64) {
	r, g, b, p := lo>>8, lo>>32, lo>>56|hi<<8, hi>>16
	for subset := range 2 {
		c := gather(r, g, b, 0, 12)
		ramp8(d.long(subset), endpointP(c, 6, p)|alphaLane, endpointP(c>>6, 6, p)|alphaLane)
		r, g, b, p = r>>12, g>>12, b>>12, p>>1
	}
	split := partitions2[lo>>2&63]
	i, s, q := padAnchor(padAnchor(hi>>18, 0, 3), split.anchor, 3), uint64(split.second), &d.palette
	for y := range d.rows {
		put(quad(d.rows[y], d.x), q[i&7|s<<3&8], q[i>>3&7|s<<2&8], q[i>>6&7|s<<1&8], q[i>>9&7|s&8])
		i, s = i>>12, s>>4
	}
}

func (d *bc7Decoder) mode3(lo, hi uint64) {
	r, g, b, p := lo>>10, lo>>38|hi<<26, hi>>2, hi>>30
	for subset := range 2 {
		c := gather(r, g, b, 0, 14)
		ramp4(d.short(subset), endpointP(c, 7, p)|alphaLane, endpointP(c>>7, 7, p>>1)|alphaLane)
		r, g, b, p = r>>14, g>>14, b>>14, p>>2
	}
	d.twoShortSubsets(partitions2[lo>>4&63], hi>>34)
}

func (d *bc7Decoder) mode7(lo, hi uint64) {
	r, g, b, a, p := lo>>14, lo>>34, lo>>54|hi<<10, hi>>10, hi>>30
	for subset := range 2 {
		c := gather(r, g, b, a, 10)
		ramp4(d.short(subset), endpointP(c, 5, p), endpointP(c>>5, 5, p>>1))
		r, g, b, a, p = r>>10, g>>10, b>>10, a>>10, p>>2
	}
	d.twoShortSubsets(partitions2[lo>>8&63], hi>>34)
}

func (d *bc7Decoder) twoShortSubsets(split partition2, indices uint64) {
	i, s, q := padAnchor(padAnchor(indices, 0, 2), split.anchor, 2), uint64(split.second), &d.palette
	for y := range d.rows {
		put(quad(d.rows[y], d.x), q[i&3|s<<3&8], q[i>>2&3|s<<2&8], q[i>>4&3|s<<1&8], q[i>>6&3|s&8])
		i, s = i>>8, s>>4
	}
}

// aloneLane is, by rotation, the position of the lane that has indices of its own.
var aloneLane = [4]uint8{48, 0, 32, 16}

// rotate places the channels of a mode 4 or 5 endpoint: the three that share
// indices, and the one that is alone.
func rotate(colour, alpha lanes, rotation uint64) (shared, alone lanes) {
	at := aloneLane[rotation&3] & 63
	return colour&^(0xff<<at) | colour>>at<<48, alpha << at
}

func (d *bc7Decoder) mode4(lo, hi uint64) {
	c := gather(lo>>8, lo>>18, lo>>28, 0, 10)
	short0, long0 := rotate(endpoint(c, 5), widen(lo>>38&63, 6), lo>>5)
	short1, long1 := rotate(endpoint(c>>5, 5), widen(lo>>44&63, 6), lo>>5)
	if lo&0x80 != 0 {
		short0, long0, short1, long1 = long0, short0, long1, short1
	}
	p, q := d.short(0), d.long(1)
	ramp4(p, short0, short1)
	ramp8(q, long0, long1)
	i, j := padAnchor(lo>>50|hi<<14, 0, 2), padAnchor(hi>>17, 0, 3)
	for y := range d.rows {
		put(quad(d.rows[y], d.x), p[i&3]|q[j&7], p[i>>2&3]|q[j>>3&7], p[i>>4&3]|q[j>>6&7], p[i>>6&3]|q[j>>9&7])
		i, j = i>>8, j>>12
	}
}

func (d *bc7Decoder) mode5(lo, hi uint64) {
	c := gather(lo>>8, lo>>22, lo>>36, 0, 14)
	shared0, alone0 := rotate(endpoint(c, 7), lo>>50&0xff, lo>>6)
	shared1, alone1 := rotate(endpoint(c>>7, 7), (lo>>58|hi<<6)&0xff, lo>>6)
	p, q := d.short(0), d.short(1)
	ramp4(p, shared0, shared1)
	ramp4(q, alone0, alone1)
	i, j := padAnchor(hi>>2, 0, 2), padAnchor(hi>>33, 0, 2)
	for y := range d.rows {
		put(quad(d.rows[y], d.x), p[i&3]|q[j&3], p[i>>2&3]|q[j>>2&3], p[i>>4&3]|q[j>>4&3], p[i>>6&3]|q[j>>6&3])
		i, j = i>>8, j>>8
	}
}

func (d *bc7Decoder) mode6(lo, hi uint64) {
	ends := gather(lo>>7, lo>>21, lo>>35, lo>>49, 14)
	e0, e1 := endpointP(ends, 7, lo>>63), endpointP(ends>>7, 7, hi)
	c, step := e0<<6+32*eachLane, e1-e0
	i, w := padAnchor(hi>>1, 0, 4), &weights[4]
	for y := range d.rows {
		put(quad(d.rows[y], d.x), pack(c+step*lanes(w[i&15])), pack(c+step*lanes(w[i>>4&15])),
			pack(c+step*lanes(w[i>>8&15])), pack(c+step*lanes(w[i>>12&15])))
		i >>= 16
	}
}
