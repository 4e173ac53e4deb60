//go:build !noasm

package kraken

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . ../hurry_amd64.s

// Each hurry method does in assembly as much of a loop as is clear of the ends
// of its buffers. The portable loop takes over from the state that it leaves.

var useAssembly = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// safeRounds returns how often a stream at bit pos of src can load 8 bytes and
// then advance by up to step bytes.
func safeRounds(src []byte, pos uint, step int) int {
	return (len(src) - wholeBytes(pos) - 8 + step) / step
}

const (
	// fiveSymbols is the most bytes that five Huffman or tANS symbols take.
	fiveSymbols = 7
	tansRound   = 2 * tansStates
)

func (g *huffmanGroup) rounds() int {
	return min(len(g.dst)/huffmanRound, safeRounds(g.src, max(g.a, g.b, g.c), fiveSymbols))
}

func (g *huffmanGroup) hurry(t *huffmanTable) {
	for rounds := g.rounds(); useAssembly && rounds > 0; rounds = g.rounds() {
		huffman3(t, rounds, g)
		g.dst = g.dst[rounds*huffmanRound:]
	}
}

// hurryWith decodes two groups at once, which hides the latency of their look-ups.
func (g *huffmanGroup) hurryWith(other *huffmanGroup, t *huffmanTable) {
	for useAssembly {
		rounds := min(g.rounds(), other.rounds())
		if rounds <= 0 {
			return
		}
		huffman6(t, rounds, g, other)
		g.dst, other.dst = g.dst[rounds*huffmanRound:], other.dst[rounds*huffmanRound:]
	}
}

func (r *tansRun) hurry(t *tansTable) {
	for useAssembly {
		rounds := min(len(r.dst)/tansRound, safeRounds(r.src, max(r.front, r.back), fiveSymbols))
		if rounds <= 0 {
			return
		}
		tans(t, rounds, r)
		r.dst = r.dst[rounds*tansRound:]
	}
}

func (r *distanceRun) hurry(readers *[2]bitReader) {
	const mostBytes = 4
	for useAssembly {
		pairs := min((len(r.dst)-r.done)/2, safeRounds(readers[0].src, max(readers[0].pos, readers[1].pos), mostBytes))
		if pairs <= 0 {
			return
		}
		distancePairs(r, pairs, &readers[0], &readers[1])
		r.done += 2 * pairs
	}
}

// progress is what a command loop took from its lists. That can be more than
// they hold: see decoder.
type progress struct {
	commands, literals, distances int
	lengths, backLengths          int
	badDistance                   bool
}

func (p *progress) takeFrom(distances, lengths *[]uint32) error {
	switch {
	case p.distances > len(*distances) || p.lengths+p.backLengths > len(*lengths):
		return errCommands
	case p.badDistance:
		return errDistance
	}
	*distances, *lengths = (*distances)[p.distances:], (*lengths)[p.lengths:len(*lengths)-p.backLengths]
	return nil
}

func (r *krakenRun) hurry() error {
	if !useAssembly || len(r.commands) == 0 {
		return nil
	}
	var took progress
	krakenCommands(r, &took)
	if took.literals > len(r.literals) {
		return errCommands
	}
	r.commands, r.literals = r.commands[took.commands:], r.literals[took.literals:]
	return took.takeFrom(&r.distances, &r.lengths)
}

func (r *leviathanRun) hurry() error {
	if !useAssembly || r.commandsLeft == 0 {
		return nil
	}
	var took progress
	leviathanCommands(r, &took)
	return took.takeFrom(&r.distances, &r.lengths)
}

//go:noescape
func huffman3(table *huffmanTable, rounds int, first *huffmanGroup)

//go:noescape
func huffman6(table *huffmanTable, rounds int, first, second *huffmanGroup)

//go:noescape
func tans(table *tansTable, rounds int, run *tansRun)

//go:noescape
func distancePairs(run *distanceRun, pairs int, front, back *bitReader)

//go:noescape
func krakenCommands(run *krakenRun, took *progress)

//go:noescape
func leviathanCommands(run *leviathanRun, took *progress)
