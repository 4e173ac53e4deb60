package cr2w

import "bytes"

// IsPacked reports whether v is an array of count plain numbers that are held only
// as their stored bytes. Such arrays run to millions, and SetNumbers keeps them small.
func (v *Value) IsPacked(count int) bool {
	if v.Kind() != KindArray || v.src == nil || v.is(isExpanded) {
		return false
	}
	t := v.typ.Elem
	if t.Kind < KindBool || t.Kind > KindFloat || t.form != formUsual || t.stored != t.Size {
		return false
	}
	_, header := readCount(v.typ, v.raw, 0)
	return len(v.raw)-header == count*t.Size
}

// SetNumbers gives new bits, by index, to elements of an array that IsPacked. It reports whether any differ.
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
