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
	mode6Opaque, mode6Clear, mode7Clear = mode6.only(1), mode6.only(0), mode7.only(0)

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

// candidate is a mode that may be tried, with a guess at its error.
type candidate struct {
	guess   float32
	mode    uint8
	variant uint8 // the rotation and selector, or which of the splits
}

// split is a block taken apart by a partition.
type split struct {
	partition uint8
	subsets   [2]cloud
}

// effort is how far a search goes.
type effort struct {
	tries      int     // the most candidates that are fitted
	trust      float32 // the weight of the uncertain part of a guess
	splitAbove float32 // the guess for one line above which partitions are looked at
	partitions int     // how many of them become candidates
	misfits    int     // the texels by which one may differ from a cut along an axis
	refits     int
	margin     float32 // how much worse than the best a fit may be, to be refitted
}

var (
	quick    = effort{tries: 2, trust: 1, splitAbove: 32, partitions: 1, misfits: 3, margin: 1}
	thorough = effort{tries: 8, trust: 0.02, partitions: maxSplits, misfits: 8, refits: 2, margin: 1.3}
)

const (
	maxSplits = 3
	// A block gets the thorough search if its error is above edgeError, and its
	// spread more than edgeContrast times that error.
	edgeError, edgeContrast = 256, 12
)

type bc7Encoder struct {
	*effort
	block    *Block
	whole    cloud
	alphaErr int32  // of calling the block opaque
	axes     [4]vec // by rotation, of the channels that share indices
	splits   [maxSplits]split

	candidates [1 + 3*len(rotations) + 2*maxSplits]candidate
	count      int
	best       choice
}

// EncodeBC7 writes 16 bytes. It guesses each mode's error from the shape of the
// block's colours, and tries the modes whose guess beats what it has found so far.
// The two modes with three subsets seldom win, and are left out.
func EncodeBC7(dst []byte, block *Block) {
	if [15][4]uint8(block[1:]) == [15][4]uint8(block[:15]) {
		solid := solidChoice(block[0])
		solid.write(dst)
		return
	}
	e := bc7Encoder{block: block, best: choice{err: math.MaxInt32}}
	for _, t := range block {
		e.whole.add(toLanes(t[0], t[1], t[2], t[3]))
		e.alphaErr += squares[int(t[3])+1]
	}
	e.whole.measure()
	e.search(&quick)
	// A few blocks on edges hold most of a picture's error, and repay a longer
	// search. Noise, whose error is large beside its contrast, does not.
	if err := float32(e.best.err); err > edgeError && e.whole.scatter.trace() > edgeContrast*err {
		e.search(&thorough)
	}
	e.best.write(dst)
}

func (e *bc7Encoder) search(effort *effort) {
	e.effort, e.count = effort, 0
	e.propose(6, 0, e.whole.offLine(), mode6.loss(&e.whole))
	e.proposeSeparate()
	if e.likeliest().guess > effort.splitAbove {
		e.proposeSplits()
	}
	for range effort.tries {
		c := e.likeliest()
		if c.guess >= float32(e.best.err) {
			break
		}
		e.try(*c)
		c.guess = math.MaxFloat32
	}
}

// propose adds a candidate with the error that it is sure to have, and what it is likely to add.
func (e *bc7Encoder) propose(mode, variant uint8, sure, likely float32) {
	e.candidates[e.count] = candidate{sure + likely*e.trust, mode, variant}
	e.count++
}

func (e *bc7Encoder) likeliest() *candidate {
	least := int32(math.MaxInt32)
	for i, c := range e.candidates[:e.count] {
		least = min(least, sortKey(c.guess, i))
	}
	return &e.candidates[least&63]
}

func (e *bc7Encoder) try(c candidate) {
	transparent := e.whole.mean.a == 0
	switch {
	case c.mode == 1:
		e.trySplit(c, mode1, colourLanes)
	case c.mode == 3:
		e.trySplit(c, mode3, colourLanes)
	case c.mode < 6:
		e.trySeparate(c)
	case c.mode == 6 && transparent:
		e.trySingle(mode6Clear)
	case c.mode == 6 && e.alphaErr == 0:
		e.trySingle(mode6Opaque)
	case c.mode == 6:
		e.trySingle(mode6)
	case transparent:
		e.trySplit(c, mode7Clear, allLanes)
	default:
		e.trySplit(c, mode7, allLanes)
	}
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
	var l line
	if l.fit(&e.whole, p, allLanes); !e.promising(l.err) {
		return
	}
	if l.improve(&e.whole, p, allLanes, e.refits); l.err < e.best.err {
		e.best = choice{mode: 6, err: l.err, lines: [2]line{l}, accuracy: [2]*precision{p}}
	}
}

