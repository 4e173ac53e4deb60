package bcn

import (
	"crypto/sha256"
	"hash/crc32"
	"slices"
	"testing"
)

// The checksums are over 16,384 pseudo-random blocks. They come from independent
// decoders, but for the two that pin a rounding of DirectXTex's.
func TestDecodersMatchKnownChecksums(t *testing.T) {
	for _, c := range []struct {
		name                         string
		decode                       func(*Rows, []byte)
		blockBytes, texelBytes, kept int
		want                         uint32
	}{
		{"BC1", DecodeBC1, 8, 4, 4, 0x4ab4b256}, // 74c7b6c1 if tied midpoints all went up
		{"BC2", DecodeBC2, 16, 4, 4, 0x35d9cbe9},
		{"BC3", DecodeBC3, 16, 4, 4, 0x87e42bba},
		{"BC4 texture", TextureRounding.DecodeBC4, 8, 1, 1, 0x5a56f2d6}, // 2c888f30 if endpoints were divided by 255
		{"BC4 mask", MaskRounding.DecodeBC4, 8, 1, 1, 0xde5281ca},
		{"BC5", DecodeBC5, 16, 4, 2, 0x6d85a84e},
		{"BC6H", func(r *Rows, b []byte) { DecodeBC6H(r, b, false) }, 16, 8, 6, 0x671fecad},
		{"BC6H signed", func(r *Rows, b []byte) { DecodeBC6H(r, b, true) }, 16, 8, 6, 0x1a6dd0b5},
		{"BC7", DecodeBC7, 16, 4, 4, 0xf21e506b},
	} {
		sum := crc32.NewIEEE()
		for i := range uint32(16384) {
			block := sha256.Sum256(le.AppendUint32(nil, i))
			if c.name == "BC7" {
				block[0] = block[0]>>(i%8)<<(i%8) | 1<<(i%8)
			}
			for texel := range slices.Chunk(decodeRow(c.decode, block[:c.blockBytes], 4*c.texelBytes), c.texelBytes) {
				sum.Write(texel[:c.kept])
			}
		}
		if sum.Sum32() != c.want {
			t.Errorf("%s: checksum %08x, want %08x", c.name, sum.Sum32(), c.want)
		}
	}
}

func decodeRow(decode func(*Rows, []byte), blocks []byte, rowBytes int) []byte {
	texels := slices.Repeat([]byte{0xaa}, 4*rowBytes)
	decode((*Rows)(slices.Collect(slices.Chunk(texels, rowBytes))), blocks)
	return texels
}

func TestReservedBC7BlockIsTransparentBlack(t *testing.T) {
	if got := decodeRow(DecodeBC7, make([]byte, 16), 16); !slices.Equal(got, make([]byte, 64)) {
		t.Errorf("got %v", got)
	}
}

func TestNearestPaletteDividesExactly(t *testing.T) {
	for ends := range uint32(1 << 16) {
		var palette [8]uint32
		scalars(&palette, uint64(ends), 0, 0)
		e0, e1, steps := ends&0xff, ends>>8, uint32(5)
		if e0 > e1 {
			steps = 7
		}
		for k := uint32(1); k < steps; k++ {
			if want := ((steps-k)*e0 + k*e1 + steps/2) / steps; palette[k+1] != want {
				t.Fatalf("between %d and %d, step %d is %d, want %d", e0, e1, k, palette[k+1], want)
			}
		}
	}
}

func TestMidpointsAreNearest(t *testing.T) {
	for top, table := range map[int]*[64][64]uint8{31: &midpoints5, 63: &midpoints6} {
		for a := range top + 1 {
			for b := range top + 1 {
				if off := 2*top*int(table[a][b]) - 255*(a+b); max(off, -off) > top {
					t.Fatalf("the midpoint of %d and %d of %d is %d", a, b, top, table[a][b])
				}
			}
		}
	}
}

func FuzzFastDecodersEqualPortableOnes(f *testing.F) {
	// Every pair of scalar endpoints, and of values in each channel of a colour.
	var seed []byte
	for i := range uint64(1 << 16) {
		colour := func(v uint64) uint64 { return v&31<<11 | v&63<<5 | v&31 }
		ends := colour(i) | colour(i>>6)<<16
		seed = le.AppendUint64(le.AppendUint64(seed, i|0xfac688fac688<<16), ends|0xe4e4e4e4<<32)
	}
	f.Add(seed)
	f.Add(seed[1000:1050])
	f.Fuzz(func(t *testing.T, src []byte) {
		for _, c := range []struct {
			fast, portable func(*Rows, []byte)
			blockBytes     int
		}{{DecodeBC1, decodeBC1Portable, 8}, {DecodeBC3, decodeBC3Portable, 16}, {DecodeBC5, decodeBC5Portable, 16}} {
			// The extra texel in each row must stay as it is.
			width := len(src)/c.blockBytes*4 + 1
			if !slices.Equal(decodeRow(c.fast, src, 4*width), decodeRow(c.portable, src, 4*width)) {
				t.Errorf("the decoders of %d-byte blocks differ", c.blockBytes)
			}
		}
	})
}
