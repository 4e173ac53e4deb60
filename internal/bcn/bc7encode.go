package bcn

import "math"

const (
	allLanes    = 0xff * eachLane
	colourLanes = allLanes &^ alphaLane
)

var (
	mode1, mode3, mode7 = withP(6, 3, true), withP(7, 2, false), withP(5, 2, false)
	mode6               = withP(7, 4, false)
	// An alpha of 0 or 255 needs the P-bits that keep it exact.
	mode6Clear, mode6Opaque = mode6.only(0), mode6.only(1)

	// separateModes are mode 4 with either selector, and mode 5.
	separateModes = [3]struct {
		mode, selector uint8
		shared, alone  *precision
	}{{4, 0, plain(5, 2), plain(6, 3)}, {4, 1, plain(5, 3), plain(6, 2)}, {5, 0, plain(7, 2), plain(8, 2)}}
)

// choice is one way to encode a block.
type choice struct {
	mode     uint8
	variant  uint8 // the partition, or the rotation and selector
	err      int32
	lines    [2]line // a line for each subset, or the shared and the lone channels
	accuracy [2]*precision
}

type bc7Encoder struct {
	block    *Block
	whole    cloud
	alphaErr int32 // of calling the block opaque
	best     choice
}

var Tune = [8]float32{2, 3, 0.02, 1, 8, 1.3}

// EncodeBC7 writes 16 bytes. It tries every mode but the two with three subsets,
// which seldom win.
func EncodeBC7(dst []byte, block *Block) {
	e := bc7Encoder{block: block}
	var differing, anyBits lanes
	for _, t := range block {
		texel := toLanes(t[0], t[1], t[2], t[3])
		e.whole.add(texel)
		differing, anyBits = differing|(texel^e.whole.texels[0]), anyBits|texel
		e.alphaErr += squares[int(t[3])+1]
	}
	if differing == 0 {
		e.best = solidChoice(block[0])
		e.best.write(dst)
		return
	}
	e.whole.measure()
	switch {
	case e.alphaErr == 0:
		e.trySingle(mode6Opaque)
	case anyBits&alphaLane == 0:
		e.trySingle(mode6Clear)
	default:
		e.trySingle(mode6)
	}
	if e.best.err > 0 {
		e.trySeparate()
	}
	if e.best.err > int32(Tune[4]) {
		e.tryPartitions(anyBits&alphaLane == 0)
	}
	e.best.write(dst)
}

// solidEnds holds the mode 5 endpoints whose index 1 gives each value exactly.
var solidEnds = func() (table [256][2]uint8) {
	for code := range lanes(128) {
		for other := code - min(code, 2); other <= min(code+2, 127); other++ {
			e0, e1 := widen(code, 7)&0xff, widen(other, 7)&0xff
			table[(43*e0+21*e1+32)>>6] = [2]uint8{uint8(e0), uint8(e1)}
		}
	}
	return table
}()

func solidChoice(t [4]uint8) choice {
	c := choice{mode: 5, accuracy: [2]*precision{separateModes[2].shared, separateModes[2].alone}}
	for end := range 2 {
		c.lines[0].ends[end] = toLanes(solidEnds[t[0]][end], solidEnds[t[1]][end], solidEnds[t[2]][end], 0)
		c.lines[1].ends[end] = lanes(t[3])
	}
	for i := range c.lines[0].indices {
		c.lines[0].indices[i] = 1
	}
	return c
}

func (e *bc7Encoder) trySingle(p *precision) {
	l := &e.best.lines[0]
	l.fit(&e.whole, p, allLanes)
	if l.err > 0 {
		l.improve(&e.whole, p, allLanes)
	}
	e.best.mode, e.best.accuracy[0], e.best.err = 6, p, l.err
}

// promising reports whether a first fit is near enough to the best to be worth improving.
func (e *bc7Encoder) promising(err int32) bool { return float32(err) < Tune[5]*float32(e.best.err) }

