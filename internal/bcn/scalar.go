package bcn

// scalars builds the palette of a one-channel block, rounded to nearest,
// with each entry shifted left and joined with fill.
func scalars(palette *[8]uint32, block uint64, shift, fill uint32) {
	// Multiplying by these and dropping 16 bits divides exactly in the range used.
	const seventh, fifth = 9363, 13108
	shift &= 31
	e0, e1 := uint32(uint8(block)), uint32(uint8(block>>8))
	palette[0], palette[1] = e0<<shift|fill, e1<<shift|fill
	if e0 > e1 {
		v, step := (7*e0+3)*seventh, (e1-e0)*seventh
		palette[2], palette[3] = (v+step)>>16<<shift|fill, (v+2*step)>>16<<shift|fill
		palette[4], palette[5] = (v+3*step)>>16<<shift|fill, (v+4*step)>>16<<shift|fill
		palette[6], palette[7] = (v+5*step)>>16<<shift|fill, (v+6*step)>>16<<shift|fill
		return
	}
	v, step := (5*e0+2)*fifth, (e1-e0)*fifth
	palette[2], palette[3] = (v+step)>>16<<shift|fill, (v+2*step)>>16<<shift|fill
	palette[4], palette[5] = (v+3*step)>>16<<shift|fill, (v+4*step)>>16<<shift|fill
	palette[6], palette[7] = fill, 255<<shift|fill
}

func decodeBC5Portable(dst *Rows, src []byte) {
	var p, q [8]uint32
	for x := 0; len(src) >= 16; x, src = x+16, src[16:] {
		r, g := le.Uint64(src), le.Uint64(src[8:])
		scalars(&p, r, 0, opaque)
		scalars(&q, g, 8, 0)
		r, g = r>>16, g>>16
		for y := range dst {
			put(quad(dst[y], x), p[r&7]|q[g&7], p[r>>3&7]|q[g>>3&7], p[r>>6&7]|q[g>>6&7], p[r>>9&7]|q[g>>9&7])
			r, g = r>>12, g>>12
		}
	}
}

// Rounding is a way to turn the weights of a one-channel block into bytes.
// They differ by at most one level.
type Rounding uint8

const (
	// Nearest is how BC3's alpha and both channels of BC5 are decoded.
	Nearest Rounding = iota
	// TextureRounding is how WolvenKit exports a BC4 texture.
	TextureRounding
	// MaskRounding is how WolvenKit exports the atlas of a layer mask.
	MaskRounding
)

// palette builds a block's palette. Each float32 conversion keeps the compiler
// from fusing a product into a sum, which would change the result.
func (r Rounding) palette(palette *[8]uint32, block uint64) {
	scalars(palette, block, 0, 0)
	if r == Nearest {
		return
	}
	e0, e1 := float32(uint8(block)), float32(uint8(block>>8))
	steps, inverse := 5, float32(1.0/5)
	if e0 > e1 {
		steps, inverse = 7, 1.0/7
	}
	f0, f1 := e0*(1.0/255), e1*(1.0/255)
	if r == MaskRounding {
		f0, f1 = e0/255, e1/255
	}
	for k := 1; k < steps; k++ {
		sum := float32(f0*float32(steps-k)) + float32(f1*float32(k))
		if r == MaskRounding {
			sum /= float32(steps)
		} else {
			sum *= inverse
		}
		palette[k+1] = uint32(float32(sum * 255))
	}
}

// DecodeBC4 decodes 8-byte blocks to one byte a texel.
func (r Rounding) DecodeBC4(dst *Rows, src []byte) {
	var p [8]uint32
	ends := -1
	for x := 0; len(src) >= 8; x, src = x+4, src[8:] {
		v := le.Uint64(src)
		if int(uint16(v)) != ends {
			ends = int(uint16(v))
			r.palette(&p, v)
		}
		v >>= 16
		for y := range dst {
			le.PutUint32(dst[y][x:], p[v&7]|p[v>>3&7]<<8|p[v>>6&7]<<16|p[v>>9&7]<<24)
			v >>= 12
		}
	}
}
