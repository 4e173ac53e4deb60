package cr2w_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
	"xfmount/internal/fault"
)

// pack spells numbers in little-endian bytes, and strings as they are.
func pack(items ...any) string {
	var b []byte
	for _, item := range items {
		if text, ok := item.(string); ok {
			b = append(b, text...)
		} else {
			b, _ = binary.Append(b, binary.LittleEndian, item)
		}
	}
	return string(b)
}

func property(name, typeName uint16, value string) string {
	return pack(name, typeName, uint32(4+len(value)), value)
}

func list(properties ...string) string { return "\x00" + strings.Join(properties, "") + "\x00\x00" }

// dump spells a value and all that it holds, following each handle once.
func dump(v *cr2w.Value, seen map[*cr2w.Value]bool) string {
	switch kind := v.Kind(); {
	case kind == cr2w.KindHandle && v.Target() != nil && !seen[v.Target()]:
		seen[v.Target()] = true
		return "&" + dump(v.Target(), seen)
	case kind == cr2w.KindFile:
		return dump(v.File().Root(), seen)
	case v.Format() != "":
		return dump(v.Data(), seen)
	case kind == cr2w.KindBuffer || kind == cr2w.KindBytes:
		data, _ := v.Bytes()
		return fmt.Sprintf("%x", data)
	case !kind.HasParts():
		return v.String()
	}
	var parts []string
	for name, part := range v.Fields() {
		parts = append(parts, strings.TrimPrefix(name+":"+dump(part, seen), ":"))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func dumpRoot(f *cr2w.File) string { return dump(f.Root(), map[*cr2w.Value]bool{}) }

// expectObject reads hand-laid bytes, and expects encoding them anew to give them back.
func expectObject(t *testing.T, data []byte, want string) {
	t.Helper()
	f := cr2wtest.Parse(t, data)
	if got := dumpRoot(f); got != want || f.Err() != nil {
		t.Fatalf("read %s (%v), want %s", got, f.Err(), want)
	}
	cr2w.Touch(f)
	if saved := cr2wtest.Save(t, f); !bytes.Equal(saved, data) {
		t.Errorf("saved\n%x, want\n%x", saved, data)
	}
}

func TestValueEncodings(t *testing.T) {
	// Names 4 and 5 are A and B, and 6 is Float.
	for typeName, c := range map[string]struct{ stored, want string }{
		"Int8":               {"\xFE", "-2"},
		"Int64":              {pack(int64(-1 << 40)), "-1099511627776"},
		"Double":             {pack(0.1), "0.1"},
		"String":             {"\x82ab", "ab"},
		"LocalizationString": {pack(uint64(7), "\x81x"), "{unk1:7 value:x}"},
		"CGUID":              {strings.Repeat("\x01", 16), strings.Repeat("01", 16)},
		"someEnum":           {pack(uint16(5)), "B"},
		"someFlags":          {pack(uint16(5), uint16(4), uint16(0)), "B, A"},
		"array:someEnum":     {pack(uint32(2), uint16(4), uint16(0)), "{A None}"},
		"array:someStruct":   {pack(uint32(2), list(), list(property(4, 6, pack(float32(2))))), "{{} {A:2}}"},
		"[2][1]Uint8":        {pack(uint32(2), uint32(1), "\x07", uint32(0)), "{{7} {}}"},
		"Variant":            {pack(uint16(6), uint32(8), float32(3)), "{Value:3}"},
		"array:Variant":      {pack(uint32(1), uint16(6), uint32(4)), "{{}}"},
		"DataBuffer":         {pack(uint32(2), "\xAB\xCD"), "abcd"},
		"array:Float":        {pack(uint32(1), []float32{1, 2, 3}), "{1 2 3}"}, // longer than its count
		"curveData:Vector2": {
			pack(uint32(1), []float32{0.5, 1, 2}, "\x03\x09"),
			"{Elements:{{Point:0.5 Value:{X:1 Y:2}}} InterpolationType:BezierCubic LinkType:9}",
		},
		"multiChannelCurve:Float": {
			pack(uint32(3), "\x01\x02", uint32(16), uint32(1), "\xEE"),
			"{NumChannels:3 InterpolationType:Linear LinkType:SmoothSymmertric Alignment:16 Data:ee}",
		},
	} {
		t.Run(typeName, func(t *testing.T) {
			expectObject(t, cr2w.WithObject(list(property(2, 3, c.stored)), "class", "p", typeName, "A", "B", "Float"), "{p:"+c.want+"}")
		})
	}
}

func TestAppendixEncodings(t *testing.T) {
	ones := func(n int) string { return strings.Repeat(pack(float32(1)), n) }
	const four = "{X:1 Y:1 Z:1 W:1}"
	// Names 2 to 4 are type, kind and reference.
	for class, c := range map[string]struct{ stored, want string }{
		"someClass":                      {list() + "left over", "{}"},
		"scnAnimName":                    {list(property(2, 3, pack(uint16(4)))) + pack(uint16(900)), "{type:reference unk2:{900}}"},
		"gameLootResourceData":           {list() + pack("\x01", uint64(5), "\x01", []uint64{6, 7}), "{nodeRefsHash:{5} tweakDbIds:{{6 7}}}"},
		"physicsMaterialLibraryResource": {list() + pack("\x01", uint16(3), uint32(0)), "{materialNames:{kind} materialValues:{null}}"},
		"CPhysicsDecorationResource":     {list() + pack(int32(-1), uint32(1<<31)), "{unk1:-1 unk2:}"},
		"worldStreamingWorld":            {list() + "\x01\x02", "{buffer:0102}"},
		"AreaShapeOutline":               {"\x01\x02", "{buffer:0102}"},
		"gameCompiledCoverData":          {pack(int32(-1), "\x01\x01", uint16(2), "\x03"), "{buffer:{unk1:1 unk2:{2} unk3:3}}"},
		"gameCompiledSmartObjectData":    {"", "{}"},
		"gameDeviceResourceData": {
			list() + pack(uint32(56), uint32(1), uint64(9), uint16(3), "\x01\x02", []uint64{1, 2, 3}, ones(3)),
			"{unk1:{{hash:9 className:kind children:{1} parents:{2 3} nodePosition:{X:1 Y:1 Z:1}}}}",
		},
		"worldTrafficCompiledNode": {
			list() + pack(uint16(1), "\x01", uint32(2), ones(8), uint64(3), "abcde", ones(2), "\x00\x00"),
			"{unk1:{{unk1:2 unk2:{Max:" + four + " Min:" + four + "} unk3:3 unk4:6162636465 unk5:1 unk6:1 unk7:{} unk8:{}}}}",
		},
		"worldTrafficPersistentLanePolygonResource": {
			list() + pack(uint32(1), uint16(4), "\x00\x01", ones(2)),
			"{data:{{index:4 value:{outline:{} polygon:{{X:1 Y:1}}}}}}",
		},
		"gameSmartObjectAnimationDatabase": {
			pack(int32(-1), "\x00\x01", uint64(8), "\x00\x00\x01", uint64(8), "\x81a"),
			"{unk1:{} unk2:{{animRig:8 animationSets:{} unk3:{}}} pathHashes:{{pathHash:8 path:a}}}",
		},
	} {
		t.Run(class, func(t *testing.T) {
			expectObject(t, cr2w.WithObject(c.stored, class, "type", "kind", "reference"), c.want)
		})
	}
}

func TestBufferEncodings(t *testing.T) {
	count := func(name string) *cr2w.Value { return cr2w.Struct("counts").Set(name, cr2w.Uint16(1)) }
	part := func(name, counted string) *cr2w.Value { return cr2w.Struct("info").Set(name, count(counted)) }
	for _, c := range []struct {
		owner                  *cr2w.Value
		property, stored, want string
	}{
		{
			cr2w.Struct("gameRazerChromaAnimation"), "buffer",
			pack(uint32(1), "\x01\x01", uint32(1), float32(2), strings.Repeat("\x01\x02\x03\x04", 20)),
			"Device:DE_Keypad Frames:{{Duration:2 Colors:{{R:1 G:2 B:3} ",
		},
		{
			cr2w.Struct("animFacialSetup").Set("info", part("tongue", "numGlobalCorrectiveEntries")), "bakedData",
			pack(uint16(5), uint16(0x1234)), "GlobalCorrectiveEntries:{{Index:5 Unknown:4 Track:291}}",
		},
		{
			cr2w.Struct("animFacialSetup").Set("posesInfo", part("eyes", "numCorrectivePoses")), "correctivePosesData",
			pack(int32(-1), int32(2), []uint16{0x8003, 4, 5, 6}), "Eyes:{Poses:{{TransformIdx:-1 ScaleIdx:2 NumTransforms:3 IsScale:1 Flag1:4",
		},
		{
			cr2w.Struct("worldFoliageCompiledResource").Set("populationCount", cr2w.Uint32(2)), "dataBuffer",
			pack([]float32{1, 2, 3, 4, 5, 6, 7, 8}, []uint16{0, 0, 0, 0, 0x3C00, 0, 0, 0}), "{Position:{X:4 Y:5 Z:6} Scale:8 Rotation:{X:1 ",
		},
		{
			cr2w.Struct("worldStreamingSector").Set("version", cr2w.Int32(60)), "nodeData",
			strings.Repeat("\x00", 126) + "\x07\x00", "Uk12:7}}",
		},
	} {
		t.Run(c.property, func(t *testing.T) {
			data := cr2wtest.Save(t, cr2w.New(c.owner.Set(c.property, cr2w.DataBuffer([]byte(c.stored), 0))))
			got := dumpRoot(cr2wtest.Parse(t, data))
			if !strings.Contains(got, c.want) {
				t.Fatalf("read %s, want %s", got, c.want)
			}
			expectObject(t, data, got)

			longer := cr2wtest.Stored(t, c.owner.Set(c.property, cr2w.DataBuffer([]byte(c.stored+"x"), 0)))
			if _, err := longer.Root().Field(c.property).DataErr(); !errors.Is(err, fault.Malformed) {
				t.Errorf("a byte too many gives %v", err)
			}
		})
	}
}

func TestTextInUTF16(t *testing.T) {
	f := cr2wtest.Parse(t, cr2w.WithObject(list(property(2, 3, pack("\x03", []uint16{'é', 0xD83D, 0xDE00}))), "class", "p", "String"))
	if got := f.Root().Field("p").Text(""); got != "é😀" {
		t.Errorf("got %q", got)
	}
}

func TestBitfieldThatStartsLikeAStruct(t *testing.T) {
	names := []string{"class", "p", "flags"}
	for len(names) < 256 {
		names = append(names, fmt.Sprint("name", len(names)+1))
	}
	expectObject(t, cr2w.WithObject(list(property(2, 3, pack([]uint16{256, 0}))), names...), "{p:name256}")
}

func TestWrongSizeOfAMaterialValue(t *testing.T) {
	object := list() + pack(uint32(2), uint32(0), uint16(2), uint16(3), float32(1), uint32(99), uint16(2), uint16(3), float32(2))
	if got := dumpRoot(cr2wtest.Parse(t, cr2w.WithObject(object, "CMaterialInstance", "Rough", "Float"))); got != "{values:{{Rough:1} {Rough:2}}}" {
		t.Errorf("got %s", got)
	}
}

func TestDamageIsReported(t *testing.T) {
	for typeName, stored := range map[string]string{
		"Uint32":       "\x01\x02",
		"CName":        pack(uint16(999)),
		"String":       "\x85ab",
		"handle:X":     pack(uint32(2)),
		"rRef:X":       pack(uint16(1)),
		"DataBuffer":   pack(uint32(1<<31 + 1)),
		"array:Uint8":  pack(uint32(1<<32-1), "\x00"),
		"array:String": pack(uint32(1), "\xFF\xFF\xFF\xFF\x7F"),
		"someStruct":   "\x00\x02\x00\x03\x00\xFF\xFF\xFF\xFF\x00\x00",
		"Variant":      pack(uint16(3), uint32(3)),
	} {
		f := cr2wtest.Parse(t, cr2w.WithObject(list(property(2, 3, stored)), "class", "p", typeName))
		if dumpRoot(f); !errors.Is(f.Err(), fault.Malformed) {
			t.Errorf("%s: got %v", typeName, f.Err())
		}
		f.Root().Set("other", cr2w.Bool(true))
		if _, err := f.Save(0); err == nil {
			t.Errorf("%s: what was read in part was saved", typeName)
		}
	}
	f := cr2wtest.Parse(t, cr2w.WithObject(list(property(2, 3, "????")), "class", "p", "EditorObjectID"))
	if dumpRoot(f); !errors.Is(f.Err(), fault.Unsupported) {
		t.Errorf("a type with no known encoding gives %v", f.Err())
	}
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	data := cr2wtest.Save(t, cr2w.New(cr2wtest.Values()))
	for size := range data {
		f, err := cr2w.Open(bytes.NewReader(data[:size]), int64(size))
		if err == nil {
			_, damage := f.Check()
			err = errors.Join(damage...)
		}
		if !errors.Is(err, fault.Malformed) {
			t.Fatalf("%d of %d bytes give %v", size, len(data), err)
		}
	}
}

type countingReader struct {
	io.ReaderAt
	end int64
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.end = max(r.end, offset+int64(len(p)))
	return r.ReaderAt.ReadAt(p, offset)
}

func TestBuffersAreReadOnDemand(t *testing.T) {
	data := cr2wtest.Save(t, cr2w.New(cr2w.Struct("class").Set("p", cr2w.DeferredBuffer([]byte("content"), 0))))
	r := &countingReader{ReaderAt: bytes.NewReader(data)}
	f, err := cr2w.Open(r, int64(len(data)))
	if err != nil || f.Root().Field("p").Size() != 7 || r.end != int64(len(data)-7) {
		t.Fatalf("read %d of %d bytes (%v)", r.end, len(data), err)
	}
	if content, err := f.Root().Field("p").Bytes(); string(content) != "content" {
		t.Errorf("got %q (%v)", content, err)
	}
}

func TestOmittedValuesGiveTheFallback(t *testing.T) {
	v := cr2wtest.Stored(t, cr2wtest.Values()).Root().At("null", "missing").Index(3)
	if v != nil || v.Uint(7) != 7 || v.Float(2) != 2 || !v.Bool(true) || v.Text("x") != "x" || v.Len() != 0 || v.Data() != nil {
		t.Error("a missing value has content")
	}
}
