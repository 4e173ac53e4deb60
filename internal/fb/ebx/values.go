package ebx

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"xfmount/internal/fault"
)

// nested runs write one level deeper.
func (w *writer) nested(write func()) {
	if w.depth++; w.depth > maxDepth {
		w.fail(fault.OverLimitf("the EBX's values are nested more than %d deep", maxDepth))
	} else {
		write()
	}
	w.depth--
}

// writeFields writes the fields of the object at offset, the inherited ones first.
func (w *writer) writeFields(t *typeInfo, offset int64) {
	if !w.spend(1 + len(t.fields)) {
		return
	}
	isBase := func(f field) bool { return f.word.code() == codeBase && !f.word.isArray() }
	for _, f := range t.fields {
		if isBase(f) && f.of != nil {
			w.nested(func() { w.writeFields(f.of, offset) })
		}
	}
	for _, f := range t.fields {
		if !isBase(f) {
			w.text(f.name)
			w.writeValue(f.word, f.of, offset+int64(f.offset))
		}
	}
}

func (w *writer) writeValue(word typeWord, of *typeInfo, offset int64) {
	if w.err != nil {
		return
	}
	w.nested(func() {
		if word.isArray() {
			w.writeArray(word.code(), of, offset)
		} else {
			w.writeOne(word.code(), of, offset)
		}
	})
}

func (w *writer) writeArray(c code, of *typeInfo, slot int64) {
	first := slot + w.displacement(slot)
	count := int64(le.Uint32(w.bytesAt(first-4, 4)))
	size := int64(codes[c].size)
	if c == codeStruct && of != nil {
		size = int64(of.size)
	}
	if count > 0 && first+count*max(size, 1) > int64(len(w.payload)) {
		w.fail(fault.Malformedf("the EBX's array of %d elements at %d runs past its end", count, first))
		return
	}
	w.each(int(count), func(i int) { w.writeOne(c, of, first+int64(i)*size) })
}

func (w *writer) writeOne(c code, of *typeInfo, offset int64) {
	switch c {
	case codeStruct:
		if of == nil {
			w.token(jsontext.Null)
			return
		}
		w.object(func() { w.writeFields(of, offset) })
	case codePointer:
		w.writePointer(offset)
	case codeString, codeFile:
		if displacement := w.displacement(offset); displacement != -1 && displacement != 0 {
			w.text(w.stringAt(offset + displacement))
		} else {
			w.text("")
		}
	case codeEnum:
		w.writeEnum(of, le.Uint32(w.bytesAt(offset, 4)))
	case codeType, codeDelegate:
		w.writeTypeReference(le.Uint32(w.bytesAt(offset, 4)))
	case codeBoxed:
		w.writeBoxed(offset)
	default:
		w.writePrimitive(c, w.bytesAt(offset, codes[c].size))
	}
}

func (w *writer) writePrimitive(c code, data []byte) {
	switch c {
	case codeBool:
		w.token(jsontext.Bool(data[0] != 0))
	case codeInt8:
		w.number(int64(int8(data[0])))
	case codeUint8:
		w.number(int64(data[0]))
	case codeInt16:
		w.number(int64(int16(le.Uint16(data))))
	case codeUint16:
		w.number(int64(le.Uint16(data)))
	case codeInt32:
		w.number(int64(int32(le.Uint32(data))))
	case codeUint32:
		w.number(int64(le.Uint32(data)))
	case codeInt64:
		w.text(strconv.FormatInt(int64(le.Uint64(data)), 10))
	case codeUint64:
		w.text(strconv.FormatUint(le.Uint64(data), 10))
	case codeFloat32:
		w.writeFloat(float64(math.Float32frombits(le.Uint32(data))), uint64(le.Uint32(data)), 32)
	case codeFloat64:
		w.writeFloat(math.Float64frombits(le.Uint64(data)), le.Uint64(data), 64)
	case codeFixedString:
		text, _ := cString(data)
		w.text(text)
	case codeGUID:
		w.text(guidOf(data).String())
	case codeSHA1:
		w.text(hex.EncodeToString(data))
	case codeResource:
		w.object(func() { w.member("$resource", resourceID(data)) })
	default:
		w.token(jsontext.Null)
	}
}

// writeFloat writes a float that JSON has no number for as its bits.
func (w *writer) writeFloat(value float64, bits uint64, width int) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		w.text(fmt.Sprintf("%#x", bits))
	} else if w.spend(0) {
		w.err = w.out.WriteValue(jsontext.AppendFloat(w.out.AvailableBuffer(), value, width))
	}
}

func (w *writer) writeEnum(of *typeInfo, value uint32) {
	if of != nil && w.spend(len(of.fields)/64) {
		for _, member := range of.fields {
			if member.offset == value {
				w.text(member.name)
				return
			}
		}
	}
	w.number(int64(int32(value)))
}

func (w *writer) writePointer(slot int64) {
	value := w.displacement(slot)
	if value == 0 {
		w.token(jsontext.Null)
		return
	}
	key := "$ref"
	index, ok := w.instanceAt[slot+value]
	if value&1 != 0 {
		key, index = "$import", int(value>>1)
		ok = index >= 0 && index < len(w.imports)
	}
	if !ok {
		w.fail(fault.Malformedf("the EBX's pointer at %d leads to no instance or import", slot))
	}
	w.object(func() {
		w.text(key)
		w.number(int64(index))
	})
}

const primitiveBit = 1 << 31

func (w *writer) writeTypeReference(value uint32) {
	if value == 0 {
		w.token(jsontext.Null)
		return
	}
	w.object(func() {
		if value&primitiveBit != 0 {
			w.member("$typeName", wordName(typeWord(value)))
			return
		}
		slot := int(value >> 2)
		w.member("$typeGuid", w.typeGUID(slot))
		if described := w.described(slot); described != nil {
			w.member("$typeName", described.name)
		}
	})
}

func wordName(word typeWord) string {
	if word.isArray() {
		return codes[word.code()].name + "[]"
	}
	return codes[word.code()].name
}

func (w *writer) writeBoxed(slot int64) {
	if le.Uint32(w.bytesAt(slot, 4)) == 0 {
		w.token(jsontext.Null)
		return
	}
	target := slot + 8 + w.displacement(slot+8)
	box, ok := w.boxAt[target]
	if !ok {
		w.fail(fault.Malformedf("the EBX has no record of the boxed value at %d", target))
		return
	}
	name := wordName(box.word)
	var of *typeInfo
	if c := box.word.code(); (c == codeStruct || c == codeEnum) && int(box.slot) < len(w.slots) {
		name, of = w.typeName(int(box.slot)), w.described(int(box.slot))
		if box.word.isArray() {
			name += "[]"
		}
	}
	w.object(func() {
		w.member("$boxed", name)
		w.text("value")
		w.writeValue(box.word, of, target)
	})
}
