// Package cr2wtest generates resources that between them hold every type,
// appendix and structured buffer, for tests and as the seeds of fuzzing.
package cr2wtest

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
)

// Save returns the bytes of a file.
func Save(t testing.TB, f *cr2w.File) []byte {
	t.Helper()
	data, err := f.Save(compression.Fast)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Parse opens the bytes of a file.
func Parse(t testing.TB, data []byte) *cr2w.File {
	t.Helper()
	f, err := cr2w.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// Reopen saves a file and opens the result.
func Reopen(t testing.TB, f *cr2w.File) *cr2w.File {
	t.Helper()
	return Parse(t, Save(t, f))
}

// Stored returns a file with the given root, as it is read back.
func Stored(t testing.TB, root *cr2w.Value) *cr2w.File {
	t.Helper()
	return Reopen(t, cr2w.New(root))
}

// Samples returns new files by name.
func Samples() map[string]*cr2w.File {
	all := map[string]*cr2w.File{
		"values": cr2w.New(Values()), "entity": Entity(), "appearances": Appearances(), "mesh": Mesh(), "sector": Sector(),
		"widget": widget(), "facial": facial(), "foliage": foliage(), "chroma": chroma(), "animations": animations(), "state": state(),
	}
	for _, class := range cr2w.AppendixClasses() {
		all[class] = cr2w.New(withAppendix(class))
	}
	return all
}

// filledLength is the length of the arrays that Fill makes.
const filledLength = 2

// Fill makes a value of a type in which nothing is zero or empty.
func Fill(t *cr2w.Type) *cr2w.Value { return new(filler).fill(t) }

type filler struct{ next uint64 }

func (f *filler) fill(t *cr2w.Type) *cr2w.Value {
	f.next = f.next%7 + 1 // fits the narrowest fields but for single bits
	switch t.Kind {
	case cr2w.KindBool:
		return cr2w.Bool(true)
	case cr2w.KindInt, cr2w.KindUint:
		return t.Number(f.next)
	case cr2w.KindFloat:
		if t.Size == 8 {
			return t.Number(math.Float64bits(float64(f.next) / 4))
		}
		return t.Number(uint64(math.Float32bits(float32(f.next) / 4)))
	case cr2w.KindEnum:
		return t.Text(t.Members[1])
	case cr2w.KindRef, cr2w.KindPath:
		return t.Text(fmt.Sprintf(`base\filled_%d.mesh`, f.next))
	case cr2w.KindBytes, cr2w.KindBuffer:
		return t.Bytes(bytes.Repeat([]byte{byte(f.next)}, max(t.Zero().Size(), 4)))
	case cr2w.KindHandle:
		return t.Handle(cr2w.Struct("sampleTarget").Set("number", cr2w.Uint64(f.next)))
	case cr2w.KindParameter:
		return cr2w.Parameter(fmt.Sprint("Parameter", f.next), cr2w.Float(1))
	case cr2w.KindVariant:
		return t.New().Set("Value", cr2w.Name("inside"))
	case cr2w.KindNamed:
		return t.New().Set("number", cr2w.Uint8(uint8(f.next)))
	case cr2w.KindArray:
		array := t.New()
		for range filledLength {
			array.Append(f.fill(t.Elem))
		}
		return array
	case cr2w.KindStruct, cr2w.KindRecord:
		return f.fields(t.New(), t.Fields)
	}
	return t.Text(fmt.Sprint("text", f.next))
}

func (f *filler) fields(v *cr2w.Value, fields []cr2w.Field) *cr2w.Value {
	for _, field := range fields {
		v.Set(field.Name, f.fill(field.Type))
	}
	return v
}

func withAppendix(class string) *cr2w.Value {
	fields, whole := cr2w.Appendix(class)
	v := cr2w.Struct(class)
	if !whole {
		v.Set("boneNames", Fill(cr2w.TypeOf("array:CName")))
	}
	new(filler).fields(v, fields)
	switch class {
	case "scnAnimName":
		v.Remove("unk2") // only one of the two is stored
	case "worldStreamingSector":
		v.Field("nodeData").SetBytes(nil)
	}
	return v
}

// common makes an object with the types that both files and packages can hold, each under its own name.
func common(class string) *cr2w.Value {
	v, f := cr2w.Struct(class), new(filler)
	for _, name := range []string{
		"Bool", "Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32", "Int64", "Uint64", "Float", "Double",
		"CName", "String", "NodeRef", "LocalizationString", "TweakDBID", "CRUID", "gamedataLocKeyWrapper", "CGUID", "CDateTime",
		"sampleStruct", "array:sampleStruct", "static:4,Float", "[2][2]Uint16", "[2]array:String",
		"handle:ISerializable", "array:whandle:ISerializable", "rRef:CMesh", "DataBuffer", "SharedDataBuffer", "Variant",
		"curveData:Float", "curveData:Vector2", "curveData:Vector3", "curveData:Vector4", "curveData:HDRColor", "multiChannelCurve:Float",
	} {
		v.Set(name, f.fill(cr2w.TypeOf(name)))
	}
	return v.Set("enum", cr2w.Enum("sampleEnum", "Second")).
		Set("enums", cr2w.Array("sampleEnum", cr2w.Enum("sampleEnum", "First"), cr2w.Enum("sampleEnum", "None"))).
		Set("bitfield", cr2w.Bitfield("sampleFlags", "Low", "High")).
		Set("null", cr2w.Handle("ISerializable", nil)).
		Set("emptyRef", cr2w.AsyncRef("CMesh", ""))
}

// Values makes an object with a property of every type.
func Values() *cr2w.Value {
	v := common("sampleResource")
	return v.Set("deferred", cr2w.DeferredBuffer(bytes.Repeat([]byte("buffer "), 100), 0x20000)).
		Set("soft", cr2w.AsyncRef("CBitmapTexture", `base\soft.xbm`)).
		Set("self", cr2w.Handle("ISerializable", v))
}

// The resources that several samples refer to.
const (
	MeshPath    = `base\props\crate.mesh`
	TexturePath = `base\props\crate_d.xbm`
	PrefabPath  = `base\props\crate.prefab`
)

func packageOf(roots ...*cr2w.Value) *cr2w.Value {
	return cr2w.TypeOf("DataBuffer").Parsed(cr2w.FormatPackage, cr2w.NewPackage(0, roots...), 0)
}

func meshComponent() *cr2w.Value {
	return cr2w.Struct("entMeshComponent").
		Set("name", cr2w.Name("crate_body")).
		Set("id", cr2w.TypeOf("CRUID").Number(77)).
		Set("mesh", cr2w.AsyncRef("CMesh", MeshPath))
}

// Entity makes a template with a mesh component, one with every type, and one with packed effects.
func Entity() *cr2w.File {
	effects := cr2w.Struct("worldCompiledEffectInfo").
		Set("relativePositions", cr2w.Array("Vector3",
			cr2w.Struct("Vector3").Set("X", cr2w.Float(1)).Set("Y", cr2w.Float(2)).Set("Z", cr2w.Float(3))))
	return cr2w.New(cr2w.Struct("entEntityTemplate").Set("compiledData", packageOf(
		cr2w.Struct("entEntity"), meshComponent(), common("sampleComponent"), cr2w.Struct("sampleEffects").Set("info", effects))))
}

// Crowd makes a template of any size, with that many mesh components of built-in classes.
func Crowd(components int) *cr2w.File {
	roots := []*cr2w.Value{cr2w.Struct("entEntity")}
	for i := range components {
		name := "part_" + strconv.Itoa(i)
		binding := cr2w.Struct("entHardTransformBinding").Set("bindName", cr2w.Name("root"))
		roots = append(roots, cr2w.Struct("entMeshComponent").
			Set("name", cr2w.Name(name)).
			Set("id", cr2w.TypeOf("CRUID").Number(uint64(i+1))).
			Set("parentTransform", cr2w.Handle("entITransformBinding", binding)).
			Set("mesh", cr2w.AsyncRef("CMesh", `base\props\`+name+".mesh")))
	}
	return cr2w.New(cr2w.Struct("entEntityTemplate").Set("compiledData", packageOf(roots...)))
}

// Appearances makes a resource whose component names its mesh by hash.
func Appearances() *cr2w.File {
	definition := cr2w.Struct("appearanceAppearanceDefinition").Set("name", cr2w.Name("rusty")).
		Set("compiledData", cr2w.TypeOf("serializationDeferredDataBuffer").Parsed(cr2w.FormatPackage, cr2w.NewPackage(-1, meshComponent()), 0))
	return cr2w.New(cr2w.Struct("appearanceAppearanceResource").
		Set("appearances", cr2w.Array("handle:appearanceAppearanceDefinition", cr2w.Handle("appearanceAppearanceDefinition", definition))))
}

// Mesh makes a mesh with two local materials and an embedded texture, but no geometry.
func Mesh() *cr2w.File {
	const embedded = `base\props\inner.xbm`
	material := func(texture *cr2w.Value) *cr2w.File {
		return cr2w.New(cr2w.Struct("CMaterialInstance").Set("values", cr2w.Array("CKeyValuePair", cr2w.Parameter("BaseColor", texture))))
	}
	materials := cr2w.DataBuffer(nil, 0)
	materials.SetFiles(material(cr2w.Ref("ITexture", TexturePath)), material(cr2w.Ref("ITexture", embedded)))
	f := cr2w.New(cr2w.Struct("CMesh").Set("localMaterialBuffer", cr2w.Struct("meshMeshMaterialBuffer").Set("rawData", materials)))
	f.Embedded = []cr2w.Embedded{{Path: embedded, Root: cr2w.Struct("CBitmapTexture").Set("width", cr2w.Uint32(4))}}
	return f
}

func parsed(format cr2w.Format, data *cr2w.Value) *cr2w.Value {
	return cr2w.TypeOf("DataBuffer").Parsed(format, data, 0)
}

func filled(format cr2w.Format) *cr2w.Value { return parsed(format, Fill(format.Type())) }

// Sector makes a sector with node data, both kinds of shared transforms, and collision.
func Sector() *cr2w.File {
	instanced := func(class, property string, format cr2w.Format) *cr2w.Value {
		shared := cr2w.Handle("worldSharedDataBuffer", cr2w.Struct("worldSharedDataBuffer").Set("buffer", filled(format)))
		return cr2w.Handle("worldNode", cr2w.Struct(class).Set(property, cr2w.Struct("worldTransformBuffer").Set("sharedDataBuffer", shared)))
	}
	collision := filled(cr2w.FormatCollision)
	for _, actor := range collision.Data().Field("Actors").Items() {
		actor.Field("Shapes").Index(0).Remove("Hash")
		mesh := actor.Field("Shapes").Index(1)
		mesh.Set("ShapeType", mesh.Field("ShapeType").Type().Text("TriangleMesh")).Remove("Size")
	}
	nodeData := filled(cr2w.FormatNodeData)
	for _, node := range nodeData.Data().Items() {
		node.Set("CookedPrefabData", cr2w.Ref("CResource", PrefabPath))
		node.At("Bounds", "Min").Set("W", cr2w.Float(0))
		node.At("Bounds", "Max").Set("W", cr2w.Float(0))
	}
	return cr2w.New(cr2w.Struct("worldStreamingSector").Set("version", cr2w.Int32(62)).Set("nodeData", nodeData).
		Set("nodes", cr2w.Array("handle:worldNode",
			instanced("worldInstancedMeshNode", "worldTransformsBuffer", cr2w.FormatWorldTransforms),
			instanced("worldInstancedDestructibleMeshNode", "cookedInstanceTransforms", cr2w.FormatCookedTransforms),
			cr2w.Handle("worldNode", cr2w.Struct("worldCollisionNode").Set("compiledData", collision)),
		)))
}

func widget() *cr2w.File {
	nested := cr2w.New(cr2w.Struct("inkWidgetLibraryItemInstance").Set("inline", cr2w.DataBuffer([]byte("inline"), 0)))
	item := cr2w.Struct("inkWidgetLibraryItem").
		Set("package", cr2w.TypeOf("SharedDataBuffer").Parsed(cr2w.FormatFile, cr2w.FormatFile.Type().New().Set("File", cr2w.Nested(nested)), 0)).
		Set("packageData", packageOf(cr2w.Struct("inkWidgetLibraryItemInstance").Set("atlas", cr2w.AsyncRef("inkTextureAtlas", TexturePath))))
	return cr2w.New(cr2w.Struct("inkWidgetLibraryResource").Set("libraryItems", cr2w.Array("inkWidgetLibraryItem", item)))
}

func state() *cr2w.File {
	return cr2w.New(cr2w.Struct("gamePersistentStateDataResource").Set("buffer", packageOf(meshComponent())))
}

func foliage() *cr2w.File {
	return cr2w.New(cr2w.Struct("worldFoliageCompiledResource").Set("dataBuffer", filled(cr2w.FormatFoliage)))
}

func chroma() *cr2w.File {
	buffer := filled(cr2w.FormatChroma) // a headset, which has five colours
	for _, frame := range buffer.Data().Field("Frames").Items() {
		for colors := frame.Field("Colors"); colors.Len() < 5; {
			colors.Append(Fill(colors.Type().Elem))
		}
	}
	return cr2w.New(cr2w.Struct("gameRazerChromaAnimation").Set("buffer", buffer))
}

func facial() *cr2w.File {
	counts := func(t *cr2w.Type, prefixes ...string) *cr2w.Value {
		v := cr2w.Struct("sampleCounts")
		for _, table := range t.Fields {
			for _, prefix := range prefixes {
				v.Set(prefix+table.Name, cr2w.Uint16(filledLength))
			}
		}
		return v
	}
	info, posesInfo := counts(cr2w.FormatFacialBaked.Type(), "num"), cr2w.Struct("sampleCounts")
	for _, part := range []string{"face", "tongue", "eyes"} {
		info.Set(part, counts(cr2w.FormatFacialBaked.Type().Field("Face"), "num"))
		posesInfo.Set(part, counts(cr2w.FormatFacialMain.Type().Field("Face"), "numMain", "numCorrective"))
	}
	poses := func(format cr2w.Format) *cr2w.Value {
		buffer := filled(format)
		for _, part := range buffer.Data().Fields() {
			for i, pose := range part.Field("Poses").Items() {
				pose.Set("IsScale", cr2w.Uint16(uint16(i)))
			}
		}
		return buffer
	}
	return cr2w.New(cr2w.Struct("animFacialSetup").Set("info", info).Set("posesInfo", posesInfo).
		Set("bakedData", filled(cr2w.FormatFacialBaked)).
		Set("mainPosesData", poses(cr2w.FormatFacialMain)).Set("correctivePosesData", poses(cr2w.FormatFacialCorrective)))
}

func animations() *cr2w.File {
	clip := func(property string, v *cr2w.Value) *cr2w.Value {
		return cr2w.Handle("animIAnimationBuffer", cr2w.Struct("animAnimationBufferCompressed").Set(property, v))
	}
	address := cr2w.Struct("animAnimDataAddress").
		Set("unkIndex", cr2w.Uint32(0)).Set("fsetInBytes", cr2w.Uint32(2)).Set("zeInBytes", cr2w.Uint32(3))
	return cr2w.New(cr2w.Struct("animAnimSet").
		Set("animationDataChunks", cr2w.Array("animAnimDataChunk",
			cr2w.Struct("animAnimDataChunk").Set("buffer", cr2w.DeferredBuffer([]byte("..keys.."), 0)))).
		Set("clips", cr2w.Array("handle:animIAnimationBuffer",
			clip("dataAddress", address),
			clip("inplaceCompressedBuffer", cr2w.DataBuffer([]byte("few keys"), 0)),
			clip("inplaceCompressedBuffer", cr2w.DataBuffer(bytes.Repeat([]byte("many keys "), 2000), 0)),
		)))
}

// Mutate calls check with copies of every sample in which a few bytes are changed, the same on each run.
func Mutate(t *testing.T, copies int, check func(t *testing.T, data []byte)) {
	for _, sample := range Samples() {
		original := Save(t, sample)
		random := rand.New(rand.NewPCG(1, uint64(len(original))))
		for range copies {
			data := bytes.Clone(original)
			for range 1 + random.IntN(3) {
				data[random.IntN(len(data))] += byte(1 + random.IntN(2)*random.IntN(255))
			}
			check(t, data)
		}
	}
}

// AddSeeds gives a fuzz target every sample.
func AddSeeds(f *testing.F) {
	for _, sample := range Samples() {
		f.Add(Save(f, sample))
	}
}
