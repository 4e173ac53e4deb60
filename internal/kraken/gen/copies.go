package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// overshoot is how far a copy may read and write past its end.
const overshoot = 32

func (a *asm) tables() {
	table := func(name string, size int, element func(i int) uint32) operand.Mem {
		a.StaticGlobal(name)
		a.DataAttributes(attr.RODATA | attr.NOPTR)
		for i := range size {
			a.AddDatum(4*i, operand.U32(element(i)))
		}
		return operand.NewDataAddr(operand.NewStaticSymbol(name), 0)
	}
	// For each distance below 32, its largest multiple within 32.
	a.patternSteps = table("patternSteps", 32, func(distance int) uint32 { return uint32(32 - 32%max(distance, 1)) })
	// For each of 8 lanes, the permutation that moves it to the front.
	a.moveToFront = table("moveToFront", 8*8, func(i int) uint32 {
		picked, lane := i/8, i%8
		switch {
		case lane == 0:
			return uint32(picked)
		case lane <= picked:
			return uint32(lane - 1)
		}
		return uint32(lane)
	})
}

// A commandLoop is the part of a loop over LZ commands that the codecs share.
// It stops before the first command that ends within overshoot of the output's end.
type commandLoop struct {
	*asm
	run, out, distance reg.GPVirtual
	literal            reg.GPVirtual // the next one; with several lists, their start
	count, length      reg.GPVirtual // of a command's literals and match
	start, limit       operand.Mem   // of the output
	sidePaths          []func()      // kept out of line
}

func (a *asm) commandLoop(out, pos operand.Mem) *commandLoop {
	l := &commandLoop{asm: a, out: a.load(out), count: a.GP64(), length: a.GP64()}
	l.start = a.spill(l.out)
	a.ADDQ(pos, l.out)
	l.limit = a.spill(a.address(at(a.sliceEnd(out, 1), -overshoot)))
	return l
}

func (l *commandLoop) aside(label string, path func()) {
	l.sidePaths = append(l.sidePaths, func() { l.Label(label); path() })
}

// takeLength replaces value, if it is escape, with the entry at list plus bias,
// and moves list by step.
func (l *commandLoop) takeLength(value, list reg.GPVirtual, escape uint64, bias, step int) {
	long := l.GP64()
	l.MOVL(at(list, min(step, 0)), long.As32())
	if bias != 0 {
		l.ADDL(imm(uint64(bias)), long.As32())
	}
	l.CMPL(value.As32(), imm(escape))
	l.CMOVLEQ(long.As32(), value.As32())
	l.LEAQ(at(list, step), long)
	l.CMOVQEQ(long, list)
}

func (l *commandLoop) checkRoom(otherwise string) {
	end := l.address(indexed(l.out, l.count, 1))
	l.ADDQ(l.length, end)
	l.CMPQ(end, l.limit)
	l.JA(to(otherwise))
}

// source returns the address at the current distance.
func (l *commandLoop) source() reg.GPVirtual {
	from := l.load(l.out)
	l.SUBQ(l.distance, from)
	return from
}

// repeat runs body for offsets from first, by step, while they are below end.
func (l *commandLoop) repeat(label string, first uint32, step operand.Op, end reg.Register, then string, body func(offset reg.Register)) {
	offset := l.GP64()
	l.MOVL(operand.U32(first), offset.As32())
	l.Label(label)
	body(offset)
	l.ADDQ(step, offset)
	l.CMPQ(offset, end)
	l.JB(to(label))
	l.JMP(to(then))
}

func (l *commandLoop) move(from, into operand.Mem, via reg.VecVirtual) {
	l.VMOVDQU(from, via)
	l.VMOVDQU(via, into)
}

func (l *commandLoop) move8(from reg.Register, offset int) {
	l.MOVQ(l.load(at(from, offset)), at(l.out, offset))
}

