package cr2w

import (
	"math"
	"slices"
)

// Number makes a number from its bits: those of a float of the type's width, or an integer.
func (t *Type) Number(bits uint64) *Value {
	if unused := 64 - 8*t.Size; t.Kind == KindInt {
		bits = uint64(int64(bits) << unused >> unused)
	} else {
		bits = bits << unused >> unused
	}
	return &Value{typ: t, kind: t.Kind, num: bits}
}

// Text makes a string, a name, a path, a node reference, a TweakDBID or an enum member.
func (t *Type) Text(text string) *Value {
	kind := t.Kind
	if kind == KindNamed {
		kind = KindEnum
	}
	if text == "" && (kind == KindName || kind == KindEnum) {
		text = none
	}
	v := t.detailed(kind)
	v.more.text = text
	return v
}

// detailed makes a value and its detail in one allocation.
func (t *Type) detailed(kind Kind) *Value {
	both := new(struct {
		value Value
		more  detail
	})
	both.value = Value{typ: t, kind: kind, more: &both.more}
	return &both.value
}

// Hash makes a name, a path, a node reference or a TweakDBID whose text is unknown.
// Unless the hash is 0, it can be saved only where a hash is stored.
func (t *Type) Hash(hash uint64) *Value {
	return &Value{typ: t, kind: t.Kind, num: hash, flag: isHash, more: new(detail)}
}

// Ref makes a reference. An empty path gives an empty one.
func (t *Type) Ref(path string, flags uint32) *Value { return t.Text(path).withFlags(flags) }

// HashedRef makes a reference whose path is unknown.
func (t *Type) HashedRef(hash uint64, flags uint32) *Value { return t.Hash(hash).withFlags(flags) }

func (v *Value) withFlags(flags uint32) *Value {
	v.more.flags = flags
	return v
}

// Bitfield makes a bitfield. Give the lowest bit first.
func (t *Type) Bitfield(members ...string) *Value {
	v := t.detailed(KindBitfield)
	v.ownRare().members = members
	return v
}

// Bytes makes a value of KindBytes, or a buffer with no flags.
func (t *Type) Bytes(data []byte) *Value { return t.Buffer(data, 0) }

// Buffer makes a buffer of any of the three types.
func (t *Type) Buffer(data []byte, flags uint32) *Value {
	return &Value{typ: t, kind: t.Kind, raw: data, more: &detail{flags: flags}}
}

// Handle makes a handle to a struct, which is then saved as an object. Nil gives a null handle.
func (t *Type) Handle(target *Value) *Value {
	v := t.detailed(KindHandle)
	v.more.target = target.Target()
	return v
}

// New makes an empty struct, record, array, variant or parameter.
func (t *Type) New() *Value {
	kind := t.Kind
	if kind == KindNamed {
		kind = KindStruct
	}
	v := t.detailed(kind)
	v.flag = isExpanded
	return v
}

// Bool makes a Bool.
func Bool(b bool) *Value {
	if b {
		return boolType.Number(1)
	}
	return boolType.Number(0)
}

// Int8 makes an Int8.
func Int8(n int8) *Value { return i8.Number(uint64(n)) }

// Int16 makes an Int16.
func Int16(n int16) *Value { return i16.Number(uint64(n)) }

// Int32 makes an Int32.
func Int32(n int32) *Value { return i32.Number(uint64(n)) }

// Uint8 makes a Uint8.
func Uint8(n uint8) *Value { return u8.Number(uint64(n)) }

// Uint16 makes a Uint16.
func Uint16(n uint16) *Value { return u16.Number(uint64(n)) }

// Uint32 makes a Uint32.
func Uint32(n uint32) *Value { return u32.Number(uint64(n)) }

// Uint64 makes a Uint64.
func Uint64(n uint64) *Value { return u64.Number(n) }

// Float makes a Float.
func Float(f float32) *Value { return f32.Number(uint64(math.Float32bits(f))) }

// Name makes a CName.
func Name(name string) *Value { return cname.Text(name) }

// String makes a String.
func String(s string) *Value { return text.Text(s) }

// Enum makes a member of an enum.
func Enum(enum, member string) *Value { return classType(enum).Text(member) }

// Bitfield makes a bitfield. Give the lowest bit first.
func Bitfield(bitfield string, members ...string) *Value {
	return classType(bitfield).Bitfield(members...)
}

// Struct makes an instance of a class with all properties omitted.
func Struct(class string) *Value { return classType(class).New() }

// Array makes an array:elem. For a bounded array, use TypeOf("static:3,T").New().Append.
func Array(elem string, items ...*Value) *Value {
	return TypeOf("array:" + elem).New().Append(items...)
}

// Handle makes a handle:base. The target's class is base or one derived from it.
func Handle(base string, target *Value) *Value { return parseHandle(base).Handle(target) }

// Ref makes an rRef:class.
func Ref(class, path string) *Value { return TypeOf("rRef:"+class).Ref(path, 0) }

// AsyncRef makes an raRef:class.
func AsyncRef(class, path string) *Value { return TypeOf("raRef:"+class).Ref(path, RefSoft) }

// DataBuffer makes a DataBuffer.
func DataBuffer(data []byte, flags uint32) *Value { return dataBuffer.Buffer(data, flags) }

// DeferredBuffer makes a serializationDeferredDataBuffer.
func DeferredBuffer(data []byte, flags uint32) *Value { return deferred.Buffer(data, flags) }

// Parameter makes an element for the values of a CMaterialInstance.
func Parameter(name string, value *Value) *Value { return parameterType.New().Set(name, value) }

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
	parts := v.expand()
	v.more.parts = append(parts, entry{name: name, value: value})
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
