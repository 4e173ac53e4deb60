package cr2w

import (
	"slices"
	"unsafe"
)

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

// A foliage buffer stores each field of its plants as a column of its own.
var (
	plant = record(field("Position", vector3), field("Scale", f32),
		field("Rotation", class("Vector4", fields(f16, "X", "Y", "Z", "W")...)))
	bucket  = record(fields(u32, "PopulationSubIndex", "PopulationCount")...)
	foliage = record(field("Populations", arrayOf(plant, formU32)), field("Buckets", arrayOf(bucket, formToEnd)))

	foliageProperties = []string{"populationCount", "bucketCount", "dataBuffer"}
)

// eachPlantField calls move with the places of every field among the columns and among the records.
func eachPlantField(plants int, move func(inColumns, inRecords, size int)) {
	offset := 0
	for _, p := range plant.parts {
		for i := range plants {
			move(offset*plants+i*p.typ.stored, i*plant.stored+offset, p.typ.stored)
		}
		offset += p.typ.stored
	}
}

func unpackFoliage(content []byte, owner *Value) ([]byte, bool) {
	plants, buckets := uint32(owner.Field("populationCount").Uint(0)), uint32(owner.Field("bucketCount").Uint(0))
	if int64(plants)*int64(plant.stored)+int64(buckets)*int64(bucket.stored) != int64(len(content)) {
		return nil, false
	}
	out := append(le.AppendUint32(nil, plants), content...)
	eachPlantField(int(plants), func(from, to, size int) { copy(out[4+to:], content[from:from+size]) })
	return out, true
}

func packFoliage(content []byte, owner *Value) []byte {
	plants, records := int(le.Uint32(content)), content[4:]
	out := slices.Clone(records)
	eachPlantField(plants, func(to, from, size int) { copy(out[to:], records[from:from+size]) })
	owner.setCount("populationCount", u32, plants, foliageProperties...)
	owner.setCount("bucketCount", u32, (len(out)-plants*plant.stored)/bucket.stored, foliageProperties...)
	return out
}

// transformsFormat finds the node that uses a worldSharedDataBuffer.
func transformsFormat(holder *Value) Format {
	if holder.src == nil || holder.src.file == nil {
		return ""
	}
	f := holder.src.file
	if f.sharedTransforms == nil {
		f.sharedTransforms = map[*byte]Format{}
		for i := range f.src.objects {
			node := f.src.objects[i] // a copy, so that the file does not keep its parts
			property, format := "worldTransformsBuffer", FormatWorldTransforms
			if node.typ.Name == "worldInstancedDestructibleMeshNode" {
				property, format = "cookedInstanceTransforms", FormatCookedTransforms
			} else if node.typ.Name != "worldInstancedMeshNode" {
				continue
			}
			if target := node.At(property, "sharedDataBuffer").Target(); target != nil {
				f.sharedTransforms[unsafe.SliceData(target.raw)] = format
			}
		}
	}
	return f.sharedTransforms[unsafe.SliceData(holder.raw)]
}
