package cr2w

// layoutField finds a field of v that is not a stored property of the same name.
func (v *Value) layoutField(t *Type, name string) *Value {
	for _, p := range v.expand() {
		if p.name == name && (!p.listed || t.Kind == KindStruct) {
			return p.value
		}
	}
	return nil
}

// layout writes the fields of v by the parts of t. Watched fills slot 1.
func (e *encoder) layout(t *Type, v *Value, watched int) {
	held, start, sizeAt := [2]int{watched}, len(e.out), -1
	var packed uint64
	for i := range t.parts {
		p := &t.parts[i]
		part := v.layoutField(t, p.name)
		switch {
		case p.role == roleZero, p.when != nil && !p.when(held[0]):
		case p.role == roleConstant:
			e.constant(p, v, t, len(e.out)-start)
		case p.role == roleSize:
			sizeAt = len(e.out)
			e.uint(0, 4)
		case p.role == roleLength:
			e.out = appendVLQ(e.out, part.count())
		case p.optional && (part == nil || part.kind == KindArray && part.edited() && part.Len() == 0):
		case p.width > 0:
			if part != nil {
				e.integer(p.typ, part, int(p.width))
			}
			if packed |= part.Uint(0) << p.shift; p.advances() {
				e.uint(packed, p.typ.Size)
				packed = 0
			}
		default:
			e.layoutPart(p, v, part, held)
		}
		if p.hold > 0 && p.typ.Members != nil && e.err == nil {
			held[p.hold-1] = int(readUint(e.out[len(e.out)-p.typ.Size:]))
		} else if p.hold > 0 {
			held[p.hold-1] = part.count()
		}
	}
	if sizeAt >= 0 {
		le.PutUint32(e.out[sizeAt:], uint32(len(e.out)-sizeAt))
	}
}

func (e *encoder) layoutPart(p *part, owner, v *Value, held [2]int) {
	if p.typ.form == formHeld && v.count() != held[p.typ.count-1] {
		e.class, e.property = owner.typ.Name, p.name
		e.failf("there are %d elements, and the list that they belong to has %d; edit both alike", v.count(), held[p.typ.count-1])
	}
	e.field(owner, p.name, p.typ, v)
}

// constant keeps what a stored record of fixed size has in a place that no field shows.
func (e *encoder) constant(p *part, v *Value, t *Type, offset int) {
	if v.typ == t && t.stored > 0 && len(v.raw) == t.stored && offset+p.typ.Size <= t.stored {
		e.out = append(e.out, v.raw[offset:offset+p.typ.Size]...)
	} else {
		e.uint(p.value, p.typ.Size)
	}
}
