package cr2w

import (
	"slices"
	"strings"
	"unsafe"

	"xfmount/internal/fault"
)

// A package is a second object format, which entities and widgets keep in a buffer.

const (
	packageVersion = 4
	packageLayout  = 2 // from here on, effect info is packed

	sectionsWithRefs = 7
	sectionsBare     = 6

	refOffsetBits  = 23
	nameOffsetBits = 24
)

// packageHeader holds what the encoding of a package's values depends on.
type packageHeader struct {
	version, layout uint8
	hashedRefs      bool
	stored          []byte // the whole package, if it was read
	// bitfields holds the types found to be such, and guessed those taken for enums with no proof.
	bitfields map[*Type]bool
	guessed   []*Type
}

// isOld reports whether TweakDBIDs are text. It is false outside packages.
func (h *packageHeader) isOld() bool { return h != nil && h.version < packageVersion }

func (h *packageHeader) handleSize() int {
	if h != nil && h.version == 2 {
		return 2
	}
	return 4
}

// packedType returns the type of a field whose elements are bare, or nil.
func (h *packageHeader) packedType(class, field string) *Type {
	if h.layout != packageLayout || class != "worldCompiledEffectInfo" {
		return nil
	}
	return packedEffectInfo[field]
}

var (
	objectsType = arrayOf(classType("ISerializable"), formToEnd)
	packageType = record(
		field("Version", u8), field("Sections", u16), field("CruidIndex", i16),
		field("CruidDict", arrayOf(cruid, formToEnd)), field("Chunks", objectsType),
	)

	// The blocks that pair identifiers with the roots.
	entityIDs = record(field("CruidIndex", i16), field("CruidDict", arrayOf(cruid, formU16)))
	stateIDs  = record(field("CruidDict", arrayOf(cruid, formU32)))
)

// idBlock returns the layout of the identifiers in an owner's package, or nil if it has none.
func idBlock(owner *Value) *Type {
	switch owner.Class() {
	case "inkWidgetLibraryItem":
		return nil
	case "gamePersistentStateDataResource":
		return stateIDs
	}
	return entityIDs
}

func hashesRefs(owner, root *Value) bool {
	return owner.Class() == "appearanceAppearanceDefinition" ||
		owner.Class() == "entEntityTemplate" && root.Class() == "appearanceAppearanceResource"
}

// NewPackage makes data of FormatPackage. Entity is the index of the entity among the roots, or -1.
func NewPackage(entity int, roots ...*Value) *Value {
	return packageType.New().
		Set("Version", Uint8(packageVersion)).
		Set("CruidIndex", Int16(int16(entity))).
		Set("CruidDict", rootIDs(roots)).
		Set("Chunks", objectsType.New().Append(roots...))
}

func rootIDs(roots []*Value) *Value {
	ids := packageType.Field("CruidDict").New()
	for _, root := range roots {
		ids.Append(cruid.Number(root.Field("id").Uint(0)))
	}
	return ids
}

var errPackage = fault.Malformedf("a package in the resource is damaged")

// The offsets in a package's header.
const (
	refsAt = iota
	refDataAt
	namesAt
	nameDataAt
	chunksAt
	chunkDataAt
	offsetCount
)

func decodePackage(content []byte, owner *Value, around *source) (*Value, error) {
	if len(content) < 8 {
		return nil, errPackage
	}
	version, sections, roots := content[0], le.Uint16(content[2:]), le.Uint32(content[4:])
	if version < 2 || version > packageVersion || sections != sectionsBare && sections != sectionsWithRefs {
		return nil, fault.Unsupportedf("packages of version %d with %d sections are not supported", version, sections)
	}
	s := around.child()
	s.pkg = &packageHeader{version: version, layout: content[1], hashedRefs: hashesRefs(owner, around.file.Root()), stored: content}

	var offsets [offsetCount]uint32
	rest := content[8:]
	for i := range offsets {
		if i < namesAt && sections == sectionsBare {
			continue
		}
		if len(rest) < 4 {
			return nil, errPackage
		}
		offsets[i], rest = le.Uint32(rest), rest[4:]
	}
	ids := new(Value)
	if block := idBlock(owner); block != nil && !s.read(ids, block, rest, extent{}) {
		return nil, errPackage
	}
	if err := s.loadPackage(rest[len(ids.raw):], offsets); err != nil {
		return nil, err
	}
	if int64(roots) > int64(len(s.objects)) {
		return nil, errPackage
	}
	chunks := make([]*Value, roots)
	for i := range chunks {
		chunks[i] = &s.objects[i]
	}
	header := func(t *Type, n uint64) *Value { return &Value{typ: t, kind: t.Kind, src: s, num: n} }
	return s.assemble(packageType,
		header(u8, uint64(version)), header(u16, uint64(sections)), header(i16, ids.Field("CruidIndex").Uint(0)),
		s.assemble(packageType.Field("CruidDict"), ids.Field("CruidDict").Items()...),
		s.assemble(objectsType, chunks...),
	), nil
}

func (s *source) loadPackage(base []byte, offsets [offsetCount]uint32) error {
	if !slices.IsSorted(offsets[:]) || int64(offsets[chunkDataAt]) > int64(len(base)) {
		return errPackage
	}
	refs, texts := base[offsets[refsAt]:offsets[refDataAt]], base[offsets[namesAt]:offsets[nameDataAt]]
	chunks := base[offsets[chunksAt]:offsets[chunkDataAt]]
	if err := s.shared.spend((len(refs)/4 + len(texts)/4 + len(chunks)/8) * int(unsafe.Sizeof(Value{}))); err != nil {
		return err
	}
	if !s.loadPackedRefs(base, refs) || !s.loadPackedNames(base, texts) || !s.loadChunks(base, chunks) {
		return errPackage
	}
	return nil
}

