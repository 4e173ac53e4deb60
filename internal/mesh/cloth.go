package mesh

import (
	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// Cloth keeps its skin in one of these parameters instead of the vertex streams.
const (
	physicalClothClass  = "meshMeshParamCloth"
	graphicalClothClass = "meshMeshParamCloth_Graphical"
)

// clothSkin lists the buffers of a cloth chunk's skin.
var clothSkin = []struct {
	field     string
	attribute attribute
	packing   *packing
}{
	{"skinWeights", weights0, float4},
	{"skinIndices", joints0, byte4},
	{"skinWeightsExt", weights1, float4},
	{"skinIndicesExt", joints1, byte4},
}

func (m *model) loadCloth() error {
	for i, c := range m.chunks {
		if entry := m.cloth.Field("chunks").Index(i); entry != nil && !c.isEmpty() {
			if err := m.loadClothSkin(c, entry); err != nil {
				return err
			}
			c.markSimulated(entry.Field("simulation"))
			c.inCloth = c.inCloth || !c.has(joints0)
		}
	}
	return nil
}

func (m *model) loadClothSkin(c *chunk, entry *cr2w.Value) error {
	for _, part := range clothSkin {
		data, err := m.read(entry.Field(part.field))
		switch {
		case err != nil:
			return err
		case len(data) == 0:
			continue
		case len(data) < c.vertexCount*part.packing.size:
			return fault.Malformedf("submesh %d: the cloth's %s is too short for %d vertices", c.index, part.field, c.vertexCount)
		case !c.inCloth:
			clear(c.columns[joints0 : weights1+1])
		}
		c.columns[part.attribute], c.inCloth = column{part.packing, data, part.packing.size}, true
	}
	c.pairSkinColumns()
	return nil
}

func (c *chunk) markSimulated(vertices *cr2w.Value) {
	if vertices.Len() == 0 {
		return
	}
	marks := make([]byte, c.vertexCount)
	for _, item := range vertices.Items() {
		if vertex := item.Uint(0); vertex < uint64(len(marks)) {
			marks[vertex] = 1
		}
	}
	c.columns[simulated] = column{byte1, marks, 1}
}

func (c *comparison) storeCloth(chunks []*encoded, opts Options) {
	if c.cloth == nil {
		return
	}
	class, physical := "meshGfxClothChunkData", c.cloth.Class() == physicalClothClass
	if physical {
		class = "meshPhxClothChunkData"
	}
	old := c.cloth.Field("chunks")
	storePerChunk(c.cloth, "chunks", class, chunks, func(e *encoded) *cr2w.Value {
		entry, p := cr2w.Struct(class), e.pair
		if p.old != nil && old.Index(p.old.index).Field("cookedData").Size() > 0 {
			opts.warn("%s loses its cooked cloth physics, which only the game's own tools can make", p.name)
		}
		if c.isCloth(p) {
			e.fillCloth(entry, physical)
		}
		return entry
	})
	levels := cr2w.Array("array:Uint16")
	for bit := range 8 {
		level := cr2w.Array("Uint16")
		for i, e := range chunks {
			if e.lodMask>>bit&1 != 0 {
				level.Append(cr2w.Uint16(uint16(i)))
			}
		}
		if level.Len() > 0 {
			levels.Append(level)
		}
	}
	set(c.cloth, "lodChunkIndices", levels)
}

func (e *encoded) fillCloth(entry *cr2w.Value, physical bool) {
	p := e.pair
	setBuffer(entry, "positions", p.pack(position, float3))
	setBuffer(entry, "indices", e.indices)
	for _, part := range clothSkin {
		if p.has(part.attribute) || p.has(weights0) && p.old != nil && p.old.has(part.attribute) {
			setBuffer(entry, part.field, p.pack(part.attribute, part.packing))
		}
	}
	if physical {
		setBuffer(entry, "normals", p.pack(normal, float3))
	} else if vertices := p.marked(simulated, "Uint16"); vertices.Len() > 0 {
		set(entry, "simulation", vertices)
	}
}
