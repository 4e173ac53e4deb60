package kraken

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
	for len(dst) > 0 {
		wordA, wordB, wordC := lowFront(src, a), lowBack(src, b), lowFront(src, c)
		if len(dst) < 3 {
			dst[0], _, a = t.next(wordA, a)
			if len(dst) == 2 {
				dst[1], _, b = t.next(wordB, b)
			}
			break
		}
		for round := 0; round < 5 && len(dst) >= 3; round++ {
			dst[0], wordA, a = t.next(wordA, a)
			dst[1], wordB, b = t.next(wordB, b)
			dst[2], wordC, c = t.next(wordC, c)
			dst = dst[3:]
		}
	}
	return wholeBytes(a) == g.sizeA && wholeBytes(b)+wholeBytes(c) == len(src)
}

// next decodes the symbol that word starts with, and advances word and pos.
func (t *huffmanTable) next(word uint64, pos uint) (byte, uint64, uint) {
	entry := t[word%huffmanSize]
	return byte(entry >> 8), word >> (entry & 63), pos + uint(entry&63)
}
