package mesh

import (
	"cmp"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

const (
	// streamCount is how many streams have data in the file.
	streamCount = 5
	// instanceStream is filled by the game.
	instanceStream = 7
)

// slot names an element of a vertex.
type slot struct {
	usage string
	index int
}

// element is a value in a stream.
type element struct {
	slot
	packing        *packing
	stream, offset int
}

// layout describes a chunk's vertices.
type layout struct {
	elements []element
	strides  [instanceStream + 1]int
}

// standardElements are the elements that a GLB shows, in the order and the form in which an import writes them.
var standardElements = []struct {
	attribute attribute
	element
}{
	{position, element{slot: slot{"PS_Position", 0}, packing: short4N}},
	{joints0, element{slot: slot{"PS_SkinIndices", 0}, packing: byte4}},
	{joints1, element{slot: slot{"PS_SkinIndices", 1}, packing: byte4}},
	{weights0, element{slot: slot{"PS_SkinWeights", 0}, packing: byte4N}},
	{weights1, element{slot: slot{"PS_SkinWeights", 1}, packing: byte4N}},
	{uv0, element{slot: slot{"PS_TexCoord", 0}, packing: half2, stream: 1}},
	{normal, element{slot: slot{"PS_Normal", 0}, packing: dec4, stream: 2}},
	{tangent, element{slot: slot{"PS_Tangent", 0}, packing: dec4, stream: 2}},
	{color, element{slot: slot{"PS_Color", 0}, packing: rgba, stream: 3}},
	{uv1, element{slot: slot{"PS_TexCoord", 1}, packing: half2, stream: 3}},
	{garmentOffset, element{slot: slot{"PS_ExtraData", 0}, packing: half4}},
}

// attribute tells what a GLB calls the slot, and how an import packs it. Other slots give no packing.
func (s slot) attribute() (attribute, *packing) {
	for _, standard := range standardElements {
		if standard.slot == s {
			return standard.attribute, standard.packing
		}
	}
	return 0, nil
}

// add appends an element to its stream.
func (l *layout) add(e element) {
	e.offset = l.strides[e.stream]
	l.strides[e.stream] += e.packing.size
	l.elements = append(l.elements, e)
}

func (l *layout) find(s slot) (element, bool) {
	if i := slices.IndexFunc(l.elements, func(e element) bool { return e.slot == s }); i >= 0 {
		return l.elements[i], true
	}
	return element{}, false
}

// readLayout returns the elements that have data in the file.
func readLayout(desc *cr2w.Value) (layout, error) {
	var l layout
	var list cr2w.Cursor
	var scratch cr2w.Value
	list.Reset(desc.Field("elements"))
	for v := list.Next(&scratch); v != nil; v = list.Next(&scratch) {
		e, packingName, perInstance := readElement(v)
		if e.usage == "PS_Invalid" {
			break
		}
		_, standard := e.attribute()
		switch _, repeated := l.find(e.slot); {
		case perInstance || e.stream >= streamCount && standard == nil:
			continue
		case e.stream >= streamCount:
			return l, fault.Unsupportedf("%s is in stream %d, whose place the file does not give", e.usage, e.stream)
		case e.packing == nil:
			return l, fault.Unsupportedf("%s has the unknown packing %s", e.usage, packingName)
		case len(l.elements) == maxElements:
			return l, fault.Malformedf("a vertex has more than %d elements", maxElements)
		case repeated:
			e.index = -len(l.elements) // only the first is shown
		}
		l.add(e)
	}
	return l, l.readStrides(desc.Field("slotStrides"))
}

func readElement(v *cr2w.Value) (e element, packingName string, perInstance bool) {
	var fields cr2w.Cursor
	var scratch cr2w.Value
	fields.Reset(v)
	for field := fields.Next(&scratch); field != nil; field = fields.Next(&scratch) {
		switch fields.Name {
		case "type":
			packingName = field.Text("")
		case "usage":
			e.usage = field.Text("")
		case "usageIndex":
			e.index = int(uint8(field.Uint(0)))
		case "streamIndex":
			e.stream = int(uint8(field.Uint(0)))
		case "streamType":
			perInstance = field.Text("") == "ST_PerInstance"
		}
	}
	e.usage, e.packing = cmp.Or(e.usage, "PS_SysPosition"), packings[cmp.Or(packingName, "PT_Float1")]
	return e, packingName, perInstance || e.stream == instanceStream
}

// readStrides replaces the sums of the elements' sizes, which a stride may exceed.
func (l *layout) readStrides(strides *cr2w.Value) error {
	for stream, needed := range l.strides {
		if needed == 0 {
			continue
		}
		l.strides[stream] = int(uint8(strides.Index(stream).Uint(0)))
		if l.strides[stream] < needed {
			return fault.Malformedf("stream %d has %d bytes a vertex for elements of %d", stream, l.strides[stream], needed)
		}
	}
	return nil
}

// column returns an element's data.
func (c *chunk) column(e element) column {
	stream := c.streams[e.stream]
	return column{e.packing, stream[min(e.offset, len(stream)):], c.layout.strides[e.stream]}
}
