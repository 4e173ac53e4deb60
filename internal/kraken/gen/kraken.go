package main

import "github.com/mmcloughlin/avo/reg"

// krakenCommands runs the commands of a krakenRun, of which there is at least one.
func (a *asm) krakenCommands() {
	a.function("krakenCommands", "run, took")
	run := a.param("run")
	l := a.commandLoop(field(run, "krakenRun_window+window_out"), field(run, "krakenRun_window+window_pos"))
	commandsEnd := a.spill(a.sliceEnd(field(run, "krakenRun_commands"), 1))
	l.literal = a.load(field(run, "krakenRun_window+window_literals"))
	commands := a.load(field(run, "krakenRun_commands"))
	distances := a.load(field(run, "krakenRun_distances"))
	lengths := a.load(field(run, "krakenRun_lengths"))
	var recent [3]reg.GPVirtual
	for i := range recent {
		recent[i] = a.load(field(run, "krakenRun_recent").Offset(8 * i))
	}
	l.distance = recent[0]
	mode := a.GP64()
	a.MOVBQZX(field(run, "krakenRun_window+window_delta"), mode)
	delta := a.spill(mode)

	a.Label("command")
	command := a.GP32()
	a.MOVBLZX(at(commands, 0), command)
	a.MOVL(command, l.count.As32())
	a.ANDL(imm(3), l.count.As32())
	a.MOVL(command, l.length.As32())
	a.SHRL(imm(2), l.length.As32())
	a.ANDL(imm(15), l.length.As32())
	a.ADDL(imm(2), l.length.As32())
	lengthsBefore := a.spill(lengths)
	l.takeLength(l.count, lengths, 3, 0, 4)
	l.takeLength(l.length, lengths, 17, 14, 4)
	l.checkRoom("noRoom")
	a.CMPB(delta, imm(0))
	a.JEQ(to("plain"))
	l.deltaLiterals()
	l.aside("plain", l.plainLiterals)
	a.pickDistance(command, recent, distances)
	l.match(l.checkedSource())
	a.INCQ(commands)
	a.CMPQ(commands, commandsEnd)
	a.JB(to("command"))
	l.aside("noRoom", func() {
		a.MOVQ(lengthsBefore, lengths)
		a.JMP(to("done"))
	})

	a.Label("done")
	run = a.param("run")
	for i, distance := range recent {
		a.MOVQ(distance, field(run, "krakenRun_recent").Offset(8*i))
	}
	l.report("commands", commands, field(run, "krakenRun_commands"), 0)
	l.report("literals", l.literal, field(run, "krakenRun_window+window_literals"), 0)
	l.report("distances", distances, field(run, "krakenRun_distances"), 2)
	l.report("lengths", lengths, field(run, "krakenRun_lengths"), 2)
	l.finish(field(run, "krakenRun_window+window_pos"))
}

// pickDistance moves a distance to the front without a branch: the front one
// is swapped with each of the others, up to the one that the command names.
func (a *asm) pickDistance(command reg.Register, recent [3]reg.GPVirtual, distances reg.Register) {
	for i := 1; i < len(recent); i++ {
		front := a.load(recent[0])
		a.CMPL(command, imm32(i<<6))
		a.CMOVQCC(recent[i], recent[0])
		a.CMOVQCC(front, recent[i])
	}
	a.CMPL(command, imm32(3<<6))
	a.CMOVLCC(at(distances, 0), recent[0].As32())
	a.CMOVQCC(a.address(at(distances, 4)), distances)
}
