// Package half reads and writes IEEE 754 half-precision numbers.
package half

import "math"

// Max is the largest finite half.
const Max = 65504

// rebias is the difference between the exponents of a float32 and a half, in place.
const rebias = (127 - 15) << 23

// Float32 returns the value of a half's bits.
func Float32(h uint16) float32 {
	magnitude := uint32(h & 0x7FFF)
	bits := magnitude<<13 + rebias
	if magnitude < 0x0400 {
		bits = math.Float32bits(float32(magnitude) * 0x1p-24)
	} else if magnitude >= 0x7C00 {
		bits += rebias
	}
	return math.Float32frombits(bits | uint32(h&0x8000)<<16)
}

// Bits returns the nearest half, with ties to even. It undoes Float32, for NaNs too.
func Bits(f float32) uint16 {
	bits := math.Float32bits(f)
	sign, rest := uint16(bits>>16)&0x8000, bits&0x7FFFFFFF
	switch magnitude := math.Float32frombits(rest); {
	case rest > 0x7F800000:
		return sign | 0x7C00 | max(uint16(rest>>13)&0x3FF, 1)
	case magnitude >= 65520:
		return sign | 0x7C00
	case magnitude < 0x1p-14:
		return sign | uint16(math.RoundToEven(float64(magnitude)*0x1p24))
	}
	return sign | uint16((rest-rebias+0xFFF+rest>>13&1)>>13)
}
