package cr2w

import (
	"cmp"
	"slices"
)

// This file is the vocabulary in which fixed layouts are declared. A Cursor reads
// by such a declaration and the encoder writes by it.

// part is a stretch of a fixed layout.
type part struct {
	name string
	typ  *Type
	role role
	// value is the content of a constant.
	value uint64
	// hold names the slot, from 1, that remembers this number or array length for later parts.
	hold int
	// when, if set, decides from slot 1 whether the part is there.
	when func(held int) bool
	// optional parts are there if any bytes are left.
	optional bool
	// shift and width select bits of typ. The part with the top bit moves on.
	shift, width uint8
}

type role uint8

const (
	roleField    role = iota
	roleConstant      // hidden; any stored value is accepted and kept
	roleSize          // hidden; the bytes from here to the end
	roleLength        // hidden; the length of the array called name, which comes later
	roleZero          // a field that takes no bytes and is always 0
)

func field(name string, t *Type) part     { return part{name: name, typ: t} }
func constant(t *Type, value uint64) part { return part{typ: t, role: roleConstant, value: value} }
func sizeToEnd() part                     { return part{typ: u32, role: roleSize} }
func zero(name string) part               { return part{name: name, typ: f32, role: roleZero} }

func lengthOf(name string, slot int) part {
	return part{name: name, typ: vlq, role: roleLength, hold: slot}
}

func bits(name string, shift, width uint8) part {
	return part{name: name, typ: u16, shift: shift, width: width}
}

func (p part) held() part                        { p.hold = 1; return p }
func (p part) onlyIf(f func(held int) bool) part { p.when = f; return p }
func (p part) ifBytesLeft() part                 { p.optional = true; return p }

func (p *part) visible() bool { return p.role == roleField || p.role == roleZero }

// advances reports whether the next part starts after this one.
func (p *part) advances() bool { return p.role != roleZero && (p.width == 0 || p.shift+p.width == 16) }

// fields declares several fields of one type.
func fields(t *Type, names ...string) []part {
	parts := make([]part, len(names))
	for i, name := range names {
		parts[i] = field(name, t)
	}
	return parts
}

// record declares fields that belong to no class.
func record(parts ...part) *Type {
	t := &Type{Kind: KindRecord, parts: parts, plain: true, inner: true}
	fixed := true
	for _, p := range parts {
		optional := p.optional || p.when != nil
		if p.visible() {
			t.Fields = append(t.Fields, Field{p.name, p.typ, optional})
		}
		if p.advances() {
			t.stored += p.typ.stored
		}
		t.plain, t.hashes = t.plain && p.typ.plain, t.hashes || p.typ.hashes
		fixed = fixed && p.typ.stored > 0 && !optional
	}
	if !fixed {
		t.stored = 0
	}
	return t
}

// class declares an instance of a class that is stored as its bare fields.
func class(name string, parts ...part) *Type {
	t := record(parts...)
	t.Name, t.Kind = name, KindStruct
	return t
}

// shownFirst moves some fields to the front of a record's JSON.
func (t *Type) shownFirst(names ...string) *Type {
	rank := func(f Field) uint { return uint(slices.Index(names, f.Name)) } // -1 goes last
	slices.SortStableFunc(t.Fields, func(a, b Field) int { return cmp.Compare(rank(a), rank(b)) })
	return t
}

func arrayOf(elem *Type, count form) *Type {
	t := &Type{Kind: KindArray, Elem: elem, form: count, plain: elem.plain, hashes: elem.hashes, inner: true}
	if elem.Name != "" {
		t.Name = "array:" + elem.Name
	}
	return t
}

// list is the commonest array of layouts: a VLQ count and the elements.
func list(elem *Type) *Type { return arrayOf(elem, formVLQ) }

func heldArray(elem *Type, slot int) *Type {
	t := arrayOf(elem, formHeld)
	t.count = slot
	return t
}

func countedArray(elem *Type, count int) *Type {
	t := arrayOf(elem, formCounted)
	t.count = count
	return t
}

func fixedBytes(n int) *Type {
	return &Type{Kind: KindBytes, form: formCounted, count: n, stored: n, plain: true, inner: true}
}

func hashOf(name string, kind Kind) *Type {
	t := &Type{Name: name, Kind: kind, form: formHash, stored: 8, plain: true, hashes: true, inner: true}
	if kind == KindRef {
		t.Elem = classType("CResource")
	}
	return t
}

func numberedEnum(size int, members ...string) *Type {
	return &Type{Kind: KindEnum, Size: size, Members: members, stored: size, plain: true, inner: true}
}

var (
	vlq        = &Type{Kind: KindInt, Size: 4, form: formVLQ, plain: true, inner: true}
	f16        = &Type{Name: "Float", Kind: KindFloat, Size: 4, form: formHalf, stored: 2, plain: true, inner: true}
	fixedPoint = &Type{Name: "Float", Kind: KindFloat, Size: 4, form: formFixed, stored: 4, plain: true, inner: true}
	restBytes  = &Type{Kind: KindBytes, form: formToEnd, plain: true, inner: true}
	sizedBytes = &Type{Kind: KindBytes, form: formU32, plain: true, inner: true}

	nameHash    = hashOf("CName", KindName)
	nodeRefHash = hashOf("NodeRef", KindNodeRef)
	refHash     = hashOf("rRef:CResource", KindRef)

	vector2    = class("Vector2", fields(f32, "X", "Y")...)
	vector3    = class("Vector3", fields(f32, "X", "Y", "Z")...)
	vector4    = class("Vector4", fields(f32, "X", "Y", "Z", "W")...)
	quaternion = class("Quaternion", fields(f32, "i", "j", "k", "r")...)
	box        = class("Box", fields(vector4, "Min", "Max")...)

	curvePoints = byName(f32, vector2, vector3, vector4, class("HDRColor", fields(f32, "Red", "Green", "Blue", "Alpha")...))

	interpolation = field("InterpolationType", numberedEnum(1, "Constant", "Linear", "BezierQuadratic", "BezierCubic", "Hermite"))

	multiChannelCurve = record(
		field("NumChannels", u32),
		interpolation,
		field("LinkType", numberedEnum(1, "Normal", "Smooth", "SmoothSymmertric")), // the game's spelling
		field("Alignment", u32),
		field("Data", sizedBytes),
	)

	// CurveTime is the type of a curve's Point, which JSON spells unlike other floats.
	CurveTime = number("Float", KindFloat, 4)
)

func curveOf(point *Type) *Type {
	return record(
		field("Elements", arrayOf(record(field("Point", CurveTime), field("Value", point)), formU32)),
		interpolation,
		field("LinkType", numberedEnum(1, "ESLT_Normal", "ESLT_Smooth", "ESLT_SmoothSymmetric")),
	).shownFirst("InterpolationType", "LinkType")
}
