package cr2w

import (
	"fmt"
	"math"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/half"
)

// encoder writes values and fills the tables that they need, for one file or package.
// After a failure it goes on doing nothing.
type encoder struct {
	options
	tables
	out   []byte
	spare [][]byte       // room in which objects were written
	small []byte         // holds the small objects that are done
	keep  *source        // the source whose indexes stay valid
	pkg   *packageHeader // nil for a file
	root  *Value         // of the file
	err   error

	class, property string // the place of a failure
}

func newEncoder(o options, root *Value) *encoder {
	return &encoder{options: o, root: root, tables: tables{
		nameIndex: map[string]int{}, importIndex: map[importKey]int{},
		objectIndex: map[*Value]int{}, bufferIndex: map[bufferKey][]int{},
	}}
}

// child returns an encoder for the content of a buffer.
func (e *encoder) child() *encoder {
	child := newEncoder(e.options, e.root)
	child.class, child.property, child.err = e.class, e.property, e.err
	return child
}

// adopt takes over the failure of a child.
func (e *encoder) adopt(child *encoder) error {
	e.fail(child.err)
	return e.err
}

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) failf(format string, args ...any) {
	if e.err != nil {
		return
	}
	message := fmt.Sprintf(format, args...)
	if e.property != "" {
		message = e.class + "." + e.property + ": " + message
	}
	e.err = fault.Malformedf("%s", message)
}

func (e *encoder) uint(n uint64, size int) { e.out = appendUint(e.out, n, size) }

func (e *encoder) writeName(name string) { e.out = le.AppendUint16(e.out, e.name(name)) }

// sized writes a u32 that counts itself and what write adds.
func (e *encoder) sized(write func()) {
	at := len(e.out)
	e.out = append(e.out, 0, 0, 0, 0)
	write()
	le.PutUint32(e.out[at:], uint32(len(e.out)-at))
}

// canCopy reports whether v's stored bytes are what writing it as t would mean.
func (e *encoder) canCopy(t *Type, v *Value) bool {
	return v.src != nil && len(v.raw) > 0 && v.typ == t && (t.plain || v.src == e.keep) && !v.is(isObject) && !v.edited()
}

func (e *encoder) field(owner *Value, name string, t *Type, v *Value) {
	if owner.typ.Name != "" {
		e.class, e.property = owner.typ.Name, name
	}
	e.value(t, v)
}

// value writes v in the encoding of t. Nil is written as zeros.
func (e *encoder) value(t *Type, v *Value) {
	if v == nil {
		v = t.Zero()
	}
	switch {
	case e.err != nil:
		return
	case v.typ == t && t.Kind == KindUint && t.form == formUsual && v.num>>(8*t.Size) == 0 && v.src == nil:
		e.uint(v.num, t.Size) // the commonest of values
		return
	case e.canCopy(t, v):
		e.out = append(e.out, v.raw...)
		return
	case !t.accepts(v.kind):
		e.failf("%s cannot be stored as %s", v, t.Name)
		return
	case !v.kind.HasParts():
		e.leaf(t, v)
		return
	}
	if e.enter() {
		e.composite(t, v)
		e.leave(v)
	}
}

func (e *encoder) enter() bool {
	if e.depth++; e.depth > 2*MaxDepth {
		e.fail(ErrTooDeep)
	}
	return e.err == nil
}

// leave ends a value, whose damage would have left it written in part.
func (e *encoder) leave(v *Value) {
	if e.depth--; v.src != nil {
		e.fail(v.src.shared.err)
	}
}

func (t *Type) accepts(k Kind) bool {
	switch t.Kind {
	case KindNamed:
		return k == KindStruct || k == KindEnum || k == KindBitfield
	case KindBool, KindInt, KindUint:
		return k >= KindBool && k <= KindUint
	case KindString, KindNodeRef:
		return k == KindString || k == KindNodeRef
	case KindStruct, KindRecord:
		return k == KindStruct || k == KindRecord
	}
	return k == t.Kind && k != KindNone && k != KindFile
}

