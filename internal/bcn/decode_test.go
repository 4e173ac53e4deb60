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
			for texel := range slices.Chunk(decodeBlock(c.decode, block[:c.blockBytes], c.texelBytes), c.texelBytes) {
				sum.Write(texel[:c.kept])
			}
		}
		if sum.Sum32() != c.want {
			t.Errorf("%s: checksum %08x, want %08x", c.name, sum.Sum32(), c.want)
		}
	}
}

func decodeBlock(decode func(*Rows, []byte), block []byte, texelBytes int) []byte {
	texels := slices.Repeat([]byte{0xaa}, 16*texelBytes)
	decode((*Rows)(slices.Collect(slices.Chunk(texels, 4*texelBytes))), block)
	return texels
}

func TestReservedBC7BlockIsTransparentBlack(t *testing.T) {
	if got := decodeBlock(DecodeBC7, make([]byte, 16), 4); !slices.Equal(got, make([]byte, 64)) {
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
