package ebx

import (
	"xfmount/internal/fault"
	"xfmount/internal/fb"
)

// typeWord holds a value's code and whether it is an array of that.
type typeWord uint16

func (w typeWord) isArray() bool { return w>>1&0xF == 4 }
func (w typeWord) code() code    { return code(w >> 5 & 0x1F) }

type code uint8

const (
	codeBase        code = 0x00
	codeStruct      code = 0x02
	codePointer     code = 0x03
	codeFixedString code = 0x06
	codeString      code = 0x07
	codeEnum        code = 0x08
	codeFile        code = 0x09
	codeBool        code = 0x0A
	codeInt8        code = 0x0B
	codeUint8       code = 0x0C
	codeInt16       code = 0x0D
	codeUint16      code = 0x0E
	codeInt32       code = 0x0F
	codeUint32      code = 0x10
	codeInt64       code = 0x11
	codeUint64      code = 0x12
	codeFloat32     code = 0x13
	codeFloat64     code = 0x14
	codeGUID        code = 0x15
	codeSHA1        code = 0x16
	codeResource    code = 0x17
	codeType        code = 0x19
	codeBoxed       code = 0x1A
	codeDelegate    code = 0x1C
)

// codes has the name and the size of each code. That of an unknown layout has no size.
var codes = [32]struct {
	name string
	size int
}{
	codeBase: {"Void", 0}, 0x01: {"DbObject", 0}, codeStruct: {"Struct", 0}, codePointer: {"Pointer", 8},
	0x04: {"Array", 0}, 0x05: {"FixedArray", 0}, codeFixedString: {"FixedString", 32}, codeString: {"String", 8},
	codeEnum: {"Enum", 4}, codeFile: {"FileRef", 8}, codeBool: {"Boolean", 1},
	codeInt8: {"Int8", 1}, codeUint8: {"Uint8", 1}, codeInt16: {"Int16", 2}, codeUint16: {"Uint16", 2},
	codeInt32: {"Int32", 4}, codeUint32: {"Uint32", 4}, codeInt64: {"Int64", 8}, codeUint64: {"Uint64", 8},
	codeFloat32: {"Float32", 4}, codeFloat64: {"Float64", 8}, codeGUID: {"Guid", 16}, codeSHA1: {"Sha1", 20},
	codeResource: {"ResourceRef", 8}, 0x18: {"Function", 0}, codeType: {"TypeRef", 8}, codeBoxed: {"BoxedValue", 16},
	0x1B: {"Interface", 0}, codeDelegate: {"Delegate", 8}, 0x1D: {"Unknown", 0}, 0x1E: {"Unknown", 0}, 0x1F: {"Unknown", 0},
}

// reflection is a document's description of its types.
type reflection struct {
	// byIdentity finds a type by its GUID and signature, and byGUID by the GUID alone.
	byIdentity map[identity]*typeInfo
	byGUID     map[fb.GUID]*typeInfo
}

type identity struct {
	guid      fb.GUID
	signature uint32
}

type typeInfo struct {
	name   string
	size   int
	fields []field
}

// field is a field of a class or a structure, or an enumeration's member, whose offset is its value.
type field struct {
	name   string
	offset uint32
	word   typeWord
	of     *typeInfo // nil for most primitives
}

var errReflection = fault.Malformedf("the EBX's description of its types is damaged")

// parseReflection reads a REFL chunk or, if names are keyed, an RFL2 chunk.
func parseReflection(data []byte, keyed bool) (*reflection, error) {
	c := &cursor{data: data}
	raw := func(b []byte) []byte { return b }
	identities := list(c, 20, func(b []byte) identity { return identity{fb.GUID(b), le.Uint32(b[16:])} })
	typeRows, fieldRows := list(c, 16, raw), list(c, 12, raw)
	list(c, 12, raw) // groups
	list(c, 8, raw)  // mappings
	names := nameTable{keyed: keyed, offsets: map[uint32]uint32{}}
	if keyed {
		for _, row := range list(c, 8, raw) {
			names.offsets[le.Uint32(row)] = le.Uint32(row[4:])
		}
	}
	names.text = string(c.data)
	if c.short || len(identities) > len(typeRows) {
		return nil, errReflection
	}

	types, fields := make([]typeInfo, len(typeRows)), make([]field, len(fieldRows))
	for i, row := range fieldRows {
		fields[i] = field{name: names.at(le.Uint32(row)), offset: le.Uint32(row[4:]), word: typeWord(le.Uint16(row[8:]))}
		if index := int(le.Uint16(row[10:])); index < len(types) {
			fields[i].of = &types[index]
		}
	}
	for i, row := range typeRows {
		types[i] = typeInfo{name: names.at(le.Uint32(row)), size: int(le.Uint16(row[12:]))}
		if first, count := uint64(le.Uint32(row[4:])), uint64(le.Uint16(row[8:])); count > 0 {
			if first+count > uint64(len(fields)) {
				return nil, errReflection
			}
			types[i].fields = fields[first : first+count]
		}
	}
	if names.damaged {
		return nil, errReflection
	}
	r := &reflection{map[identity]*typeInfo{}, map[fb.GUID]*typeInfo{}}
	for i, id := range identities {
		r.byIdentity[id], r.byGUID[id.guid] = &types[i], &types[i]
	}
	return r, nil
}

type nameTable struct {
	keyed   bool
	offsets map[uint32]uint32
	text    string
	damaged bool
}

func (t *nameTable) at(name uint32) string {
	offset, ok := name, true
	if t.keyed {
		offset, ok = t.offsets[name]
	}
	var text string
	if ok {
		text, ok = fb.NameAt(t.text, offset)
	}
	t.damaged = t.damaged || !ok
	return text
}

// described returns the type in a slot, or nil. A slot is no index into the reflection's types.
func (d *document) described(slot int) *typeInfo {
	switch {
	case d.types == nil || slot >= len(d.slots):
		return nil
	case slot < len(d.signatures):
		return d.types.byIdentity[identity{d.slots[slot], d.signatures[slot]}]
	}
	return d.types.byGUID[d.slots[slot]]
}
