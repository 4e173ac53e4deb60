package bcn

import "math"

// vec is a colour. It is a struct because the compiler keeps no array in registers.
type vec struct{ r, g, b, a float32 }

func (v vec) plus(w vec) vec      { return vec{v.r + w.r, v.g + w.g, v.b + w.b, v.a + w.a} }
func (v vec) minus(w vec) vec     { return vec{v.r - w.r, v.g - w.g, v.b - w.b, v.a - w.a} }
func (v vec) times(k float32) vec { return vec{v.r * k, v.g * k, v.b * k, v.a * k} }
func (v vec) masked(m vec) vec    { return vec{v.r * m.r, v.g * m.g, v.b * m.b, v.a * m.a} }
func (v vec) dot(w vec) float32   { return (v.r*w.r + v.g*w.g) + (v.b*w.b + v.a*w.a) }

func toVec(c lanes) vec {
	return vec{float32(uint8(c)), float32(uint8(c >> 32)), float32(uint8(c >> 16)), float32(uint8(c >> 48))}
}

func toLanes(r, g, b, a uint8) lanes { return lanes(r) | lanes(b)<<16 | lanes(g)<<32 | lanes(a)<<48 }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func clamp(v, top int32) int32 { return min(max(v, 0), top) }

// squares holds the square of i-256.
var squares = func() (table [512]int32) {
	for i := range int32(512) {
		table[i] = (i - 256) * (i - 256)
	}
	return table
}()

// distance is the squared distance of two colours.
func distance(c, d lanes) int32 {
	c += 256*eachLane - d
	return squares[c&511] + squares[c>>16&511] + squares[c>>32&511] + squares[c>>48&511]
}

// scatter is a covariance matrix times the number of texels.
type scatter struct{ r, g, b, a vec }

func (s *scatter) trace() float32 { return s.r.r + s.g.g + s.b.b + s.a.a }

func (s *scatter) apply(v vec) vec { return vec{s.r.dot(v), s.g.dot(v), s.b.dot(v), s.a.dot(v)} }

// principal returns the direction of the widest spread, and the spread along it.
func (s *scatter) principal() (axis vec, spread float32) {
	axis, widest := s.r, s.r.r
	if s.g.g > widest {
		axis, widest = s.g, s.g.g
	}
	if s.b.b > widest {
		axis, widest = s.b, s.b.b
	}
	if s.a.a > widest {
		axis, widest = s.a, s.a.a
	}
	if widest < 0.1 {
		return vec{}, 0
	}
	k := 1 / widest // keeps the powers in range
	axis = s.apply(s.apply(axis.times(k * k * k)))
	axis = axis.times(1 / sqrt(axis.dot(axis)))
	return axis, s.apply(axis).dot(axis)
}

// without returns the scatter of the channels that keep has a 1 for.
func (s *scatter) without(keep vec) scatter {
	return scatter{s.r.masked(keep).times(keep.r), s.g.masked(keep).times(keep.g),
		s.b.masked(keep).times(keep.b), s.a.masked(keep).times(keep.a)}
}

// cloud is the texels that one pair of endpoints has to serve.
type cloud struct {
	n       int
	texels  [16]lanes
	offsets [16]vec // from the mean
	mean    vec
	scatter scatter

	axis      vec
	spread    float32
	along     [16]float32 // each texel's place on the axis
	low, high float32
}

func (c *cloud) add(texel lanes) {
	c.texels[c.n&15] = texel
	c.n++
}

// measure finds the line through the texels that have been added.
func (c *cloud) measure() {
	var sum lanes
	for _, texel := range c.texels[:c.n] {
		sum += texel
	}
	mean := vec{float32(uint16(sum)), float32(uint16(sum >> 32)), float32(uint16(sum >> 16)), float32(uint16(sum >> 48))}
	mean = mean.times(1 / float32(c.n))
	var rr, rg, rb, ra, gg, gb, ga, bb, ba, aa float32
	for i, texel := range c.texels[:c.n] {
		v := toVec(texel).minus(mean)
		c.offsets[i] = v
		rr, rg, rb, ra, gg = rr+v.r*v.r, rg+v.r*v.g, rb+v.r*v.b, ra+v.r*v.a, gg+v.g*v.g
		gb, ga, bb, ba, aa = gb+v.g*v.b, ga+v.g*v.a, bb+v.b*v.b, ba+v.b*v.a, aa+v.a*v.a
	}
	c.mean = mean
	c.scatter = scatter{vec{rr, rg, rb, ra}, vec{rg, gg, gb, ga}, vec{rb, gb, bb, ba}, vec{ra, ga, ba, aa}}
	c.axis, c.spread = c.scatter.principal()
	c.project()
}

func (c *cloud) project() {
	const fixed = 64 // integers find the extremes without branches
	var low, high int32
	axis := c.axis
	for i := range c.offsets[:c.n] {
		t := c.offsets[i].dot(axis)
		c.along[i] = t
		low, high = min(low, int32(t*fixed)), max(high, int32(t*fixed))
	}
	c.low, c.high = float32(low)/fixed, float32(high)/fixed
}

// offLine is the error that no choice of indices can remove.
func (c *cloud) offLine() float32 { return c.scatter.trace() - c.spread }

// sortKey joins an error and a number below 64 in an integer that sorts as the error does.
func sortKey(err float32, number int) int32 {
	return int32(math.Float32bits(err+1))&^63 | int32(number)
}

// nearestIndex holds, by the width of an index, the one for each 128th of the way.
var nearestIndex = func() (table [5][256]uint8) {
	for width := 2; width <= 4; width++ {
		i := 0
		for at := range table[width] {
			for i+1 < 1<<width && at >= int(weights[width][i]+weights[width][i+1]) {
				i++
			}
			table[width][at] = uint8(i)
		}
	}
	return table
}()

// spreadIndices gives each texel the index that it has between the cloud's extremes.
func (c *cloud) spreadIndices(indices *[16]uint8, width uint8) {
	nearest, scale := &nearestIndex[width], 128/(c.high-c.low+1e-3)
	for i, t := range c.along[:c.n] {
		indices[i] = nearest[clamp(int32((t-c.low)*scale), 128)]
	}
}

// solve returns the endpoints with the least squared error for the indices.
func (c *cloud) solve(indices *[16]uint8, width uint8) (e0, e1 vec) {
	var (
		sum, sumSquares float32
		moment          vec
	)
	table := &weights[width]
	for i := range c.offsets[:c.n] {
		w := float32(table[indices[i]&15])
		sum, sumSquares, moment = sum+w, sumSquares+w*w, moment.plus(c.offsets[i].times(w))
	}
	middle := sum / float32(c.n)
	variance := sumSquares - sum*middle
	if variance < 1 {
		return c.mean, c.mean
	}
	slope := moment.times(1 / variance)
	return c.mean.minus(slope.times(middle)), c.mean.plus(slope.times(64 - middle))
}
