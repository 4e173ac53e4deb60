package cr2w

import "slices"

// Set replaces a field, or adds it at the end, and returns v. It follows a handle,
// which must not be null. A nil value removes the field.
func (v *Value) Set(name string, value *Value) *Value { return v.SetInOrder(name, value, nil) }

// SetInOrder is Set, but a new field goes before those that follow it in declared.
func (v *Value) SetInOrder(name string, value *Value, declared []string) *Value {
	owner := v.Target()
	parts := owner.expand()
	at := slices.IndexFunc(parts, func(e entry) bool { return e.name == name })
	if at >= 0 && parts[at].value.mayUseTables() {
		owner.flag |= isPruned
	}
	switch {
	case value == nil && at < 0:
		return v
	case value == nil:
		parts = slices.Delete(parts, at, at+1)
	case at >= 0:
		parts[at].value = value
	default:
		if parts == nil {
			parts = make([]entry, 0, 4)
		}
		parts = slices.Insert(parts, placeFor(parts, name, declared), entry{name: name, value: value})
	}
	value.bind(owner, name)
	owner.more.parts = parts
	owner.flag |= isDirty
	return v
}

// Add is a faster Set, for a field that v is known to lack.
func (v *Value) Add(name string, value *Value) {
	v.expand()
	v.more.parts = append(v.more.parts, entry{name: name, value: value})
	value.bind(v, name)
	v.flag |= isDirty
}

// mayUseTables is false for a value that surely holds no handle, reference or buffer.
func (v *Value) mayUseTables() bool {
	return v.Kind() == KindRef || v.Kind() >= KindBuffer && !v.typ.IsNumeric()
}

// Grow makes room for n more fields or elements.
func (v *Value) Grow(n int) {
	parts := v.expand()
	v.more.parts = slices.Grow(parts, n)
}

func placeFor(parts []entry, name string, declared []string) int {
	if rank := slices.Index(declared, name); rank >= 0 {
		later := declared[rank+1:]
		if at := slices.IndexFunc(parts, func(e entry) bool { return slices.Contains(later, e.name) }); at >= 0 {
			return at
		}
	}
	return len(parts)
}

// Remove omits a field, so that it has its default.
func (v *Value) Remove(name string) { v.Set(name, nil) }

// Ensure returns a field, after setting it to initial if it was omitted.
func (v *Value) Ensure(name string, initial *Value) *Value {
	if present := v.Field(name); present != nil {
		return present
	}
	v.Set(name, initial)
	return initial
}

// Append adds elements to an array and returns it.
func (v *Value) Append(items ...*Value) *Value {
	parts := slices.Grow(v.expand(), len(items))
	for _, item := range items {
		parts = append(parts, entry{value: item})
		item.inherit(v)
	}
	v.more.parts = parts
	v.flag |= isDirty
	return v
}

// SetItems replaces the elements of an array and returns it. The items may be its former ones.
func (v *Value) SetItems(items ...*Value) *Value {
	v.detail().parts = nil
	v.flag |= isExpanded | isPruned
	return v.Append(items...)
}

// Assign makes v another value in place, for whatever holds it or points at it.
// The other value must not be used afterwards.
func (v *Value) Assign(other *Value) {
	former := *v
	other.expand()
	*v = *other
	v.flag |= isDirty | isPruned
	v.inherit(&former)
}

// Clone returns a copy that can be changed on its own. It shares nested files and the targets of handles.
func (v *Value) Clone() *Value {
	if v == nil {
		return nil
	}
	c := *v
	if v.more != nil {
		more := *v.more
		more.parts = slices.Clone(more.parts)
		for i := range more.parts {
			more.parts[i].value = more.parts[i].value.Clone()
		}
		if more.rare != nil {
			more.rare = new(*more.rare)
			more.rare.buffer.data = nil // parsed anew on demand, so that the copies share nothing
			if v.dataEdited() {
				more.rare.buffer.data = v.rare().buffer.data.Clone()
			}
		}
		c.more = &more
	}
	return &c
}

// pruned reports whether v or a part of it may have stopped using an entry of the tables. It does not look behind handles.
func (v *Value) pruned() bool {
	if v == nil {
		return false
	}
	return v.is(isPruned) || v.is(isExpanded) && slices.ContainsFunc(v.more.parts, func(e entry) bool { return e.value.pruned() })
}

// edited reports whether v differs from its stored bytes. It does not look behind handles.
func (v *Value) edited() bool {
	if v == nil {
		return false
	}
	switch {
	case v.is(isDirty):
		return true
	case v.kind == KindFile:
		return v.rare().file.Edited()
	case v.src == nil || v.dataEdited():
		return true
	}
	return v.is(isExpanded) && slices.ContainsFunc(v.more.parts, func(e entry) bool { return e.value.edited() })
}
