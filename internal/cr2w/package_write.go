package cr2w

import (
	"math"

	"xfmount/internal/fault"
	"xfmount/names"
)

// encodePackage writes the roots, then the target of each handle in the order first met.
func (e *encoder) encodePackage(data, owner *Value) []byte {
	p := e.child()
	p.pkg = &packageHeader{
		version:    uint8(data.Field("Version").Uint(packageVersion)),
		layout:     packageLayout,
		hashedRefs: hashesRefs(owner, e.root),
	}
	if stored := data.src; stored != nil && stored.pkg != nil {
		p.pkg.layout = stored.pkg.layout
		if len(stored.imports) > 0 {
			p.pkg.hashedRefs = stored.pkg.hashedRefs
		}
	}
	if p.pkg.version < 2 || p.pkg.version > packageVersion {
		e.failf("a package cannot have the Version %d: it goes from 2 to %d", p.pkg.version, packageVersion)
	}
	roots := data.Field("Chunks").Items()
	for i, root := range roots {
		roots[i] = root.Target()
		p.objectIndex[roots[i]] = i
		p.objects = append(p.objects, outObject{value: roots[i]})
	}
	for i := 0; i < len(p.objects); i++ { //nolint:intrange // handles add objects
		p.writeObject(i)
	}
	content := p.packageBytes(len(roots), p.idBlockBytes(data, owner, roots))
	if e.adopt(p) != nil {
		return nil
	}
	return content
}

func (e *encoder) idBlockBytes(data, owner *Value, roots []*Value) []byte {
	block := idBlock(owner)
	if block == nil {
		return nil
	}
	ids := data.Field("CruidDict")
	if ids.Len() != len(roots) && data.Field("Chunks").Kind() == KindArray && data.Field("Chunks").is(isDirty) {
		ids = rootIDs(roots)
	}
	e.out = nil
	e.value(block, block.New().Set("CruidIndex", data.Field("CruidIndex")).Set("CruidDict", ids))
	return e.out
}

func (e *encoder) packageBytes(roots int, ids []byte) []byte {
	var (
		offsets [offsetCount]uint32
		body    []byte
	)
	// A section is a table of descriptors and the texts that they point at.
	section := func(at, count, offsetBits int, item func(i int) (text string, top uint32)) {
		offsets[at] = uint32(len(body))
		body = append(body, make([]byte, 4*count)...)
		offsets[at+1] = uint32(len(body))
		for i := range count {
			text, top := item(i)
			if len(body) >= 1<<offsetBits {
				e.fail(fault.OverLimitf("a package's names and paths cannot take more than %d MiB", 1<<offsetBits>>20))
			}
			le.PutUint32(body[int(offsets[at])+4*i:], uint32(len(body))|uint32(len(text))<<offsetBits|top<<31)
			body = append(body, text...)
		}
	}
	section(refsAt, len(e.imports), refOffsetBits, func(i int) (string, uint32) {
		return e.imports[i].Path, uint32(e.imports[i].Flags)
	})
	section(namesAt, len(e.names), nameOffsetBits, func(i int) (string, uint32) { return e.names[i] + "\x00", 0 })

	offsets[chunksAt] = uint32(len(body))
	offsets[chunkDataAt] = offsets[chunksAt] + 8*uint32(len(e.objects))
	start := offsets[chunkDataAt]
	for _, o := range e.objects {
		body = le.AppendUint32(le.AppendUint32(body, uint32(o.class)), start)
		start += uint32(len(o.data))
	}
	for _, o := range e.objects {
		body = append(body, o.data...)
	}

	sections, first := uint16(sectionsWithRefs), refsAt
	if len(e.imports) == 0 {
		sections, first = sectionsBare, namesAt
	}
	out := le.AppendUint32(le.AppendUint16([]byte{e.pkg.version, e.pkg.layout}, sections), uint32(roots))
	for _, offset := range offsets[first:] {
		out = le.AppendUint32(out, offset)
	}
	return append(append(out, ids...), body...)
}

func (e *encoder) packedStruct(v *Value) {
	parts := v.expand()
	start := len(e.out)
	e.out = le.AppendUint16(e.out, uint16(len(parts)))
	e.out = append(e.out, make([]byte, 8*len(parts))...)
	for i, p := range parts {
		t := e.pkg.packedType(v.typ.Name, p.name)
		if t == nil {
			t = p.value.typ.asProperty()
		}
		descriptor := e.out[start+2+8*i:]
		le.PutUint16(descriptor, e.name(p.name))
		le.PutUint16(descriptor[2:], e.name(t.Name))
		le.PutUint32(descriptor[4:], uint32(len(e.out)-start))
		e.field(v, p.name, t, p.value)
	}
}

// packedRef returns the index of a reference in a package, or -1.
func (e *encoder) packedRef(t *Type, v *Value) int {
	if v.IsEmptyRef() {
		return -1
	}
	var key importKey
	if e.pkg.hashedRefs {
		key.path = string(le.AppendUint64(nil, v.Hash()))
	} else {
		key.path = names.Depot(e.textOf(v))
		e.checkText(key.path, maxPackedText)
	}
	index, ok := e.importIndex[key]
	if !ok {
		index = len(e.imports)
		e.importIndex[key] = index
		e.imports = append(e.imports, Import{Path: key.path})
	}
	if t.form != formAsync {
		e.imports[index].Flags = RefObligatory
	}
	if index > math.MaxInt16 {
		e.failf("a package cannot hold more than %d references", math.MaxInt16+1)
	}
	return index
}
