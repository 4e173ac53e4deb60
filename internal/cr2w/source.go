package cr2w

import (
	"math"
	"strings"
	"unicode/utf16"
	"unsafe"

	"xfmount/internal/fault"
	"xfmount/internal/half"
)

// source holds the tables that give stored bytes their meaning: a file's or a package's.
type source struct {
	names      []symbol
	imports    []Import
	objects    []Value
	file       *File          // nil in a package
	pkg        *packageHeader // nil in a file
	shared     *shared
	retargeted bool // imports were changed
	nesting    int  // how many buffers lie around this source
}

// symbol is an entry of the name table.
type symbol struct {
	text string
	typ  *Type // parsed on first use
}

// Import is an entry of a file's table of references.
type Import struct {
	Path  string
	Flags uint16
	class uint16
	hash  uint64 // in place of Path, in some packages
}

// shared is common to a file and all that is nested in it.
type shared struct {
	err   error
	spent int // of maxParsed
	// types spares parsing the same names for each package and nested file.
	types map[string]*Type
}

func (s *source) fail(err error) {
	if s.shared.err == nil {
		s.shared.err = err
	}
}

// spend charges memory to the budget of the whole resource.
func (s *shared) spend(size int) error {
	if s.spent += size; s.spent > maxParsed {
		return fault.OverLimitf("the resource's tables and parsed buffers need more than %d MiB", maxParsed>>20)
	}
	return nil
}

// typeAt returns the type that a name index stands for, or nil.
func (s *source) typeAt(index uint16) *Type {
	if int(index) >= len(s.names) {
		return nil
	}
	name := &s.names[index]
	if name.typ == nil {
		name.typ = s.shared.typeOf(name.text)
	}
	return name.typ
}

func (s *shared) typeOf(name string) *Type {
	t := s.types[name]
	if t == nil {
		if s.types == nil {
			s.types = map[string]*Type{}
		}
		t = TypeOf(strings.Clone(name)) // whoever keeps a type must not keep the file
		s.types[name] = t
	}
	return t
}

// extent says what is known about a value before it is read.
type extent struct {
	exact bool // the value fills the data
	held  int  // the count of a formHeld array
	depth int
}

// read makes v a view of the value at the start of data. Of an array or struct
// with an exact extent it checks nothing: a Cursor does that on the way.
func (s *source) read(v *Value, t *Type, data []byte, x extent) bool {
	*v = Value{typ: t, src: s, kind: t.Kind}
	var size int
	switch {
	case t.Kind >= KindBool && t.Kind <= KindFloat && t.form == formUsual:
		if size = t.stored; size > len(data) {
			return false
		}
		if v.num = readUint(data[:size]); t.Kind == KindInt {
			v.num = uint64(int64(v.num) << (64 - 8*size) >> (64 - 8*size))
		}
	case t.stored > len(data) || x.depth > maxMeasureDepth:
		return false
	case t.Kind == KindNamed && s.pkg != nil:
		size = s.readPackedNamed(v, data, x)
	case t.Kind == KindNamed:
		size = s.readNamed(v, data, x.exact)
	case t.Kind.HasParts():
		size = s.readComposite(v, data, x)
	default:
		size = s.readLeaf(v, data)
	}
	if size < 0 || size > len(data) || x.exact && size != len(data) {
		return false
	}
	v.raw = data[:size]
	return true
}

// invalid is the size of a value that cannot be read.
const invalid = -1

func (s *source) readLeaf(v *Value, data []byte) int {
	t := v.typ
	switch {
	case t.form == formHash, t.Kind == KindTweakID && !s.pkg.isOld():
		if len(data) < 8 {
			return invalid
		}
		v.num, v.flag = le.Uint64(data), isHash
		return 8
	case t.Members != nil:
		v.num = readUint(data[:t.stored])
		return t.stored
	}
	switch t.Kind {
	case KindInt, KindFloat:
		return readEncodedNumber(v, data)
	case KindName:
		return s.readName(v, data)
	case KindString, KindNodeRef, KindTweakID:
		_, size := s.textExtent(data)
		return size
	case KindRef:
		return s.readRef(v, data)
	case KindHandle:
		return s.readHandle(v, data)
	case KindBuffer:
		return s.readBuffer(v, data)
	case KindBytes:
		count, header := readCount(t, data, 0)
		if t.form == formToEnd {
			return len(data)
		} else if count >= 0 {
			return header + count
		}
	}
	return invalid
}

func readEncodedNumber(v *Value, data []byte) int {
	switch v.typ.form {
	case formHalf:
		v.num = uint64(math.Float32bits(half.Float32(le.Uint16(data))))
	case formFixed:
		v.num = uint64(math.Float32bits(float32(int32(le.Uint32(data))) / fixedPointUnit))
	default:
		n, size := readVLQ(data)
		if v.num = uint64(n); size == 0 {
			return invalid
		}
		return size
	}
	return v.typ.stored
}

func (s *source) readName(v *Value, data []byte) int {
	if len(data) < 2 || int(le.Uint16(data)) >= len(s.names) {
		return invalid
	}
	v.num = uint64(le.Uint16(data))
	return 2
}

func (s *source) readRef(v *Value, data []byte) int {
	index := le.Uint16(data)
	if s.pkg != nil {
		index++
	}
	if int(index) > len(s.imports) {
		return invalid
	}
	if v.num = uint64(index); index > 0 && s.pkg != nil && s.pkg.hashedRefs {
		v.flag = isHash
	}
	return 2
}

