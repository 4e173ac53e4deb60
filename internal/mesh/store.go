package mesh

import (
	"math/bits"
	"slices"

	"xfmount/internal/cr2w"
)

const streamAlignment = 16

// storeBlob replaces the chunks and their buffer.
func (c *comparison) storeBlob(chunks []*encoded, g grid) {
	header := ensure(c.blob, "header", cr2w.Struct("rendRenderMeshBlobHeader"))
	oldInfos := header.Field("renderChunkInfos")
	infos, topology := cr2w.Array("rendChunk"), cr2w.Array("rendTopologyData")
	var vertices, indices []byte
	for _, e := range chunks {
		offsets := cr2w.TypeOf("static:5,Uint32").New()
		for _, stream := range e.streams {
			if len(stream) == 0 {
				offsets.Append(number(0))
				continue
			}
			offsets.Append(number(len(vertices)))
			vertices = pad(append(vertices, stream...), streamAlignment)
		}
		info := e.info(oldInfos)
		set(info.Field("chunkVertices"), "byteOffsets", offsets)
		setCount(info.Field("chunkIndices"), "teOffset", number(len(indices)))
		indices = append(indices, e.indices...)
		infos.Append(info)
		topology.Append(cr2w.Struct("rendTopologyData"))
	}
	set(header, "renderChunkInfos", infos)
	set(header, "topology", topology)
	header.Remove("opacityMicromaps") // they describe the old triangles
	if !g.equal(c.grid) {
		set(header, "quantizationScale", vector(g.scale))
		set(header, "quantizationOffset", point(g.offset))
	}
	set(header, "vertexBufferSize", number(len(vertices)))
	set(header, "indexBufferSize", number(len(indices)))
	set(header, "indexBufferOffset", number(len(vertices)))
	setBuffer(c.blob, "renderBuffer", append(vertices, indices...))
}

// info returns the chunk's description but for its place in the buffer.
func (e *encoded) info(oldInfos *cr2w.Value) *cr2w.Value {
	info := cr2w.Struct("rendChunk")
	switch {
	case e.pair.old != nil && oldInfos.Index(e.pair.old.index).Kind() == cr2w.KindStruct:
		info = oldInfos.Index(e.pair.old.index).Clone()
	case oldInfos.Len() > 0:
		set(info, "renderMask", oldInfos.Index(0).Field("renderMask").Clone())
	default:
		flags := []string{"MCF_RenderInScene", "MCF_RenderInShadows"}
		if e.pair.doubled {
			flags = append(flags, "MCF_IsTwoSided")
		}
		set(info, "renderMask", cr2w.Bitfield("EMeshChunkFlags", flags...))
	}
	vertices := ensure(info, "chunkVertices", cr2w.Struct("rendVertexBufferChunk"))
	if e.factory != 0 {
		set(vertices, "vertexLayout", e.layout.value())
		set(info, "vertexFactory", cr2w.Uint8(e.factory))
	}
	set(ensure(info, "chunkIndices", cr2w.Struct("rendIndexBufferChunk")), "pe", cr2w.Enum("GpuWrapApieIndexBufferChunkType", "IBCT_IndexUShort"))
	setCount(info, "numVertices", cr2w.Uint16(uint16(e.vertexCount)))
	setCount(info, "numIndices", number(len(e.indices)/2))
	setCount(info, "lodMask", cr2w.Uint8(uint8(e.lodMask)))
	return info
}

// value describes the layout in a resource, with the elements that the game supplies for each instance.
func (l layout) value() *cr2w.Value {
	_, skinned := l.find(slot{"PS_SkinIndices", 0})
	l.elements = slices.Clone(l.elements)
	for row := range 3 {
		l.add(element{slot: slot{"PS_InstanceTransform", row}, packing: float4, stream: instanceStream})
	}
	if skinned {
		l.add(element{slot: slot{"PS_InstanceSkinningData", 0}, packing: uint4, stream: instanceStream})
	}
	elements := cr2w.TypeOf("static:32,GpuWrapApiVertexPackingPackingElement").New()
	for _, e := range l.elements {
		streamType := ""
		if e.stream == instanceStream {
			streamType = "ST_PerInstance"
		}
		elements.Append(e.value(streamType))
	}
	elements.Append(element{slot: slot{usage: "PS_Invalid"}, packing: &packing{name: "PT_Invalid"}}.value("ST_Invalid"))
	strides, mask := cr2w.TypeOf("static:8,Uint8").New(), 0
	for stream, stride := range l.strides {
		strides.Append(cr2w.Uint8(uint8(stride)))
		mask |= min(stride, 1) << stream
	}
	return cr2w.Struct("GpuWrapApiVertexLayoutDesc").
		Set("elements", elements).Set("slotStrides", strides).Set("slotMask", number(mask)).Set("hash", number(0))
}

func (e element) value(streamType string) *cr2w.Value {
	v := cr2w.Struct("GpuWrapApiVertexPackingPackingElement").
		Set("type", cr2w.Enum("GpuWrapApiVertexPackingePackingType", e.packing.name)).
		Set("usage", cr2w.Enum("GpuWrapApiVertexPackingePackingUsage", e.usage))
	setCount(v, "usageIndex", cr2w.Uint8(uint8(e.index)))
	setCount(v, "streamIndex", cr2w.Uint8(uint8(e.stream)))
	if streamType != "" {
		v.Set("streamType", cr2w.Enum("GpuWrapApiVertexPackingEStreamType", streamType))
	}
	return v
}

// storeBounds updates the bounding box if the edit has changed it.
func (c *comparison) storeBounds(before, after box) {
	same := true
	for axis := range 3 {
		same = same && before.covers(after, axis) && after.covers(before, axis)
	}
	if !same {
		set(c.file.Root(), "boundingBox", cr2w.Struct("Box").Set("Min", point(after.low)).Set("Max", point(after.high)))
	}
}

// lodMasks has a bit for each level of detail that the result has.
func (c *comparison) lodMasks() (masks uint8) {
	for _, p := range c.pairs {
		masks |= uint8(p.lodMask)
	}
	return masks
}

// storeLODs gives each level of detail a distance, unless the levels are as they were.
func (c *comparison) storeLODs() {
	var before uint8
	for _, chunk := range c.chunks {
		before |= uint8(chunk.lodMask)
	}
	if before == c.lodMasks() {
		return
	}
	resize := func(owner *cr2w.Value, name string) {
		list, count := ensure(owner, name, cr2w.Array("Float")), bits.OnesCount8(c.lodMasks())
		list.SetItems(list.Items()[:min(count, list.Len())]...)
		for list.Len() < count {
			var farthest float32
			for _, distance := range list.Items() {
				farthest = max(farthest, distance.Float(0))
			}
			list.Append(cr2w.Float(2 * farthest))
		}
	}
	resize(c.blob.Field("header"), "renderLODs")
	if !c.isMorph {
		resize(c.file.Root(), "lodLevelInfo")
	}
}

// followMaterials lets each submesh keep its materials when its chunk number changes.
func (c *comparison) followMaterials() {
	for i, appearance := range c.file.Root().Field("appearances").Items() {
		listed := appearance.Field("chunkMaterials").Len()
		if listed == 0 || listed == len(c.pairs) && listed != len(c.chunks) { // the user has seen to it
			continue
		}
		names, from := make([]string, len(c.pairs)), 0
		for k, p := range c.pairs {
			if p.old != nil {
				from = p.old.index
			}
			names[k] = c.appearances[i][from]
		}
		set(appearance, "chunkMaterials", nameList(names))
	}
}