// plainLiterals ends by joining deltaLiterals.
func (l *commandLoop) plainLiterals() {
	l.move(at(l.literal, 0), at(l.out, 0), l.XMM())
	l.CMPL(l.count.As32(), imm(16))
	l.JBE(to("literalsDone"))
	l.repeat("plain32", 16, imm(32), l.count, "literalsDone", func(i reg.Register) {
		l.move(indexed(l.literal, i, 1), indexed(l.out, i, 1), l.YMM())
	})
}

// deltaLiterals needs a distance of 8 or more.
func (l *commandLoop) deltaLiterals() {
	from := l.source()
	add8 := func(literal, earlier, into operand.Mem) {
		x, y := l.XMM(), l.XMM()
		l.VMOVQ(literal, x)
		l.VMOVQ(earlier, y)
		l.VPADDB(x, y, x)
		l.VMOVQ(x, into)
	}
	add8(at(l.literal, 0), at(from, 0), at(l.out, 0))
	l.CMPL(l.count.As32(), imm(8))
	l.JA(to("longLiterals"))
	l.Label("literalsDone")
	l.ADDQ(l.count, l.out)
	l.ADDQ(l.count, l.literal)
	l.aside("longLiterals", func() {
		l.CMPQ(l.distance, imm(32))
		l.JB(to("nearLiterals"))
		l.repeat("literals32", 8, imm(32), l.count, "literalsDone", func(i reg.Register) {
			y := l.YMM()
			l.VMOVDQU(indexed(l.literal, i, 1), y)
			l.VPADDB(indexed(from, i, 1), y, y)
			l.VMOVDQU(y, indexed(l.out, i, 1))
		})
		l.Label("nearLiterals")
		l.repeat("literals8", 8, imm(8), l.count, "literalsDone", func(i reg.Register) {
			add8(indexed(l.literal, i, 1), indexed(from, i, 1), indexed(l.out, i, 1))
		})
	})
}

// checkedSource is source for a distance that has not been used yet.
func (l *commandLoop) checkedSource() reg.GPVirtual {
	from := l.source()
	l.CMPQ(from, l.start)
	l.JL(to("badDistance"))
	return from
}

// match needs a distance of 8 or more.
func (l *commandLoop) match(from reg.Register) {
	l.move8(from, 0)
	l.move8(from, 8)
	l.CMPL(l.length.As32(), imm(16))
	l.JA(to("longMatch"))
	l.Label("matchDone")
	l.ADDQ(l.length, l.out)
	l.aside("longMatch", func() {
		l.CMPQ(l.distance, imm(32))
		l.JB(to("pattern"))
		l.repeat("match32", 16, imm(32), l.length, "matchDone", func(i reg.Register) {
			l.move(indexed(from, i, 1), indexed(l.out, i, 1), l.YMM())
		})
		// Loads would wait for the stores just before them, so make one
		// vector of the pattern and store that again and again.
		l.Label("pattern")
		l.move8(from, 16)
		l.move8(from, 24)
		l.CMPL(l.length.As32(), imm(32))
		l.JBE(to("matchDone"))
		pattern, step := l.YMM(), l.address(l.patternSteps)
		l.VMOVDQU(at(l.out, 0), pattern)
		l.MOVL(indexed(step, l.distance, 4), step.As32())
		l.repeat("pattern32", 0, step, l.length, "matchDone", func(i reg.Register) {
			l.VMOVDQU(pattern, indexed(l.out, i, 1))
		})
	})
}

// report stores in a field of took how many elements lie between start and now.
func (l *commandLoop) report(name string, now, start operand.Op, sizeShift uint64) {
	n := l.load(now)
	l.SUBQ(start, n)
	if sizeShift != 0 {
		l.SHRQ(imm(sizeShift), n)
	}
	l.MOVQ(n, field(l.param("took"), "progress_"+name))
}

// finish stores the position, returns, and adds the side paths.
func (l *commandLoop) finish(pos operand.Mem) {
	l.SUBQ(l.start, l.out)
	l.MOVQ(l.out, pos)
	l.VZEROUPPER()
	l.RET()
	l.Label("badDistance")
	l.MOVB(imm(1), field(l.param("took"), "progress_badDistance"))
	l.JMP(to("done"))
	for _, path := range l.sidePaths {
		path()
	}
}