// promising reports whether a first fit is near enough to the best to be worth improving.
func (e *bc7Encoder) promising(err int32) bool {
	return float32(err) < e.margin*float32(e.best.err)
}

// rotations holds, for each, the channel that is alone and a mask of the others.
var rotations = [4]struct {
	channel int
	others  vec
}{{3, vec{1, 1, 1, 0}}, {0, vec{0, 1, 1, 1}}, {1, vec{1, 0, 1, 1}}, {2, vec{1, 1, 0, 1}}}

func (e *bc7Encoder) proposeSeparate() {
	for r := range rotations {
		if r == 0 && e.alphaErr == 0 {
			continue
		}
		s := e.whole.scatter.without(rotations[r].others)
		axis, spread := s.principal()
		e.axes[r] = axis
		off, alone := s.trace()-spread, e.whole.scatter.trace()-s.trace()
		channels := float32(3)
		if e.alphaErr == 0 {
			channels = 2
		}
		for i := range separateModes {
			m := &separateModes[i]
			loss := spread*m.shared.share + channels*m.shared.noise + alone*m.alone.share + min(m.alone.noise, alone)
			e.propose(m.mode, uint8(r)|m.selector<<2, off, loss)
		}
	}
}

func (e *bc7Encoder) trySeparate(k candidate) {
	rotation, m := k.variant&3, &separateModes[2*(k.mode-4)+k.variant>>2]
	others, used := rotations[rotation].others, allLanes&^(lanes(0xff)<<aloneLane[rotation])
	c := cloud{n: 16, mean: e.whole.mean.masked(others), axis: e.axes[rotation]}
	var values [16]uint8
	for t := range values {
		values[t] = e.block[t][rotations[rotation].channel&3]
		c.texels[t], c.offsets[t] = e.whole.texels[t]&used, e.whole.offsets[t].masked(others)
	}
	c.project()
	var shared, alone line
	if shared.fit(&c, m.shared, used); !e.promising(shared.err) {
		return
	}
	if alone.fitChannel(&values, m.alone); !e.promising(shared.err + alone.err) {
		return
	}
	if shared.improve(&c, m.shared, used, e.refits); shared.err+alone.err < e.best.err {
		e.best = choice{k.mode, k.variant, shared.err + alone.err, [2]line{shared, alone}, [2]*precision{m.shared, m.alone}}
	}
}

func (e *bc7Encoder) proposeSplits() {
	ranked := make([]uint8, e.partitions, maxSplits)
	rankPartitions(&e.whole, e.misfits, ranked)
	// A block that is nearly opaque is better served by the modes without alpha.
	used := lanes(allLanes)
	if float32(e.alphaErr) < 3*mode7.noise {
		used = colourLanes
	}
	for i, partition := range ranked {
		s, second := &e.splits[i], partitions2[partition].second
		s.partition, s.subsets[0].n, s.subsets[1].n = partition, 0, 0
		for t, texel := range &e.whole.texels {
			s.subsets[second>>t&1].add(texel & used)
		}
		a, b := &s.subsets[0], &s.subsets[1]
		a.measure()
		b.measure()
		off := a.offLine() + b.offLine()
		if used == allLanes {
			e.propose(7, uint8(i), off, mode7.loss(a)+mode7.loss(b))
			continue
		}
		e.propose(1, uint8(i), off+float32(e.alphaErr), mode1.loss(a)+mode1.loss(b))
		e.propose(3, uint8(i), off+float32(e.alphaErr), mode3.loss(a)+mode3.loss(b))
	}
}

func (e *bc7Encoder) trySplit(k candidate, p *precision, used lanes) {
	s := &e.splits[k.variant]
	c := choice{mode: k.mode, variant: s.partition, accuracy: [2]*precision{p, p}}
	if used != allLanes {
		c.err = e.alphaErr
	}
	first, second := &c.lines[0], &c.lines[1]
	first.fit(&s.subsets[0], p, used)
	if second.fit(&s.subsets[1], p, used); !e.promising(c.err + first.err + second.err) {
		return
	}
	first.improve(&s.subsets[0], p, used, e.refits)
	second.improve(&s.subsets[1], p, used, e.refits)
	if c.err += first.err + second.err; c.err < e.best.err {
		e.best = c
	}
}
