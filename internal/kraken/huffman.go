package kraken

import "math/bits"

// huffmanRound is the output of one 8-byte load from each of three streams.
const huffmanRound = 3 * 5

func (d *decoder) huffmanArray(dst, src []byte, kind int) error {
	r := bitReader{src: src}
	var lengths codeLengths
	if !lengths.read(&r, &d.symbols) {
		return errHuffman
	}
	data, ok := r.rest()
	symbols := d.symbols.values[:d.symbols.count]
	if ok && len(symbols) == 1 && len(data) == 0 {
		fill(dst, symbols[0])
		return nil
	}
	if !ok || !d.huffman.build(symbols, &lengths) || !d.huffman.decode(dst, data, kind) {
		return errHuffman
	}
	return nil
}

func (t *huffmanTable) decode(dst, data []byte, kind int) bool {
	var first, second huffmanGroup
	if kind == arrayHuffman3 {
		return first.open(dst, data) && first.finish(t)
	}
	if len(data) < 3 || u24le(data) > len(data)-3 {
		return false
	}
	split, half := 3+u24le(data), (len(dst)+1)/2
	if !first.open(dst[:half], data[3:split]) || !second.open(dst[half:], data[split:]) {
		return false
	}
	first.hurryWith(&second, t)
	return first.finish(t) && second.finish(t)
}

// A huffmanGroup is three bit streams that give a byte each in turn: a from
// the front of src, b from its back, and c onwards from the end of a.
type huffmanGroup struct {
	dst     []byte // what is left to decode
	src     []byte
	a, b, c uint // bits from the front, the back and the front
	sizeA   int
}

func (g *huffmanGroup) open(dst, src []byte) bool {
	if len(src) < 2 {
		return false
	}
	g.dst, g.src, g.sizeA = dst, src[2:], u16le(src)
	g.c = 8 * uint(g.sizeA)
	return g.sizeA <= len(g.src)
}

// finish decodes the rest and reports whether that used the streams exactly.
func (g *huffmanGroup) finish(t *huffmanTable) bool {
	g.hurry(t)
	dst, src, a, b, c := g.dst, g.src, g.a, g.b, g.c
	for ; len(dst) >= huffmanRound; dst = dst[huffmanRound:] {
		a += t.five((*[13]byte)(dst), lowFront(src, a))
		b += t.five((*[13]byte)(dst[1:]), lowBack(src, b))
		c += t.five((*[13]byte)(dst[2:]), lowFront(src, c))
	}
	a += t.few(dst, 0, lowFront(src, a))
	b += t.few(dst, 1, lowBack(src, b))
	c += t.few(dst, 2, lowFront(src, c))
	return wholeBytes(a) == g.sizeA && wholeBytes(b)+wholeBytes(c) == len(src)
}

// five decodes a symbol to every third byte of dst and returns the bits used.
func (t *huffmanTable) five(dst *[13]byte, word uint64) uint {
	word |= 1 << 63 // where this ends up tells how far word was shifted
	dst[0], word = t.next(word)
	dst[3], word = t.next(word)
	dst[6], word = t.next(word)
	dst[9], word = t.next(word)
	dst[12], word = t.next(word)
	return uint(bits.LeadingZeros64(word))
}

// few is five for less than a round, from dst[first] on.
func (t *huffmanTable) few(dst []byte, first int, word uint64) uint {
	word |= 1 << 63
	for i := first; i < len(dst); i += 3 {
		dst[i], word = t.next(word)
	}
	return uint(bits.LeadingZeros64(word))
}

// next returns the symbol that word starts with, and the bits after it.
func (t *huffmanTable) next(word uint64) (byte, uint64) {
	entry := t[word%huffmanSize]
	return byte(entry >> 8), word >> (entry & 63)
}