// rotations holds, for each, the channel that is alone and a mask of the others.
var rotations = [4]struct {
	channel int
	others  vec
}{{3, vec{1, 1, 1, 0}}, {0, vec{0, 1, 1, 1}}, {1, vec{1, 0, 1, 1}}, {2, vec{1, 1, 0, 1}}}

// trySeparate tries modes 4 and 5 on the channels that leave the others straightest.
func (e *bc7Encoder) trySeparate() {
	var (
		axes     [4]vec
		offLines [4]float32
	)
	for r := range rotations {
		s := e.whole.scatter.without(rotations[r].others)
		axis, spread := s.principal()
		axes[r], offLines[r] = axis, s.trace()-spread+spread*0.01
	}
	for range int(Tune[0]) {
		r := 0
		for other := range offLines {
			if offLines[other] < offLines[r] {
				r = other
			}
		}
		if offLines[r] >= float32(e.best.err) {
			return
		}
		e.tryRotation(r, axes[r])
		offLines[r] = math.MaxFloat32
	}
}

func (e *bc7Encoder) tryRotation(rotation int, axis vec) {
	others, used := rotations[rotation].others, allLanes&^(lanes(0xff)<<aloneLane[rotation])
	c := cloud{n: 16, mean: e.whole.mean.masked(others), axis: axis}
	var values [16]uint8
	for t := range values {
		values[t] = e.block[t][rotations[rotation].channel&3]
		c.texels[t], c.offsets[t] = e.whole.texels[t]&used, e.whole.offsets[t].masked(others)
	}
	c.project()
	for i := range separateModes {
		m := &separateModes[i]
		var shared, alone line
		if shared.fit(&c, m.shared, used); !e.promising(shared.err) {
			continue
		}
		if alone.fitChannel(&values, m.alone); !e.promising(shared.err + alone.err) {
			continue
		}
		if shared.improve(&c, m.shared, used); shared.err+alone.err < e.best.err {
			e.best = choice{m.mode, uint8(rotation) | m.selector<<2, shared.err + alone.err,
				[2]line{shared, alone}, [2]*precision{m.shared, m.alone}}
		}
	}
}

func (e *bc7Encoder) tryPartitions(transparent bool) {
	var buf [64]uint8
	ranked := buf[:int(Tune[1])]
	rankPartitions(&e.whole, Tune[2], ranked)
	for _, partition := range ranked {
		if e.alphaErr < e.best.err {
			e.tryPartition(partition, colourLanes)
		}
		if e.alphaErr > 0 {
			e.tryPartition(partition, allLanes)
		}
	}
}

func (e *bc7Encoder) tryPartition(partition uint8, used lanes) {
	var subsets [2]cloud
	second := partitions2[partition].second
	for t, texel := range &e.whole.texels {
		subsets[second>>t&1].add(texel & used)
	}
	subsets[0].measure()
	subsets[1].measure()
	if subsets[0].offLine()+subsets[1].offLine() >= float32(e.best.err) {
		return
	}
	if used == allLanes {
		e.trySubsets(choice{mode: 7, variant: partition}, &subsets, mode7, used)
		return
	}
	e.trySubsets(choice{mode: 1, variant: partition, err: e.alphaErr}, &subsets, mode1, used)
	e.trySubsets(choice{mode: 3, variant: partition, err: e.alphaErr}, &subsets, mode3, used)
}

func (e *bc7Encoder) trySubsets(c choice, subsets *[2]cloud, p *precision, used lanes) {
	first, second := &c.lines[0], &c.lines[1]
	if first.fit(&subsets[0], p, used); !e.promising(c.err + first.err) {
		return
	}
	if second.fit(&subsets[1], p, used); !e.promising(c.err + first.err + second.err) {
		return
	}
	first.improve(&subsets[0], p, used)
	second.improve(&subsets[1], p, used)
	if c.err += first.err + second.err; c.err < e.best.err {
		c.accuracy = [2]*precision{p, p}
		e.best = c
	}
}
