package jsonexport

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/schema"
	"xfmount/names"
)

func (e *exporter) value(v *cr2w.Value) {
	switch v.Kind() {
	case cr2w.KindBool:
		e.number(min(v.Bits(), 1))
	case cr2w.KindInt, cr2w.KindUint:
		e.integer(v)
	case cr2w.KindFloat:
		e.float(v)
	case cr2w.KindString:
		e.string(v.Text(""))
	case cr2w.KindName:
		e.name(v)
	case cr2w.KindNodeRef:
		e.textOrHash(`"$type": "NodeRef"`, v, e.nodeRefs)
	case cr2w.KindTweakID:
		e.textOrHash(`"$type": "TweakDBID"`, v, nil)
	case cr2w.KindPath:
		e.pathOf(v)
	case cr2w.KindRef:
		e.ref(v)
	case cr2w.KindEnum, cr2w.KindBitfield:
		e.string(e.enum(v))
	case cr2w.KindBytes:
		data, _ := v.Bytes()
		e.base64(data)
	case cr2w.KindBuffer:
		e.buffer(v)
	case cr2w.KindHandle:
		e.handle(v)
	case cr2w.KindFile:
		e.resource(v.File())
	case cr2w.KindStruct:
		e.object(v, "")
	default:
		e.composite(v)
	}
}

func (e *exporter) composite(v *cr2w.Value) {
	if !e.enter() {
		return
	}
	switch v.Kind() {
	case cr2w.KindArray:
		e.array(v)
	case cr2w.KindRecord:
		e.record(v)
	default:
		if members := e.gather(v, e.nesting).members; len(members) > 0 {
			e.typed(members[0].Name, members[0].Value)
		} else {
			e.raw("null")
		}
	}
	e.nesting--
}

func (e *exporter) integer(v *cr2w.Value) {
	quoted := v.Type().Size == 8
	if quoted {
		e.raw(`"`)
	}
	if n := v.Int(0); v.Kind() == cr2w.KindInt && n < 0 {
		e.out = strconv.AppendInt(e.out, n, 10)
	} else {
		e.number(v.Bits())
	}
	if quoted {
		e.raw(`"`)
	}
}

func floatOf(v *cr2w.Value) (f float64, finite bool) {
	if f = float64(v.Float(0)); v.Type().Size == 8 {
		f = math.Float64frombits(v.Bits())
	}
	return f, math.Abs(f) <= math.MaxFloat64
}

func (e *exporter) float(v *cr2w.Value) {
	switch f, finite := floatOf(v); {
	case !finite:
		e.out = appendNonFinite(e.out, f, v.Bits())
	case v.Type().Size == 8:
		e.out = strconv.AppendFloat(e.out, f, 'G', 17, 64)
	case v.Type() == cr2w.CurveTime:
		e.out = appendShortest(e.out, float32(f))
	default:
		e.out = appendFloat(e.out, float32(f))
	}
}

// isNumber reports whether v is written with no quotes or brackets.
func isNumber(v *cr2w.Value) bool {
	switch v.Kind() {
	case cr2w.KindBool, cr2w.KindInt, cr2w.KindUint:
		return v.Type().Size < 8
	case cr2w.KindFloat:
		_, finite := floatOf(v)
		return finite
	}
	return false
}

// stored writes the three keys of a name or path: its text if there is any, and else its hash.
func (e *exporter) stored(typeLine, text string, hash uint64) {
	e.open('{')
	e.line(typeLine)
	if text != "" {
		e.line(`"$storage": "string"`)
		e.line(`"$value": `)
		e.string(text)
	} else {
		e.line(`"$storage": "uint64"`)
		e.line(`"$value": `)
		e.quotedNumber(hash)
	}
	e.close('}')
}

func (e *exporter) name(v *cr2w.Value) {
	const typeLine = `"$type": "CName"`
	switch {
	case v.HasText():
		e.stored(typeLine, v.Text(""), 0)
	case v.Hash() == 0:
		e.stored(typeLine, "None", 0)
	default:
		e.stored(typeLine, "", v.Hash())
	}
}

