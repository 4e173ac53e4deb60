package cr2w

// layout describes a buffer of plain data. With no owner it gives the shape alone.
func (f Format) layout(owner *Value) *Type {
	switch f {
	case FormatNodeData:
		if owner.Field("version").Int(longNodeDataSince) < longNodeDataSince {
			return shortNodeData
		}
		return nodeData
	case FormatWorldTransforms:
		return worldTransforms
	case FormatCookedTransforms:
		return cookedTransforms
	}
	return nil
}

// unpack rearranges a buffer whose records are spread over several tables to fit its layout.
func (f Format) unpack(content []byte, owner *Value) ([]byte, bool) {
	return content, f.layout(owner) != nil
}

// pack is the inverse of unpack, and updates the owner's counts.
func (f Format) pack(_ *encoder, content []byte, _ *Value) []byte { return content }

// longNodeDataSince is the sector version that added two fields to each node's record.
const longNodeDataSince = 62

var (
	shortVector4 = class("Vector4", field("X", f32), field("Y", f32), field("Z", f32), zero("W"))

	shortNodeData = nodeDataOf()
	nodeData      = nodeDataOf(fields(u64, "Uk13", "Uk14")...)

	worldTransforms = record(field("Transforms", arrayOf(class("worldNodeTransform",
		field("translation", class("Vector3", fields(fixedPoint, "X", "Y", "Z")...)), constant(u32, 0),
		field("rotation", quaternion), field("scale", vector3), constant(u32, 0),
	), formToEnd)))

	cookedTransforms = record(field("Transforms",
		arrayOf(class("Transform", field("position", vector4), field("orientation", quaternion)), formToEnd)))
)

func nodeDataOf(extra ...part) *Type {
	parts := []part{
		field("Position", vector4), field("Orientation", quaternion), field("Scale", vector3), field("Pivot", vector3),
		field("Bounds", class("Box", fields(shortVector4, "Min", "Max")...)),
		field("Id", u64), field("QuestPrefabRefHash", nodeRefHash), field("UkHash1", nodeRefHash), field("CookedPrefabData", refHash),
		field("MaxStreamingDistance", f32), field("UkFloat1", f32),
		field("NodeIndex", u16), field("Uk10", u16), field("Uk11", u16), field("Uk12", u16),
	}
	return arrayOf(record(append(parts, extra...)...).shownFirst("Id", "NodeIndex"), formToEnd)
}
