package mesh

import (
	"slices"

	"xfmount/internal/cr2w"
)

// Garment support shrinks one item of clothing under another. Either parameter turns it on.
const (
	garmentSupportClass = "meshMeshParamGarmentSupport"
	garmentClass        = "garmentMeshParamGarment"
)

// garmentFlagsSize is a vertex's support weight, its cap and two unused bytes.
const garmentFlagsSize = 4

func (m *model) loadGarment() error {
	entries := m.parameter(garmentClass).Field("chunks")
	for i, c := range m.chunks {
		flags, err := m.read(entries.Index(i).Field("garmentFlags"))
		if err != nil {
			return err
		}
		if len(flags) > 0 && len(flags) >= garmentFlagsSize*c.vertexCount { // real mods have buffers that are too short
			c.columns[garmentWeight] = column{byte1N, flags, garmentFlagsSize}
			c.columns[garmentCap] = column{byte1, flags[1:], garmentFlagsSize}
		}
	}
	return nil
}

// settleGarment tells whether the result has garment support. It is on or off
// for a whole mesh, so an edited one without an offset gets zeros.
func (c *comparison) settleGarment(opts Options) bool {
	if !slices.ContainsFunc(c.pairs, func(p *pair) bool { return p.has(garmentOffset) }) {
		had := slices.ContainsFunc(c.shown(c.allLODs), func(chunk *chunk) bool { return chunk.has(garmentOffset) })
		if had {
			opts.warn("garment support is now off, because no skinned submesh has the shape key %s; to keep it, export with Shape Keys on and Apply Modifiers off", garmentOffset)
		}
		return c.hasGarment && !had
	}
	for _, p := range c.pairs {
		lackedOffset := c.hasGarment && p.old != nil && !p.old.has(garmentOffset)
		if !p.unchanged && !p.has(garmentOffset) && p.has(weights0) && !c.isCloth(p) && !lackedOffset {
			p.values[garmentOffset] = make([]vec, p.vertexCount())
		}
	}
	return true
}

func (c *comparison) storeGarment(chunks []*encoded, on bool) {
	if !on && !c.hasGarment {
		return
	}
	parameters := ensure(c.file.Root(), "parameters", cr2w.Array("handle:meshMeshParameter"))
	if !on {
		parameters.SetItems(slices.DeleteFunc(parameters.Items(), func(handle *cr2w.Value) bool {
			return handle.Class() == garmentClass || handle.Class() == garmentSupportClass
		})...)
		return
	}
	if !c.hasGarment {
		parameters.Append(
			cr2w.Handle("meshMeshParameter", cr2w.Struct(garmentSupportClass).Set("customMorph", cr2w.Bool(true))),
			cr2w.Handle("meshMeshParameter", cr2w.Struct(garmentClass)))
	}
	storePerChunk(c.parameter(garmentSupportClass), "chunkCapVertices", "array:Uint32", chunks, (*encoded).capVertices)
	storePerChunk(c.parameter(garmentClass), "chunks", "garmentMeshParamGarmentChunkData", chunks, (*encoded).garmentEntry)
}

// storePerChunk rebuilds a parameter's list with an entry for each chunk. Unchanged chunks keep theirs.
func storePerChunk(parameter *cr2w.Value, name, elem string, chunks []*encoded, build func(*encoded) *cr2w.Value) {
	if parameter == nil {
		return
	}
	old, list := parameter.Field(name), cr2w.Array(elem)
	for _, e := range chunks {
		if p := e.pair; p.unchanged && p.old.index < old.Len() && old.Type().Name == list.Type().Name {
			list.Append(old.Index(p.old.index))
		} else {
			list.Append(build(e))
		}
	}
	set(parameter, name, list)
}

// marked lists the vertices at which an attribute's first component is at least a half.
func (p *pair) marked(a attribute, elem string) *cr2w.Value {
	list := cr2w.Array(elem)
	for vertex := range p.vertexCount() {
		if p.value(vertex, a)[0] >= 0.5 {
			list.Append(list.Type().Elem.Number(uint64(vertex)))
		}
	}
	return list
}

func (e *encoded) capVertices() *cr2w.Value { return e.pair.marked(garmentCap, "Uint32") }

func (e *encoded) garmentEntry() *cr2w.Value {
	p, entry := e.pair, cr2w.Struct("garmentMeshParamGarmentChunkData")
	flags := make([]byte, garmentFlagsSize*e.vertexCount)
	for vertex := range e.vertexCount {
		own := flags[garmentFlagsSize*vertex:]
		byte1N.encode(own, p.value(vertex, garmentWeight))
		byte1.encode(own[1:], p.value(vertex, garmentCap))
	}
	setCount(entry, "numVertices", number(e.vertexCount))
	setCount(entry, "lodMask", cr2w.Uint8(uint8(e.lodMask)))
	if p.doubled {
		set(entry, "isTwoSided", cr2w.Bool(true))
	}
	setBuffer(entry, "vertices", p.pack(position, float3))
	setBuffer(entry, "indices", e.indices)
	setBuffer(entry, "morphOffsets", p.pack(garmentOffset, float3))
	setBuffer(entry, "garmentFlags", flags)
	return entry
}
