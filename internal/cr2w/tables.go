package cr2w

import (
	"bytes"
	"hash/crc32"
	"slices"
	"strings"

	"xfmount/internal/fault"
	"xfmount/names"
)

// tables numbers what the values of one file or package refer to.
type tables struct {
	names       []string
	nameIndex   map[string]int
	recentNames [1024]uint16 // indexes of names, by a hash that costs less than the map's
	imports     []Import
	importIndex map[importKey]int
	objects     []outObject
	objectIndex map[*Value]int
	buffers     []outBuffer
	bufferIndex map[bufferKey][]int

	// Entries that an edit left unused, which new ones replace.
	freeImports, freeBuffers []int

	// The embedded file being written, and how many more handles deep objects name it as their parent.
	parent      *Value
	parentReach int
}

type importKey struct {
	path  string
	flags uint16
}

type outObject struct {
	value  *Value
	class  uint16
	parent *Value
	data   []byte
}

// outBuffer is a stored buffer, or else new content.
type outBuffer struct {
	stored  *storedBuffer
	content []byte
	flags   uint32
	framed  bool
}

type bufferKey struct {
	stored     *storedBuffer
	flags, crc uint32
	framed     bool
}

func (e *encoder) checkIndex(index int, what string) {
	if index >= maxIndexes {
		e.fail(fault.OverLimitf("a resource cannot hold more than %d %s", maxIndexes, what))
	}
}

func (e *encoder) checkText(text string, longest int) {
	switch {
	case len(text) > longest:
		e.failf("the name or path %.60q… has %d bytes; shorten it to %d", text, len(text), longest)
	case strings.Contains(text, "\x00"):
		e.failf("the name or path %.60q holds a NUL; remove that", text)
	}
}

func (e *encoder) name(name string) uint16 {
	if name == "" {
		name = none
	}
	size := len(name)
	recent := &e.recentNames[(size*293+int(name[0])*71+int(name[size/2])*19+int(name[size-1]))%len(e.recentNames)]
	if int(*recent) < len(e.names) && e.names[*recent] == name {
		return *recent
	}
	index, ok := e.nameIndex[name]
	if !ok {
		index = len(e.names)
		e.checkIndex(index, "names")
		if e.pkg != nil {
			e.checkText(name, maxPackedText-1) // a NUL ends it
		}
		e.checkText(name, maxText)
		e.nameIndex[name] = index
		e.names = append(e.names, name)
	}
	*recent = uint16(index)
	return *recent
}

// place puts item into a free entry of table, or else at its end.
func place[T any](table *[]T, free *[]int, item T) int {
	if len(*free) == 0 {
		*table = append(*table, item)
		return len(*table) - 1
	}
	index := (*free)[0]
	(*table)[index], *free = item, (*free)[1:]
	return index
}

func keyOf(path string, flags uint32) importKey { return importKey{names.Depot(path), uint16(flags)} }

// ref returns the number that stands for a reference.
func (e *encoder) ref(t *Type, v *Value) int {
	switch {
	case e.pkg != nil:
		return e.packedRef(t, v)
	case v.IsEmptyRef():
		return 0
	case v.src != nil && v.src == e.keep && v.HasText():
		return int(v.num)
	}
	return e.importOf(keyOf(e.textOf(v), v.Flags())) + 1
}

func (e *encoder) importOf(key importKey) int {
	index, ok := e.importIndex[key]
	if !ok {
		index = place(&e.imports, &e.freeImports, Import{Path: key.path, Flags: key.flags})
		e.checkIndex(index, "references")
		e.checkText(key.path, maxText)
		e.importIndex[key] = index
	}
	return index
}

// handle returns the number that stands for an object. A file writes a new
// object at once, and a package after those before it.
func (e *encoder) handle(target *Value) int {
	number := 0
	if target != nil {
		number = e.objectOf(target) + 1
	}
	if e.pkg != nil {
		number--
	}
	return number
}

func (e *encoder) objectOf(v *Value) int {
	index, ok := e.objectIndex[v]
	if ok {
		return index
	}
	index = len(e.objects)
	e.objectIndex[v] = index
	e.objects = append(e.objects, outObject{value: v})
	if e.pkg != nil {
		return index
	}
	if e.parentReach > 0 && v != e.parent {
		e.objects[index].parent = e.parent
	}
	e.parentReach--
	e.writeObject(index)
	e.parentReach++
	return index
}

