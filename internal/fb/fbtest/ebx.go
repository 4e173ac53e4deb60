package fbtest

import (
	"encoding/binary"
	"math"
	"slices"

	"xfmount/internal/fb"
)

// pack lays values out back to back, little-endian. A string gets its final zero.
func pack(values ...any) (data []byte) {
	for _, value := range values {
		var err error
		switch value := value.(type) {
		case int:
			data = le.AppendUint32(data, uint32(value))
		case string:
			data = append(append(data, value...), 0)
		default:
			if data, err = binary.Append(data, le, value); err != nil {
				panic(err)
			}
		}
	}
	return data
}

func put(data []byte, offset int, values ...any) { copy(data[offset:], pack(values...)) }

func word(code int) uint16      { return uint16(code << 5) }
func arrayWord(code int) uint16 { return word(code) | 4<<1 }

// The types that EBX describes, by index.
const (
	boardType = iota
	assetType
	pointType
	stanceType
	noType = 0xFFFF
)

type ebxField struct {
	name   string
	offset int
	word   uint16
	of     uint16
}

var ebxTypes = []struct {
	name   string
	size   uint16
	fields []ebxField
}{
	boardType: {"Board", 0x130, []ebxField{
		{"Stance", 0x20, word(0x08), stanceType}, {"$", 0, word(0x00), assetType}, {"Odd", 0x24, word(0x08), stanceType},
		{"Pivot", 0x28, word(0x02), pointType}, {"Local", 0x30, word(0x03), noType}, {"Foreign", 0x38, word(0x03), noType},
		{"Nothing", 0x40, word(0x03), noType}, {"Label", 0x48, word(0x06), noType}, {"Empty", 0x68, word(0x09), noType},
		{"Flag", 0x70, word(0x0A), noType}, {"I8", 0x71, word(0x0B), noType}, {"U8", 0x71, word(0x0C), noType},
		{"I16", 0x72, word(0x0D), noType}, {"U16", 0x72, word(0x0E), noType}, {"I32", 0x74, word(0x0F), noType},
		{"U32", 0x74, word(0x10), noType}, {"I64", 0x78, word(0x11), noType}, {"U64", 0x78, word(0x12), noType},
		{"NaN", 0x74, word(0x13), noType}, {"F64", 0x80, word(0x14), noType}, {"Id", 0x88, word(0x15), noType},
		{"Hash", 0x88, word(0x16), noType}, {"Texture", 0xA0, word(0x17), noType}, {"Known", 0xA8, word(0x19), noType},
		{"Unknown", 0xB0, word(0x1C), noType}, {"Primitive", 0xB8, word(0x19), noType}, {"Box", 0xC0, word(0x1A), noType},
		{"BoxedArray", 0xD0, word(0x1A), noType}, {"NoBox", 0xE0, word(0x1A), noType}, {"Path", 0xF0, arrayWord(0x02), pointType},
		{"None", 0xF8, arrayWord(0x13), noType}, {"Unread", 0x100, word(0x01), noType},
	}},
	assetType:  {"Asset", 0x20, []ebxField{{"Name", 24, word(0x07), noType}}},
	pointType:  {"Point", 8, []ebxField{{"X", 0, word(0x13), noType}, {"Y", 4, word(0x13), noType}}},
	stanceType: {"Stance", 4, []ebxField{{"Regular", 0, 0, noType}, {"Goofy", 5, 0, noType}}},
}

// EBX returns a document with a value of every kind. reflection is "RFL2", "REFL", or "" for none.
func EBX(name, reflection string) []byte {
	const board, other, arrays, boxes, strings = 0x10, 0x140, 0x160, 0x1B0, 0x1C0
	const points, bytes = arrays + 0x28, arrays + 0x40
	// The slots are in another order than the types, and the last is not described.
	slots := []fb.GUID{GUID(pointType), GUID(boardType), GUID(99)}
	payload := append(make([]byte, strings), pack(name)...)
	put(payload, 0, GUID(100), uint16(1))
	put(payload, other, uint16(2))
	relative := func(slot, target int) { put(payload, slot, target-slot) }
	relative(board+24, strings)
	put(payload, board+0x20, 5, 7, float32(0.1), float32(-2))
	relative(board+0x30, other)
	put(payload, board+0x38, 1)
	put(payload, board+0x48, "fixed")
	put(payload, board+0x68, -1, 0, true, int8(-2), int16(-3), -1, int64(-5), math.Pi, fb.GUID{0x33, 0x22, 0x11, 0, 0x55, 0x44, 0x77, 0x66, 0x88})
	put(payload, board+0xA0, uint64(0x1122334455667789), 0<<2|2, 0, 2<<2|2, 0, 1<<31|uint32(word(0x13)), 0, 0<<2|2)
	relative(board+0xC8, boxes)
	put(payload, board+0xD0, 1<<31|uint32(arrayWord(0x0C)))
	relative(board+0xD8, boxes+8)
	relative(board+0xF0, points)
	relative(board+0xF8, arrays+16)
	put(payload, points-4, 2, []float32{1, 2, 3, 4})
	put(payload, bytes-4, 3, []byte{7, 8, 9})
	put(payload, boxes, []float32{5, 6})
	relative(boxes+8, bytes) // backwards

	fixups := pack(GUID(101), len(slots), slots, 2, 1000+pointType, 1000+boardType, 1, 2, board, other,
		3, board+24, board+0x30, board+0xF0, 1, board+0xA0, 1, GUID(102), GUID(103), 1, board+0x38, 1, board+0xA8, arrays, boxes, strings)
	records := pack(1, 2, points, 2, 0, arrayWord(0x02), uint16(0),
		boxes, 1, 0, word(0x02), uint16(0), boxes+8, 1, 0, arrayWord(0x0C), uint16(noType))
	file := slices.Concat([]byte("RIFF....EBX\x00"),
		riffChunk("EBXD", append(make([]byte, 12), payload...)), riffChunk("EFIX", fixups), riffChunk("EBXX", records))
	if reflection != "" {
		file = append(file, riffChunk(reflection, ebxReflection(reflection == "RFL2"))...)
	}
	put(file, 4, len(file)-8)
	return file
}

func riffChunk(tag string, content []byte) []byte {
	return pack([]byte(tag), len(content), content, make([]byte, len(content)%2))
}

func ebxReflection(keyed bool) []byte {
	var identities, types, fields, keys, text []byte
	name := func(name string) int {
		offset := len(text)
		text = append(text, pack(name)...)
		if !keyed {
			return offset
		}
		keys = append(keys, pack(7777+offset, offset)...)
		return 7777 + offset
	}
	for i, t := range ebxTypes {
		identities = append(identities, pack(GUID(i), 1000+i)...)
		types = append(types, pack(name(t.name), len(fields)/12, uint16(len(t.fields)), uint16(0), t.size, uint16(8))...)
		for _, f := range t.fields {
			fields = append(fields, pack(name(f.name), f.offset, f.word, f.of)...)
		}
	}
	if keyed {
		keys = pack(len(keys)/8, keys)
	}
	return pack(len(ebxTypes), identities, len(ebxTypes), types, len(fields)/12, fields, 0, 0, keys, text)
}
