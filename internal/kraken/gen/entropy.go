package main

import (
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A bitStream's cursor is the address of its next 8 bytes, times 8, plus the
// bits of them that are used. Going backward it counts down, so those three
// low bits are inverted.
type bitStream struct {
	cursor   operand.Op
	origin   operand.Mem // the cursor at position 0
	backward bool
}

// openStream returns the stream at bit position pos of the slice src.
func (a *asm) openStream(src, pos operand.Mem, backward bool) bitStream {
	var cursor reg.GPVirtual
	if backward {
		cursor = a.sliceEnd(src, 1)
		a.SHLQ(imm(3), cursor)
		a.SUBQ(imm(8*8-7), cursor)
	} else {
		cursor = a.load(src)
		a.SHLQ(imm(3), cursor)
	}
	s := bitStream{cursor, a.spill(cursor), backward}
	a.advance(s, pos)
	return s
}

func (a *asm) advance(s bitStream, bits operand.Op) {
	if s.backward {
		a.SUBQ(bits, s.cursor)
	} else {
		a.ADDQ(bits, s.cursor)
	}
}

func (a *asm) closeStream(s bitStream, pos operand.Mem) {
	bits := a.load(s.cursor)
	a.SUBQ(s.origin, bits)
	if s.backward {
		a.NEGQ(bits)
	}
	a.MOVQ(bits, pos)
}

// fetch loads 8 bytes and returns how many of their bits are used already.
func (a *asm) fetch(s bitStream, word reg.Register, swap bool) reg.Register {
	used := a.load(s.cursor)
	a.MOVQ(used, word)
	a.SHRQ(imm(3), word)
	a.MOVQ(at(word, 0), word)
	if swap {
		a.BSWAPQ(word)
	}
	if s.backward {
		a.NOTL(used.As32())
	}
	a.ANDL(imm(7), used.As32())
	return used
}

// refill loads the bits of a stream that takes low bits first, under a marker
// bit from which consume tells how many were shifted out.
func (a *asm) refill(s bitStream, word reg.Register) {
	a.SHRXQ(a.fetch(s, word, s.backward), word, word)
	a.BTSQ(imm(63), word)
}

func (a *asm) consume(s bitStream, word reg.Register) {
	a.LZCNTQ(word, word)
	a.advance(s, word)
}

// Only instructions without a REX prefix can store the second byte of a
// register, so table entries and outputs are in these.
var (
	entry   = reg.RAX
	outputs = []reg.GPPhysical{reg.RDI, reg.RSI}
)

var huffmanStreams = []string{"huffmanGroup_a", "huffmanGroup_b", "huffmanGroup_c"}

// huffman decodes rounds of five symbols from each stream of the groups.
func (a *asm) huffman(name string, groups ...string) {
	a.function(name, "table, rounds, "+strings.Join(groups, ", "))
	var streams []bitStream
	var words []reg.Register
	for i, parameter := range groups {
		group := a.param(parameter)
		a.MOVQ(field(group, "huffmanGroup_dst"), outputs[i])
		for j, pos := range huffmanStreams {
			s := a.openStream(field(group, "huffmanGroup_src"), field(group, pos), j == 1)
			if len(groups) > 1 {
				s.cursor = a.spill(s.cursor.(reg.Register))
			}
			streams, words = append(streams, s), append(words, a.GP64())
		}
	}
	table, rounds, notIndex := a.param("table"), a.param("rounds"), a.load(operand.I32(^2047))

	a.Label("round")
	for i, s := range streams {
		a.refill(s, words[i])
	}
	for symbol := range 5 {
		for i, word := range words {
			a.ANDNQ(word, notIndex, entry)
			a.MOVWLZX(indexed(table, entry, 2), entry.As32())
			a.SHRXQ(entry, word, word)
			a.MOVB(entry.As8H(), at(outputs[i/3], 3*symbol+i%3))
		}
	}
	for i, s := range streams {
		a.consume(s, words[i])
	}
	for i := range groups {
		a.ADDQ(imm(15), outputs[i])
	}
	a.DECQ(rounds)
	a.JNZ(to("round"))

	for i, s := range streams {
		a.closeStream(s, field(a.param(groups[i/3]), huffmanStreams[i%3]))
	}
	a.RET()
}

// tans decodes rounds of five symbols from the front and five from the back.
func (a *asm) tans() {
	a.function("tans", "table, rounds, run")
	run, out := a.param("run"), outputs[0]
	a.MOVQ(field(run, "tansRun_dst"), out)
	positions := []string{"tansRun_front", "tansRun_back"}
	var streams []bitStream
	for i, pos := range positions {
		streams = append(streams, a.openStream(field(run, "tansRun_src"), field(run, pos), i == 1))
	}
	var states [5]reg.Register
	for i := range states {
		states[i] = a.load(field(run, "tansRun_states").Offset(8 * i))
	}
	table, rounds := a.param("table"), a.param("rounds")

	a.Label("round")
	for turn, s := range streams {
		word := a.GP64()
		a.refill(s, word)
		for i, state := range states {
			a.MOVL(indexed(table, state, 4), entry.As32())
			a.BZHIQ(entry, word, state)
			a.SHRXQ(entry, word, word)
			a.MOVB(entry.As8H(), at(out, 5*turn+i))
			a.SHRL(imm(16), entry.As32())
			a.ADDQ(entry, state)
		}
		a.consume(s, word)
	}
	a.ADDQ(imm(10), out)
	a.DECQ(rounds)
	a.JNZ(to("round"))

	run = a.param("run")
	for i, state := range states {
		a.MOVQ(state, field(run, "tansRun_states").Offset(8*i))
	}
	for i, s := range streams {
		a.closeStream(s, field(run, positions[i]))
	}
	a.RET()
}

// distancePairs expands a distance from the front and one from the back, pairs times.
func (a *asm) distancePairs() {
	a.function("distancePairs", "run, pairs, front, back")
	readers := []string{"front", "back"}
	var streams []bitStream
	for i, name := range readers {
		reader := a.param(name)
		streams = append(streams, a.openStream(field(reader, "bitReader_src"), field(reader, "bitReader_pos"), i == 1))
	}
	run := a.param("run")
	get := func(name string) reg.GPVirtual { return a.load(field(run, "distanceRun_"+name)) }
	i := get("done")
	end := a.spill(a.address(indexed(i, a.param("pairs"), 2)))
	dst, codes, remainders, table, seen := get("dst"), get("codes"), get("remainders"), get("table"), get("seen")

	a.Label("pair")
	for side, s := range streams {
		value, code, small := a.GP64(), a.GP64(), a.GP64()
		a.SHLXQ(a.fetch(s, value, !s.backward), value, value)
		a.MOVBQZX(indexed(codes, i, 1).Offset(side), code)
		a.LEAQ(indexed(table, code, 8), code)
		a.MOVBQZX(field(code, "distanceCode_width"), small)
		a.advance(s, small)
		a.SHRQ(imm(1), value)
		a.NOTL(small.As32())
		a.SHRXQ(small, value, value)
		a.MOVBQZX(field(code, "distanceCode_shift"), small)
		a.SHLXQ(small, value, value)
		a.MOVL(field(code, "distanceCode_base"), small.As32())
		a.ADDQ(small, value)
		a.IMULQ(field(run, "distanceRun_scale"), value)
		a.MOVBQZX(indexed(remainders, i, 1).Offset(side), small)
		a.ANDQ(field(run, "distanceRun_remainderMask"), small)
		a.ADDQ(small, value)
		a.MOVL(value.As32(), indexed(dst, i, 4).Offset(4*side))
		a.ORQ(value, seen)
		a.SUBQ(field(run, "distanceRun_least"), value)
		a.ORQ(value, seen)
	}
	a.ADDQ(imm(2), i)
	a.CMPQ(i, end)
	a.JB(to("pair"))

	a.MOVQ(seen, field(run, "distanceRun_seen"))
	for i, s := range streams {
		a.closeStream(s, field(a.param(readers[i]), "bitReader_pos"))
	}
	a.RET()
}
