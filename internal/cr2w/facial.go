package cr2w

// A facial setup's buffers are tables back to back, counted by its properties.

// facialTable declares a table whose count is the property "num" + name of counts.
func facialTable(counts *Value, name string, elem *Type) part {
	return field(name, facialArray(counts, name, elem))
}

func facialArray(counts *Value, name string, elem *Type) *Type {
	return countedArray(elem, int(min(counts.Field("num"+name).Uint(0), maxBuffer)))
}

// facialParts declares the same tables for each part of the head.
func facialParts(info *Value, tables func(counts *Value) *Type) []part {
	return []part{
		field("Face", tables(info.Field("face"))),
		field("Tongue", tables(info.Field("tongue"))),
		field("Eyes", tables(info.Field("eyes"))),
	}
}

// trackRecord declares a u16 and two bytes.
func trackRecord(number, first, second string) *Type {
	return record(field(number, u16), field(first, u8), field(second, u8))
}

func facialBaked(info *Value) *Type {
	limit := record(append(fields(f32, "Max", "Mid", "Min"), field("Track", u16), field("Envelope", u8), field("IsCachable", u8))...)
	corrective := record(field("Index", u16), bits("Unknown", 0, 4), bits("Track", 4, 12)).shownFirst("Index", "Track")
	parts := facialParts(info, func(counts *Value) *Type {
		return record(
			facialTable(counts, "EnvelopesPerTrackMapping", trackRecord("Track", "LevelOfDetail", "Envelope")),
			facialTable(counts, "GlobalLimits", limit),
			facialTable(counts, "InfluencedPoses", trackRecord("Track", "NumInfluences", "Type")),
			facialTable(counts, "InfluenceIndices", u16),
			facialTable(counts, "UpperLowerFace", trackRecord("Track", "Part", "Unknown")),
			facialTable(counts, "LipsyncPosesSides", trackRecord("Track", "Side", "Unknown")),
			facialTable(counts, "GlobalCorrectiveEntries", corrective),
			facialTable(counts, "InbetweenCorrectiveEntries", corrective),
			facialTable(counts, "CorrectiveInfluencedPoses", trackRecord("Index", "NumInfluences", "Type")),
			facialTable(counts, "CorrectiveInfluenceIndices", u16),
			facialTable(counts, "AllMainPoses", trackRecord("Track", "NumInbetweens", "Unknown")),
			facialTable(counts, "AllMainPosesInbetweens", f32),
			facialTable(counts, "AllMainPosesInbetweenScopeMultipliers", f32),
			facialTable(counts, "Wrinkles", u16),
		)
	})
	return record(append([]part{
		facialTable(info, "LipsyncOverridesIndexMapping", u16),
		facialTable(info, "JointRegions", u8),
	}, parts...)...)
}

// facialPoses declares the "Main" or the "Corrective" poses.
func facialPoses(info *Value, set string) *Type {
	pose := record(field("TransformIdx", i32), field("ScaleIdx", i32), bits("NumTransforms", 0, 15), bits("IsScale", 15, 1),
		field("Flag1", u16), field("Flag2", u16), field("Flag3", u16))
	transform := record(field("Rotation", quaternion), field("Translation", vector3),
		field("Bone", u16), field("JointRegion", u8), field("Unknown", u8))
	return record(facialParts(info, func(counts *Value) *Type {
		return record(
			field("Poses", facialArray(counts, set+"Poses", pose)),
			field("Transforms", facialArray(counts, set+"Transforms", transform)),
			field("Scales", facialArray(counts, set+"Scales", quaternion)),
		)
	})...)
}
