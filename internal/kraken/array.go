package kraken

// An arrayHeader is an array that is located but not yet decoded.
type arrayHeader struct {
	kind    int
	size    int // when decoded
	payload []byte
}

// splitArray parses the array that src starts with and returns what follows it.
func splitArray(src []byte) (a arrayHeader, rest []byte, err error) {
	if len(src) < 2 {
		return a, nil, errShort
	}
	a.kind = int(src[0] >> 4 & 7)
	short := src[0]&0x80 != 0
	var header, stored int
	switch {
	case a.kind == arrayRaw && short:
		header, stored = 2, int(src[0]&15)<<8|int(src[1])
		a.size = stored
	case len(src) < 3:
		return a, nil, errShort
	case a.kind == arrayRaw:
		header, stored = 3, u24be(src)
		a.size = stored
	case short:
		header, stored = 3, u24be(src)&0x3FF
		a.size = stored + u24be(src)>>10&0x3FF + 1
	case len(src) < 5:
		return a, nil, errShort
	default:
		header, stored = 5, u24be(src[2:])&sizeMask
		a.size = u24be(src)>>2&sizeMask + 1
	}
	if a.kind > arrayComposite || stored > sizeMask || a.kind != arrayRaw && stored >= a.size {
		return a, nil, errArray
	}
	if stored > len(src)-header {
		return a, nil, errShort
	}
	a.payload = src[header : header+stored]
	return a, src[header+stored:], nil
}

// array decodes an array of at most limit bytes into scratch memory.
func (d *decoder) array(src []byte, limit int) (data, rest []byte, err error) {
	a, rest, err := splitArray(src)
	if err != nil {
		return nil, nil, err
	}
	if a.size > limit {
		return nil, nil, errArray
	}
	if data, err = d.alloc(a.size); err != nil {
		return nil, nil, err
	}
	return data, rest, d.expand(data, a)
}

// arrayInto decodes an array to the start of dst and returns its size.
func (d *decoder) arrayInto(dst, src []byte) (n int, rest []byte, err error) {
	a, rest, err := splitArray(src)
	if err != nil {
		return 0, nil, err
	}
	if a.size > len(dst) {
		return 0, nil, errArray
	}
	return a.size, rest, d.expand(dst[:a.size], a)
}

func (d *decoder) expand(dst []byte, a arrayHeader) (err error) {
	if d.depth == maxNesting {
		return errNesting
	}
	d.depth++
	switch a.kind {
	case arrayRaw:
		copy(dst, a.payload)
	case arrayTANS:
		err = d.tansArray(dst, a.payload)
	case arrayHuffman3, arrayHuffman6:
		err = d.huffmanArray(dst, a.payload, a.kind)
	case arrayRunLength:
		err = d.runLengthArray(dst, a.payload)
	case arrayComposite:
		err = d.compositeArray(dst, a.payload)
	}
	d.depth--
	return err
}