func (e *encoder) leaf(t *Type, v *Value) {
	if t.form == formHash || v.kind == KindTweakID && !e.pkg.isOld() {
		e.uint(v.Hash(), 8)
		return
	}
	switch v.kind {
	case KindBool, KindInt, KindUint:
		e.integer(t, v, 8*t.Size)
		e.uint(v.num, t.Size)
	case KindFloat:
		e.float(t, v)
	case KindName, KindEnum:
		if t.Members != nil {
			e.numberedEnum(t, v)
		} else {
			e.writeName(e.textOf(v))
		}
	case KindString, KindNodeRef, KindTweakID:
		e.text(e.textOf(v))
	case KindBitfield:
		e.bitfield(v.Members())
	case KindRef:
		e.uint(uint64(e.ref(t, v)), 2)
	case KindHandle:
		e.uint(uint64(e.handle(v.Target())), e.pkg.handleSize())
	case KindBuffer:
		e.buffer(t, v)
	case KindBytes:
		data := v.inlineBytes()
		e.count(t, len(data))
		e.out = append(e.out, data...)
	}
}

// integer checks that v fits into some bits of t.
func (e *encoder) integer(t *Type, v *Value, width int) {
	unused := 64 - width
	fits := v.num<<unused>>unused == v.num
	if t.Kind == KindInt {
		fits = int64(v.num)<<unused>>unused == int64(v.num)
	}
	if !fits || !v.isInteger() {
		e.failf("%s does not fit into %d bits", v, width)
	}
}

func (e *encoder) float(t *Type, v *Value) {
	bits := v.num
	switch {
	case t.Size > v.typ.Size:
		bits = math.Float64bits(float64(v.Float(0)))
	case t.Size < v.typ.Size:
		bits = uint64(math.Float32bits(v.Float(0)))
	}
	switch t.form {
	case formHalf:
		bits = uint64(half.Bits(math.Float32frombits(uint32(bits))))
	case formFixed:
		units := math.Round(float64(v.Float(0)) * fixedPointUnit)
		if !(math.Abs(units) <= -math.MinInt32) {
			e.failf("the position %s lies outside the world", v)
		}
		bits = uint64(int64(min(units, math.MaxInt32)))
	}
	e.uint(bits, t.stored)
}

// textOf returns the text of a value that is stored as text.
func (e *encoder) textOf(v *Value) string {
	if !v.HasText() && v.Hash() != 0 {
		e.failf("the hash %d needs its text here, and no name list has it", v.Hash())
	}
	return v.Text("")
}

func (e *encoder) numberedEnum(t *Type, v *Value) {
	member := v.Text("")
	index := int64(slices.Index(t.Members, member))
	if index < 0 {
		// A value with no name shows as its number.
		if _, err := fmt.Sscanf(member+"\n", "%d\n", &index); err != nil || index < 0 || index>>(8*t.Size) != 0 {
			e.failf("%q is not one of %q", member, t.Members)
		}
	}
	e.uint(uint64(index), t.Size)
}

func (e *encoder) text(s string) {
	switch {
	case e.pkg == nil:
		e.out = appendVLQ(e.out, -len(s))
	case len(s) > math.MaxUint16:
		e.failf("a text of %d bytes is too long for a package", len(s))
	default:
		e.uint(uint64(len(s)), 2)
	}
	e.out = append(e.out, s...)
}

func (e *encoder) bitfield(members []string) {
	if e.pkg != nil {
		e.count(&Type{form: formU8}, len(members))
	}
	for _, member := range members {
		if e.pkg != nil || member != none {
			e.writeName(member)
		}
	}
	if e.pkg == nil {
		e.uint(0, 2)
	}
}

