package bcn

import "math"

// grid maps a value, in halves, to the nearest byte that an endpoint can hold.
type grid [512]uint8

// newGrid makes the grid of the width-bit codes from first on, in steps of step.
func newGrid(width uint, first, step lanes) *grid {
	var g grid
	code := first
	for i := range g {
		for code+step < 1<<width && lanes(i) >= widen(code, width)&0xff+widen(code+step, width)&0xff {
			code += step
		}
		g[i] = uint8(widen(code, width))
	}
	return &g
}

func halves(v float32) int32 { return clamp(int32(v+v), 511) }

func (g *grid) snap(v vec) lanes {
	return toLanes(g[halves(v.r)], g[halves(v.g)], g[halves(v.b)], g[halves(v.a)])
}

// precision is how a mode stores a pair of endpoints and the indices between them.
type precision struct {
	bits       uint
	indexWidth uint8
	grids      [2]*grid // by P-bit; the second is nil where there is none
	sharedP    bool
	// share is the part of a cloud's spread that the steps between indices lose, and
	// noise what rounding the endpoints costs one channel of a block.
	share, noise float32
}

var shares = [5]float32{2: 0.06, 3: 0.013, 4: 0.003}

func plain(bits uint, indexWidth uint8) *precision {
	step := 256 / float32(int(1)<<bits)
	return &precision{bits, indexWidth, [2]*grid{newGrid(bits, 0, 1)}, false, shares[indexWidth], 1 + 0.7*step*step}
}

func withP(bits uint, indexWidth uint8, shared bool) *precision {
	p := plain(bits, indexWidth)
	p.grids, p.sharedP, p.noise = [2]*grid{newGrid(bits+1, 0, 2), newGrid(bits+1, 1, 2)}, shared, 0.4+0.6*p.noise
	return p
}

// loss estimates what the precision adds to a cloud's error. Fewer texels are
// easier to hit.
func (p *precision) loss(c *cloud) float32 {
	part := float32(c.n) / 16
	return c.spread*p.share*(0.3+0.7*part) + 3*p.noise*part
}

// only returns the precision with both P-bits fixed.
func (p precision) only(bit int) *precision {
	p.grids = [2]*grid{p.grids[bit]}
	return &p
}

// line is a pair of endpoints, widened, with the indices of a cloud's texels.
type line struct {
	ends    [2]lanes
	indices [16]uint8
	err     int32
}

// snap returns the nearest endpoints that can be stored, in the channels of used.
func (p *precision) snap(e0, e1 vec, used lanes) [2]lanes {
	even := [2]lanes{p.grids[0].snap(e0) & used, p.grids[0].snap(e1) & used}
	if p.grids[1] == nil {
		return even
	}
	odd := [2]lanes{p.grids[1].snap(e0) & used, p.grids[1].snap(e1) & used}
	gain := func(e vec, even, odd lanes) float32 {
		a, b := toVec(even).minus(e), toVec(odd).minus(e)
		return a.dot(a) - b.dot(b)
	}
	gain0, gain1 := gain(e0, even[0], odd[0]), gain(e1, even[1], odd[1])
	if p.sharedP {
		gain0 += gain1
		gain1 = gain0
	}
	if gain0 > 0 {
		even[0] = odd[0]
	}
	if gain1 > 0 {
		even[1] = odd[1]
	}
	return even
}

// assign gives each texel the index of its projection on the line, and sums the error.
func (l *line) assign(c *cloud, width uint8) {
	e0 := toVec(l.ends[0])
	axis := toVec(l.ends[1]).minus(e0)
	axis = axis.times(128 / (axis.dot(axis) + 1e-3))
	start := c.mean.minus(e0).dot(axis)
	base, step := l.ends[0]<<6+32*eachLane, l.ends[1]-l.ends[0]
	nearest, table := &nearestIndex[width], &weights[width]
	var err int32
	for i := range c.offsets[:c.n] {
		index := nearest[clamp(int32(c.offsets[i].dot(axis)+start), 128)]
		l.indices[i] = index
		err += distance((base+step*lanes(table[index&15]))>>6&(0xff*eachLane), c.texels[i])
	}
	l.err = err
}

// fit finds a line for the channels in used.
func (l *line) fit(c *cloud, p *precision, used lanes) {
	c.spreadIndices(&l.indices, p.indexWidth)
	l.refit(c, p, used)
}

func (l *line) refit(c *cloud, p *precision, used lanes) {
	e0, e1 := c.solve(&l.indices, p.indexWidth)
	l.ends = p.snap(e0, e1, used)
	l.assign(c, p.indexWidth)
}

// improve fits the line again to its own indices for as long as that helps.
func (l *line) improve(c *cloud, p *precision, used lanes, rounds int) {
	for range rounds {
		next := *l
		if next.refit(c, p, used); next.err >= l.err {
			return
		}
		*l = next
	}
}

// fitChannel finds a line for one channel, which it leaves in the lowest lane.
func (l *line) fitChannel(values *[16]uint8, p *precision) {
	low, high := int32(255), int32(0)
	for _, v := range values {
		low, high = min(low, int32(v)), max(high, int32(v))
	}
	g, nearest, table := p.grids[0], &nearestIndex[p.indexWidth], &weights[p.indexWidth]
	e0, e1 := int32(g[2*low]), int32(g[2*high])
	l.err = math.MaxInt32
	for range 2 {
		next := line{ends: [2]lanes{lanes(e0), lanes(e1)}}
		scale := 128 << 12 / max(e1-e0, 1)
		var w1, w2, v1, vw int32
		for i, value := range values {
			v := int32(value)
			index := nearest[clamp((v-e0)*scale>>12, 128)]
			w := int32(table[index&15])
			d := e0 + ((e1-e0)*w+32)>>6 - v
			next.indices[i] = index
			next.err, w1, w2, v1, vw = next.err+d*d, w1+w, w2+w*w, v1+v, vw+v*w
		}
		if next.err >= l.err {
			return
		}
		*l = next
		if l.err == 0 || 16*w2 == w1*w1 {
			return
		}
		slope := float32(16*vw-v1*w1) / float32(16*w2-w1*w1)
		start := (float32(v1) - slope*float32(w1)) / 16
		f0, f1 := int32(g[halves(start)]), int32(g[halves(start+64*slope)])
		if f0 == e0 && f1 == e1 {
			return
		}
		e0, e1 = f0, f1
	}
}
