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
func TestEveryHalfComesBack(t *testing.T) {
	for h := range 1 << 16 {
		if back := Bits(Float32(uint16(h))); back != uint16(h) {
			t.Fatalf("%04X came back as %04X", h, back)
		}
	}
}

func TestRounding(t *testing.T) {
	for f, want := range map[float32]uint16{1: 0x3C00, -2: 0xC000, Max: 0x7BFF, 1e6: 0x7C00, 0x1p-24: 1, 1 + 0x1p-11: 0x3C00, 1 + 0x3p-11: 0x3C02} {
		if got := Bits(f); got != want {
			t.Errorf("%g is %04X, want %04X", f, got, want)
		}
	}
}
