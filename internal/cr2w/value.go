package cr2w

import (
	"iter"
	"math"
	"strconv"
	"strings"
	"unsafe"
)

// Value is a property, an element or an object. A nil *Value stands for one that is not there.
type Value struct {
	typ *Type
	src *source // where raw lies; nil for a value that was made
	raw []byte
	// num holds a number's bits, a hash, an array's count, or an index into a table of src.
	num  uint64
	more *detail
	kind Kind
	flag valueFlags
}

type valueFlags uint8

const (
	isObject   valueFlags = 1 << iota // an export, so an appendix may follow
	isHash                            // num stands in for the text
	isExpanded                        // more.parts is the truth, not raw
	isDirty                           // differs from raw, or does not belong where it is
	hasEnums                          // an array whose named elements are enums
	isPruned                          // lost content that may have used an object, a reference or a buffer
)

// detail is what only some values need.
type detail struct {
	parts  []entry
	text   string
	target *Value
	flags  uint32
	rare   *rarity
}

// rarity is what few values need. It stands apart since a new resource is made of millions.
type rarity struct {
	tail    []byte // what follows an object's last known field
	members []string
	file    *File
	buffer  bufferState
}

// entry is a field or, with no name, an element.
type entry struct {
	name  string
	value *Value
	// listed marks a stored property, which an appendix field of the same name must not claim.
	listed bool
}

// The flags of a reference.
const (
	RefObligatory = 1 << iota
	RefTemplate
	RefSoft
	RefEmbedded
	RefInplace
)

// RefFlagNames holds their names by bit, as JSON spells them.
var RefFlagNames = []string{"Obligatory", "Template", "Soft", "Embedded", "Inplace"}

func (v *Value) is(f valueFlags) bool { return v.flag&f != 0 }

func (v *Value) detail() *detail {
	if v.more == nil {
		v.more = new(detail)
	}
	return v.more
}

var noRarity rarity

// rare is for reading, and ownRare for changing.
func (v *Value) rare() *rarity {
	if v.more == nil || v.more.rare == nil {
		return &noRarity
	}
	return v.more.rare
}

func (v *Value) ownRare() *rarity {
	if v.detail().rare == nil {
		v.more.rare = new(rarity)
	}
	return v.more.rare
}

// Kind returns KindNone for nil.
func (v *Value) Kind() Kind {
	if v == nil {
		return KindNone
	}
	return v.kind
}

var noType = new(Type)

// Type returns the type that the value is stored with. It is never nil.
func (v *Value) Type() *Type {
	if v == nil {
		return noType
	}
	return v.typ
}

// Class returns the class of a struct, or of the object behind a handle, and else "".
func (v *Value) Class() string {
	if v = v.Target(); v.Kind() != KindStruct {
		return ""
	}
	return v.typ.Name
}

// Target returns the object behind a handle, or nil if it is null. Any other value returns itself.
func (v *Value) Target() *Value {
	switch {
	case v.Kind() != KindHandle:
		return v
	case v.src == nil:
		return v.more.target
	case v.num == 0:
		return nil
	}
	return &v.src.objects[v.num-1]
}

// Field returns a field of a struct or record, or of the object behind a handle.
func (v *Value) Field(name string) *Value {
	for _, e := range v.Target().expand() {
		if e.name == name {
			return e.value
		}
	}
	return nil
}

// At follows a chain of fields.
func (v *Value) At(names ...string) *Value {
	for _, name := range names {
		v = v.Field(name)
	}
	return v
}

// Fields yields the fields in stored order, following a handle.
func (v *Value) Fields() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		for _, e := range v.Target().expand() {
			if !yield(e.name, e.value) {
				return
			}
		}
	}
}

// Len returns the number of elements or fields.
func (v *Value) Len() int {
	if packed, ok := v.Packed(); ok {
		return len(packed) / v.typ.Elem.Size
	}
	return len(v.Target().expand())
}

// Index returns an element, or nil past the end.
func (v *Value) Index(i int) *Value {
	if parts := v.Target().expand(); i >= 0 && i < len(parts) {
		return parts[i].value
	}
	return nil
}

// Items returns the elements of an array in a new slice.
func (v *Value) Items() []*Value {
	parts := v.Target().expand()
	items := make([]*Value, len(parts))
	for i, e := range parts {
		items[i] = e.value
	}
	return items
}

// expand takes v apart for good, so that changes to its parts last.
func (v *Value) expand() []entry {
	if !v.Kind().HasParts() {
		return nil
	}
	if !v.is(isExpanded) {
		var (
			c     Cursor
			parts []entry
			slab  []Value
		)
		for c.Reset(v); ; slab = slab[1:] {
			if len(slab) == 0 {
				slab = make([]Value, max(4, len(parts)/2))
			}
			if c.Next(&slab[0]) == nil {
				break
			}
			parts = append(parts, entry{c.Name, &slab[0], c.mode == modeListed})
		}
		if v.detail().parts = parts; len(c.tail()) > 0 {
			v.ownRare().tail = c.tail()
		}
		v.flag |= isExpanded
	}
	return v.more.parts
}

// Bool returns a Bool or whether an integer is not 0, and else fallback.
func (v *Value) Bool(fallback bool) bool {
	if !v.isInteger() {
		return fallback
	}
	return v.num != 0
}

