package cr2w

import "bytes"

// Arrays of plain numbers run to millions of elements. This file reads, makes and
// edits them as their stored bytes, with no Value for each element.

// CanPack reports whether t is an array of plain numbers, as a property has it.
func (t *Type) CanPack() bool {
	return t.Kind == KindArray && t.form == formUsual && t.Elem.Kind >= KindBool && t.Elem.Kind <= KindFloat && t.Elem.form == formUsual
}

// Pack makes an array of a type that CanPack from the bits of its elements.
func (t *Type) Pack(count int, bits func(index int) uint64) *Value {
	raw := le.AppendUint32(make([]byte, 0, 4+count*t.Elem.Size+8), uint32(count))
	for i := range count {
		raw = appendUint(raw, bits(i), t.Elem.Size)
	}
	return &Value{typ: t, kind: KindArray, src: &source{shared: new(shared)}, raw: raw, num: uint64(count), flag: isDirty}
}

// Packed returns the little-endian elements of an array of plain numbers, and
// reports whether v is one and is held only as those bytes. They must not be changed.
func (v *Value) Packed() ([]byte, bool) {
	if v.Kind() != KindArray || v.src == nil || v.is(isExpanded) {
		return nil, false
	}
	t := v.typ.Elem
	if t.Kind < KindBool || t.Kind > KindFloat || t.form != formUsual {
		return nil, false
	}
	_, header := readCount(v.typ, v.raw, 0)
	return v.raw[header:], (len(v.raw)-header)%t.Size == 0
}

// SetNumbers gives new bits, by index, to elements of an array that is Packed. It reports whether any differ.
func (v *Value) SetNumbers(bits map[int]uint64) bool {
	_, header := readCount(v.typ, v.raw, 0)
	raw, size := bytes.Clone(v.raw), v.typ.Elem.Size
	var number [8]byte
	for index, n := range bits {
		le.PutUint64(number[:], n)
		copy(raw[header+index*size:], number[:size])
	}
	if bytes.Equal(raw, v.raw) {
		return false
	}
	v.raw = raw
	v.flag |= isDirty
	return true
}