func (e *exporter) textOrHash(typeLine string, v *cr2w.Value, known map[uint64]string) {
	if v.HasText() {
		e.stored(typeLine, v.Text(""), 0)
	} else {
		e.stored(typeLine, known[v.Hash()], v.Hash())
	}
}

const pathTypeLine = `"$type": "ResourcePath"`

// path writes the text of an import.
func (e *exporter) path(text string) { e.stored(pathTypeLine, cmp.Or(names.Depot(text), "none"), 0) }

func (e *exporter) pathOf(v *cr2w.Value) {
	switch {
	case v.IsEmptyRef():
		e.stored(pathTypeLine, "", 0)
	case v.HasText():
		e.path(v.Text(""))
	default:
		e.stored(pathTypeLine, e.pathWithHash(v.Hash()), v.Hash())
	}
}

func (e *exporter) pathWithHash(hash uint64) string {
	if e.paths != nil {
		// Some packers hash a path their own way. Its text would then read back as another hash.
		if path, ok := e.paths(hash); ok && names.Hash(path) == hash {
			return names.Depot(path)
		}
	}
	return ""
}

func (e *exporter) ref(v *cr2w.Value) {
	e.open('{')
	e.line(`"DepotPath": `)
	e.pathOf(v)
	e.line(`"Flags": "`)
	e.out = append(AppendFlags(e.out, v.Flags()), '"')
	e.close('}')
}

func (e *exporter) enumOf(t *cr2w.Type) *schema.Enum {
	enum, ok := e.enums[t]
	if !ok {
		enum = e.Types.Enum(t.Name)
		e.enums[t] = enum
	}
	return enum
}

// enum spells an enum or a bitfield.
func (e *exporter) enum(v *cr2w.Value) string {
	enum := e.enumOf(v.Type())
	spell := func(name string) string {
		if member := enum.Member(name); member != nil {
			return member.JSON
		}
		return name
	}
	if name := v.Text(""); name != "" && (name != "None" || enum == nil || !enum.Bitfield) {
		return spell(name)
	}
	members := slices.Clone(v.Members())
	if len(members) == 0 {
		if enum.Member("None") != nil {
			return "None"
		}
		return "0"
	}
	bit := func(name string) int64 {
		if member := enum.Member(name); member != nil {
			return member.Value
		}
		return math.MaxInt64
	}
	slices.SortStableFunc(members, func(a, b string) int { return cmp.Compare(bit(a), bit(b)) })
	for i, name := range members {
		members[i] = spell(name)
	}
	return strings.Join(members, ", ")
}

func (e *exporter) handle(v *cr2w.Value) {
	e.open('{')
	target := v.Target()
	id, written := e.handles[target]
	switch {
	case target == nil:
		e.line(`"HandleRefId": "-1"`)
	case written:
		e.line(`"HandleRefId": `)
		e.quotedNumber(uint64(id))
	default:
		e.line(`"HandleId": `)
		e.quotedNumber(uint64(len(e.handles)))
		e.handles[target] = len(e.handles)
		e.line(`"Data": `)
		e.object(target, v.Type().Elem.Name)
	}
	e.close('}')
}

func (e *exporter) array(v *cr2w.Value) {
	t := v.Type()
	if t.Bound > 0 {
		e.open('{')
		e.line(`"Elements": `)
	}
	e.open('[')
	count := e.elements(v)
	if count < t.Bound && t.Name[0] == '[' && e.Types.HasPack() {
		for zero := e.zero(t.Elem); count < t.Bound && e.proceed(); count++ {
			e.element(zero)
		}
	}
	e.close(']')
	if t.Bound > 0 {
		e.close('}')
	}
}

