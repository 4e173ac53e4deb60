package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// adler sums rounds of 32 bytes. It leaves three vectors for Go to add up: the
// bytes, the bytes before each round, and the bytes weighted within their round.
func (a asm) adler() {
	var descending []uint64
	for w := uint64(32); w > 0; w-- {
		descending = append(descending, w)
	}
	weightTable, oneTable := a.table("weights", 1, descending...), a.table("ones", 2, slices.Repeat([]uint64{1}, 16)...)
	a.function("sumRounds", "func(sums *[96]byte, src []byte)")
	weights, ones := a.vector(weightTable), a.vector(oneTable)
	zero, total, before, weighted := a.YMM(), a.YMM(), a.YMM(), a.YMM()
	for _, v := range []reg.VecVirtual{zero, total, before, weighted} {
		a.VPXOR(v, v, v)
	}
	a.loop(32, func(src operand.Mem) {
		data, products := a.vector(src), a.YMM()
		a.VPADDQ(total, before, before)
		a.VPMADDUBSW(weights, data, products)
		a.VPMADDWD(ones, products, products)
		a.VPADDD(products, weighted, weighted)
		a.VPSADBW(zero, data, data)
		a.VPADDQ(data, total, total)
	})
	sums := operand.Mem{Base: a.Load(a.Param("sums"), a.GP64())}
	for i, v := range []reg.VecVirtual{total, before, weighted} {
		a.VMOVDQU(v, sums.Offset(32*i))
	}
	a.leave()
}
