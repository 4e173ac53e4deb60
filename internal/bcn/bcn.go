// Package bcn decodes and encodes the block-compressed texture formats BC1 to BC7.
//
// The decoders give the same bytes as DirectXTex, roundings included. They accept
// any bit pattern. The encoders are deterministic, and each block
// depends on its own texels alone.
package bcn

import "encoding/binary"

// Rows is the four rows of texels that a row of blocks covers. A decoder fills
// four texels of each row for every block in its source.
type Rows [4][]byte

// Block is sixteen texels in row order, each red, green, blue and alpha.
type Block [16][4]uint8

var le = binary.LittleEndian

const opaque = 0xff << 24

// quad returns the four RGBA texels of a row that start at byte x.
func quad(row []byte, x int) *[16]byte { return (*[16]byte)(row[x : x+16 : x+16]) }

func put(q *[16]byte, a, b, c, d uint32) {
	le.PutUint32(q[0:], a)
	le.PutUint32(q[4:], b)
	le.PutUint32(q[8:], c)
	le.PutUint32(q[12:], d)
}

// DecodeBC1 decodes 8-byte blocks to RGBA.
func DecodeBC1(dst *Rows, src []byte) { decodeBC1(dst.holding(len(src)/8), src) }

// DecodeBC3 decodes 16-byte blocks to RGBA.
func DecodeBC3(dst *Rows, src []byte) { decodeBC3(dst.holding(len(src)/16), src) }

// DecodeBC5 decodes 16-byte blocks to RGBA with blue 0 and alpha 255.
func DecodeBC5(dst *Rows, src []byte) { decodeBC5(dst.holding(len(src)/16), src) }

// The processor may have faster versions of these.
var decodeBC1, decodeBC3, decodeBC5 = decodeBC1Portable, decodeBC3Portable, decodeBC5Portable

// holding makes the bounds check that assembly does not.
func (r *Rows) holding(blocks int) *Rows {
	if min(len(r[0]), len(r[1]), len(r[2]), len(r[3])) < 16*blocks {
		panic("bcn: the rows are too short for the blocks")
	}
	return r
}
