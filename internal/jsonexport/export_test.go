package jsonexport

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
	"xfmount/internal/fault"
	"xfmount/internal/schema"
	"xfmount/names"
)

func export(t *testing.T, f *cr2w.File, o Options) string {
	t.Helper()
	text, err := exportText(cr2wtest.Reopen(t, f), o)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var layout = regexp.MustCompile(`\n *`)

func expectText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if flat := layout.ReplaceAllString(text, ""); !strings.Contains(flat, want) {
			t.Errorf("%s\nis not in\n%.3000s", want, flat)
		}
	}
}

func floatBits(bits uint64) *cr2w.Value { return cr2w.TypeOf("Float").Number(bits) }

func TestTextForm(t *testing.T) {
	root := cr2w.Struct("sample").
		Set("text", cr2w.String("a\\\"+<é😀\n/\x7F")).
		Set("Numbers", cr2w.Array("Float", cr2w.Float(0.1), floatBits(0x7F800000), floatBits(0x80000000), cr2w.Float(1e9))).
		Set("none", cr2w.Array("Int8")).
		Set("big", cr2w.Array("Uint64", cr2w.Uint64(1))).
		Set("bytes", cr2w.DataBuffer([]byte{0xFB, 0xFF}, 3))
	root.Set("self", cr2w.Handle("sample", cr2w.Struct("other")))
	want := `{
  "Header": {
    "WolvenKitVersion": "8.20.1",
    "WKitJsonVersion": "0.0.9",
    "GameVersion": 2310,
    "ExportedDateTime": "1970-01-01T00:00:00.0000000Z",
    "DataType": "CR2W",
    "ArchiveFileName": "base\\x.ent"
  },
  "Data": {
    "Version": 195,
    "BuildVersion": 0,
    "RootChunk": {
      "$type": "sample",
      "big": [
        "1"
      ],
      "bytes": {
        "BufferId": "0",
        "Flags": 3,
        "Bytes": "+/8="
      },
      "none": [],
      "Numbers": [0.100000001,
        "\u002Binf",-0,1E+09
      ],
      "self": {
        "HandleId": "0",
        "Data": {
          "$type": "other"
        }
      },
      "text": "a\\\u0022\u002B\u003C\u00E9\uD83D\uDE00\n/\u007F"
    },
    "EmbeddedFiles": []
  }
}`
	if got := export(t, cr2w.New(root), Options{Path: "base/x.ent"}); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestFloatsHaveNineDigits(t *testing.T) {
	check := func(bits uint32) {
		f := math.Float32frombits(bits)
		if got, want := string(appendFloat(nil, f)), strconv.FormatFloat(float64(f), 'G', 9, 32); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for bits := uint32(0); bits < 0x7F800000; bits += 0x1000 - bits>>20&1 {
		check(bits)
	}
	for f := 1e-5; f < 1e11; f *= 10 {
		for step := range uint32(64) {
			check(math.Float32bits(float32(-f)) - 32 + step)
		}
	}
	for f, want := range map[float32]string{0.1: "0.1", 1e-5: "1E-05", 1e-4: "0.0001", 123456792: "123456790", 1.5e10: "1.5E+10"} {
		if got := string(appendShortest(nil, f)); got != want {
			t.Errorf("a curve's point is %s, want %s", got, want)
		}
	}
}

func TestNaNKeepsItsBits(t *testing.T) {
	double := cr2w.TypeOf("Double")
	root := cr2w.Struct("sample").
		Set("a", cr2w.Array("Float", floatBits(0x7FC00000), floatBits(0xFFC00000), floatBits(0x7F800001))).
		Set("b", cr2w.Array("Double", double.Number(0x7FF8000000000000), double.Number(0xFFF0000000000001)))
	expectText(t, export(t, cr2w.New(root), Options{}), `["NaN","NaN(0xFFC00000)","NaN(0x7F800001)"]`, `["NaN","NaN(0xFFF0000000000001)"]`)
}

func TestSamples(t *testing.T) {
	wanted := map[string][]string{
		"values":      {`"bitfield": "Low, High"`, `"null": {"HandleRefId": "-1"}`, `"Flags": "Soft"`, `"SharedDataBuffer": {"Flags": 0,`},
		"entity":      {`"CruidDict": {"0": "0","1": "77",`, `"entity": {"HandleId": `, `"DataBuffer": {"BufferRefId": "1"}`},
		"appearances": {`"$storage": "string","$value": "base\\props\\crate.mesh"`},
		"mesh":        {`"materials": [{"$type": "CMaterialInstance"`, `{"$type": "rRef:ITexture","BaseColor": {`},
		"sector":      {`"Data": [{"Id": `, `"Shapes": [{"ShapeType": "Sphere","Size": `, `"ShapeType": "TriangleMesh","Hash": `},
		"animations":  {`"Bytes": "ZmV3IGtleXM="`, `"Bytes": "a2V5"`, `"Bytes": "bWFueSBrZXlz`},
		"facial":      {`"GlobalCorrectiveEntries": [{"Index": `},
	}
	known := func(hash uint64) (string, bool) {
		return names.Clean(cr2wtest.MeshPath), hash == names.Hash(cr2wtest.MeshPath)
	}
	for name, f := range cr2wtest.Samples() {
		t.Run(name, func(t *testing.T) {
			text := export(t, f, Options{Names: known})
			if !json.Valid([]byte(text)) {
				t.Fatalf("not JSON:\n%s", text)
			}
			expectText(t, text, wanted[name]...)
		})
	}
}

func TestWithATypePack(t *testing.T) {
	file := filepath.Join(t.TempDir(), "types.json")
	pack := `{"classes": {"sample": {"properties": [
		{"name": "omitted", "type": "Float", "default": 1.5}, {"name": "retyped", "type": "mode", "default": "true_"},
		{"name": "mode", "type": "mode"}, {"name": "flags", "type": "flags"}, {"name": "empty", "type": "flags"},
		{"name": "short", "type": "[2]Uint8"}, {"name": "script", "type": "handle:inkIWidgetController"}]}},
	"enums": {"mode": {"members": [{"name": "true", "value": 0, "json": "true_"}]}},
	"bitfields": {"flags": {"members": [{"name": "Low", "value": 1}, {"name": "High", "value": 2}]}}}`
	if err := os.WriteFile(file, []byte(pack), 0o644); err != nil {
		t.Fatal(err)
	}
	types, err := schema.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	root := cr2w.Struct("sample").
		Set("added", cr2w.Int32(4)).Set("dropped", cr2w.Struct("unknown")).Set("retyped", cr2w.Bool(true)).
		Set("mode", cr2w.Enum("mode", "true")).Set("flags", cr2w.Bitfield("flags", "High", "Low")).Set("empty", cr2w.Bitfield("flags")).
		Set("short", cr2w.TypeOf("[2]Uint8").New().Append(cr2w.Uint8(9))).
		Set("script", cr2w.Handle("inkIWidgetController", cr2w.Struct("Mod.Script").Set("p", cr2w.Bool(false))))
	expectText(t, export(t, cr2w.New(root), Options{Types: types}),
		`{"$type": "sample","empty": "0","flags": "Low, High","mode": "true_","omitted": 1.5,"retyped": {"$type": "Bool","$value": 1},`+
			`"script": {"HandleId": "0","Data": {"$type": "DynamicWidgetController","$className": "Mod.Script","p": {"$type": "Bool","$value": 0}}},`+
			`"short": {"Elements": [9,0]},"added": {"$type": "Int32","$value": 4}}`)
}

func TestAnyRangeOfADocument(t *testing.T) {
	content := make([]byte, largestEagerBuffer+7)
	for i := range content {
		content[i] = byte(i * i >> 3)
	}
	document, err := Export(cr2wtest.Stored(t, cr2w.Struct("sample").Set("p", cr2w.DataBuffer(content, 0))), Options{})
	if err != nil {
		t.Fatal(err)
	}
	before := document.Memory()
	whole, err := document.Bytes()
	if !bytes.Contains(whole, []byte(`"`+base64.StdEncoding.EncodeToString(content)+`"`)) || document.Memory() != before+int64(len(content)) {
		t.Fatalf("the buffer is wrong, or was not read on demand (%v)", err)
	}
	if err := iotest.TestReader(io.NewSectionReader(document, 0, document.Size()), whole); err != nil {
		t.Error(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		start, part := rapid.IntRange(0, len(whole)).Draw(t, "start"), make([]byte, rapid.IntRange(1, 99).Draw(t, "size"))
		n, err := document.ReadAt(part, int64(start))
		if want := whole[start:min(start+len(part), len(whole))]; !bytes.Equal(part[:n], want) || (n < len(part)) != errors.Is(err, io.EOF) {
			t.Fatalf("got %q (%v), want %q", part[:n], err, want)
		}
	})
}

func chain(length int, link func(next *cr2w.Value) *cr2w.Value) (v *cr2w.Value) {
	for range length {
		v = link(cr2w.Handle("link", v))
	}
	return v
}

func TestSharedHandlesAreWrittenOnce(t *testing.T) {
	root := chain(500, func(next *cr2w.Value) *cr2w.Value { return cr2w.Struct("link").Set("a", next).Set("b", next) })
	if text := export(t, cr2w.New(root), Options{}); strings.Count(text, `"$type"`) != 500 {
		t.Errorf("got %d objects", strings.Count(text, `"$type"`))
	}
}

func TestCraftedFilesAreRefused(t *testing.T) {
	names, buffers := cr2w.Array("CName"), cr2w.Array("DataBuffer")
	long, zeros := cr2w.Name(strings.Repeat("<", 1000)), make([]byte, 16<<20)
	for range 20_000 {
		names.Append(long)
	}
	stored := cr2wtest.Stored(t, cr2w.Struct("sample").Set("p", cr2w.DataBuffer(zeros, 0))).Root().Field("p")
	for range 200 {
		buffers.Append(stored)
	}
	for name, root := range map[string]*cr2w.Value{
		"deep":           chain(cr2w.MaxDepth+1, func(next *cr2w.Value) *cr2w.Value { return cr2w.Struct("link").Set("a", next) }),
		"long names":     cr2w.Struct("sample").Set("p", names),
		"shared buffers": cr2w.Struct("sample").Set("p", buffers),
	} {
		if _, err := Export(cr2wtest.Stored(t, root), Options{}); !errors.Is(err, fault.OverLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func checkExport(t *testing.T, data []byte) {
	file, err := cr2w.Parse(data)
	if err != nil {
		return
	}
	text, err := exportText(file, Options{})
	if errors.Is(err, fault.Bug) || err == nil && len(text) < 1<<20 && !json.Valid(text) {
		t.Fatalf("got %v for\n%s", err, text)
	}
}

func TestDamagedFilesGiveJSONOrAnError(t *testing.T) { cr2wtest.Mutate(t, 300, checkExport) }

func FuzzExport(f *testing.F) {
	cr2wtest.AddSeeds(f)
	f.Fuzz(checkExport)
}
