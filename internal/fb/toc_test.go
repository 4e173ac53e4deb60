package fb

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"xfmount/internal/fault"
)

func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		panic(err)
	}
	return data
}

// lookUp finds a key's row as the engine does, in the hash table whose offset is the header's given word.
func lookUp(file []byte, tableWord, count int, key string) int {
	body := file[envelopeSize:]
	entry := int32(be.Uint32(body[be.Uint32(body[4*tableWord:])+4*(keyHash(key, hashBasis)%uint32(count)):]))
	if entry < 0 {
		return int(^entry)
	}
	return int(keyHash(key, uint32(entry)) % uint32(count))
}

// CheckTOC checks that the engine finds each row of a file, and that writing it again keeps them all.
func CheckTOC(t rapid.TB, file []byte) *TOC {
	var tocs [2]*TOC
	for i := range tocs {
		toc, err := ParseTOC(file)
		if err != nil {
			t.Fatal(err)
		}
		for row, bundle := range toc.Bundles {
			if got := lookUp(file, bundleTableWord, len(toc.Bundles), Fold(bundle.Name)); got != row {
				t.Fatalf("bundle %q of row %d is found in row %d", bundle.Name, row, got)
			}
		}
		for row, chunk := range toc.Chunks {
			if got := lookUp(file, chunkTableWord, len(toc.Chunks), string(chunk.GUID[:])); got != row {
				t.Fatalf("chunk %v of row %d is found in row %d", chunk.GUID, row, got)
			}
		}
		if file, err = toc.Marshal(); err != nil {
			t.Fatal(err)
		}
		tocs[i] = toc
	}
	sameRows(t, tocs[0], tocs[1])
	return tocs[0]
}

func sameRows(t rapid.TB, want, got *TOC) {
	sorted := func(toc TOC) TOC {
		toc.Bundles = slices.SortedFunc(slices.Values(toc.Bundles), func(a, b Bundle) int { return strings.Compare(a.Name, b.Name) })
		toc.Chunks = slices.SortedFunc(slices.Values(toc.Chunks), func(a, b Chunk) int { return bytes.Compare(a.GUID[:], b.GUID[:]) })
		return toc
	}
	if !reflect.DeepEqual(sorted(*want), sorted(*got)) {
		t.Fatalf("a TOC of %d bundles and %d chunks reads back changed", len(want.Bundles), len(want.Chunks))
	}
}

func TestHashes(t *testing.T) {
	for key, want := range map[string]uint32{"levels/test": 0xB97702, "\x00\x7F\x80\xFF": 0x529916} {
		if got := keyHash(key, hashBasis); got != want {
			t.Errorf("hash of %q is %#x, want %#x", key, got, want)
		}
	}
	for number, want := range map[ResourceType]string{
		Texture: "Texture", MeshSet: "MeshSet", 0x063994C5: "RimeTtfFontFile", 0xAFECB022: "CompiledLuaResource", 0x12: "00000012",
	} {
		if got := number.String(); got != want {
			t.Errorf("type %#x is %q, want %q", uint32(number), got, want)
		}
	}
}

func anyLocation(t *rapid.T, long bool) Location {
	at := Location{CasID{uint32(rapid.Byte().Draw(t, "chunk")), rapid.Uint16Range(1, 3).Draw(t, "cas"), rapid.Bool().Draw(t, "patch")},
		rapid.Uint32().Draw(t, "offset"), rapid.Uint32().Draw(t, "size")}
	if long {
		at.InstallChunk, at.Number = at.InstallChunk*0x01010101, at.Number*300
	}
	return at
}

func TestTOCRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		toc := &TOC{InheritBundles: rapid.Bool().Draw(t, "bundles"), InheritChunks: rapid.Bool().Draw(t, "chunks"), HuffmanNames: rapid.Bool().Draw(t, "huffman")}
		for i, name := range rapid.SliceOfDistinct(rapid.StringMatching(`[a-cA/é]{0,12}`), Fold).Draw(t, "names") {
			toc.Bundles = append(toc.Bundles, []Bundle{
				{Name: name, Region: []byte(name + "region")}, {Name: name, InSB: true, SBOffset: 1 << 33, SBSize: 9}, {Name: name, Removed: true},
			}[i%3])
		}
		for i := range rapid.IntRange(0, 40).Draw(t, "count") {
			chunk := Chunk{GUID: GUID{byte(i), 0x80}, Removed: true}
			if i%5 != 4 {
				chunk = Chunk{GUID: chunk.GUID, LongID: i%2 == 0, Location: anyLocation(t, i%2 == 0)}
			}
			toc.Chunks = append(toc.Chunks, chunk)
		}
		file, err := toc.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		sameRows(t, toc, CheckTOC(t, file))
	})
}

func TestRegionRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		region := &Region{LongHeader: rapid.Bool().Draw(t, "header"), LongIDs: rapid.Bool().Draw(t, "long")}
		region.ModMark = region.LongIDs && rapid.Bool().Draw(t, "mark")
		if rapid.Bool().Draw(t, "inline") {
			region.InlineManifest = []byte("manifest")
		}
		for range rapid.IntRange(1, 20).Draw(t, "files") {
			region.Files = append(region.Files, anyLocation(t, region.LongIDs))
		}
		data, _ := region.Marshal()
		got, err := ParseRegion(data)
		if diff := cmp.Diff(region, got); diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestWritersRefuseWhatTheyCannotStore(t *testing.T) {
	if _, err := (&TOC{Bundles: []Bundle{{Name: "a"}, {Name: "A"}}}).Marshal(); err == nil {
		t.Error("a TOC took one name twice")
	}
	if _, err := (&Region{Files: []Location{{CasID: CasID{Number: 256}}}}).Marshal(); err == nil {
		t.Error("a short identifier took cas file 256")
	}
}

func TestOlderAndEncryptedFilesAreRefusedByName(t *testing.T) {
	layout := func(children ...Node) []byte {
		return (&Layout{Root: Node{Type: Object, Children: children}}).Marshal()
	}
	settings := Node{Type: Object, Name: "settings", Children: []Node{NewInt64("bundleFormat", dbObjectBundleFormat)}}
	parseLayout := func(file []byte) error { _, err := ParseLayout(file); return err }
	_, tocErr := ParseTOC(layout())
	_, manifestErr := ParseManifest(le.AppendUint32(make([]byte, 4), encryptedManifestMagic))
	for i, c := range []struct {
		err  error
		want string
	}{
		{parseLayout(layout()), "cas.cat"},
		{parseLayout(layout(Node{Type: Object, Name: "installManifest", Children: []Node{settings}})), "cas.cat"},
		{parseLayout(layout(Node{Type: Object, Name: "manifest"})), "Battlefront II"},
		{parseLayout(append(unhex("00D1CE03"), layout()...)), "encrypted"},
		{tocErr, "cas.cat"},
		{manifestErr, "encrypted"},
	} {
		if !errors.Is(c.err, fault.Unsupported) || !strings.Contains(fmt.Sprint(c.err), c.want) {
			t.Errorf("case %d: got %v, want a refusal that names %s", i, c.err, c.want)
		}
	}
}

func FuzzTOC(f *testing.F) {
	for _, huffman := range []bool{false, true} {
		file, _ := (&TOC{HuffmanNames: huffman, Chunks: []Chunk{{LongID: true}, {GUID: GUID{1}}},
			Bundles: []Bundle{{Name: "win32/a", Region: skateRegion}, {Name: "win32/b", Removed: true}}}).Marshal()
		f.Add(file[envelopeSize:])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		toc, err := ParseTOC(append(newEnvelope(), body...))
		if err != nil {
			return
		}
		for _, bundle := range toc.Bundles {
			if region, err := ParseRegion(bundle.Region); err == nil {
				if _, err := region.Marshal(); err != nil {
					t.Fatal(err)
				}
			}
		}
		if file, err := toc.Marshal(); err == nil {
			if _, err := ParseTOC(file); err != nil {
				t.Fatal(err)
			}
		}
	})
}
