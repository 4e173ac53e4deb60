package kraken

import (
	"bytes"
	"errors"
	"fmt"
)

// CheckStrict reports whether stream decodes to raw, and keeps every rule that
// the game's decoder is known or suspected to enforce beyond the format.
func CheckStrict(stream, raw []byte) error {
	got := make([]byte, len(raw))
	if err := Decode(got, stream); err != nil {
		return err
	}
	if !bytes.Equal(got, raw) {
		return errors.New("decodes to other bytes")
	}
	// The stream is sound from here on, so nothing needs a bounds check.
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	for pos := 0; pos < len(raw); pos += blockSize {
		var err error
		if stream, err = d.strictBlock(got[:min(pos+blockSize, len(got))], pos, stream); err != nil {
			return fmt.Errorf("block at %d: %w", pos, err)
		}
	}
	return nil
}

func (d *decoder) strictBlock(out []byte, pos int, src []byte) (rest []byte, err error) {
	switch {
	case (src[0]&blockRestart != 0) != (pos == 0):
		return nil, errors.New("the restart bit is not on the first block alone")
	case src[1] != codecKraken:
		return nil, errors.New("not Kraken without checksums")
	case src[0]&blockStored != 0:
		return src[2+len(out)-pos:], nil
	case u24be(src[2:]) == quantumFill:
		return src[6:], nil
	case u24be(src[2:])+1 >= len(out)-pos:
		return nil, errors.New("the payload is not smaller than its block")
	}
	for src = src[5:]; pos < len(out) && err == nil; pos += chunkSize {
		src, err = d.strictChunk(out[:min(pos+chunkSize, len(out))], pos, src)
	}
	return src, err
}

func (d *decoder) strictChunk(out []byte, pos int, src []byte) ([]byte, error) {
	header, n := u24be(src), len(out)-pos
	size := header & chunkSizeMask
	switch {
	case header&chunkLZ != 0 && size == n:
		return src[3+n:], nil
	case header&chunkLZ == 0 && src[0]>>4 == arrayRaw:
		return nil, errors.New("a whole chunk is a raw array")
	case header&chunkLZ == 0:
		return strictArrays(src, 1)
	case n <= 128:
		return nil, errors.New("an LZ chunk of 128 bytes or fewer")
	}
	body := src[3 : 3+size]
	var run krakenRun
	d.used = 0
	if err := d.openKraken(&run, out, pos, header>>chunkModeShift&15, body); err != nil {
		return nil, err
	}
	l, c, o, k := len(run.literals), len(run.commands), len(run.distances), len(run.lengths)
	if max(l+c+6*o+5*k+max(o, k)+16, 2*l, l+2*c) > min(3*n+32, 389120) {
		return nil, errors.New("too much scratch space")
	}
	return src[3+size:], errors.Join(strictBody(body[run.pos-pos:]), strictMatches(&run))
}

func strictMatches(run *krakenRun) error {
	for _, command := range run.commands {
		literals, length, _ := run.sizes(command)
		start := run.pos + literals
		run.pos = start + length
		switch {
		case start >= len(run.out)-16:
			return errors.New("a match starts in the last 16 bytes")
		case run.pos > len(run.out)-8:
			return errors.New("a match ends in the last 8 bytes")
		case command>>6 == newDistance && length < 3:
			return errors.New("a match of 2 bytes has a new distance")
		}
	}
	for _, distance := range run.distances {
		if distance < 8 || distance >= 1<<30 {
			return fmt.Errorf("a distance of %d", distance)
		}
	}
	return nil
}

func strictBody(src []byte) error {
	src, err := strictArrays(src, 2)
	if err != nil {
		return err
	}
	arrays := 2
	if scale := int(src[0]) - 127; scale > 0 {
		src, arrays = src[1:], 1+min(scale, 2)
	}
	_, err = strictArrays(src, arrays)
	return err
}

func strictArrays(src []byte, count int) ([]byte, error) {
	for range count {
		a, rest, err := splitArray(src)
		switch {
		case err != nil:
		case src[0]&0x80 != 0:
			err = errors.New("a short array header")
		case a.kind != arrayRaw && a.size <= 32:
			err = errors.New("an array of up to 32 bytes is not raw")
		case a.kind == arrayHuffman3 || a.kind == arrayHuffman6:
			var symbols symbolSet
			if new(codeLengths).read(&bitReader{src: a.payload}, &symbols); symbols.count < 2 {
				err = errors.New("a Huffman code of one symbol")
			}
		case a.kind == arrayRunLength && len(a.payload) > 1 && a.payload[0] != 0:
			_, err = strictArrays(a.payload, 1)
		case a.kind == arrayComposite:
			_, err = strictArrays(a.payload[1:], int(a.payload[0]))
		}
		if err != nil {
			return nil, err
		}
		src = rest
	}
	return src, nil
}
