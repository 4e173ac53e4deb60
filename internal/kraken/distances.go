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
func (d *decoder) expandCodes(c *matchCodes, extra []byte, least uint64) (distances, lengths []uint32, err error) {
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

// A distanceCode stands for base plus some extra bits, shifted.
type distanceCode struct {
	base         uint32
	width, shift uint8
}

type distanceTable [256]distanceCode

var classicCodes, scaledCodes = func() (classic, scaled distanceTable) {
	for code := range 256 {
		if width := code>>4 + 4; code < farCode {
			classic[code] = distanceCode{uint32(16<<width + code&15 - nearBias), uint8(width), 4}
		} else {
			classic[code] = distanceCode{1<<(code-0xE0) + farBias, uint8(code - 0xE0), 0}
		}
		if width := code >> 3; width <= maxScaledWidth {
			scaled[code] = distanceCode{uint32((8+code&7)<<width - 8), uint8(width), 0}
		} else {
			scaled[code].base = math.MaxUint32
		}
	}
	return classic, scaled
}()

// A distanceRun is a list of distances being expanded.
type distanceRun struct {
	dst           []uint32
	done          int
	codes         []byte
	remainders    []byte
	remainderMask uint64 // 0 if there are none
	table         *distanceTable
	scale, least  uint64
	// seen is every distance, and every distance less least, ored together:
	// bits from 31 up show that one was out of range.
	seen uint64
}

func (c *matchCodes) readDistances(dst []uint32, readers *[2]bitReader, least uint64) bool {
	run := distanceRun{dst: dst, codes: c.distances, remainders: c.distances, table: &classicCodes, scale: 1, least: least}
	if c.scale > 0 {
		run.table, run.scale = &scaledCodes, uint64(c.scale)
	}
	if c.scale > 1 {
		run.remainders, run.remainderMask = c.remainders, 0xFF
	}
	run.hurry(readers)
	for i := run.done; i < len(dst); i++ {
		code := run.table[run.codes[i]]
		distance := uint64(code.base) + uint64(readers[i&1].read(int(code.width)))<<(code.shift&63)
		distance = distance*run.scale + uint64(run.remainders[i])&run.remainderMask
		run.seen |= distance | (distance - least)
		dst[i] = uint32(distance)
	}
	return run.seen <= math.MaxInt32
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
