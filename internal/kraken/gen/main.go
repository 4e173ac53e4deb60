// Command gen writes package kraken's assembly. It is a module of its own, so
// that xfmount does not depend on avo.
package main

import (
	"log"
	"os"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen OUTPUT")
	}
	text, err := generate()
	if err == nil {
		err = os.WriteFile(os.Args[1], text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate() ([]byte, error) {
	a := &asm{Context: build.NewContext()}
	a.ConstraintExpr("!noasm")
	a.tables()
	a.huffman("huffman3", "first")
	a.huffman("huffman6", "first", "second")
	a.tans()
	a.distancePairs()
	a.krakenCommands()
	a.leviathanCommands()

	file, err := a.Result()
	if err != nil {
		return nil, err
	}
	file.Includes = append(file.Includes, "go_asm.h")
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: "go generate"}).Print(file)
}

type asm struct {
	*build.Context
	patternSteps, moveToFront operand.Mem
}

// function starts a function whose parameters are all words.
func (a *asm) function(name, parameters string) {
	a.Function(name)
	a.Attributes(attr.NOSPLIT)
	a.SignatureExpr("func(" + parameters + " uintptr)")
}

func (a *asm) param(name string) reg.GPVirtual {
	r := a.GP64()
	a.Load(a.Param(name), r)
	return r
}

func (a *asm) load(from operand.Op) reg.GPVirtual {
	r := a.GP64()
	a.MOVQ(from, r)
	return r
}

func (a *asm) address(m operand.Mem) reg.GPVirtual {
	r := a.GP64()
	a.LEAQ(m, r)
	return r
}

// spill keeps a value on the stack, to spare a register.
func (a *asm) spill(r reg.Register) operand.Mem {
	slot := a.AllocLocal(8)
	a.MOVQ(r, slot)
	return slot
}

// sliceEnd returns the address after the elements of a slice.
func (a *asm) sliceEnd(slice operand.Mem, elementSize uint8) reg.GPVirtual {
	return a.address(indexed(a.load(slice), a.load(slice.Offset(8)), elementSize))
}

// field addresses a struct's field by its name in go_asm.h, so that the
// assembly follows any change of layout.
func field(base reg.Register, name string) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: name}, Base: base}
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}

func imm(v uint64) operand.Op    { return operand.Imm(v) }
func imm32(v int) operand.Op     { return operand.U32(v) }
func to(label string) operand.Op { return operand.LabelRef(label) }
