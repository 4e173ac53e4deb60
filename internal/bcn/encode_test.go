package bcn

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"
)

type testCodec struct {
	name            string
	encode          func([]byte, *Block)
	decode          func(*Rows, []byte)
	bytes, channels int
	solidError      int     // the most by which a channel of a plain block may be off
	floor           float64 // in dB, on shadedBlock
}

var testCodecs = []testCodec{
	{"BC1", EncodeBC1, DecodeBC1, 8, 3, 1, 35},
	{"BC2", EncodeBC2, DecodeBC2, 16, 4, 8, 34},
	{"BC3", EncodeBC3, DecodeBC3, 16, 4, 1, 36},
	{"BC4", TextureRounding.EncodeBC4, TextureRounding.DecodeBC4, 8, 1, 0, 43},
	{"BC4 mask", MaskRounding.EncodeBC4, MaskRounding.DecodeBC4, 8, 1, 0, 43},
	{"BC5", EncodeBC5, DecodeBC5, 16, 2, 0, 43},
	{"BC7", EncodeBC7, DecodeBC7, 16, 4, 0, 41},
}

func (c testCodec) roundTrip(block Block) (got Block, encoded []byte) {
	encoded = make([]byte, c.bytes)
	c.encode(encoded, &block)
	size := 4
	if c.channels == 1 {
		size = 1
	}
	texels := decodeRow(c.decode, encoded, 4*size)
	for t := range got {
		copy(got[t][:], texels[t*size:][:size])
	}
	return got, encoded
}

// shadedBlock is a gradient with some grain, and at times an edge or an alpha of its own.
func shadedBlock(random *rand.Rand) (block Block) {
	var start, slope, jump [4]float64
	edge, kind := partitions2[random.IntN(64)].second, random.IntN(4)
	for c := range start {
		start[c], slope[c] = 255*random.Float64(), 25*random.NormFloat64()
		if kind == 0 {
			jump[c] = 30 * random.NormFloat64()
		}
	}
	for t := range block {
		along := random.Float64()
		for c := range start {
			if c == 3 && kind == 1 {
				along = random.Float64()
			}
			v := start[c] + slope[c]*along + jump[c]*float64(edge>>t&1) + random.NormFloat64()
			block[t][c] = uint8(min(max(v, 0), 255))
		}
	}
	if random.IntN(2) == 0 {
		for t := range block {
			block[t][3] = 255
		}
	}
	return block
}

func TestEncodersReachTheirQuality(t *testing.T) {
	const blocks = 4000
	for _, c := range testCodecs {
		random, sum, modes := rand.New(rand.NewPCG(1, 2)), 0.0, map[int]bool{}
		for range blocks {
			want := shadedBlock(random)
			got, encoded := c.roundTrip(want)
			modes[bits.TrailingZeros8(encoded[0])] = true
			for i := range 16 * c.channels {
				d := float64(got[i%16][i/16]) - float64(want[i%16][i/16])
				sum += d * d
			}
		}
		if psnr := 10 * math.Log10(255*255*16*blocks*float64(c.channels)/sum); psnr < c.floor {
			t.Errorf("%s reaches %.1f dB, want %.0f", c.name, psnr, c.floor)
		}
		if c.name == "BC7" && len(modes) != 6 {
			t.Errorf("BC7 used the modes %v, want six", modes)
		}
	}
}

func TestPlainBlocks(t *testing.T) {
	for _, c := range testCodecs {
		for v := range 256 {
			var want Block
			for i := range want {
				want[i] = [4]uint8{uint8(v), uint8(v * 7), uint8(255 - v), uint8(v * 3)}
			}
			got, _ := c.roundTrip(want)
			for i := range 16 * c.channels {
				if d := int(got[i%16][i/16]) - int(want[0][i/16]); max(d, -d) > c.solidError {
					t.Fatalf("%s gives %v for %v", c.name, got[i%16], want[0])
				}
			}
		}
	}
}

// FuzzAlphaSurvives checks what would show as a halo or a hole in the game.
func FuzzAlphaSurvives(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var seed []byte
		for _, texel := range shadedBlock(random) {
			seed = append(seed, texel[:]...)
		}
		f.Add(seed)
	}
	holes := testCodec{encode: EncodeBC1Holes, decode: DecodeBC1, bytes: 8}
	f.Fuzz(func(t *testing.T, data []byte) {
		var block Block
		for i, v := range data[:min(len(data), 64)] {
			block[i/4][i%4] = v
		}
		got, _ := holes.roundTrip(block)
		for i := range got {
			if (got[i][3] == 0) != (block[i][3] < holeBelow) {
				t.Fatalf("BC1 gives %v for %v", got[i], block[i])
			}
		}
		for _, c := range testCodecs {
			c.roundTrip(block)
			for _, alpha := range []uint8{255, 0} {
				even := block
				for i := range even {
					even[i][3] = alpha
				}
				got, _ := c.roundTrip(even)
				for _, texel := range got {
					if (c.channels == 4 || c.channels == 3 && alpha == 255) && texel[3] != alpha {
						t.Fatalf("%s gives %v for an alpha of %d", c.name, texel, alpha)
					}
				}
			}
		}
	})
}
