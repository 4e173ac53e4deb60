package cr2w

import "bytes"

// A buffer whose parsed content was edited is encoded again before its owner is.

func (e *encoder) repackFields(owner *Value) {
	// Repacking may add fields to the owner, so the buffers are listed first.
	var buffers []entry
	for _, p := range owner.expand() {
		if p.value.holdsBuffers() {
			buffers = append(buffers, p)
		}
	}
	for _, p := range buffers {
		e.class, e.property = owner.typ.Name, p.name
		e.repack(p.value, owner)
	}
}

// repack brings a buffer's bytes, and what its owner says about them, in line with its parsed content.
func (e *encoder) repack(v, owner *Value) {
	if v.kind == KindArray && v.is(isExpanded) {
		for _, item := range v.more.parts {
			e.repack(item.value, owner)
		}
	}
	if !v.dataEdited() {
		return
	}
	content := v.rare().buffer.format.encode(e, v.rare().buffer.data, owner)
	if former, err := v.Bytes(); err != nil || !bytes.Equal(former, content) {
		v.setContent(content)
	}
}

// repackAll encodes the parsed buffers of stored objects, which tells the ones that changed from the rest.
func (e *encoder) repackAll(f *File) {
	var visit func(v *Value)
	visit = func(v *Value) {
		if !v.is(isExpanded) {
			return
		}
		if v.kind == KindStruct {
			e.repackFields(v)
		}
		for _, p := range v.more.parts {
			visit(p.value)
		}
	}
	for i := range f.src.objects {
		visit(&f.src.objects[i])
	}
}