func (s *source) readHandle(v *Value, data []byte) int {
	size := s.pkg.handleSize()
	if len(data) < size {
		return invalid
	}
	if v.num = readUint(data[:size]); s.pkg != nil {
		v.num = (v.num + 1) & (1<<(8*size) - 1)
	}
	if v.num > uint64(len(s.objects)) {
		return invalid
	}
	return size
}

// tableBuffer marks a DataBuffer that is not inline.
const tableBuffer = 0x80000000

func (s *source) readBuffer(v *Value, data []byte) int {
	size := 4
	switch {
	case v.typ.form == formDeferred:
		v.num, size = uint64(le.Uint16(data)), 2
	case len(data) < 4:
		return invalid
	case v.typ.form == formShared || s.pkg != nil || le.Uint32(data) < tableBuffer:
		return 4 + int(min(le.Uint32(data), maxBuffer))
	default:
		v.num = uint64(le.Uint32(data) ^ tableBuffer)
	}
	if v.num > 0 && (s.file == nil || v.num > uint64(len(s.file.buffers))) {
		return invalid
	}
	return size
}

// textExtent returns where the characters of a string start and end.
func (s *source) textExtent(data []byte) (start, end int) {
	if s.pkg != nil {
		if len(data) < 2 {
			return 0, invalid
		}
		return 2, 2 + int(le.Uint16(data))
	}
	length, start := readVLQ(data)
	if length = max(-length, 2*length); start == 0 || length > int64(len(data)) {
		return 0, invalid
	}
	return start, start + int(length)
}

// text decodes a stored string. It shares the file's bytes, which never change.
func (s *source) text(raw []byte) string {
	start, _ := s.textExtent(raw)
	chars := raw[start:]
	if s.pkg != nil || raw[0]&0x80 != 0 {
		return unsafe.String(unsafe.SliceData(chars), len(chars))
	}
	units := make([]uint16, len(chars)/2)
	for i := range units {
		units[i] = le.Uint16(chars[2*i:])
	}
	return string(utf16.Decode(units))
}

// readNamed tells a struct, an enum and a bitfield apart by their bytes.
func (s *source) readNamed(v *Value, data []byte, exact bool) int {
	v.kind = KindStruct
	if exact && len(data)%2 == 1 {
		return len(data)
	}
	if size := measureList(data); size == len(data) || size > 0 && !exact {
		return size
	}
	if !exact || len(data) == 2 {
		v.kind = KindEnum
		return s.readName(v, data)
	}
	if v.kind = KindBitfield; len(data) == 0 || le.Uint16(data[len(data)-2:]) != 0 {
		return invalid
	}
	return s.checkMembers(data)
}

// measureList returns the size of the property list at the start of data.
func measureList(data []byte) int {
	if len(data) < 3 || data[0] != 0 {
		return invalid
	}
	for at := 1; at+2 <= len(data); {
		if le.Uint16(data[at:]) == 0 {
			return at + 2
		}
		if at+8 > len(data) {
			break
		}
		size := le.Uint32(data[at+4:])
		if size < 4 || size > maxBuffer {
			break
		}
		at += 4 + int(size)
	}
	return invalid
}

// memberIndexes returns the name indexes of a stored bitfield.
func (s *source) memberIndexes(raw []byte) []byte {
	if s.pkg != nil {
		return raw[1:]
	}
	return raw[:len(raw)-2]
}

func (s *source) checkMembers(raw []byte) int {
	for indexes := s.memberIndexes(raw); len(indexes) > 0; indexes = indexes[2:] {
		if int(le.Uint16(indexes)) >= len(s.names) {
			return invalid
		}
	}
	return len(raw)
}

// readCount returns an array's count, negative if it is damaged, and the bytes that it takes.
func readCount(t *Type, data []byte, held int) (count, header int) {
	switch t.form {
	case formToEnd:
		return 0, 0
	case formCounted:
		return t.count, 0
	case formHeld:
		return held, 0
	case formVLQ:
		if n, size := readVLQ(data); size > 0 && n <= maxBuffer {
			return int(max(n, invalid)), size
		}
	case formU8, formU8Less1:
		if len(data) > 0 {
			return int(data[0]) + int(t.form-formU8), 1
		}
	case formU16:
		if len(data) >= 2 {
			return int(le.Uint16(data)), 2
		}
	default:
		if len(data) >= 4 {
			return int(min(le.Uint32(data), maxBuffer)), 4
		}
	}
	return invalid, 0
}

func (s *source) readComposite(v *Value, data []byte, x extent) int {
	t := v.typ
	if t.Kind == KindArray {
		count, header := readCount(t, data, x.held)
		// Every element takes a byte at least.
		if count < 0 || int64(count)*int64(max(t.Elem.stored, 1)) > int64(len(data)-header) {
			return invalid
		}
		v.num = uint64(count)
		if x.exact && t.Elem.Kind == KindNamed && s.pkg == nil && len(data)-header == 2*count {
			v.flag = hasEnums
		}
		if t.form == formToEnd {
			return len(data)
		}
		if !x.exact && t.Elem.stored > 0 {
			return header + count*t.Elem.stored
		}
	}
	switch {
	case t.stored > 0:
		return t.stored
	case x.exact:
		return len(data)
	}
	v.raw = data
	var c Cursor
	c.start(v, x.depth+1)
	return c.skip()
}