// count writes what precedes the elements of t.
func (e *encoder) count(t *Type, n int) {
	least, most, size := 0, math.MaxInt32, 4
	switch t.form {
	case formVLQ:
		e.out, size = appendVLQ(e.out, n), 0
	case formToEnd, formHeld:
		size = 0
	case formCounted:
		least, most, size = t.count, t.count, 0
	case formU8:
		most, size = math.MaxUint8, 1
	case formU8Less1:
		least, most, size = 1, math.MaxUint8+1, 1
	case formU16:
		most, size = math.MaxUint16, 2
	}
	if least == most && n != least {
		e.failf("there are %d elements, and there must be %d", n, least)
	} else if n < least || n > most {
		e.failf("there are %d elements, and there must be %d to %d", n, least, most)
	}
	e.uint(uint64(n-least), size)
}

func (e *encoder) composite(t *Type, v *Value) {
	switch {
	case v.kind == KindArray:
		e.array(t, v)
	case v.kind == KindVariant || v.kind == KindParameter:
		e.wrapped(v)
	case t.parts != nil:
		e.layout(t, v, 0)
	default:
		e.structure(v, nil)
	}
}

func (e *encoder) array(t *Type, v *Value) {
	if v.is(isDirty) && !v.is(isExpanded) && v.typ == t { // Pack or SetNumbers made its bytes
		e.out = append(e.out, v.raw...)
		return
	}
	if t.form == formUsual && v.typ.form == formUsual && v.src != nil && !v.is(isDirty) {
		e.uint(v.num, 4) // even if it is too low
	} else {
		e.count(t, v.count())
	}
	if v.is(isExpanded) {
		e.out = slices.Grow(e.out, len(v.more.parts)*t.Elem.Size)
		for _, item := range v.more.parts {
			e.value(t.Elem, item.value)
		}
		return
	}
	var (
		c       Cursor
		scratch Value
	)
	for c.Reset(v); e.err == nil; {
		item := c.Next(&scratch)
		if item == nil {
			return
		}
		e.value(t.Elem, item)
	}
}

func (e *encoder) wrapped(v *Value) {
	parts := v.expand()
	switch {
	case len(parts) == 0 && v.kind == KindVariant:
		e.writeName(v.emptyVariantType())
		e.uint(4, 4)
	case len(parts) != 1:
		e.failf("it holds %d values instead of one", len(parts))
	case v.kind == KindParameter && parts[0].value.typ.Name == none:
		// Parameters are read by their type, so nothing could tell where this one ends.
		e.failf("the material's value %s has no type", parts[0].name)
	case v.kind == KindVariant:
		t := parts[0].value.typ.asProperty()
		e.writeName(t.Name)
		e.sized(func() { e.value(t, parts[0].value) })
	default:
		t := parts[0].value.typ.asProperty()
		e.sized(func() {
			e.writeName(parts[0].name)
			e.writeName(t.Name)
			e.value(t, parts[0].value)
		})
	}
}

func (v *Value) emptyVariantType() string {
	if v.src == nil || len(v.raw) < 2 || int(le.Uint16(v.raw)) >= len(v.src.names) {
		return none
	}
	return v.src.names[le.Uint16(v.raw)].text
}

// structure writes an instance of a class and, if it is an export that has one, its appendix.
func (e *encoder) structure(v *Value, a *appendix) {
	e.repackFields(v)
	if e.pkg != nil {
		e.packedStruct(v)
		return
	}
	if a == nil || !a.whole {
		e.properties(v, a)
	}
	if a != nil {
		e.layout(a.layout, v, a.watched(v.Field(a.watch)))
	}
}

func (e *encoder) properties(v *Value, a *appendix) {
	e.uint(0, 1)
	for _, p := range v.expand() {
		if a != nil && !p.listed && a.layout.Field(p.name) != nil {
			continue
		}
		if p.name == none || p.name == "" {
			e.failf("a property of %s has no name", v.typ.Name)
		}
		t := p.value.typ.asProperty()
		e.writeName(p.name)
		e.writeName(t.Name)
		e.sized(func() { e.field(v, p.name, t, p.value) })
	}
	e.uint(0, 2)
}
