package kraken

// compositeArray decodes a row of arrays, or a multi-array with one output.
func (d *decoder) compositeArray(dst, src []byte) (err error) {
	if len(src) < 6 || src[0]&0x7F < 2 {
		return errComposite
	}
	if src[0]&0x80 != 0 {
		var output [1][]byte
		src, err = d.multiArray(output[:], dst, src)
		dst = dst[len(output[0]):]
	} else {
		parts := src[0]
		src = src[1:]
		for ; parts > 0 && err == nil; parts-- {
			var n int
			n, src, err = d.arrayInto(dst, src)
			dst = dst[n:]
		}
	}
	if err == nil && len(dst)+len(src) > 0 {
		return errComposite
	}
	return err
}

// multiArray decodes several outputs that are pieced together from shared
// source arrays. It lays them in dst, one after the other, and returns what
// follows in src.
func (d *decoder) multiArray(outputs [][]byte, dst, src []byte) (rest []byte, err error) {
	if len(src) == 0 || src[0]&0x80 == 0 {
		return nil, errComposite
	}
	count := int(src[0] & 63)
	src = src[1:]
	if count == 0 {
		for i := range outputs {
			var n int
			if n, src, err = d.arrayInto(dst, src); err != nil {
				return nil, err
			}
			outputs[i], dst = dst[:n], dst[n:]
		}
		return src, nil
	}
	var sources [63][]byte
	total := 0
	for i := range count {
		if sources[i], src, err = d.array(src, len(dst)-total); err != nil {
			return nil, err
		}
		total += len(sources[i])
	}
	pieces, rest, err := d.pieceList(src, len(outputs), total)
	if err != nil {
		return nil, err
	}
	return rest, pieces.assemble(outputs, dst[:total], sources[:count])
}

// A pieceList says how many bytes to take from which source, in turn.
type pieceList struct {
	sources []byte // numbered from 1; 0 ends an output
	widths  []byte // of the lengths, in bits
	lengths []byte
	packed  bool // the end of an output has a length too
}

func (d *decoder) pieceList(src []byte, outputs, limit int) (p pieceList, rest []byte, err error) {
	if len(src) < 2 {
		return p, nil, errShort
	}
	p.packed = src[1]&0x80 != 0
	lengthBytes := u16le(src) & 0x3FFF
	if p.sources, src, err = d.array(src[2:], limit); err != nil {
		return p, nil, err
	}
	if len(p.sources) <= outputs {
		return p, nil, errComposite
	}
	if p.packed {
		p.widths, err = d.alloc(len(p.sources))
		for i := range p.widths {
			p.widths[i], p.sources[i] = p.sources[i]>>4, p.sources[i]&15
		}
	} else {
		p.widths, src, err = d.array(src, len(p.sources)-outputs)
	}
	if err != nil {
		return p, nil, err
	}
	if lengthBytes > len(src) {
		return p, nil, errShort
	}
	p.lengths = src[:lengthBytes]
	return p, src[lengthBytes:], nil
}

// assemble fills dst, which is as large as the sources together.
func (p *pieceList) assemble(outputs [][]byte, dst []byte, sources [][]byte) error {
	readers := readerPair(p.lengths)
	var taken, output, start, pos int
	for _, number := range p.sources {
		if output == len(outputs) || int(number) > len(sources) {
			return errComposite
		}
		length := 0
		if number != 0 || p.packed {
			if taken == len(p.widths) || p.widths[taken] > 16 {
				return errComposite
			}
			length = readers[taken&1].top(int(p.widths[taken]))
			taken++
		}
		if number == 0 {
			outputs[output], start = dst[start:pos], pos
			output++
			continue
		}
		source := &sources[number-1]
		if length > len(*source) {
			return errComposite
		}
		pos += copy(dst[pos:], (*source)[:length])
		*source = (*source)[length:]
	}
	overrun := wholeBytes(max(readers[0].pos, readers[1].pos)) > len(p.lengths)
	if output != len(outputs) || pos != len(dst) || overrun {
		return errComposite
	}
	return nil
}
