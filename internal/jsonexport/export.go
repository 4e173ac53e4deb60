// Package jsonexport writes a resource in WolvenKit's JSON, to the byte.
//
// It differs from WolvenKit only where that fails or reads the clock: a property
// stored with another type than its class declares is wrapped with that type,
// NaN has a spelling, the export time is a constant, and lines always end in LF.
package jsonexport

import (
	"bytes"
	"sync"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/schema"
	"xfmount/names"
)

// wolvenKitVersion is the release whose output this matches. The Blender add-on refuses files without one.
const wolvenKitVersion = "8.20.1"

// Options may be left empty.
type Options struct {
	// Types supplies omitted properties. Nil stands for the built-in classes.
	Types *schema.Set
	// Names returns the depot path with a hash.
	Names func(hash uint64) (string, bool)
	// Path is the resource's depot path, for the header.
	Path string
}

type exporter struct {
	printer
	Lister
	paths func(hash uint64) (string, bool)
	file  *cr2w.File
	err   error
	limit int64 // of the text

	nesting     int // of values, which is less than the depth of brackets
	handles     map[*cr2w.Value]int
	buffers     map[cr2w.Identity]int
	bufferCount int
	bufferBytes int64
	enums       map[*cr2w.Type]*schema.Enum

	inFileList bool // buffers stay bytes
	animations *animationSet
	nodeRefs   map[uint64]string
}

// exporters keeps the memory that gathers text and fields, and the plans of classes.
var exporters = sync.Pool{New: func() any { return &exporter{printer: printer{out: make([]byte, 0, 2*pieceSize)}} }}

func newExporter(f *cr2w.File, o Options) *exporter {
	e := exporters.Get().(*exporter)
	if e.Types != o.Types {
		e.Lister = Lister{Types: o.Types}
	}
	e.doc, e.paths, e.file, e.limit = new(Document), o.Names, f, maxText
	e.handles, e.buffers, e.enums = map[*cr2w.Value]int{}, map[cr2w.Identity]int{}, map[*cr2w.Type]*schema.Enum{}
	return e
}

// IsDefault reports whether a stored value of f says what omitting its property would.
func IsDefault(f *cr2w.File, v *cr2w.Value, p *schema.Property, types *schema.Set) bool {
	if p == nil || p.Default == nil || v.Size() > 0 {
		return false
	}
	if v.Kind() == cr2w.KindHandle || v.Kind() == cr2w.KindArray && p.Default.JSON == "null" {
		return p.Default.JSON == "null" && (v.Target() == nil || v.Kind() == cr2w.KindArray && v.Len() == 0)
	}
	want := p.Default.Append(nil, 0, 0)
	e := newExporter(f, Options{Types: types})
	defer e.release()
	e.limit = int64(len(want))
	e.value(v)
	return e.err == nil && e.doc.size == 0 && bytes.Equal(e.out, want)
}

// Export returns the JSON of a file, which must not be changed while the document is in use.
func Export(f *cr2w.File, o Options) (*Document, error) { return exportInto(f, o, nil) }

// Text returns the whole JSON of a file. If that fits into the given size, it is written in place.
func Text(f *cr2w.File, o Options, size int) ([]byte, error) {
	d, err := exportInto(f, o, make([]byte, size))
	switch {
	case err != nil:
		return nil, err
	case d.size > int64(size):
		return d.Bytes()
	}
	for _, piece := range d.pieces {
		if piece.load != nil {
			content, err := piece.load()
			if err != nil {
				return nil, err
			}
			encodeBase64(d.room[piece.start:], content)
		}
	}
	return d.room[:d.size], nil
}

func exportInto(f *cr2w.File, o Options, room []byte) (*Document, error) {
	e := newExporter(f, o)
	defer e.release()
	e.doc.room = room
	e.open('{')
	e.header(o.Path)
	e.line(`"Data": `)
	e.resource(f)
	e.close('}')
	e.flush()
	if e.fail(f.Err()); e.err != nil {
		return nil, e.err
	}
	if len(e.doc.pieces) > 1 && e.bufferBytes > largestEagerBuffer {
		e.doc.memory.Add(f.Memory()) // buffers are read through it
	}
	return e.doc, nil
}

func (e *exporter) release() {
	if cap(e.out) > 8*pieceSize {
		return
	}
	e.forget()
	*e = exporter{printer: printer{out: e.out[:0]}, Lister: e.Lister}
	exporters.Put(e)
}

func (e *exporter) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// proceed moves gathered text into the document, and reports whether to go on.
func (e *exporter) proceed() bool {
	if len(e.out) >= pieceSize {
		e.endPiece()
	}
	return e.err == nil
}

func (e *exporter) endPiece() {
	e.flushFirst(len(e.out) / pieceSize * pieceSize) // the allocator rounds any other size up
	e.checkSize()
}

func (e *exporter) checkSize() {
	e.fail(e.file.Err())
	if limit := min(baseText+textPerByte*e.file.Memory(), e.limit); e.doc.Memory() > limit {
		e.fail(fault.OverLimitf("the JSON would take more than %d MiB", limit>>20))
	}
}

