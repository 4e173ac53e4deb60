package cr2w

import "xfmount/internal/fault"

// Format is the structure of a buffer, under the name that JSON gives it.
type Format string

// The formats, and what Value.Data returns for them.
const (
	// FormatPackage is a record of Version, Sections, CruidIndex, CruidDict (an
	// array that pairs with the roots) and Chunks (the root objects).
	FormatPackage Format = "RedPackage"
	// FormatFiles is a record of Files, an array of KindFile.
	FormatFiles Format = "CR2WList"
	// FormatFile is a record of File.
	FormatFile Format = "CR2WWrapper"

	// The others are plain data, which Format.Type describes.

	FormatNodeData         Format = "worldNodeDataBuffer"
	FormatWorldTransforms  Format = "WorldTransformsBuffer"
	FormatCookedTransforms Format = "CookedInstanceTransformsBuffer"
	FormatCollision        Format = "CollisionBuffer"
	FormatFoliage          Format = "FoliageBuffer"
	FormatFacialBaked      Format = "AnimFacialSetupBakedDataBuffer"
	FormatFacialMain       Format = "AnimFacialSetupMainPosesDataBuffer"
	FormatFacialCorrective Format = "AnimFacialSetupCorrectivePosesDataBuffer"
	FormatChroma           Format = "RazerChromaAnimationBuffer"

	formatFramed     Format = "framed"     // plain bytes inside a KARK frame of their own
	formatTransforms Format = "transforms" // of a kind that the node using them decides
)

// formats tells the buffers with structure by class and property.
var formats = map[string]map[string]Format{
	"entEntityTemplate":               {"compiledData": FormatPackage},
	"appearanceAppearanceDefinition":  {"compiledData": FormatPackage},
	"entEntityInstanceData":           {"buffer": FormatPackage},
	"gamePersistentStateDataResource": {"buffer": FormatPackage},
	"inkWidgetLibraryItem":            {"packageData": FormatPackage, "package": FormatFile},
	"meshMeshMaterialBuffer":          {"rawData": FormatFiles},
	"entEntityParametersBuffer":       {"parameterBuffers": FormatFiles},
	"CMesh":                           {"metadata": FormatFiles},
	"worldStreamingSector":            {"nodeData": FormatNodeData},
	"worldSharedDataBuffer":           {"buffer": formatTransforms},
	"worldCollisionNode":              {"compiledData": FormatCollision},
	"worldFoliageDestructionNode":     {"compiledData": FormatCollision},
	"worldFoliageCompiledResource":    {"dataBuffer": FormatFoliage},
	"gameRazerChromaAnimation":        {"buffer": FormatChroma},
	"animAnimationBufferCompressed":   {"inplaceCompressedBuffer": formatFramed},
	"animAnimationBufferSimd":         {"inplaceCompressedBuffer": formatFramed},
	"animFacialSetup": {
		"bakedData": FormatFacialBaked, "mainPosesData": FormatFacialMain, "correctivePosesData": FormatFacialCorrective,
	},
}

func formatOf(class, property string) Format { return formats[class][property] }

// hasText reports whether buffers of the format can hold text, or hashes of it.
func (f Format) hasText() bool {
	return f == FormatPackage || f == FormatFiles || f == FormatFile || f == FormatNodeData || f == FormatCollision
}

// Format returns the structure of a buffer, or "" if it is empty or plain bytes.
func (v *Value) Format() Format {
	if v.Kind() != KindBuffer {
		return ""
	}
	switch state := &v.rare().buffer; {
	case state.data != nil:
		return state.format
	case state.format == "" || state.format == formatFramed || v.Size() == 0:
		return ""
	case state.format == formatTransforms:
		return transformsFormat(state.owner)
	}
	return v.rare().buffer.format
}

// Parsed makes a buffer from content of the shape that Format.Type describes.
func (t *Type) Parsed(format Format, data *Value, flags uint32) *Value {
	v := t.Buffer(nil, flags)
	v.SetData(format, data)
	return v
}

// SetData replaces the content of a buffer with a value of the shape that Format.Type describes.
func (v *Value) SetData(format Format, data *Value) {
	data.expand()
	data.flag |= isDirty
	state := &v.ownRare().buffer
	state.format, state.data = format, data
}

