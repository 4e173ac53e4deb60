package bcn

import (
	"math"
	"math/bits"
)

// moments holds the sums of u, v, u*u, v*v and u*v over some texels, packed so that
// two additions join two sets. u and v are small signed integers.
type moments struct{ first, second int64 }

func (m moments) plus(n moments) moments { return moments{m.first + n.first, m.second + n.second} }

const momentBits = 21

func packMoments(a, b, c int64) int64 { return a + b<<momentBits + c<<(2*momentBits) }

// lineError estimates the error of a line through n texels: what lies off it,
// and a share of what lies along it.
func (m moments) lineError(inverseCount float32) float32 {
	const share = 0.02
	const mask = 1<<momentBits - 1
	u, v := float32(int32(m.first)), float32((m.first+1<<31)>>32)
	meanU, meanV := u*inverseCount, v*inverseCount
	uu := float32(m.second&mask) - u*meanU
	vv := float32(m.second>>momentBits&mask) - v*meanV
	uv := float32(m.second>>(2*momentBits)) - u*meanV
	return (uu+vv)*(1+share) - sqrt((uu-vv)*(uu-vv)+4*uv*uv)*(1-share)
}

var inverseCounts = func() (table [64][2]float32) {
	for i, split := range partitions2 {
		n := float32(bits.OnesCount16(split.second))
		table[i] = [2]float32{1 / (16 - n), 1 / n}
	}
	return table
}()

// rankPartitions fills best with the most promising two-subset partitions. It looks
// only at the plane of the block's two widest axes, where a line's error has a
// closed form.
func rankPartitions(c *cloud, misfits int, best []uint8) {
	s, a := &c.scatter, c.axis.times(c.spread)
	rest := scatter{s.r.minus(a.times(c.axis.r)), s.g.minus(a.times(c.axis.g)), s.b.minus(a.times(c.axis.b)), s.a.minus(a.times(c.axis.a))}
	across, _ := rest.principal()
	scale := 1000 / sqrt(s.trace()+1) // so that no sum of squares overflows its field
	across = across.times(scale)

	var rows [4][16]moments // the sums for each set of texels in a row
	var sideU, sideV uint16 // the texels on one side of each axis
	middle := int64((c.low + c.high) / 2 * scale)
	for t := range 16 {
		u, v := int64(c.along[t]*scale), int64(c.offsets[t].dot(across))
		sideU, sideV = sideU|uint16((u-middle)>>63)&(1<<t), sideV|uint16(v>>63)&(1<<t)
		m, row, bit := moments{u + v<<32, packMoments(u*u, v*v, u*v)}, &rows[t/4], 1<<(t%4)
		for set := range bit {
			row[(bit+set)&15] = row[set&15].plus(m)
		}
	}
	all := rows[0][15].plus(rows[1][15]).plus(rows[2][15]).plus(rows[3][15])

	var keys [64]int32
	n := 0
	for like := resembling(sideU, misfits) | resembling(sideV, misfits) | halvings; like != 0; like &= like - 1 {
		i := bits.TrailingZeros64(like) & 63
		set := partitions2[i].second
		second := rows[0][set&15].plus(rows[1][set>>4&15]).plus(rows[2][set>>8&15]).plus(rows[3][set>>12])
		first := moments{all.first - second.first, all.second - second.second}
		err := first.lineError(inverseCounts[i][0]) + second.lineError(inverseCounts[i][1])
		keys[n&63] = sortKey(err, i)
		n++
	}
	last := int32(math.MinInt32)
	for rank := range best {
		least := int32(math.MaxInt32)
		for _, key := range keys[:n] {
			if key > last {
				least = min(least, key)
			}
		}
		best[rank], last = uint8(least&63), least
	}
}

// halvings is the partitions into left and right, and top and bottom.
const halvings = 1<<0 | 1<<13

// rowMisfits counts, for a row and a set of its texels, in how many of them each
// partition differs from the set: a byte for each partition.
var rowMisfits = func() (table [4][16][8]uint64) {
	for row := range table {
		for set := range uint16(16) {
			for i, split := range partitions2 {
				table[row][set][i%8] |= uint64(bits.OnesCount16(split.second>>(4*row)&15^set)) << (i / 8 * 8)
			}
		}
	}
	return table
}()

// resembling returns the partitions that differ in few texels from a set, or from the rest of the block.
func resembling(set uint16, misfits int) (like uint64) {
	const eachByte = 0x0101_0101_0101_0101
	a, b, c, d := &rowMisfits[0][set&15], &rowMisfits[1][set>>4&15], &rowMisfits[2][set>>8&15], &rowMisfits[3][set>>12]
	for i := range 8 {
		counts := a[i] + b[i] + c[i] + d[i]
		few, many := uint64(128+misfits)*eachByte-counts, uint64(112+misfits)*eachByte+counts
		like |= (few | many) >> 7 & eachByte << i
	}
	return like
}
