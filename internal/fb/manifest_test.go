package fb

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"xfmount/internal/fault"
)

// A bundle in the form that skate. uses, which no real file of the corpus has.
var (
	skateManifest = unhex(`
		000000db d68e799d 03000000 01000000 01000000 01000000 a0000000 a8000000 33000000
		22d52c88539e89f3bb78925527ceab21481ee78d 9776cc0a88372723ce935f49b319cc9b8919ea87 8bc3a5f477efe10eddf54bf6c1dfa43ecef87ff9
		00000000 04000000  04000000 03000000  ba20de6b 0c000000000000000000000000000000 8977665544332211
		33221100554477668899aabbccddeeff 00000000 05000000
		612f6200 612f6300
		01 6368756e6b4d65746100 27 82 24 09 68363400 0807060504030201 02 6d65746100 0f 08 66697273744d697000 00000000 00 00 00`)
	skateRegion = unhex(`
		00000000 00000000 0000004c 00000004 00000024 00000024 00000024 00000000 00000004
		0001000000070001 00000000 000000df  000000df 0000000c  000000eb 0000000b  000000f6 0000000d  84000000`)
)

var publicFields = cmp.Options{cmpopts.IgnoreUnexported(Manifest{}, Entry{}), cmpopts.EquateEmpty()}

func TestSkateManifest(t *testing.T) {
	meta := Node{Type: List, Name: "chunkMeta", Children: []Node{{Type: Object, Children: []Node{
		NewInt64("h64", 0x0102030405060708), {Type: Object, Name: "meta", Children: []Node{NewInt32("firstMip", 0)}},
	}}}}
	want := &Manifest{ChunkMeta: meta.Append(nil), Entries: []Entry{
		{Kind: EBX, Name: "a/b", Size: 4, SHA1: sha1.Sum(unhex("00000004 00700004 65627821"))},
		{Kind: Resource, Name: "a/c", Size: 3, SHA1: sha1.Sum(unhex("00000003 00700003 726573")), Type: Texture, Meta: [16]byte{12}, ID: 0x1122334455667789},
		{Kind: ChunkEntry, Size: 5, SHA1: sha1.Sum(unhex("00000005 00700005 6368756e6b")), GUID: GUID(unhex("33221100554477668899aabbccddeeff"))},
	}}
	got, err := ParseManifest(skateManifest)
	if diff := cmp.Diff(want, got, publicFields); diff != "" {
		t.Fatal(err, diff)
	}
	if !bytes.Equal(want.Marshal(), skateManifest) || !bytes.Equal(got.Marshal(), skateManifest) {
		t.Error("the manifest is written differently")
	}
	if text := got.Entries[2].GUID.String(); text != "00112233-4455-6677-8899-aabbccddeeff" {
		t.Errorf("the GUID reads %s", text)
	}
}

func TestSkateRegion(t *testing.T) {
	id := CasID{InstallChunk: 7, Number: 1, Patch: true}
	want := &Region{LongHeader: true, LongIDs: true, ModMark: true, Files: []Location{{id, 0, 0xDF}, {id, 0xDF, 12}, {id, 0xEB, 11}, {id, 0xF6, 13}}}
	got, err := ParseRegion(skateRegion)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(err, diff)
	}
	if data, _ := want.Marshal(); !bytes.Equal(data, skateRegion) {
		t.Errorf("the region is written as %x", data)
	}
}

