package mesh

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xfmount/internal/half"
)

func TestEveryHalfComesBack(t *testing.T) {
	for h := range uint16(0x7C00) {
		for _, sign := range []uint16{0, 0x8000} {
			if got := toHalf(half.Float32(h | sign)); got != h|sign {
				t.Fatalf("%04x came back as %04x", h|sign, got)
			}
		}
	}
	for f, want := range map[float32]uint16{1: 0x3C00, -2: 0xC000, 0x1p-24: 1, 1e9: 0x7BFF, 1 + 0x1p-11: 0x3C00, 1 + 0x3p-11: 0x3C02} {
		if got := toHalf(f); got != want {
			t.Errorf("%g is stored as %04x, want %04x", f, got, want)
		}
	}
	if !math.IsInf(float64(half.Float32(0xFC00)), -1) {
		t.Error("fc00 is not minus infinity")
	}
}

func TestDirectConversionsEqualTheGeneralOne(t *testing.T) {
	cases := map[attribute]*packing{position: short4N, normal: dec4, tangent: dec4, uv0: half2, uv1: half2, color: rgba, garmentWeight: byte1N, garmentCap: byte1}
	rapid.Check(t, func(t *rapid.T) {
		const count, stride = 5, 12
		data := rapid.SliceOfN(rapid.Byte(), count*stride, count*stride).Draw(t, "stream")
		numbers := rapid.SliceOfN(rapid.Float32Range(-100, 100), 8, 8).Draw(t, "grid")
		for a, p := range cases {
			s := &source{attribute: a, column: column{p, data, stride}, count: count, grid: grid{vec(numbers), vec(numbers[4:])}}
			width, bounds := attributeForms[a].shape.Width(), emptyBox()
			got, want := make([]byte, 4*width*count), make([]byte, 4*width*count)
			s.direct()(got, 0)
			s.each(0, count, func(block []vec, _ int) {
				putFloats(want, block, width)
				bounds.include(block...)
			})
			if !bytes.Equal(got, want) || s.bounds() != bounds {
				t.Fatalf("%s is % x within %v, want % x within %v", a, got, s.bounds(), want, bounds)
			}
		}
	})
}

func TestDirectSkinEqualsTheGeneralOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const count, stride = 5, 12
		data := rapid.SliceOfN(rapid.Byte(), count*stride, count*stride).Draw(t, "stream")
		clear(data[2*stride+4:][:rapid.IntRange(0, 8).Draw(t, "weights of 0")])
		joints, weights := column{byte4, data, stride}, [2]column{{byte4N, data[4:], stride}, {byte4N, data[8:], stride}}
		columns := map[attribute]column{joints0: joints, weights0: weights[0], joints1: joints, weights1: weights[1]}
		if rapid.Bool().Draw(t, "four weights") {
			weights[1] = column{}
			delete(columns, weights1)
		}
		lastJoint := float32(rapid.IntRange(0, 300).Draw(t, "last joint"))
		for a, c := range columns {
			s := &source{attribute: a, column: c, count: count, weights: weights, lastJoint: lastJoint}
			size, put := 16, func(dst []byte, block []vec) { putFloats(dst, block, 4) }
			if c.packing == byte4 {
				size, put = 8, putShorts
			}
			got, want := make([]byte, size*(count-1)), make([]byte, size*(count-1))
			s.direct()(got, 1)
			s.each(1, count-1, func(block []vec, _ int) { put(want, block) })
			if !bytes.Equal(got, want) {
				t.Fatalf("%s is % x, want % x", a, got, want)
			}
		}
	})
}

func TestShortMaterialListsRepeat(t *testing.T) {
	for list, want := range map[string]string{"": "default default default default", "a b": "a b a b", "a b b": "a b b b", "a b a": "a b a b"} {
		if got := strings.Join(extendMaterials(strings.Fields(list), 4), " "); got != want {
			t.Errorf("%q becomes %q, want %q", list, got, want)
		}
	}
}