// described returns the text that a descriptor points at: an offset of some bits, then a length of eight.
func described(base []byte, descriptor uint32, offsetBits int) (string, bool) {
	start, length := int(descriptor&(1<<offsetBits-1)), int(descriptor>>offsetBits&0xFF)
	if start+length > len(base) {
		return "", false
	}
	return unsafe.String(unsafe.SliceData(base[start:]), length), true
}

func (s *source) loadPackedRefs(base, table []byte) bool {
	s.imports = make([]Import, len(table)/4)
	for i := range s.imports {
		descriptor := le.Uint32(table[4*i:])
		path, ok := described(base, descriptor, refOffsetBits)
		if !ok {
			return false
		}
		s.imports[i] = Import{Path: path, Flags: uint16(descriptor>>31) * RefObligatory}
		if len(path) == 8 {
			s.imports[i].hash = le.Uint64([]byte(path))
		} else {
			s.pkg.hashedRefs = false
		}
	}
	return true
}

func (s *source) loadPackedNames(base, table []byte) bool {
	s.names = make([]symbol, len(table)/4)
	for i := range s.names {
		name, ok := described(base, le.Uint32(table[4*i:]), nameOffsetBits)
		if !ok {
			return false
		}
		if name, _, _ = strings.Cut(name, "\x00"); name == "" {
			name = none
		}
		s.names[i].text = name
	}
	return true
}

func (s *source) loadChunks(base, table []byte) bool {
	s.objects = make([]Value, len(table)/8)
	end := uint32(len(base))
	for i := range slices.Backward(s.objects) {
		name, start := le.Uint32(table[8*i:]), le.Uint32(table[8*i+4:])
		class := s.typeAt(uint16(name))
		if class == nil || class.Kind != KindNamed || name > maxIndexes || start > end {
			return false
		}
		s.objects[i] = Value{typ: class, src: s, raw: base[start:end], kind: KindStruct}
		end = start
	}
	return true
}

// packedFields returns how many fields the struct at the start of data has, or invalid if it is none.
func packedFields(data []byte) int {
	if len(data) < 2 {
		return invalid
	}
	count := int(le.Uint16(data))
	if count > 0 && (len(data) < 2+8*count || int64(le.Uint32(data[6:])) != int64(2+8*count)) {
		return invalid
	}
	return count
}

// packedField returns the name index, type and offset of a struct's field.
func (s *source) packedField(class string, data []byte, i int) (name string, t *Type, offset int) {
	descriptor := data[2+8*i:]
	index := int(le.Uint16(descriptor))
	if index >= len(s.names) {
		return "", nil, 0
	}
	name = s.names[index].text
	if t = s.pkg.packedType(class, name); t == nil {
		t = s.typeAt(le.Uint16(descriptor[2:]))
	}
	return name, t, int(min(le.Uint32(descriptor[4:]), maxBuffer))
}

func (c *Cursor) stepPacked(v *Value) bool {
	s, data := c.of.src, c.of.raw
	count := packedFields(data)
	if count == invalid {
		return c.fail()
	}
	for c.index < count {
		name, t, start := s.packedField(c.of.typ.Name, data, c.index)
		end := len(data)
		if c.index++; c.index < count {
			end = int(min(le.Uint32(data[6+8*c.index:]), maxBuffer))
		}
		c.Name = name
		if t == nil || start > end || end > len(data) {
			return c.fail()
		}
		if start < end { // a field of no bytes is absent
			return s.read(v, t, data[start:end], extent{exact: true}) || c.fail()
		}
	}
	c.mode = modeDone
	return false
}

// readPackedNamed tells a struct, an enum and a bitfield apart by their bytes.
func (s *source) readPackedNamed(v *Value, data []byte, x extent) int {
	if len(data) == 0 {
		return invalid
	}
	bitfieldSize, count := 1+2*int(data[0]), packedFields(data)
	switch {
	case x.exact && bitfieldSize == len(data) && count <= 0, !x.exact && s.pkg.bitfields[v.typ]:
		if v.kind = KindBitfield; bitfieldSize > len(data) {
			return invalid
		}
		return s.checkMembers(data[:bitfieldSize])
	case count == invalid:
		if !x.exact && len(s.pkg.guessed) < maxGuesses && !slices.Contains(s.pkg.guessed, v.typ) {
			s.pkg.guessed = append(s.pkg.guessed, v.typ)
		}
		v.kind = KindEnum
		return s.readName(v, data)
	}
	if v.kind = KindStruct; count == 0 {
		return 2
	} else if x.exact {
		return len(data)
	}
	// Only the last field's own bytes tell where the struct ends.
	var last Value
	_, t, start := s.packedField(v.typ.Name, data, count-1)
	if t == nil || start < 2+8*count || start > len(data) || !s.read(&last, t, data[start:], extent{depth: x.depth + 1}) {
		return invalid
	}
	return start + len(last.raw)
}

// maxGuesses bounds how many types settleBitfields tries as bitfields.
const maxGuesses = 4

// settleBitfields finds the reading with which an array of structs ends where it
// must. An element's last field has no size, so a bitfield there looks like an enum.
func (s *source) settleBitfields(array *Value) {
	fits := func() bool {
		var c Cursor
		c.start(array, 1)
		return c.skip() == len(array.raw)
	}
	h := s.pkg
	if h.guessed = h.guessed[:0]; fits() {
		return
	}
	if h.bitfields == nil {
		h.bitfields = map[*Type]bool{}
	}
	for _, t := range slices.Backward(slices.Clone(h.guessed)) {
		if h.bitfields[t] = true; fits() {
			return
		}
		delete(h.bitfields, t)
	}
}
