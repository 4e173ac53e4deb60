// Command pixelgen writes the AVX2 loops of packages bcn and pngfile. It is a
// module of its own, so that xfmount does not depend on avo.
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

var packages = map[string]func(asm){"bcn": asm.blockDecoders, "pngfile": asm.adler}

func main() {
	if len(os.Args) != 3 || packages[os.Args[1]] == nil {
		log.Fatal("usage: pixelgen bcn|pngfile OUTPUT")
	}
	if err := generate(packages[os.Args[1]], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generate(functions func(asm), output string) error {
	a := asm{build.NewContext()}
	a.ConstraintExpr("!noasm")
	functions(a)
	file, err := a.Result()
	if err != nil {
		return err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "pixelgen"}).Print(file)
	if err != nil {
		return err
	}
	return os.WriteFile(output, text, 0o644)
}

type asm struct{ *build.Context }

func (a asm) function(name, signature string) {
	a.Function(name)
	a.Attributes(attr.NOSPLIT)
	a.SignatureExpr(signature)
}

// table declares constant data made of numbers of size bytes each.
func (a asm) table(name string, size int, values ...uint64) operand.Mem {
	mem := a.StaticGlobal(name)
	a.DataAttributes(attr.RODATA | attr.NOPTR)
	for ; len(values) > 0; values = values[8/size:] {
		var word uint64
		for i, v := range values[:8/size] {
			word |= v << (8 * size * i)
		}
		a.AppendDatum(operand.U64(word))
	}
	return mem
}

func (a asm) vector(mem operand.Mem) reg.VecVirtual {
	v := a.YMM()
	a.VMOVDQU(mem, v)
	return v
}

// loop runs body until src, which it advances by step, has fewer than step bytes left.
func (a asm) loop(step int, body func(src operand.Mem)) {
	src, left := a.Load(a.Param("src").Base(), a.GP64()), a.Load(a.Param("src").Len(), a.GP64())
	a.Label("loop")
	a.SUBQ(operand.U8(step), left)
	a.JL(operand.LabelRef("done"))
	body(operand.Mem{Base: src})
	a.ADDQ(operand.U8(step), src)
	a.JMP(operand.LabelRef("loop"))
	a.Label("done")
}

func (a asm) leave() {
	a.VZEROUPPER()
	a.RET()
}
