package kraken

import "math"

const (
	maxLongLengths = 512
	// longLength in the length array adds the next long length.
	longLength = 255
	// lengthBias is added to every byte of the length array.
	lengthBias = 3

	// Classic distance codes from farCode on store farBias less.
	farCode = 0xF0
	farBias = 8322816
	// Those below it store nearBias more.
	nearBias = 248

	maxScaledWidth = 26
)

// matchCodes is the stored form of the new distances and the lengths of a
// Kraken or Leviathan chunk.
type matchCodes struct {
	scale      int // 0 for the classic coding
	distances  []byte
	remainders []byte // when scale is above 1
	lengths    []byte
}

func (d *decoder) matchCodes(src []byte, maxDistances, maxLengths int) (c matchCodes, rest []byte, err error) {
	if len(src) > 0 && src[0]&0x80 != 0 {
		c.scale, src = int(src[0])-127, src[1:]
	}
	if c.distances, src, err = d.array(src, maxDistances); err != nil {
		return c, nil, err
	}
	if c.scale > 1 {
		if c.remainders, src, err = d.array(src, len(c.distances)); err != nil {
			return c, nil, err
		}
		if len(c.remainders) != len(c.distances) {
			return c, nil, errExtraBits
		}
	}
	c.lengths, rest, err = d.array(src, maxLengths)
	return c, rest, err
}

// expandCodes joins the codes with their extra bits. It refuses distances
// below least.
func (d *decoder) expandCodes(c *matchCodes, extra []byte, least uint32) (distances, lengths []uint32, err error) {
	readers := readerPair(extra)
	width, ok := readers[1].unary(9)
	count := readers[1].top(width) - 1
	if !ok || count > maxLongLengths {
		return nil, nil, errExtraBits
	}
	distances, lengths = d.distances[:len(c.distances)], d.lengths[:len(c.lengths)]
	long := d.long[:count]
	if !c.readDistances(distances, &readers, least) || !readLongLengths(long, &readers) ||
		wholeBytes(readers[0].pos)+wholeBytes(readers[1].pos) != len(extra) ||
		!expandLengths(lengths, c.lengths, long) {
		return nil, nil, errExtraBits
	}
	return distances, lengths, nil
}

func (c *matchCodes) readDistances(dst []uint32, readers *[2]bitReader, least uint32) bool {
	for i := range dst {
		r, code := &readers[i&1], int(c.distances[i])
		var distance int64
		switch {
		case c.scale > 0 && code>>3 > maxScaledWidth:
			return false
		case c.scale > 0:
			distance = int64((8+code&7)<<(code>>3)+r.read(code>>3)-8) * int64(c.scale)
			if c.scale > 1 {
				distance += int64(c.remainders[i])
			}
		case code < farCode:
			distance = int64(r.top(code>>4+4)<<4 + code&15 - nearBias)
		default:
			distance = int64(r.top(code-0xE0)) + farBias
		}
		if distance < int64(least) || distance > math.MaxInt32 {
			return false
		}
		dst[i] = uint32(distance)
	}
	return true
}

func readLongLengths(dst []uint32, readers *[2]bitReader) bool {
	for i := range dst {
		width, ok := readers[i&1].unary(12)
		if !ok {
			return false
		}
		dst[i] = uint32(readers[i&1].top(width+6) - 64)
	}
	return true
}

func expandLengths(dst []uint32, codes []byte, long []uint32) bool {
	for i, code := range codes {
		length := uint32(code) + lengthBias
		if code == longLength {
			if len(long) == 0 {
				return false
			}
			length, long = length+long[0], long[1:]
		}
		dst[i] = length
	}
	return len(long) == 0
}
