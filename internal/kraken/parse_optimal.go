package kraken

import (
	"math"
	"slices"
)

const (
	optimalPasses = 2
	// A match of this length is taken without a look at what it covers.
	decisiveMatch = 128

	// Prices are coarser than costs, so that a chunk's fit in 32 bits.
	priceShift = 6
	bitPrice   = 1 << priceShift
)

// prices says what each byte of a list costs.
type prices [256]int32

func (p *prices) learn(list []byte) {
	var counts histogram
	counts.count(list)
	// An unseen byte counts as half a one.
	total := logCost(uint32(2*len(list) + 128))
	for i, count := range counts {
		p[i] = int32(total-logCost(2*count+1)) >> (costShift - priceShift)
	}
}

// A node is the cheapest known way to a position.
type node struct {
	price    int32
	literals int32 // since the last match
	length   int32 // of the match that ends here, if literals is 0
	recent   recentDistances
}

// An optimalParser finds the cheapest path through a chunk, at the prices
// that an earlier parse of it suggests.
type optimalParser struct {
	matchFinder
	nodes []node

	delta                                      bool
	scale                                      int
	literal, command, length, code, remainders prices
}

func (p *optimalParser) learn(earlier *commandLists) {
	p.delta, p.scale = earlier.mode == modeDelta, earlier.scale
	p.literal.learn(earlier.literals())
	p.command.learn(earlier.commands)
	p.length.learn(earlier.lengths)
	p.code.learn(earlier.codes)
	p.remainders.learn(earlier.remainders)
}

// parse appends the sequences for the chunk src[first:], after findMatches.
func (p *optimalParser) parse(sequences []sequence, src []byte, first int, earlier *commandLists) []sequence {
	p.learn(earlier)
	p.nodes = resize(p.nodes, len(src)-first+1)
	for i := range p.nodes {
		p.nodes[i].price = math.MaxInt32
	}
	p.nodes[0] = node{recent: firstDistances}
	for pos := first; pos < len(src); {
		nodes := p.nodes[pos-first:]
		p.tryLiteral(nodes, src, pos)
		longest := 0
		if pos < len(src)-matchStartMargin {
			longest = p.tryMatches(nodes, src, pos, p.at(pos-first))
		}
		if longest < decisiveMatch {
			longest = 1
		}
		pos += longest
	}
	return p.trace(sequences)
}

func (p *optimalParser) tryLiteral(nodes []node, src []byte, pos int) {
	from, value := &nodes[0], src[pos]
	if p.delta {
		value -= src[pos-int(from.recent[0])]
	}
	price := from.price + p.literal[value] + p.lengthPrice(from.literals+1) - p.lengthPrice(from.literals)
	if price < nodes[1].price {
		nodes[1] = node{price: price, literals: from.literals + 1, recent: from.recent}
	}
}

// tryMatches returns the greatest length that it tried.
func (p *optimalParser) tryMatches(nodes []node, src []byte, pos int, matches []match) int {
	longest := int32(minMatch - 1)
	for _, distance := range nodes[0].recent {
		if length := int32(matchLength(src, pos, int(distance), len(src)-matchEndMargin)); length >= minMatch {
			p.tryLengths(nodes, minMatch, match{length, distance})
			longest = max(longest, length)
		}
	}
	for _, m := range matches {
		if m.length > longest {
			p.tryLengths(nodes, max(longest+1, minNewMatch), m)
			longest = m.length
		}
	}
	return int(longest)
}

// tryLengths tries a match at each length from shortest on.
func (p *optimalParser) tryLengths(nodes []node, shortest int32, m match) {
	from := nodes[0]
	index := from.recent.use(m.distance)
	if index == newDistance {
		from.price += p.distancePrice(m.distance)
	}
	if m.length >= decisiveMatch {
		shortest = m.length
	}
	for length := shortest; length <= m.length; length++ {
		price := from.price + p.command[commandByte(int(from.literals), int(length), index)] + p.lengthPrice(length-longMatchBias)
		if price < nodes[length].price {
			nodes[length] = node{price: price, length: length, recent: from.recent}
		}
	}
}

// lengthPrice is 0 for a value that the command itself holds.
func (p *optimalParser) lengthPrice(length int32) int32 {
	switch length -= lengthBias; {
	case length < 0:
		return 0
	case length < longLength:
		return p.length[length]
	}
	return p.length[longLength] + int32(2*log2(int(length)-longLength+64)-5)*bitPrice
}

func (p *optimalParser) distancePrice(distance int32) int32 {
	code, remainder, _, width := splitDistance(distance, p.scale)
	price := p.code[code] + int32(width)*bitPrice
	if p.scale > 1 {
		price += p.remainders[remainder]
	}
	return price
}

// trace follows the cheapest path back from the end.
func (p *optimalParser) trace(sequences []sequence) []sequence {
	at := int32(len(p.nodes) - 1)
	for at -= p.nodes[at].literals; at > 0; {
		end := p.nodes[at]
		literals := p.nodes[at-end.length].literals
		sequences = append(sequences, sequence{literals, end.length, end.recent[0]})
		at -= end.length + literals
	}
	slices.Reverse(sequences)
	return sequences
}
