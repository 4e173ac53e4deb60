package cr2w_test

import (
	"errors"
	"strings"
	"testing"

	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
	"xfmount/internal/fault"
)

type packedField struct {
	name, typeName uint16
	value          string
}

func packedStruct(fields ...packedField) string {
	table, values := pack(uint16(len(fields))), ""
	for _, f := range fields {
		table, values = table+pack(f.name, f.typeName, uint32(2+8*len(fields)+len(values))), values+f.value
	}
	return table + values
}

// packageBytes lays out a package of one chunk, whose class is name 0.
func packageBytes(version, layout byte, chunk string, names ...string) []byte {
	var descriptors, texts string
	for _, name := range names {
		descriptors += pack(uint32(4*len(names)+len(texts)) | uint32(len(name)+1)<<24)
		texts += name + "\x00"
	}
	chunksAt := uint32(len(descriptors + texts))
	return []byte(pack(version, layout, uint16(6), []uint32{1, 0, uint32(len(descriptors)), chunksAt, chunksAt + 8},
		descriptors, texts, uint32(0), chunksAt+8, chunk))
}

func inWidget(t testing.TB, content []byte) []byte {
	return cr2wtest.Save(t, cr2w.New(cr2w.Struct("inkWidgetLibraryItem").Set("packageData", cr2w.DataBuffer(content, 0))))
}

func TestPackageEncodings(t *testing.T) {
	for name, c := range map[string]struct {
		version, layout byte
		names           string
		stored, want    string
	}{
		"string":        {4, 2, "class p String", pack(uint16(2), "ab"), "ab"},
		"bitfield":      {4, 2, "class p flags A B", pack("\x02", []uint16{3, 4}), "A, B"},
		"enum":          {4, 2, "class p enum None", pack(uint16(3)), "None"},
		"empty struct":  {4, 2, "class p struct", pack(uint16(0)), "{}"},
		"null handle":   {4, 2, "class p whandle:X", pack(int32(-1)), "null"},
		"short handle":  {2, 0, "class p handle:X", pack(int16(-1)), "null"},
		"old TweakDBID": {3, 0, "class p TweakDBID", pack(uint16(3), "a.b"), "a.b"},
		"enum ends an element": {
			4, 2, "class p array:struct q enum A",
			pack(uint32(2), strings.Repeat(packedStruct(packedField{3, 4, pack(uint16(5))}), 2)), "{{q:A} {q:A}}",
		},
		"bitfield ends an element": {
			4, 2, "class p array:struct q flags A",
			pack(uint32(2), strings.Repeat(packedStruct(packedField{3, 4, pack("\x01", uint16(5))}), 2)), "{{q:A} {q:A}}",
		},
		"packed effects": {
			4, 2, "worldCompiledEffectInfo eventsSortedByRUID array:worldCompiledEffectEventInfo",
			pack(uint32(1), []uint64{1, 2, 3, 4}), "{{eventRUID:1 placementIndexMask:2 componentIndexMask:3 flags:4}}",
		},
		"plain effects": {
			4, 0, "worldCompiledEffectInfo relativePositions array:Vector3 X Float",
			pack(uint32(1), packedStruct(packedField{3, 4, pack(float32(1))})), "{{X:1}}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			names := strings.Fields(c.names)
			data := inWidget(t, packageBytes(c.version, c.layout, packedStruct(packedField{1, 2, c.stored}), names...))
			expectObject(t, data, "{packageData:{Version:"+string('0'+c.version)+
				" Sections:6 CruidIndex:0 CruidDict:{} Chunks:{{"+names[1]+":"+c.want+"}}}}")
		})
	}
}

func TestPackageFieldOfNoBytesIsAbsent(t *testing.T) {
	chunk := packedStruct(packedField{1, 3, ""}, packedField{2, 3, "\x05"})
	f := cr2wtest.Parse(t, inWidget(t, packageBytes(4, 2, chunk, "class", "p", "q", "Uint8")))
	if got := dumpRoot(f); !strings.Contains(got, "Chunks:{{q:5}}") {
		t.Errorf("got %s (%v)", got, f.Err())
	}
}

func TestPackageFieldsCannotShareBytes(t *testing.T) {
	chunk := pack(uint16(2), uint16(1), uint16(2), uint32(19), uint16(1), uint16(2), uint32(18), "\x00\x00")
	f := cr2wtest.Parse(t, inWidget(t, packageBytes(4, 2, chunk, "class", "p", "Uint8")))
	if dumpRoot(f); !errors.Is(f.Err(), fault.Malformed) {
		t.Errorf("got %v", f.Err())
	}
}

func TestIdentifiersFollowTheRoots(t *testing.T) {
	f := cr2wtest.Reopen(t, cr2wtest.Entity())
	chunks := f.Root().Field("compiledData").Data().Field("Chunks")
	chunks.SetItems(chunks.Index(0), cr2w.Struct("added").Set("id", cr2w.TypeOf("CRUID").Number(5)), chunks.Index(1))
	if got := dumpRoot(cr2wtest.Reopen(t, f)); !strings.Contains(got, "CruidDict:{0 5 77}") {
		t.Errorf("got %s", got)
	}
}

func FuzzPackage(f *testing.F) {
	content, err := cr2wtest.Reopen(f, cr2wtest.Entity()).Root().Field("compiledData").Bytes()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(content)
	f.Fuzz(func(t *testing.T, content []byte) {
		// Inline, so that nothing is compressed.
		object := list(property(2, 3, pack(uint32(len(content)), string(content))))
		checkRoundTrip(t, cr2w.WithObject(object, "entEntityTemplate", "compiledData", "DataBuffer"))
	})
}
