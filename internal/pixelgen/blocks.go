package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// halves is a block's texels: rows 0 and 1, then rows 2 and 3.
type halves [2]reg.VecVirtual

// blocks writes the decoders. Each builds a block's palette in a vector, and looks
// up eight texels at once with a permutation.
type blocks struct {
	asm
	scalarRules, scalarShifts                 operand.Mem
	fieldTops, fieldWidths, colourShifts      operand.Mem
	firstWeights, secondWeights, colourScales operand.Mem
	opaque                                    operand.Mem
}

const scalarRuleSize = 48

func (a asm) blockDecoders() {
	eachEntry := func(r, g, b uint64) []uint64 { return slices.Repeat([]uint64{r, g, b, 0}, 4) }
	// The sums of thirds are tripled or doubled, so that one rounded multiplication widens them exactly.
	thirds := func(weights ...uint64) (out []uint64) {
		for _, w := range weights {
			out = append(out, 3*w, 2*w, 3*w, 0)
		}
		return out
	}
	b := blocks{
		asm: a,
		// For the palette of eight and then that of six: pairs of weights, what rounds, and the reciprocal.
		scalarRules: a.table("scalarRules", 2, slices.Concat(
			[]uint64{0x007, 0x700, 0x106, 0x205, 0x304, 0x403, 0x502, 0x601}, slices.Repeat([]uint64{3}, 8), slices.Repeat([]uint64{9363}, 8),
			[]uint64{0x005, 0x500, 0x104, 0x203, 0x302, 0x401, 0, 0}, []uint64{2, 2, 2, 2, 2, 2, 0, 5 * 255}, slices.Repeat([]uint64{13108}, 8))...),
		scalarShifts:  a.table("scalarShifts", 4, 0, 3, 6, 9, 12, 15, 18, 21, 8, 11, 14, 17, 20, 23, 26, 29),
		fieldTops:     a.table("fieldTops", 2, eachEntry(1, 1<<5, 1<<11)...),
		fieldWidths:   a.table("fieldWidths", 2, eachEntry(1<<5, 1<<6, 1<<5)...),
		colourShifts:  a.table("colourShifts", 4, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30),
		firstWeights:  a.table("firstWeights", 2, thirds(3, 0, 2, 1)...),
		secondWeights: a.table("secondWeights", 2, thirds(0, 3, 1, 2)...),
		colourScales:  a.table("colourScales", 2, eachEntry(29949, 22105, 29949)...),
		opaque:        a.table("opaque", 4, slices.Repeat([]uint64{0xff << 24}, 8)...),
	}
	b.decoder("decodeBC1AVX2", 8, func(src operand.Mem) halves {
		palette := b.colourPalette(src)
		b.VPOR(b.opaque, palette, palette)
		b.threeColours(src, palette)
		return b.colourTexels(src, palette)
	})
	b.decoder("decodeBC3AVX2", 16, func(src operand.Mem) halves {
		alphas := b.scalarPalette(src)
		b.VPSLLD(operand.U8(24), alphas, alphas)
		return b.join(b.scalarTexels(src, alphas), b.colourTexels(src.Offset(8), b.colourPalette(src.Offset(8))))
	})
	b.decoder("decodeBC5AVX2", 16, func(src operand.Mem) halves {
		reds, greens := b.scalarPalette(src), b.scalarPalette(src.Offset(8))
		b.VPOR(b.opaque, reds, reds)
		b.VPSLLD(operand.U8(8), greens, greens)
		return b.join(b.scalarTexels(src, reds), b.scalarTexels(src.Offset(8), greens))
	})
}

func (b blocks) decoder(name string, blockBytes int, decode func(src operand.Mem) halves) {
	const sliceSize = 24
	b.function(name, "func(dst *[4][]byte, src []byte)")
	dst, x := operand.Mem{Base: b.Load(b.Param("dst"), b.GP64())}, b.GP64()
	b.XORQ(x, x)
	var rows [4]operand.Mem
	for y := range rows {
		rows[y] = operand.Mem{Base: b.GP64(), Index: x, Scale: 1}
		b.MOVQ(dst.Offset(y*sliceSize), rows[y].Base)
	}
	b.loop(blockBytes, func(src operand.Mem) {
		for i, half := range decode(src) {
			b.VMOVDQU(half.AsX(), rows[2*i])
			b.VEXTRACTI128(operand.U8(1), half, rows[2*i+1])
		}
		b.ADDQ(operand.U8(16), x)
	})
	b.leave()
}