func (v *Value) isInteger() bool { return v.Kind() >= KindBool && v.kind <= KindUint }

// Uint returns an integer of any width, and else fallback.
func (v *Value) Uint(fallback uint64) uint64 {
	if !v.isInteger() {
		return fallback
	}
	return v.num
}

// Int returns an integer of any width, and else fallback.
func (v *Value) Int(fallback int64) int64 { return int64(v.Uint(uint64(fallback))) }

// Float returns a Float with all its bits, a rounded Double, and else fallback.
func (v *Value) Float(fallback float32) float32 {
	switch {
	case v.Kind() != KindFloat:
		return fallback
	case v.typ.Size == 8:
		return float32(math.Float64frombits(v.num))
	}
	return math.Float32frombits(uint32(v.num))
}

// Bits returns the bits of a number of Type.Size bytes. An Int is sign-extended.
func (v *Value) Bits() uint64 {
	if v == nil {
		return 0
	}
	return v.num
}

// Text returns a string, a name, an enum member or a path as it is stored.
// It returns fallback for other kinds, and if only a hash is stored.
// The empty name is "None" and an empty reference "".
func (v *Value) Text(fallback string) string {
	switch {
	case !v.HasText():
		return fallback
	case v.src == nil:
		return v.more.text
	}
	switch v.kind {
	case KindName:
		return v.src.names[v.num].text
	case KindEnum:
		if v.typ.Members == nil {
			return v.src.names[v.num].text
		}
		if v.num < uint64(len(v.typ.Members)) {
			return v.typ.Members[v.num]
		}
		return strconv.FormatUint(v.num, 10)
	case KindRef:
		if v.num == 0 {
			return ""
		}
		return v.src.imports[v.num-1].Path
	}
	return v.src.text(v.raw)
}

// HasText reports whether Text has an answer.
func (v *Value) HasText() bool {
	return v.Kind() >= KindString && v.kind <= KindEnum && !v.is(isHash)
}

// Hash returns the hash of a name, node reference, TweakDBID, path or reference,
// whether it is stored as that or as text. An empty one gives 0.
func (v *Value) Hash() uint64 {
	switch {
	case v == nil:
		return 0
	case !v.is(isHash):
		return HashText(v.kind, v.Text(""))
	case v.kind == KindRef && v.src != nil && v.typ.form != formHash:
		return v.src.imports[v.num-1].hash
	}
	return v.num
}

// IsEmptyRef reports whether a reference points at nothing. One whose import has no text is not empty.
func (v *Value) IsEmptyRef() bool {
	if v.Kind() == KindRef && v.src != nil {
		return v.num == 0
	}
	return v.Hash() == 0
}

// Flags returns the flags of a reference or a buffer.
func (v *Value) Flags() uint32 {
	switch {
	case v.Kind() != KindRef && v.Kind() != KindBuffer:
		return 0
	case v.src == nil:
		return v.more.flags
	case v.num == 0 || v.typ.form == formHash:
		return 0
	case v.kind == KindRef:
		return uint32(v.src.imports[v.num-1].Flags)
	}
	return v.src.file.buffers[v.num-1].flags
}

// Members returns the set members of a bitfield in stored order. A file cannot
// tell an empty bitfield from the enum member "None", so that gives none too.
func (v *Value) Members() []string {
	switch {
	case v.Kind() != KindBitfield:
		return nil
	case v.src == nil:
		return v.rare().members
	}
	indexes := v.src.memberIndexes(v.raw)
	members := make([]string, len(indexes)/2)
	for i := range members {
		members[i] = v.src.names[le.Uint16(indexes[2*i:])].text
	}
	return members
}

// Identity is equal for two views of the same stored value.
type Identity struct {
	stored *byte
	made   *detail
}

// Identity tells a buffer from others, even from those that share its table entry.
func (v *Value) Identity() Identity {
	if v.src == nil {
		return Identity{made: v.more}
	}
	return Identity{stored: unsafe.SliceData(v.raw)}
}

// File returns a nested file, or nil.
func (v *Value) File() *File {
	if v.Kind() != KindFile {
		return nil
	}
	return v.rare().file
}

// String describes v briefly, for messages.
func (v *Value) String() string {
	switch k := v.Kind(); {
	case v == nil:
		return "nothing"
	case k == KindInt:
		return strconv.FormatInt(v.Int(0), 10)
	case k == KindFloat && v.typ.Size == 8:
		return strconv.FormatFloat(math.Float64frombits(v.num), 'g', -1, 64)
	case k == KindFloat:
		return strconv.FormatFloat(float64(v.Float(0)), 'g', -1, 32)
	case v.isInteger():
		return strconv.FormatUint(v.num, 10)
	case v.HasText():
		return v.Text("")
	case v.is(isHash):
		return strconv.FormatUint(v.Hash(), 10)
	case k == KindBitfield:
		return strings.Join(v.Members(), ", ")
	case k == KindBuffer || k == KindBytes:
		return strconv.Itoa(v.Size()) + " bytes"
	case k == KindHandle && v.Target() == nil:
		return "null"
	case k == KindArray:
		return strconv.Itoa(v.count()) + " elements"
	case v.Class() != "":
		return v.Class()
	}
	return "{…}"
}
