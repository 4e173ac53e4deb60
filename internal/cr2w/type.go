package cr2w

import (
	"strconv"
	"strings"
)

// Kind says which methods of a Value apply.
type Kind uint8

// The kinds of values.
const (
	KindNone      Kind = iota // a nil Value, or a type with no known encoding
	KindNamed                 // types only: a class, an enum or a bitfield, which only a value can tell
	KindBool                  // Bool
	KindInt                   // Int
	KindUint                  // Uint; also CRUID and CDateTime
	KindFloat                 // Float, Bits
	KindString                // Text
	KindName                  // a CName: Text or Hash
	KindNodeRef               // Text or Hash
	KindTweakID               // Text or Hash
	KindPath                  // a bare resource path: Text or Hash
	KindRef                   // an rRef or raRef: Text or Hash, and Flags
	KindEnum                  // Text
	KindBitfield              // Members
	KindBytes                 // Bytes
	KindBuffer                // Bytes, Flags, Data
	KindHandle                // Target
	KindFile                  // File
	KindStruct                // an instance of a class: Field
	KindRecord                // fields with no class, as in a curve: Field
	KindArray                 // Len, Index
	KindVariant               // one field, "Value", or none
	KindParameter             // a material's value: one field, named after the parameter
)

// HasParts reports whether values of this kind consist of fields or elements.
func (k Kind) HasParts() bool { return k >= KindStruct }

// Type describes how a value is stored. It must not be changed.
type Type struct {
	// Name is the type's name in files. Types within layouts may have none.
	Name string
	Kind Kind
	// Size is the width of a number in bytes.
	Size int
	// Elem is the type of an array's elements, or the class behind a handle or reference.
	Elem *Type
	// Bound is the N of static:N,T and [N]T, and 0 for other arrays.
	Bound int
	// Fields lists what a record or a struct with a fixed layout holds, in the order of JSON.
	Fields []Field
	// Members lists the values of an enum that is stored as a number.
	Members []string

	form   form
	stored int    // the length in bytes, if all values have the same
	parts  []part // of a fixed layout, in stored order
	count  int    // of formCounted, or the slot of formHeld
	plain  bool   // the bytes hold no index, so they mean the same in any file
	hashes bool   // plain, but with hashes in place of text
	inner  bool   // exists only within layouts: as a property, Name means another encoding
}

// Field is a named part of a fixed layout.
type Field struct {
	Name string
	Type *Type
	// Optional is set if a value may lack the field.
	Optional bool
}

// form tells the encodings of one kind apart.
type form uint8

const (
	formUsual    form = iota
	formHash          // a u64 in place of text
	formHalf          // a float of 16 bits
	formFixed         // a float as an i32 in units of 2^-17
	formVLQ           // a number, or an array's count, as a VLQ
	formU8            // a count of one byte
	formU8Less1       // one byte that holds the count less one
	formU16           // a count of two bytes
	formU32           // a count of four bytes, with none of the leniency of formUsual
	formToEnd         // as many as there is room for
	formCounted       // Type.count of them
	formHeld          // as many as an earlier field said
	formDeferred      // a buffer as a u16 index
	formShared        // a buffer that is always inline
	formWeak          // a whandle
	formAsync         // an raRef
)

func number(name string, kind Kind, size int) *Type {
	return &Type{Name: name, Kind: kind, Size: size, stored: size, plain: true}
}

