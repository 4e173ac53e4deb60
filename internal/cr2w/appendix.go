package cr2w

import (
	"maps"
	"slices"
)

// appendix is what the exports of a class store after their properties.
type appendix struct {
	layout *Type
	// whole is set if there is no property list at all.
	whole bool
	// watch names a property that fills slot 1: with its length if it is an array,
	// else with 1 if it is one of the enum members in watchFor.
	watch    string
	watchFor []string
}

// Appendix lists the fields that objects of a class have besides their
// properties, and reports whether those are all that such objects hold.
func Appendix(class string) (fields []Field, whole bool) {
	if a := appendices[class]; a != nil {
		return a.layout.Fields, a.whole
	}
	return nil, false
}

// AppendixClasses lists the classes that have an Appendix.
func AppendixClasses() []string { return slices.Sorted(maps.Keys(appendices)) }

func after(parts ...part) *appendix   { return &appendix{layout: record(parts...)} }
func instead(parts ...part) *appendix { return &appendix{layout: record(parts...), whole: true} }

func (a *appendix) watching(property string, members ...string) *appendix {
	a.watch, a.watchFor = property, members
	return a
}

var (
	parameterType = &Type{Kind: KindParameter, inner: true}
	pathHash      = hashOf("ResourcePath", KindPath)

	opaque      = after(field("buffer", restBytes))
	opaqueWhole = instead(field("buffer", restBytes))

	smartObjectData = instead(field("buffer", class("gameCompiledSmartObjectData_Buffer",
		constant(u32, 0xFFFFFFFF), field("unk1", u8), field("unk2", list(u16)), field("unk3", u8),
		field("unk4", class("gameCompiledSmartObjectData_Class1",
			field("unk1", pathHash), field("unk2", f32), field("unk3", f32), field("unk4", f32),
		)).ifBytesLeft(),
	)).ifBytesLeft())
)

func parseHandle(class string) *Type {
	return &Type{Name: "handle:" + class, Kind: KindHandle, Elem: classType(class)}
}

