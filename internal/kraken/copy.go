package kraken

import "encoding/binary"

func load32(b []byte, at int) uint32     { return binary.LittleEndian.Uint32(b[at : at+4]) }
func load64(b []byte, at int) uint64     { return binary.LittleEndian.Uint64(b[at : at+8]) }
func store64(b []byte, at int, v uint64) { binary.LittleEndian.PutUint64(b[at:at+8], v) }

const highBits = 0x8080808080808080

// addBytes adds each of the 8 bytes on its own.
func addBytes(a, b uint64) uint64 { return (a&^highBits + b&^highBits) ^ (a^b)&highBits }

// copyMatch repeats length bytes from distance back. It may also change up to
// 16 later bytes of out.
func copyMatch(out []byte, pos, distance, length int) {
	from := pos - distance
	if length <= 16 && distance >= 8 && pos+16 <= len(out) {
		store64(out, pos, load64(out, from))
		store64(out, pos+8, load64(out, from+8))
		return
	}
	end := pos + length
	if length <= 128 && distance >= 8 && end+8 <= len(out) {
		into, earlier := out[pos:end+8], out[from:][:length+8]
		for i := 0; i < length; i += 8 {
			store64(into, i, load64(earlier, i))
		}
		return
	}
	for pos < end {
		pos += copy(out[pos:end], out[from:pos])
	}
}

// addLiterals writes each literal plus the byte at distance before it.
func addLiterals(out []byte, pos, distance int, literals []byte) {
	i := 0
	for ; i+8 <= len(literals) && distance >= 8; i += 8 {
		store64(out, pos+i, addBytes(load64(literals, i), load64(out, pos+i-distance)))
	}
	for ; i < len(literals); i++ {
		out[pos+i] = literals[i] + out[pos+i-distance]
	}
}

// A window is the output of an LZ chunk with one list of literals.
type window struct {
	out      []byte // from the start of the stream to the end of the chunk
	pos      int
	literals []byte // in scratch memory, so there is room after them
	delta    bool
}

// emit writes the next n literals, given the latest match distance.
func (w *window) emit(n, distance int) bool {
	if n > len(w.literals) || n > len(w.out)-w.pos {
		return false
	}
	switch {
	case n <= 8 && w.pos+8 <= len(w.out) && distance >= 8:
		word := load64(w.literals[:8], 0)
		if w.delta {
			word = addBytes(word, load64(w.out, w.pos-distance))
		}
		store64(w.out, w.pos, word)
	case w.delta:
		addLiterals(w.out, w.pos, distance, w.literals[:n])
	default:
		copy(w.out[w.pos:], w.literals[:n])
	}
	w.pos += n
	w.literals = w.literals[n:]
	return true
}

// match writes a match, after checking both its ends.
func (w *window) match(distance, length int) error {
	if distance > w.pos || distance <= 0 {
		return errDistance
	}
	if length > len(w.out)-w.pos {
		return errCommands
	}
	copyMatch(w.out, w.pos, distance, length)
	w.pos += length
	return nil
}
