package half

import (
	"math"
	"testing"
)

func TestFloat32(t *testing.T) {
	for bits, want := range map[uint16]float32{0: 0, 1: 0x1p-24, 0x0400: 0x1p-14, 0x3C00: 1, 0xC100: -2.5, 0x7BFF: 65504, 0xFC00: float32(math.Inf(-1))} {
		if got := Float32(bits); got != want {
			t.Errorf("%#04x is %v, want %v", bits, got, want)
		}
	}
}