var appendices = map[string]*appendix{
	"CMaterialInstance": after(field("values", arrayOf(parameterType, formU32))),
	"CMaterialTemplate": after(field("parameterInfo", arrayOf(arrayOf(
		class("CMaterialParameterInfo", field("type", u8), field("offset", u16), field("name", cname)),
		formU8), formToEnd))),
	"C2dArray": after(field("compiledHeaders", list(text)), field("compiledData", list(list(text)))),
	"animRig": after(
		field("boneParentIndexes", heldArray(i16, 1)),
		field("boneTransforms", heldArray(
			class("QsTransform", field("Translation", vector4), field("Rotation", quaternion), field("Scale", vector4)), 1)),
	).watching("boneNames"),
	"physicsColliderMesh": after(field("unk1", u16), field("unk2", list(u16))),
	"scnAnimName": after(
		field("unk1", arrayOf(cname, formToEnd)).onlyIf(func(numbered int) bool { return numbered == 0 }),
		field("unk2", arrayOf(u16, formToEnd)).onlyIf(func(numbered int) bool { return numbered != 0 }),
	).watching("type", "reference", "container"),
	"worldStreamingSector": after(
		field("version", i32), sizeToEnd(),
		field("nodeData", dataBuffer),
		field("nodes", list(parseHandle("worldNode"))),
		field("nodeRefs", list(nodeRef)),
		field("variantIndices", list(i32)),
		field("persistentNodeIndex", i32),
	),
	"worldInstancedMeshNode": after(field("buffer",
		record(field("Unknown1", list(box)), field("Unknown2", list(f32)), field("Unknown3", list(u32))),
	).ifBytesLeft()),
	"worldInstancedOccluderNode": after(field("buffer",
		list(record(fields(vector4, "Unknown1", "Unknown2", "Unknown3", "Unknown4")...)),
	).ifBytesLeft()),
	"gameDeviceResourceData": after(sizeToEnd(), field("unk1", arrayOf(class("gameDeviceResourceData_Cls1",
		field("hash", u64), field("className", cname),
		lengthOf("children", 1), lengthOf("parents", 2),
		field("children", heldArray(u64, 1)), field("parents", heldArray(u64, 2)),
		field("nodePosition", vector3),
	), formU32))),
	"gameLootResourceData": after(
		field("nodeRefsHash", list(u64)).held(),
		field("tweakDbIds", heldArray(arrayOf(tweakID, formU8Less1), 1)),
	),
	"physicsMaterialLibraryResource": after(
		field("materialNames", list(cname)).held(),
		field("materialValues", heldArray(parseHandle("physicsMaterialResource"), 1)),
	),
	"CPhysicsDecorationResource": after(field("unk1", i32), field("unk2", dataBuffer)),
	"worldTrafficCompiledNode": after(constant(u16, 1), field("unk1", list(class("worldTrafficCompiledNode_App1",
		field("unk1", u32),
		field("unk2", class("Box", fields(vector4, "Max", "Min")...)),
		field("unk3", u64), field("unk4", fixedBytes(5)), field("unk5", f32), field("unk6", f32),
		field("unk7", list(class("worldTrafficCompiledNode_App2",
			field("unk1", f32), field("unk2", f32), field("unk3", u8), field("unk4", u32),
			field("unk5", list(class("worldTrafficCompiledNode_App3", field("unk1", u32), field("unk2", f32)))),
		))),
		field("unk8", list(parseHandle("AITrafficWorkspotCompiled"))),
	)))),
	"worldTrafficPersistentLaneConnectionsResource": laneData("worldTrafficPersistentLaneConnectionsResource",
		class("worldTrafficPersistentLaneConnections",
			field("outlanes", list(class("worldTrafficConnectivityOutLane",
				field("laneIndex", u16), field("exitProbabilityCompressed", u8), field("isSharpAngle", boolType),
				field("thisLaneExitPosition", f32), field("nextLaneEntryPosition", f32),
			))),
			field("inLanes", list(class("worldTrafficConnectivityInLane", field("laneIndex", u16)))),
		)),
	"worldTrafficPersistentLanePolygonResource": laneData("worldTrafficPersistentLanePolygonResource",
		class("worldTrafficLanePolygonRepresentation", field("outline", list(vector3)), field("polygon", list(vector2)))),

	"gameLocationResource":                  opaque,
	"meshMeshParamSpeedTreeWind":            opaque,
	"worldStreamingWorld":                   opaque,
	"worldTrafficLanesSpotsResource":        opaque,
	"worldTrafficPersistentResource":        opaque,
	"worldTrafficPersistentSpatialResource": opaque,

	"AreaShapeOutline":             opaqueWhole,
	"AITrafficWorkspotCompiled":    opaqueWhole,
	"gameCompiledSmartObjectData":  smartObjectData,
	"gameCompiledCoverData":        smartObjectData,
	"gameCompiledShootingSpotData": smartObjectData,
	"gameSmartObjectAnimationDatabase": instead(
		constant(u32, 0xFFFFFFFF),
		field("unk1", list(class("gameSmartObjectAnimationDatabase_App1",
			field("unk1", cname),
			field("unk2", list(class("gameSmartObjectAnimationDatabase_App2",
				field("unk2", list(box)), field("endPoint", box), field("startPoint", box), field("animationSet", refHash),
			))),
			field("unk3", u32),
		))),
		field("unk2", list(class("gameSmartObjectAnimationDatabase_App3",
			field("animRig", refHash),
			field("animationSets", list(refHash)),
			field("unk3", list(class("gameSmartObjectAnimationDatabase_App4", field("animationSet", refHash), field("unk2", list(cname))))),
		))),
		field("pathHashes", list(class("gameSmartObjectAnimationDatabase_PathHashPair", field("pathHash", u64), field("path", text)))),
	),
}

func laneData(owner string, value *Type) *appendix {
	return after(field("data", arrayOf(class(owner+"_Data", field("index", u16), field("value", value)), formU32)))
}

// packedEffectInfo holds the arrays of worldCompiledEffectInfo whose elements are bare in newer packages.
var packedEffectInfo = map[string]*Type{
	"relativePositions": arrayOf(vector3, formU32),
	"relativeRotations": arrayOf(quaternion, formU32),
	"placementInfos": arrayOf(class("worldCompiledEffectPlacementInfo",
		fields(u8, "placementTagIndex", "relativePositionIndex", "relativeRotationIndex", "flags")...), formU32),
	"eventsSortedByRUID": arrayOf(class("worldCompiledEffectEventInfo",
		field("eventRUID", cruid), field("placementIndexMask", u64), field("componentIndexMask", u64), field("flags", u8),
		constant(u8, 0), constant(u16, 0), constant(u32, 0),
	), formU32),
}