func (e *exporter) spendBuffer(size int) bool {
	if e.bufferBytes += int64(size); e.bufferBytes > maxBuffers {
		e.fail(fault.OverLimitf("the JSON would show more than %d MiB of buffers", maxBuffers>>20))
	}
	return e.err == nil
}

func (e *exporter) header(path string) {
	e.line(`"Header": `)
	e.open('{')
	e.line(`"WolvenKitVersion": "` + wolvenKitVersion + `"`)
	e.line(`"WKitJsonVersion": "0.0.9"`)
	e.line(`"GameVersion": 2310`)
	e.line(`"ExportedDateTime": "1970-01-01T00:00:00.0000000Z"`)
	e.line(`"DataType": "CR2W"`)
	if path != "" {
		e.line(`"ArchiveFileName": `)
		e.string(names.Depot(path))
	}
	e.close('}')
}

func (e *exporter) resource(f *cr2w.File) {
	e.open('{')
	e.line(`"Version": `)
	e.number(uint64(f.Version))
	e.line(`"BuildVersion": `)
	e.number(uint64(f.BuildVersion))
	e.line(`"RootChunk": `)
	e.object(f.Root(), "CResource")
	e.line(`"EmbeddedFiles": `)
	e.open('[')
	for _, embedded := range f.Embedded {
		e.item()
		e.open('{')
		e.line(`"FileName": `)
		e.path(embedded.Path)
		e.line(`"Content": `)
		e.object(embedded.Root, "CResource")
		e.close('}')
	}
	e.close(']')
	e.close('}')
}

// enter starts a value that holds others, unless the export has failed.
func (e *exporter) enter() bool {
	if e.nesting >= cr2w.MaxDepth {
		e.fail(cr2w.ErrTooDeep)
	}
	if !e.proceed() {
		return false
	}
	e.nesting++
	return true
}

// dynamicClass returns what WolvenKit calls an unknown class that stands for base.
func dynamicClass(base string) string {
	switch base {
	case "CResource":
		return "DynamicResource"
	case "inkIWidgetController":
		return "DynamicWidgetController"
	case "inkWidgetLogicController":
		return "DynamicWidgetLogicController"
	}
	return "DynamicBaseClass"
}

// object writes a struct. Base is the class that its place calls for, if that is known.
func (e *exporter) object(v *cr2w.Value, base string) { e.instance(v, e.plan(v.Type().Name), base) }

func (e *exporter) instance(v *cr2w.Value, plan *plan, base string) {
	if !e.enter() {
		return
	}
	name, laidOut := v.Type().Name, v.Type().Fields != nil
	members, outer := appendViews(e.gather(v, e.nesting).members, name), e.animations
	switch name {
	case "animAnimSet":
		e.animations = &animationSet{find(members, "animationDataChunks"), map[uint64][]byte{}}
	case "animAnimationBufferCompressed":
		members = e.appendClipData(members)
	case "worldStreamingSector":
		e.learnNodeRefs(find(members, "nodeRefs"))
	}

	e.open('{')
	if plan.class == nil && !laidOut && e.Types.HasPack() {
		e.line(`"$type": `)
		e.string(dynamicClass(base))
		e.line(`"$className": `)
		e.string(name)
	} else {
		e.line(plan.label)
	}
	e.properties(plan, members, e.slots(plan, members, laidOut))
	e.close('}')
	e.animations = outer
	e.nesting--
}

// properties writes the stored members, and between them the defaults of the omitted ones.
func (e *exporter) properties(p *plan, members []Member, slots []slot) {
	next, declared := 0, 0 // ranks
	if p.class != nil && p.class.Source != schema.Dump {
		declared = len(p.class.Sorted)
	}
	for i := 0; i < len(slots) && e.proceed(); i++ {
		s, m := &slots[i], &members[slots[i].stored]
		if until := min(s.rank, declared); next < until {
			e.omitted(p, next, until)
		}
		next = s.rank + 1
		e.line(s.key)
		switch {
		case s.wrapped:
			e.typed("$value", m.Value)
		case m.View && m.Name == "materials":
			e.listedFiles(m.Value)
		case m.Value.Kind() == cr2w.KindStruct:
			if s.plan == nil {
				s.plan = e.plan(m.Value.Type().Name)
			}
			e.instance(m.Value, s.plan, "")
		default:
			e.value(m.Value)
		}
	}
	if next < declared {
		e.omitted(p, next, declared)
	}
}

// typed writes a value under a key, beside its type.
func (e *exporter) typed(key string, v *cr2w.Value) {
	e.open('{')
	e.line(`"$type": `)
	e.string(v.Type().Name)
	e.key(key)
	e.value(v)
	e.close('}')
}

// learnNodeRefs lets a sector's node data show the references that the sector spells out.
func (e *exporter) learnNodeRefs(refs *cr2w.Value) {
	e.nodeRefs = map[uint64]string{}
	for _, ref := range refs.Items() {
		e.nodeRefs[ref.Hash()] = ref.Text("")
	}
}