func (b blocks) join(x, y halves) halves {
	for i := range x {
		b.VPOR(y[i], x[i], x[i])
	}
	return x
}

// scalarPalette returns the eight values as 32-bit numbers.
func (b blocks) scalarPalette(src operand.Mem) reg.VecVirtual {
	rule, short, e0, palette := b.GP64(), b.GP64(), b.GP64(), b.YMM()
	b.LEAQ(b.scalarRules, rule)
	b.LEAQ(b.scalarRules.Offset(scalarRuleSize), short)
	b.MOVBLZX(src, e0.As32())
	b.CMPB(e0.As8(), src.Offset(1))
	b.CMOVQLS(short, rule)
	words := palette.AsX()
	b.VPBROADCASTW(src, words)
	b.VPMADDUBSW(operand.Mem{Base: rule}, words, words)
	b.VPADDW(operand.Mem{Base: rule, Disp: 16}, words, words)
	b.VPMULHUW(operand.Mem{Base: rule, Disp: 32}, words, words)
	b.VPMOVZXWD(words, palette)
	return palette
}

func (b blocks) scalarTexels(src operand.Mem, palette reg.VecVirtual) (texels halves) {
	for i := range texels {
		texels[i] = b.YMM()
		b.VPBROADCASTD(src.Offset(2+2*i), texels[i])
		b.VPSRLVD(b.scalarShifts.Offset(32*i), texels[i], texels[i])
		b.VPERMD(palette, texels[i], texels[i])
	}
	return texels
}

// colourPalette returns the four colours, with no alpha, in both lanes.
func (b blocks) colourPalette(src operand.Mem) reg.VecVirtual {
	ends := [2]reg.VecVirtual{b.YMM(), b.YMM()}
	for i, weights := range []operand.Mem{b.firstWeights, b.secondWeights} {
		b.VPBROADCASTW(src.Offset(2*i), ends[i])
		b.VPMULLW(b.fieldTops, ends[i], ends[i])
		b.VPMULHUW(b.fieldWidths, ends[i], ends[i])
		b.VPMULLW(weights, ends[i], ends[i])
	}
	palette := ends[0]
	b.VPADDW(ends[1], palette, palette)
	b.VPMULHRSW(b.colourScales, palette, palette)
	b.VPACKUSWB(palette, palette, palette)
	b.VPERMQ(operand.U8(0b10_00_10_00), palette, palette)
	return palette
}

// threeColours replaces the last two colours by the midpoint and a hole, if the endpoints ascend.
func (b blocks) threeColours(src operand.Mem, palette reg.VecVirtual) {
	ends := [2]reg.GPVirtual{b.GP64(), b.GP64()}
	b.MOVWLZX(src, ends[0].As32())
	b.MOVWLZX(src.Offset(2), ends[1].As32())
	b.CMPL(ends[0].As32(), ends[1].As32())
	b.JHI(operand.LabelRef("four"))
	colour := b.GP32()
	b.MOVL(operand.U32(0xff), colour)
	for _, field := range []struct {
		table string
		mask  uint8
		width uint8
	}{{"·midpoints5", 31, 5}, {"·midpoints6", 63, 6}, {"·midpoints5", 31, 5}} { // blue first
		table, row, column := b.GP64(), b.GP64(), b.GP64()
		for i, index := range []reg.GPVirtual{row, column} {
			b.MOVL(ends[i].As32(), index.As32())
			b.ANDL(operand.U8(field.mask), index.As32())
			b.SHRL(operand.U8(field.width), ends[i].As32())
		}
		b.SHLL(operand.U8(6), row.As32())
		b.ADDL(column.As32(), row.As32())
		b.LEAQ(operand.NewDataAddr(operand.Symbol{Name: field.table}, 0), table)
		b.MOVBLZX(operand.Mem{Base: table, Index: row, Scale: 1}, row.As32())
		b.SHLL(operand.U8(8), colour)
		b.ORL(row.As32(), colour)
	}
	last := b.YMM()
	b.VMOVD(colour, last.AsX())
	b.VPBROADCASTQ(last.AsX(), last)
	b.VPBLENDD(operand.U8(0b1100_1100), last, palette, palette)
	b.Label("four")
}

func (b blocks) colourTexels(src operand.Mem, palette reg.VecVirtual) (texels halves) {
	indices := b.YMM()
	b.VPBROADCASTD(src.Offset(4), indices)
	for i := range texels {
		texels[i] = b.YMM()
		b.VPSRLVD(b.colourShifts.Offset(32*i), indices, texels[i])
		b.VPERMILPS(texels[i], palette, texels[i])
	}
	return texels
}
