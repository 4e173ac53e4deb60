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
func (m moments) lineError(inverseCount, share float32) float32 {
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
func rankPartitions(c *cloud, share float32, best []uint8) {
	s, a := &c.scatter, c.axis.times(c.spread)
	rest := scatter{s.r.minus(a.times(c.axis.r)), s.g.minus(a.times(c.axis.g)), s.b.minus(a.times(c.axis.b)), s.a.minus(a.times(c.axis.a))}
	across, _ := rest.principal()
	scale := 1000 / sqrt(s.trace()+1) // so that no sum of squares overflows its field
	across = across.times(scale)

	var rows [4][16]moments // the sums for each set of texels in a row
	for t := range 16 {
		u, v := int64(c.along[t]*scale), int64(c.offsets[t].dot(across))
		m, row, bit := moments{u + v<<32, packMoments(u*u, v*v, u*v)}, &rows[t/4], 1<<(t%4)
		for set := range bit {
			row[(bit+set)&15] = row[set&15].plus(m)
		}
	}
	all := rows[0][15].plus(rows[1][15]).plus(rows[2][15]).plus(rows[3][15])

	var keys [64]int32 // the error's bits sort as integers; the lowest hold the partition
	for i := range keys {
		set := partitions2[i].second
		second := rows[0][set&15].plus(rows[1][set>>4&15]).plus(rows[2][set>>8&15]).plus(rows[3][set>>12])
		first := moments{all.first - second.first, all.second - second.second}
		err := first.lineError(inverseCounts[i][0], share) + second.lineError(inverseCounts[i][1], share)
		keys[i] = int32(math.Float32bits(err+1))&^63 | int32(i)
	}
	for rank := range best {
		least := int32(math.MaxInt32)
		for _, key := range &keys {
			least = min(least, key)
		}
		best[rank], keys[least&63] = uint8(least&63), math.MaxInt32
	}
}
