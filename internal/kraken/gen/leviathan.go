package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// leviathanCommands runs the commands of a leviathanRun, of which there is at
// least one. It stops after a match too close for deltaLiterals to follow.
func (a *asm) leviathanCommands() {
	a.function("leviathanCommands", "run, took")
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
	l.leviathanLiterals()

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
	l.aside("noRoom", func() {
		a.MOVQ(frontBefore, front)
		a.MOVQ(backBefore, back)
		a.JMP(to("done"))
	})
	l.aside("closeMatch", func() { l.closeMatch(from) })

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

// The modes of literals that need naming here.
const (
	modePlain      = 1
	modeFirstApart = 2
	modeByPrevious = 4
)

func (l *commandLoop) ifMode(mode uint64, label string) {
	l.CMPQ(field(l.run, "leviathanRun_mode"), imm(mode))
	l.JEQ(to(label))
}

func (l *commandLoop) leviathanLiterals() {
	l.ifMode(modePlain, "plain")
	l.JB(to("delta"))
	l.ifMode(modeByPrevious, "byPrevious")
	l.ifMode(modeFirstApart, "firstApart")
	l.literalsByOffset()
	l.aside("byPrevious", l.literalsByPrevious)
	l.aside("plain", l.plainLiterals)
	l.Label("firstApart")
	l.firstLiteral()
	l.Label("delta")
	l.deltaLiterals()
	l.Label("literalsPassed")
}

// closeMatch copies byte by byte.
func (l *commandLoop) closeMatch(from reg.Register) {
	l.repeat("match1", 0, imm(1), l.length, "closeMatchDone", func(i reg.Register) {
		value := l.GP32()
		l.MOVBLZX(indexed(from, i, 1), value)
		l.MOVB(value.As8(), indexed(l.out, i, 1))
	})
	l.Label("closeMatchDone")
	l.ifMode(modePlain, "matchDone")
	l.ifMode(modeByPrevious, "matchDone")
	l.ADDQ(l.length, l.out)
	l.DECQ(field(l.run, "leviathanRun_commandsLeft"))
	l.JMP(to("done"))
}

func (l *commandLoop) nextLiterals() operand.Mem {
	return field(l.run, "leviathanRun_literals+listSet_next")
}

// firstLiteral always writes a first literal, but moves past it only if there is one.
func (l *commandLoop) firstLiteral() {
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
}

// eachLiteral writes the literals one by one. list names the list of the first;
// step gets each one, and completes it and names the next list.
func (l *commandLoop) eachLiteral(label string, list reg.GPVirtual, step func(value reg.GPVirtual)) {
	l.TESTL(l.count.As32(), l.count.As32())
	l.JZ(to("literalsPassed"))
	l.Label(label)
	next := l.nextLiterals().Idx(list, 8)
	value := l.load(next)
	l.INCQ(next)
	l.MOVBQZX(indexed(l.literal, value, 1), value)
	step(value)
	l.MOVB(value.As8(), at(l.out, 0))
	l.INCQ(l.out)
	l.DECL(l.count.As32())
	l.JNZ(to(label))
	l.JMP(to("literalsPassed"))
}

func (l *commandLoop) literalsByPrevious() {
	list := l.GP64()
	l.MOVBQZX(at(l.out, -1), list)
	l.SHRL(imm(4), list.As32())
	l.eachLiteral("nextByPrevious", list, func(value reg.GPVirtual) {
		l.MOVL(value.As32(), list.As32())
		l.SHRL(imm(4), list.As32())
	})
}

func (l *commandLoop) literalsByOffset() {
	mask, list := field(l.run, "leviathanRun_literals+listSet_mask"), l.position()
	l.ANDQ(mask, list)
	l.eachLiteral("nextByOffset", list, func(value reg.GPVirtual) {
		l.ADDB(at(l.source(), 0), value.As8())
		l.INCQ(list)
		l.ANDQ(mask, list)
	})
}