func TestManifestRoundTrip(t *testing.T) {
	emptyList := (&Node{Type: List, Name: "chunkMeta"}).Append(nil)
	if !bytes.Equal(emptyList, unhex("01 6368756E6B4D657461 00 01 00")) {
		t.Fatalf("the empty list is %x", emptyList)
	}
	rapid.Check(t, func(t *rapid.T) {
		m := &Manifest{BigEndian: rapid.Bool().Draw(t, "order"), ChunkMeta: rapid.SampledFrom([][]byte{nil, emptyList}).Draw(t, "meta")}
		names, sizes := rapid.StringMatching(`[ab]{0,3}`), rapid.Uint32()
		for _, name := range rapid.SliceOf(names).Draw(t, "ebx") {
			m.Entries = append(m.Entries, Entry{Kind: EBX, Name: name, SHA1: sha1.Sum([]byte(name))})
		}
		for _, name := range rapid.SliceOf(names).Draw(t, "resources") {
			m.Entries = append(m.Entries, Entry{Kind: Resource, Name: name, Type: MeshSet, Meta: [16]byte{1, 2}, ID: 3, Size: sizes.Draw(t, "size")})
		}
		for _, size := range rapid.SliceOf(sizes).Draw(t, "chunks") {
			m.Entries = append(m.Entries, Entry{Kind: ChunkEntry, GUID: GUID{1, 2, 3, 4, 5, 6, 7, 8, 9}, Size: size, LogicalOffset: size / 3})
		}
		// Other writers order and pad the sections otherwise.
		if rapid.Bool().Draw(t, "foreign") {
			m.form = &manifestForm{metaFirst: rapid.Bool().Draw(t, "first"), locatesNoMeta: rapid.Bool().Draw(t, "offset"),
				strings: []byte("unused\x00"), aligned: rapid.Bool().Draw(t, "aligned"), trailer: rapid.SliceOf(rapid.ByteMax(1)).Draw(t, "trailer")}
		}
		data := m.Marshal()
		got, err := ParseManifest(data)
		if diff := cmp.Diff(m, got, publicFields); diff != "" {
			t.Fatal(err, diff)
		}
		if again := got.Marshal(); !bytes.Equal(again, data) {
			t.Fatalf("read\n%x\nwrote\n%x", data, again)
		}
	})
}

func TestDbObjectKeepsEveryType(t *testing.T) {
	// The inner list has no terminator, and the boolean has an empty name.
	data := unhex(`82 50  06 00 01  0b 6100 0000803f  0c 6100 000000000000f03f  13 6200 02 abcd
		10 6300 000102030405060708090a0b0c0d0e0f10111213  01 6400 12 87 02 7800 88 ffffffff 89 0100000000000000  00`)
	data[1] = byte(len(data) - 2)
	node, rest, err := parseNode(data)
	if err != nil || len(rest) > 0 || !bytes.Equal(node.Append(nil), data) {
		t.Fatalf("wrote %x: %v", node.Append(nil), err)
	}
	items := node.Get("d").Items()
	if n, _ := items[1].Int(); items[0].Text() != "x" || n != -1 || node.Get("none").Get("none") != nil {
		t.Errorf("read %+v", items)
	}
}

func TestDeepDbObjectIsRefused(t *testing.T) {
	node := Node{Type: List}
	for range maxDepth + 1 {
		node = Node{Type: List, Children: []Node{node}}
	}
	if _, _, err := parseNode(node.Append(nil)); !errors.Is(err, fault.OverLimit) {
		t.Errorf("got %v", err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(skateManifest)
	f.Add((&Manifest{BigEndian: true, Entries: []Entry{{Name: "a"}, {Kind: Resource, Name: "a"}}}).Marshal())
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ParseManifest(data)
		if err != nil {
			return
		}
		again, err := ParseManifest(m.Marshal())
		if diff := cmp.Diff(m, again, publicFields); diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func FuzzDbObject(f *testing.F) {
	f.Add(skateManifest[0xAC:])
	f.Fuzz(func(t *testing.T, data []byte) {
		if layout, err := ParseLayout(append(newEnvelope(), data...)); err == nil {
			layout.Folders()
		}
		if node, _, err := parseNode(data); err == nil {
			written := node.Append(nil)
			if again, _, err := parseNode(written); err != nil || !bytes.Equal(again.Append(nil), written) {
				t.Fatalf("%x does not read back: %v", written, err)
			}
		}
	})
}
