package cr2w

import "math"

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

// Zero makes a value that is 0, null or empty. Of KindNamed it makes a struct.
func (t *Type) Zero() *Value {
	switch {
	case t.Kind.HasParts() || t.Kind == KindNamed:
		return t.New()
	case t.Members != nil:
		return t.Text(t.Members[0])
	case t.Kind == KindBytes:
		return t.Bytes(make([]byte, t.stored))
	}
	return t.Text("")
}