// elements writes what an array stores, and returns how many that is.
func (e *exporter) elements(array *cr2w.Value) (count int) {
	if packed, ok := array.Packed(); ok && array.Type().Elem.Kind == cr2w.KindUint && array.Type().Elem.Size == 1 {
		e.byteElements(packed)
		return len(packed)
	}
	var c cr2w.Cursor
	scratch := e.scratch(e.nesting)
	c.Reset(array)
	for item := c.Next(scratch); item != nil && e.proceed(); item = c.Next(scratch) {
		e.element(item)
		count++
	}
	return count
}

// byteElements writes the longest arrays of all, such as a mesh's topology.
func (e *exporter) byteElements(numbers []byte) {
	if len(numbers) == 0 {
		return
	}
	e.comma()
	e.number(uint64(numbers[0]))
	for run := range slices.Chunk(numbers[1:], pieceSize/8) {
		if e.proceed() {
			e.out = appendBytesAfterCommas(e.out, run)
		}
	}
}

func (e *exporter) element(v *cr2w.Value) {
	if isNumber(v) {
		e.comma()
	} else {
		e.item()
	}
	e.value(v)
}

// zero returns what fills an array of fixed length that is stored short.
func (e *exporter) zero(t *cr2w.Type) *cr2w.Value {
	enum := e.enumOf(t)
	if enum == nil {
		return t.Zero()
	}
	for _, member := range enum.Members {
		if member.Value == 0 && !enum.Bitfield {
			return t.Text(member.Name)
		}
	}
	return t.Text("")
}

func (e *exporter) record(v *cr2w.Value) {
	e.open('{')
	for _, m := range e.recordMembers(v, e.nesting) {
		e.key(m.Name)
		if m.Name == "CruidDict" {
			e.numberedObject(m.Value)
		} else {
			e.value(m.Value)
		}
	}
	e.close('}')
}

// numberedObject writes an array as an object whose keys count from 0.
func (e *exporter) numberedObject(v *cr2w.Value) {
	e.open('{')
	for i, item := range v.Items() {
		e.key(strconv.Itoa(i))
		e.value(item)
	}
	e.close('}')
}

func (e *exporter) buffer(v *cr2w.Value) {
	e.open('{')
	defer e.close('}')
	if v.Type().Name != "SharedDataBuffer" {
		if id, written := e.buffers[v.Identity()]; written {
			e.line(`"BufferRefId": `)
			e.quotedNumber(uint64(id))
			return
		}
		e.buffers[v.Identity()] = e.bufferCount
		e.line(`"BufferId": `)
		e.quotedNumber(uint64(e.bufferCount))
		e.bufferCount++
	}
	e.line(`"Flags": `)
	e.number(uint64(v.Flags()))
	if format := v.Format(); format != "" && !e.inFileList {
		e.parsed(format, v.Data())
	} else if size := v.Size(); e.spendBuffer(size) {
		e.line(`"Bytes": `)
		e.bytes(v, size)
	}
}

func (e *exporter) bytes(v *cr2w.Value, size int) {
	if size > largestEagerBuffer {
		kept := *v // v may be scratch
		e.lazyBase64(size, kept.Bytes)
		return
	}
	data, err := v.Bytes()
	e.fail(err)
	e.base64(data)
}

func (e *exporter) parsed(format cr2w.Format, data *cr2w.Value) {
	e.line(`"Type": "WolvenKit.RED4.Archive.Buffer.`)
	e.raw(string(format))
	e.raw(", WolvenKit.RED4, Version=" + wolvenKitVersion + `.0, Culture=neutral, PublicKeyToken=null"`)
	e.line(`"Data": `)
	if format == cr2w.FormatFiles {
		e.listedFiles(data)
	} else {
		e.value(data)
	}
}

// listedFiles writes what comes from a list of nested files, whose buffers WolvenKit does not parse.
func (e *exporter) listedFiles(v *cr2w.Value) {
	outer := e.inFileList
	e.inFileList = true
	e.value(v)
	e.inFileList = outer
}