var (
	boolType   = number("Bool", KindBool, 1)
	i8         = number("Int8", KindInt, 1)
	u8         = number("Uint8", KindUint, 1)
	i16        = number("Int16", KindInt, 2)
	u16        = number("Uint16", KindUint, 2)
	i32        = number("Int32", KindInt, 4)
	u32        = number("Uint32", KindUint, 4)
	i64        = number("Int64", KindInt, 8)
	u64        = number("Uint64", KindUint, 8)
	f32        = number("Float", KindFloat, 4)
	cruid      = number("CRUID", KindUint, 8)
	cname      = &Type{Name: "CName", Kind: KindName, stored: 2}
	text       = &Type{Name: "String", Kind: KindString}
	nodeRef    = &Type{Name: "NodeRef", Kind: KindNodeRef}
	tweakID    = &Type{Name: "TweakDBID", Kind: KindTweakID}
	dataBuffer = &Type{Name: "DataBuffer", Kind: KindBuffer}
	deferred   = &Type{Name: "serializationDeferredDataBuffer", Kind: KindBuffer, form: formDeferred, stored: 2}
	fileType   = &Type{Kind: KindFile}

	builtins = byName(
		boolType, i8, u8, i16, u16, i32, u32, i64, u64, f32, cruid, cname, text, nodeRef, tweakID, dataBuffer, deferred,
		number("Double", KindFloat, 8),
		number("CDateTime", KindUint, 8),
		number("gamedataLocKeyWrapper", KindUint, 8),
		&Type{Name: "SharedDataBuffer", Kind: KindBuffer, form: formShared},
		&Type{Name: "Variant", Kind: KindVariant},
		fixedBytes(16).named("CGUID"),
		record(field("unk1", u64), field("value", text)).named("LocalizationString"),
		&Type{Name: "EditorObjectID"}, &Type{Name: "MessageResourcePath"}, &Type{Name: "CRUIDRef"}, &Type{Name: "RuntimeEntityRef"},
	)
)

func byName(types ...*Type) map[string]*Type {
	all := make(map[string]*Type, len(types))
	for _, t := range types {
		all[t.Name] = t
	}
	return all
}

// TypeOf parses a type name such as "array:handle:CMesh". A name that is not
// built in gives KindNamed, and one with no known encoding KindNone.
func TypeOf(name string) *Type { return parseType(name, 0) }

func parseType(name string, depth int) *Type {
	if t, ok := builtins[name]; ok {
		return t
	}
	t := &Type{Name: name}
	if depth > maxTypeNesting {
		return t
	}
	if strings.HasPrefix(name, "[") {
		return t.bounded(name[1:], "]", depth)
	}
	prefix, rest, nested := strings.Cut(name, ":")
	if !nested {
		t.Kind = KindNamed
		return t
	}
	switch prefix {
	case "array":
		t.Kind, t.Elem = KindArray, parseType(rest, depth+1)
	case "static":
		return t.bounded(rest, ",", depth)
	case "handle":
		t.Kind, t.Elem = KindHandle, classType(rest)
	case "whandle":
		t.Kind, t.Elem, t.form = KindHandle, classType(rest), formWeak
	case "rRef":
		t.Kind, t.Elem, t.stored = KindRef, classType(rest), 2
	case "raRef":
		t.Kind, t.Elem, t.stored, t.form = KindRef, classType(rest), 2, formAsync
	case "curveData":
		if point, ok := curvePoints[rest]; ok {
			return curveOf(point).named(name)
		}
	case "multiChannelCurve":
		return multiChannelCurve.named(name)
	}
	return t
}

func classType(name string) *Type { return &Type{Name: name, Kind: KindNamed} }

// bounded completes t from "N", a separator and the element's type.
func (t *Type) bounded(spec, separator string, depth int) *Type {
	count, elem, ok := strings.Cut(spec, separator)
	if bound, err := strconv.ParseUint(count, 10, 31); ok && err == nil {
		t.Kind, t.Bound, t.Elem = KindArray, int(bound), parseType(elem, depth+1)
	}
	return t
}

// named returns a copy of t that properties can have.
func (t *Type) named(name string) *Type {
	c := *t
	c.Name, c.inner = name, false
	return &c
}

// asProperty returns the type under which a value of t is stored in a property list.
func (t *Type) asProperty() *Type {
	if t.inner {
		return TypeOf(t.Name)
	}
	return t
}

// IsNumeric reports whether values of t surely hold no text, hash, handle or buffer.
func (t *Type) IsNumeric() bool {
	if t.Kind == KindArray && !t.plain {
		return t.Elem.IsNumeric()
	}
	return t.plain && !t.hashes
}

// Field returns the type of a field of a fixed layout, or nil.
func (t *Type) Field(name string) *Type {
	for _, f := range t.Fields {
		if f.Name == name {
			return f.Type
		}
	}
	return nil
}
