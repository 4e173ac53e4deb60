package bcn

import "math/bits"

// DecodeBC6H decodes 16-byte blocks to RGBA half floats, little-endian, with alpha 1.
func DecodeBC6H(dst *Rows, src []byte, signed bool) {
	const alpha = 0x3c00 << 48
	for x := 0; len(src) >= 16; x, src = x+32, src[16:] {
		for t, texel := range decodeBC6Block(le.Uint64(src), le.Uint64(src[8:]), signed) {
			le.PutUint64(dst[t/4][x+t%4*8:], texel|alpha)
		}
	}
}

func decodeBC6Block(lo, hi uint64, signed bool) (texels [16]uint64) {
	code, codeBits := lo&3, 2
	if code > 1 {
		code, codeBits = lo&31, 5
	}
	mode := &bc6Modes[code]
	if mode.subsets == 0 {
		return texels
	}
	ends := mode.endpoints(lo>>codeBits|hi<<(64-codeBits), hi>>codeBits, signed)
	width, indices, second := uint8(4), padAnchor(hi>>1, 0, 4), uint16(0)
	if mode.subsets == 2 {
		split := partitions2[hi>>13&31]
		width, indices, second = 3, padAnchor(padAnchor(hi>>18, 0, 3), split.anchor, 3), split.second
	}
	for t := range texels {
		w := int32(weights[width][indices&(1<<width-1)])
		indices >>= width
		e := ends[second>>t&1*6:]
		for c := range 3 {
			texels[t] |= halfBits((e[c]*(64-w)+e[3+c]*w+32)>>6, signed) << (16 * c)
		}
	}
	return texels
}

// endpoints reads the bits that follow the code and widens them to 16 bits.
func (m *bc6Mode) endpoints(lo, hi uint64, signed bool) (ends [12]int32) {
	for _, run := range m.layout {
		lowest, n := min(run.first, run.last), max(run.last-run.first, run.first-run.last)+1
		v := uint32(lo) & (1<<n - 1)
		if run.first > run.last {
			v = bits.Reverse32(v) >> (32 - n)
		}
		ends[run.channel] |= int32(v << lowest)
		lo, hi = lo>>n|hi<<(64-n), hi>>n
	}
	for i := 6*m.subsets - 1; i >= 0; i-- {
		v := ends[i]
		if m.deltas && i >= 3 {
			v = (ends[i%3] + signExtend(v, m.storedBits[i%3])) & (1<<m.precision - 1)
		}
		if signed {
			ends[i] = widenSigned(signExtend(v, m.precision), m.precision)
		} else {
			ends[i] = widenUnsigned(v, m.precision)
		}
	}
	return ends
}

func signExtend(v int32, width uint8) int32 { return v << (32 - width) >> (32 - width) }

func widenUnsigned(v int32, width uint8) int32 {
	switch {
	case width >= 15 || v == 0:
		return v
	case v == 1<<width-1:
		return 0xffff
	}
	return (v<<16 + 0x8000) >> width
}

func widenSigned(v int32, width uint8) int32 {
	switch {
	case width == 16 || v == 0:
		return v
	case v < 0:
		return -widenSigned(-v, width)
	case v >= 1<<(width-1)-1:
		return 0x7fff
	}
	return (v<<15 + 0x4000) >> (width - 1)
}

func halfBits(v int32, signed bool) uint64 {
	if !signed {
		return uint64(v * 31 >> 6)
	}
	magnitude := uint64(max(v, -v) * 31 >> 5)
	if v < 0 && magnitude != 0 {
		return magnitude | 0x8000
	}
	return magnitude
}
