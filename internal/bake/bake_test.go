package bake

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"xfmount/internal/yardstick"
)

func plain(colour Texel, mask *image.Gray) Layer {
	s := Substance{Colour: Map{Flat: colour}, Normal: Map{Flat: FlatNormal}, Tint: [3]float32{1, 1, 1}, NormalStrength: 1}
	return Layer{Tile: s.Tile(1), Tiling: Once, BlendTiling: Once, Mask: mask, Opacity: 1, Contrast: 1}
}

func maskOf(levels ...byte) *image.Gray {
	return &image.Gray{Pix: levels, Stride: len(levels), Rect: image.Rect(0, 0, len(levels), 1)}
}

func wantRow(t *testing.T, picture *image.NRGBA, want ...color.NRGBA) {
	t.Helper()
	for x, w := range want {
		near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }
		if got := picture.NRGBAAt(x, 0); !near(got.R, w.R) || !near(got.G, w.G) || !near(got.B, w.B) {
			t.Errorf("texel %d is %v, want %v", x, got, w)
		}
	}
}

func TestLayersShareTheCoverage(t *testing.T) {
	m := Multilayer{NormalTiling: Once, Layers: []Layer{
		plain(Texel{1, 0, 0}, nil), plain(Texel{0, 1, 0}, maskOf(0, 128, 128, 255)), plain(Texel{0, 0, 1}, maskOf(0, 0, 128, 255)),
	}}
	wantRow(t, m.Bake(image.Pt(4, 1)).Colour, color.NRGBA{R: 255}, color.NRGBA{R: 187, G: 188}, color.NRGBA{G: 187, B: 188}, color.NRGBA{B: 255})
}

func TestNoContrastIsAStepAtTheMicroblend(t *testing.T) {
	top := plain(Texel{1, 1, 1}, maskOf(60, 70))
	top.Contrast, top.Microblend = 0, Map{Flat: Texel{3: 0.75}}
	m := Multilayer{Layers: []Layer{top}}
	wantRow(t, m.Bake(image.Pt(2, 1)).Colour, color.NRGBA{}, color.NRGBA{R: 255, G: 255, B: 255})
}

func TestEitherNormalAloneComesThroughWithGreenInverted(t *testing.T) {
	tilted, flat := Map{Flat: Texel{0.8, 0.7}}, Map{Flat: FlatNormal}
	for _, maps := range [][2]Map{{tilted, flat}, {flat, tilted}} {
		layer := plain(Texel{}, nil)
		layer.Tile = (&Substance{Normal: maps[0], NormalStrength: 1}).Tile(1)
		m := Multilayer{Layers: []Layer{layer}, Normal: maps[1], NormalStrength: 1}
		wantRow(t, m.Bake(image.Pt(1, 1)).Normal, color.NRGBA{R: 204, G: 77, B: 216})
	}
}

func TestTilingCountsFromTheBottom(t *testing.T) {
	// The lowest quarter of a map, moved up by a half, is the second row of four.
	if got := (Tiling{Scale: [2]float32{1, 0.25}, Offset: [2]float32{0, 0.5}}).taps(1, 1, 4)[0].nearest(); got != 1 {
		t.Errorf("got row %d", got)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		wild := func() float32 { return math.Float32frombits(random.Uint32()) }
		side := 1 + random.IntN(9)
		for _, tap := range (Tiling{Scale: [2]float32{1: wild()}, Offset: [2]float32{1: wild()}}).taps(1, 5, side) {
			if min(tap.near, tap.far) < 0 || int(max(tap.near, tap.far)) >= side {
				t.Fatalf("%+v is outside %d texels", tap, side)
			}
		}
	}
}

func TestPaintingKeepsEveryByte(t *testing.T) {
	ramp := image.NewNRGBA(image.Rect(0, 0, 64, 4))
	for i := range ramp.Pix {
		ramp.Pix[i] = byte(i / 4)
	}
	for _, srgb := range []bool{false, true} {
		if got := Paint(ramp.Rect.Max, srgb, []Map{{Picture: ramp, SRGB: srgb}}, func(in []Texel) Texel { return in[0] }); string(got.Pix) != string(ramp.Pix) {
			t.Errorf("with sRGB %t: got %v", srgb, got.Pix)
		}
	}
}

// BenchmarkTargetBake compares a bake, tiles included, with a default png.Encode of its colour.
// Each mask covers about half of the surface, with soft edges.
func BenchmarkTargetBake(b *testing.B) {
	const side, layers = 1024, 10
	random := rand.New(rand.NewPCG(3, 4))
	grain := func(side int) Map {
		picture := image.NewNRGBA(image.Rect(0, 0, side, side))
		for i := range picture.Pix {
			picture.Pix[i] = byte(112 + random.IntN(32))
		}
		return Map{Picture: picture}
	}
	m := Multilayer{Normal: grain(side), NormalTiling: Once, NormalStrength: 1}
	var substances []Substance
	for i := range layers {
		tiling := Tiling{Scale: [2]float32{float32(3 + i), float32(3 + i)}}
		layer := Layer{Tiling: tiling, BlendTiling: tiling, Microblend: grain(256), Opacity: 0.4, Contrast: 0.7}
		if i > 0 {
			layer.Mask = image.NewGray(image.Rect(0, 0, side, side))
			for at := range layer.Mask.Pix {
				layer.Mask.Pix[at] = linearByte(float32(2 * math.Sin(float64(at%side*i)/150) * math.Cos(float64(at/side)/40+float64(i))))
			}
		}
		m.Layers = append(m.Layers, layer)
		substances = append(substances, Substance{
			Colour: grain(256), Normal: grain(256), Roughness: grain(256), Metalness: grain(256),
			Tint: [3]float32{random.Float32(), random.Float32(), random.Float32()}, NormalStrength: 1, RoughLevels: Unchanged, MetalLevels: Unchanged,
		})
	}
	var result Result
	bake := func() {
		for i := range m.Layers {
			m.Layers[i].Tile = substances[i].Tile(m.Layers[i].Tiling.Footprint(side))
		}
		result = m.Bake(image.Pt(side, side))
	}
	bake()
	times := yardstick.OneCore(b, bake, func() {
		if err := png.Encode(io.Discard, result.Colour); err != nil {
			b.Fatal(err)
		}
	})
	yardstick.AtMost(b, times.Cost(), 3)
}