// largestCopiedObject is the size up to which copying an object costs less than growing new room for the next.
const largestCopiedObject = 16 << 10

func (e *encoder) writeObject(index int) {
	v := e.objects[index].value
	if v.Kind() != KindStruct {
		e.failf("%s stands where an object belongs", v)
		return
	}
	e.objects[index].class = e.name(v.typ.Name)
	if v.src != nil && v.src == e.keep && v.is(isObject) && !v.edited() {
		e.objects[index].data = v.raw
		return
	}
	if !e.enter() {
		return
	}
	outer := e.out
	e.out = nil
	if last := len(e.spare) - 1; last >= 0 {
		e.out, e.spare = e.spare[last], e.spare[:last]
	}
	e.out = slices.Grow(e.out, len(v.raw))
	e.structure(v, appendices[v.typ.Name])
	if e.pkg == nil {
		e.out = append(e.out, v.rare().tail...)
	}
	e.objects[index].data = e.out
	if len(e.out) <= largestCopiedObject {
		e.objects[index].data, e.spare = e.keepSmall(e.out), append(e.spare, e.out[:0])
	}
	e.out = outer
	e.leave(v)
}

// keepSmall returns a copy of data, in memory that it shares with others.
func (e *encoder) keepSmall(data []byte) []byte {
	if len(e.small)+len(data) > cap(e.small) {
		e.small = make([]byte, 0, len(data)+min(2*cap(e.small), 4*largestCopiedObject))
	}
	e.small = append(e.small, data...)
	return slices.Clip(e.small[len(e.small)-len(data):])
}

func (e *encoder) buffer(t *Type, v *Value) {
	entry := v.entry()
	switch {
	case entry != nil && v.src == e.keep && t.form != formShared:
		e.bufferNumber(t, int(v.num))
	case t.form == formShared || t.form == formUsual && (e.pkg != nil || e.inline || v.isInline()):
		e.inlineBuffer(t, v)
	case entry == nil && v.Size() == 0 && v.Flags() == 0:
		e.bufferNumber(t, 0)
	case e.pkg != nil:
		e.failf("a package cannot hold a deferred buffer")
	case entry != nil:
		e.bufferNumber(t, e.bufferOf(outBuffer{stored: entry, flags: entry.flags}, nil)+1)
	default:
		b := outBuffer{content: v.inlineBytes(), flags: v.Flags()}
		if v.src != nil {
			e.bufferNumber(t, e.bufferOf(b, nil)+1)
		} else {
			b.framed = v.IsFramed()
			e.bufferNumber(t, e.bufferOf(b, v.rare().buffer.former)+1)
		}
	}
}

func (e *encoder) bufferNumber(t *Type, number int) {
	if t.form == formDeferred {
		e.uint(uint64(number), 2)
	} else {
		e.uint(uint64(number)|tableBuffer, 4)
	}
}

func (e *encoder) inlineBuffer(t *Type, v *Value) {
	content := v.inlineBytes()
	if entry := v.entry(); entry != nil {
		var err error
		content, err = entry.content()
		e.fail(err)
	} else if v.src == nil && v.IsFramed() && len(content) > 0 {
		content = frame(content, e.level)
	}
	if len(content) == 0 && t.form == formUsual && e.pkg == nil && !e.inline {
		e.bufferNumber(t, 0)
		return
	}
	e.uint(uint64(len(content)), 4)
	e.out = append(e.out, content...)
}

// bufferOf returns the index of a buffer, shared with any that is equal.
// New content goes where the content that it replaces was, if that is free.
func (e *encoder) bufferOf(b outBuffer, former *storedBuffer) int {
	key := bufferKey{b.stored, b.flags, crc32.ChecksumIEEE(b.content), b.framed}
	for _, index := range e.bufferIndex[key] {
		if bytes.Equal(e.buffers[index].content, b.content) {
			return index
		}
	}
	for i, index := range e.freeBuffers {
		if former != nil && e.buffers[index].stored == former {
			e.freeBuffers[0], e.freeBuffers[i] = index, e.freeBuffers[0]
			break
		}
	}
	index := place(&e.buffers, &e.freeBuffers, b)
	e.checkIndex(index, "buffers")
	e.bufferIndex[key] = append(e.bufferIndex[key], index)
	return index
}
