package cr2w

import (
	"slices"

	"xfmount/compression"
	"xfmount/names"
)

// Uncompressed is a level at which new buffers are stored as they are, unless they must hold a frame.
const Uncompressed compression.Level = -1

type options struct {
	level     compression.Level
	inline    bool // DataBuffers go into the objects
	canonical bool
	depth     int
}

// Edited reports whether the file was made or changed since it was read.
func (f *File) Edited() bool {
	return f.src == nil || f.src.objectsEdited() || !slices.Equal(f.Embedded, f.embedded) ||
		f.Version != le.Uint32(f.body[versionAt:]) || f.BuildVersion != le.Uint32(f.body[buildAt:])
}

// Save returns the file with its edits, compressing new buffers at the given level.
//
// A file with no edits is returned as it is stored. An edited one keeps the order
// of its tables, the bytes of untouched values and its stored buffers. If edits
// leave objects, references or buffers unused, they are dropped and the rest
// renumbered, unless the file has bytes that might depend on the numbers.
// A new file gets the canonical form.
func (f *File) Save(level compression.Level) ([]byte, error) { return f.save(options{level: level}) }

// Canonical returns the file as WolvenKit lays it out: everything numbered by
// first use, and nothing that is unreachable. Stored buffers are not recompressed.
func (f *File) Canonical(level compression.Level) ([]byte, error) {
	return f.save(options{level: level, canonical: true})
}

func (f *File) save(o options) ([]byte, error) {
	o.inline = o.inline || f.root.Class() == "CDistantLightsResource"
	if f.src == nil || o.canonical {
		return f.renumber(o).assemble(f)
	}
	if !f.Edited() {
		return f.read(0, f.size)
	}
	e, tidy := f.patch(o)
	if e.err == nil && !tidy {
		e = f.renumber(o)
	}
	return e.assemble(f)
}

// renumber encodes the file depth first from its root, then from each embedded file's.
func (f *File) renumber(o options) *encoder {
	e := newEncoder(o, f.root)
	e.name(none)
	e.objectFrom(f.root, f.root.Class() == "worldFoliageBrush")
	for _, embedded := range f.Embedded {
		e.objectFrom(embedded.Root, true)
	}
	return e
}

// objectFrom writes a root. In an embedded file, the objects near it name it as their parent.
func (e *encoder) objectFrom(root *Value, embedded bool) {
	e.parent, e.parentReach = root, 0
	if embedded {
		e.parentReach = childLevel(root.Class()) + 2
	}
	e.objectOf(root)
}

func childLevel(class string) int {
	switch class {
	case "animAnimSet":
		return 3
	case "CParticleSystem":
		return 2
	case "CMesh", "CBitmapTexture", "CMaterialTemplate", "Multilayer_Mask", "entEntityTemplate", "appearanceAppearanceResource",
		"CPhysicsDecorationResource", "worldNavigationTileResource", "worldFoliageBrush":
		return 1
	}
	return 0
}

// patch encodes the file within its stored tables. The result is not tidy if renumbering would drop what edits left unused.
func (f *File) patch(o options) (e *encoder, tidy bool) {
	e = newEncoder(o, f.root)
	e.keepTables(f.src)
	e.repackAll(f)
	before, after := new(usage), new(usage)
	if f.pruned() {
		before, after = f.stored().usage(e), f.usage(e)
	}
	e.freeBuffers = unused(before.buffers, after.buffers)
	if !before.opaque {
		e.freeImports = unused(before.imports, after.imports)
	}
	for _, index := range e.freeImports {
		if key := keyOf(e.imports[index].Path, uint32(e.imports[index].Flags)); e.importIndex[key] == index {
			delete(e.importIndex, key)
		}
	}
	for i := range f.src.objects {
		e.writeObject(i)
	}
	for _, embedded := range f.Embedded {
		e.objectOf(embedded.Root)
	}
	e.embeddedImports(f)
	if len(e.objects) > len(f.src.objects) && (len(f.Embedded) > 0 || f.root.Class() == "worldFoliageBrush") {
		e.takeParents(f.renumber(o))
	}
	leftovers := len(e.freeBuffers) + len(e.freeImports) + len(unused(before.objects, after.objects))
	return e, leftovers == 0 || before.opaque || slices.Contains(before.objects, false)
}

// pruned reports whether edits may have left an entry of the tables unused. Most only change numbers and names.
func (f *File) pruned() bool {
	for i := range f.src.objects {
		if f.src.objects[i].pruned() {
			return true
		}
	}
	return !slices.Equal(f.Embedded, f.embedded)
}

func (e *encoder) keepTables(s *source) {
	e.keep = s
	for i, name := range slices.Backward(s.names) {
		e.nameIndex[name.text] = i
	}
	for _, name := range s.names {
		e.names = append(e.names, name.text)
	}
	e.imports = slices.Clone(s.imports)
	for i, imported := range slices.Backward(s.imports) {
		e.importIndex[keyOf(imported.Path, uint32(imported.Flags))] = i
	}
	for i := range s.objects {
		e.objectIndex[&s.objects[i]] = i
		e.objects = append(e.objects, outObject{value: &s.objects[i]})
	}
	for i := range s.file.buffers {
		e.buffers = append(e.buffers, outBuffer{stored: &s.file.buffers[i], flags: s.file.buffers[i].flags})
	}
}

// takeParents gives new objects the parents that they have in the canonical form.
func (e *encoder) takeParents(canonical *encoder) {
	for _, o := range canonical.objects {
		if index, ok := e.objectIndex[o.value]; ok {
			e.objects[index].parent = o.parent
		}
	}
}

// embeddedImports returns the import that names each embedded file, whatever its flags.
func (e *encoder) embeddedImports(f *File) []int {
	if len(f.Embedded) == 0 {
		return nil
	}
	byPath := map[string]int{}
	for i, imported := range slices.Backward(e.imports) {
		if !slices.Contains(e.freeImports, i) {
			byPath[names.Depot(imported.Path)] = i
		}
	}
	indexes := make([]int, len(f.Embedded))
	for i, embedded := range f.Embedded {
		key := keyOf(embedded.Path, RefEmbedded)
		index, found := e.importIndex[key]
		if !found {
			index, found = byPath[key.path]
		}
		if !found {
			index = e.importOf(key)
		}
		indexes[i] = index
	}
	return indexes
}
