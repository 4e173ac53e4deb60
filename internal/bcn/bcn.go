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
