package kraken

import "encoding/binary"

func (d *decoder) runLengthArray(dst, src []byte) error {
	switch {
	case len(src) == 0:
		return errRunLength
	case len(src) == 1:
		fill(dst, src[0])
		return nil
	case src[0] == 0:
		return expandRuns(dst, src[1:])
	}
	nested, rest, err := d.array(src, blockSize)
	if err != nil {
		return err
	}
	work, err := d.alloc(len(nested) + len(rest))
	if err != nil {
		return err
	}
	copy(work[copy(work, nested):], rest)
	return expandRuns(dst, work)
}

// expandRuns takes data from the front of work and commands from its back.
// Each command copies some data and then repeats the run value.
func expandRuns(dst, work []byte) error {
	var value uint64 // the run value, in every byte
	front, back, pos := 0, len(work), 0
	for front < back {
		back--
		var copied, repeated int
		switch c := int(work[back]); {
		case c >= 0x30 || c == 0:
			copied, repeated = 15-c&15, c>>4
		case front == back:
			return errRunLength
		case c == 1:
			value = uint64(work[front]) * 0x0101010101010101
			front++
			continue
		default:
			back--
			copied, repeated = longRunCommand(c<<8 | int(work[back]))
		}
		if copied > back-front || copied+repeated > len(dst)-pos {
			return errRunLength
		}
		if copied|repeated < 16 && pos+32 <= len(dst) && front+16 <= len(work) {
			*(*[16]byte)(dst[pos:]) = [16]byte(work[front:])
			run := (*[16]byte)(dst[pos+copied:])
			binary.LittleEndian.PutUint64(run[:], value)
			binary.LittleEndian.PutUint64(run[8:], value)
		} else {
			copy(dst[pos:], work[front:front+copied])
			fill(dst[pos+copied:][:repeated], byte(value))
		}
		front += copied
		pos += copied + repeated
	}
	if pos != len(dst) {
		return errRunLength
	}
	return nil
}

func longRunCommand(v int) (copied, repeated int) {
	switch {
	case v >= 0x1000:
		return v & 63, (v - 0x1000) >> 6
	case v >= 0x900:
		return 0, (v - 0x8FF) * 128
	}
	return (v - 0x1FF) * 64, 0
}
