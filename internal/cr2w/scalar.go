package cr2w

import (
	"encoding/binary"
	"hash/crc32"
	"strings"

	"xfmount/names"
)

var le = binary.LittleEndian

// none is how the empty name is spelled.
const none = "None"

const fixedPointUnit = 1 << 17

// HashText returns the hash under which text of a kind is stored.
func HashText(kind Kind, text string) uint64 {
	switch {
	case text == "" || kind == KindName && text == none:
		return 0
	case kind == KindPath || kind == KindRef:
		return names.Hash(text)
	case kind == KindTweakID:
		return uint64(len(text))<<32 | uint64(crc32.ChecksumIEEE([]byte(text)))
	case kind == KindNodeRef:
		steps := strings.Split(strings.ReplaceAll(text, "#", ""), "/")
		for i := range steps {
			steps[i], _, _ = strings.Cut(steps[i], ";")
		}
		return fnv1a(strings.Join(steps, "/"))
	}
	return fnv1a(text)
}

// fnv1a is FNV-1a 64 as the engine computes it, over signed characters.
func fnv1a(text string) uint64 {
	h := uint64(0xCBF29CE484222325)
	for i := range len(text) {
		h = (h ^ uint64(int8(text[i]))) * 0x100000001B3
	}
	return h
}

// readUint reads a number that fills b.
func readUint(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(le.Uint16(b))
	case 4:
		return uint64(le.Uint32(b))
	}
	return le.Uint64(b)
}

func appendUint(b []byte, n uint64, size int) []byte {
	return le.AppendUint64(b, n)[:len(b)+size]
}

// readVLQ reads a sign-and-magnitude number. Its size is 0 if it is cut short or too long.
func readVLQ(b []byte) (value int64, size int) {
	if len(b) == 0 {
		return 0, 0
	}
	value, size = int64(b[0]&0x3F), 1
	for more := b[0]&0x40 != 0; more; size++ {
		if size == len(b) || size == 5 {
			return 0, 0
		}
		value |= int64(b[size]&0x7F) << (7*size - 1)
		more = b[size]&0x80 != 0
	}
	if b[0]&0x80 != 0 {
		value = -value
	}
	return value, size
}

func appendVLQ(b []byte, value int) []byte {
	var first byte
	if value < 0 {
		first, value = 0x80, -value
	}
	first |= byte(value & 0x3F)
	if value >>= 6; value == 0 {
		return append(b, first)
	}
	return binary.AppendUvarint(append(b, first|0x40), uint64(value))
}