var (
	filesType   = record(field("Files", arrayOf(fileType, formToEnd)))
	wrapperType = record(field("File", fileType))
)

// Type returns the shape of the format's data, or nil if there is no such format.
// Fields that are left out of such data are saved as zeros.
func (f Format) Type() *Type {
	switch f {
	case FormatPackage:
		return packageType
	case FormatFiles:
		return filesType
	case FormatFile:
		return wrapperType
	}
	return f.layout(nil)
}

// assemble makes a value from parts that were read, so that it does not count as edited.
func (s *source) assemble(t *Type, parts ...*Value) *Value {
	v := t.New()
	v.src = s
	v.more.parts = make([]entry, len(parts))
	for i, part := range parts {
		if v.more.parts[i].value = part; t.Kind != KindArray {
			v.more.parts[i].name = t.Fields[i].Name
		}
	}
	return v
}

func (f Format) decode(content []byte, owner *Value, around *source) (*Value, error) {
	switch f {
	case FormatPackage:
		return decodePackage(content, owner, around)
	case FormatFiles:
		return decodeFiles(content, around)
	case FormatFile:
		file, err := load(&File{size: int64(len(content)), body: content}, around)
		return around.child().assemble(wrapperType, Nested(file)), err
	}
	size := len(content)
	content, ok := f.unpack(content, owner)
	if err := around.shared.spend(max(len(content)-size, 0)); err != nil {
		return nil, err
	}
	s, v := around.child(), new(Value)
	if !ok || !s.read(v, f.layout(owner), content, extent{}) || len(v.raw) != len(content) || !fillsWithRecords(v) {
		return nil, fault.Malformedf("the %s of a %s does not match its counts", f, owner.Class())
	}
	return v, nil
}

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
	case FormatCollision:
		return collision
	case FormatFoliage:
		return foliage
	case FormatFacialBaked:
		return facialBaked(owner.Field("info"))
	case FormatFacialMain:
		return facialPoses(owner.Field("posesInfo"), "Main")
	case FormatFacialCorrective:
		return facialPoses(owner.Field("posesInfo"), "Corrective")
	case FormatChroma:
		return chroma
	}
	return nil
}

// unpack rearranges a buffer whose records are spread over several tables, so that it fits its layout.
func (f Format) unpack(content []byte, owner *Value) ([]byte, bool) {
	switch f {
	case FormatCollision:
		return unpackCollision(content, owner)
	case FormatFoliage:
		return unpackFoliage(content, owner)
	case FormatChroma:
		return unpackChroma(content)
	}
	return content, true
}

// pack is the inverse of unpack, and updates the owner's counts.
func (f Format) pack(e *encoder, content []byte, owner *Value) []byte {
	switch f {
	case FormatCollision:
		return packCollision(e, content, owner)
	case FormatFoliage:
		return packFoliage(content, owner)
	case FormatChroma:
		return packChroma(e, content)
	}
	return content
}

// fillsWithRecords reports whether an array that runs to the end has no part of a record left over.
func fillsWithRecords(v *Value) bool {
	t := v.typ
	if len(t.parts) == 1 {
		t = t.parts[0].typ
	}
	return t.form != formToEnd || t.Elem.stored == 0 || len(v.raw)%t.Elem.stored == 0
}

// encode returns the bytes of a buffer, and updates what its owner says about them.
func (f Format) encode(e *encoder, data, owner *Value) []byte {
	switch f {
	case FormatPackage:
		return e.encodePackage(data, owner)
	case FormatFiles, FormatFile:
		return e.encodeFiles(data, owner)
	}
	t := f.layout(owner)
	if t == nil {
		e.failf("%q is not a kind of buffer", f)
		return nil
	}
	inner := e.child()
	inner.value(t, data)
	if e.adopt(inner) != nil {
		return nil
	}
	return f.pack(e, inner.out, owner)
}

// setCount sets a number whose default is 0, unless it has that value already.
func (v *Value) setCount(name string, t *Type, n int, declared ...string) {
	if v.Kind() == KindStruct && v.Field(name).Uint(0) != uint64(n) {
		v.SetInOrder(name, t.Number(uint64(n)), declared)
	}
}
