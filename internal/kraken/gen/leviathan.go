package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// leviathan runs the commands of a leviathanRun, of which there is at least
// one. Where literals needs a distance of 8, it stops after a closer match.
func (a *asm) leviathan(name string, literals func(*commandLoop), needsDistance8 bool) {
	a.function(name, "run, took")
	run := a.param("run")
	of := func(name string) operand.Mem { return field(run, "leviathanRun_"+name) }
	l := a.commandLoop(of("out"), of("pos"))
	l.run, l.literal, l.distance = run, a.load(of("literals+listSet_data")), a.GP64()
	distances := a.load(of("distances"))
	front, back := a.load(of("lengths")), a.sliceEnd(of("lengths"), 4)
	lengthsEnd := a.spill(back)
	permutations := a.spill(a.address(a.moveToFront))
	recent := a.YMM()
	a.VMOVDQU(of("recent"), recent)
	a.VMOVD(recent.AsX(), l.distance.As32())

	a.Label("command")
	command, list := a.GP64(), l.position()
	a.ANDQ(of("commands+listSet_mask"), list)
	next := of("commands+listSet_next").Idx(list, 8)
	a.MOVQ(next, command)
	a.ADDQ(of("commands+listSet_data"), command)
	a.MOVBQZX(at(command, 0), command)
	a.MOVL(command.As32(), l.count.As32())
	a.SHRL(imm(3), l.count.As32())
	a.ANDL(imm(3), l.count.As32())
	a.MOVL(command.As32(), l.length.As32())
	a.ANDL(imm(7), l.length.As32())
	a.ADDL(imm(2), l.length.As32())
	frontBefore, backBefore := a.spill(front), a.spill(back)
	l.takeLength(l.count, front, 3, 0, 4)
	l.takeLength(l.length, back, 9, 6, -4)
	a.CMPQ(front, back)
	a.JA(to("noRoom"))
	l.checkRoom("noRoom")
	a.INCQ(next)
	literals(l)

	// The last lane takes the next new distance, in case the command picks it.
	other := a.YMM()
	a.VPBROADCASTD(at(distances, 0), other)
	a.VPBLENDD(imm(0x80), other, recent, recent)
	a.ANDL(imm32(7<<5), command.As32())
	a.CMPL(command.As32(), imm32(7<<5))
	a.CMOVQEQ(a.address(at(distances, 4)), distances)
	a.ADDQ(permutations, command)
	a.VMOVDQU(at(command, 0), other)
	a.VPERMD(recent, other, recent)
	a.VMOVD(recent.AsX(), l.distance.As32())

	from := l.checkedSource()
	a.CMPQ(l.distance, imm(8))
	a.JB(to("closeMatch"))
	l.match(from)
	a.DECQ(of("commandsLeft"))
	a.JNZ(to("command"))
	l.rarely("noRoom", func() {
		a.MOVQ(frontBefore, front)
		a.MOVQ(backBefore, back)
		a.JMP(to("done"))
	})
	l.rarely("closeMatch", func() { l.closeMatch(from, needsDistance8) })

	a.Label("done")
	a.VMOVDQU(recent, of("recent"))
	// Whatever came from the first list of literals moved its pointer.
	a.SUBQ(of("literals+listSet_data"), l.literal)
	a.ADDQ(l.literal, of("literals+listSet_next"))
	l.report("distances", distances, of("distances"), 2)
	l.report("lengths", front, of("lengths"), 2)
	l.report("backLengths", lengthsEnd, back, 2)
	l.finish(of("pos"))
}

func (l *commandLoop) position() reg.GPVirtual {
	pos := l.load(l.out)
	l.SUBQ(l.start, pos)
	return pos
}

// closeMatch copies byte by byte.
func (l *commandLoop) closeMatch(from reg.Register, thenStop bool) {
	then := "matchDone"
	if thenStop {
		then = "stop"
	}
	l.repeat("match1", 0, imm(1), l.length, then, func(i reg.Register) {
		value := l.GP32()
		l.MOVBLZX(indexed(from, i, 1), value)
		l.MOVB(value.As8(), indexed(l.out, i, 1))
	})
	if thenStop {
		l.Label("stop")
		l.ADDQ(l.length, l.out)
		l.DECQ(field(l.run, "leviathanRun_commandsLeft"))
		l.JMP(to("done"))
	}
}

func (l *commandLoop) nextLiterals() operand.Mem {
	return field(l.run, "leviathanRun_literals+listSet_next")
}

// firstApartLiterals always writes a first literal, but moves past it only if there is one.
func (l *commandLoop) firstApartLiterals() {
	next := l.nextLiterals().Offset(8)
	value := l.load(next)
	l.ADDQ(field(l.run, "leviathanRun_literals+listSet_data"), value)
	l.MOVBQZX(at(value, 0), value)
	l.ADDB(at(l.source(), 0), value.As8())
	l.MOVB(value.As8(), at(l.out, 0))
	l.XORL(value.As32(), value.As32())
	l.TESTL(l.count.As32(), l.count.As32())
	l.SETNE(value.As8())
	l.ADDQ(value, next)
	l.ADDQ(value, l.out)
	l.SUBQ(value, l.count)
	l.deltaLiterals()
}

// eachLiteral writes the literals one by one. list names the list of the first;
// step gets each one, and completes it and names the next list.
func (l *commandLoop) eachLiteral(list reg.GPVirtual, step func(value reg.GPVirtual)) {
	l.TESTL(l.count.As32(), l.count.As32())
	l.JZ(to("literalsDone"))
	l.Label("literal")
	next := l.nextLiterals().Idx(list, 8)
	value := l.load(next)
	l.INCQ(next)
	l.MOVBQZX(indexed(l.literal, value, 1), value)
	step(value)
	l.MOVB(value.As8(), at(l.out, 0))
	l.INCQ(l.out)
	l.DECL(l.count.As32())
	l.JNZ(to("literal"))
	l.Label("literalsDone")
}

func (l *commandLoop) literalsByPrevious() {
	list := l.GP64()
	l.MOVBQZX(at(l.out, -1), list)
	l.SHRL(imm(4), list.As32())
	l.eachLiteral(list, func(value reg.GPVirtual) {
		l.MOVL(value.As32(), list.As32())
		l.SHRL(imm(4), list.As32())
	})
}

func (l *commandLoop) literalsByOffset() {
	mask, list := field(l.run, "leviathanRun_literals+listSet_mask"), l.position()
	l.ANDQ(mask, list)
	l.eachLiteral(list, func(value reg.GPVirtual) {
		l.ADDB(at(l.source(), 0), value.As8())
		l.INCQ(list)
		l.ANDQ(mask, list)
	})
}
