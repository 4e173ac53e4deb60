package pixel

import (
	"math"
	"sync"

	"xfmount/internal/bcn"
	"xfmount/internal/half"
)

// toLinear is the sRGB curve, from 0 to 1.
func toLinear(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

// srgbTables converts between sRGB bytes and linear light in 65535ths.
type srgbTables struct {
	linear [256]float32
	byteOf [1 << 16]uint8
}

var srgb = sync.OnceValue(func() *srgbTables {
	t, next := new(srgbTables), 0
	for v := range t.linear {
		t.linear[v] = float32(toLinear(float64(v)/255) * 0xffff)
		for end := toLinear((float64(v)+0.5)/255) * 0xffff; next < len(t.byteOf) && float64(next) < end; next++ {
			t.byteOf[next] = uint8(v)
		}
	}
	return t
})

// scaled maps 0 to 1 onto 0 to top, and NaN to 0.
func scaled(v, top float32) uint16 {
	if v > 0 {
		return uint16(min(v, 1)*top + 0.5)
	}
	return 0
}

func halfFloats(channels int) func([]byte) [4]float32 {
	return func(src []byte) [4]float32 {
		v := [4]float32{3: 1}
		for c := range channels {
			v[c] = half.Float32(le.Uint16(src[2*c:]))
		}
		return v
	}
}

func fullFloats(channels int) func([]byte) [4]float32 {
	return func(src []byte) [4]float32 {
		v := [4]float32{3: 1}
		for c := range channels {
			v[c] = math.Float32frombits(le.Uint32(src[4*c:]))
		}
		return v
	}
}

func sharedExponent(src []byte) [4]float32 {
	v := le.Uint32(src)
	scale := float32(math.Ldexp(1, int(v>>27)-24))
	return [4]float32{float32(v&511) * scale, float32(v>>9&511) * scale, float32(v>>18&511) * scale, 1}
}

func floatCodec(name string, bytes, channels int, value func([]byte) [4]float32) codec {
	c := codec{name: name, bytes: bytes, layout: rgba, channels: channels, value: value}
	if channels == 1 {
		c.layout = grey
	}
	size := int(c.layout)
	c.decodeRow = func(dst, src []byte) {
		curve := &srgb().byteOf
		for ; len(src) >= bytes; dst, src = dst[size:], src[bytes:] {
			v := value(src)
			texel := [4]byte{curve[scaled(v[0], 0xffff)], curve[scaled(v[1], 0xffff)], curve[scaled(v[2], 0xffff)], byte(scaled(v[3], 255))}
			copy(dst, texel[:size])
		}
	}
	return c
}

func previewBC6H(signed bool) func(*bcn.Rows, []byte) {
	preview := floatCodec("", 8, 4, halfFloats(4)).decodeRow
	return func(dst *bcn.Rows, src []byte) {
		halves := newRows(len(src)/16*4*8, 4)
		bcn.DecodeBC6H((*bcn.Rows)(halves), src, signed)
		for y, row := range halves {
			preview(dst[y], row)
		}
	}
}

// Values returns every texel as red, green, blue and alpha. Integers are scaled
// to 0 to 1, and floats are neither clamped nor given a curve.
func (s Surface) Values() [][4]float32 {
	out := make([][4]float32, 0, s.Width*s.Height)
	switch c := &codecs[s.Format]; {
	case c.value != nil:
		for i := range cap(out) {
			out = append(out, c.value(s.Data[i*c.bytes:]))
		}
	case s.Format.Float():
		pitch, value := s.Format.RowBytes(s.Width), halfFloats(4)
		halves := newRows(s.Format.units(s.Width)*4*8, 4)
		for y := range s.Height {
			if y%4 == 0 {
				bcn.DecodeBC6H((*bcn.Rows)(halves), s.Data[y/4*pitch:][:pitch], s.Format == BC6HSigned)
			}
			for x := range s.Width {
				out = append(out, value(halves[y%4][8*x:]))
			}
		}
	default:
		for _, row := range s.Image().In(rgba16).Rows {
			for x := range s.Width {
				w := words(row[8*x:])
				out = append(out, [4]float32{float32(w[0]) / 0xffff, float32(w[1]) / 0xffff, float32(w[2]) / 0xffff, float32(w[3]) / 0xffff})
			}
		}
	}
	return out
}
