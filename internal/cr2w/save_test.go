package cr2w_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
	"xfmount/internal/fault"
	"xfmount/names"
)

func TestEmptyMeshEqualsWolvenKit(t *testing.T) {
	want := "43523257c300000000000000000000000000000000000000e2000000e2000000" +
		"8f6512bf06000000a000000007000000d30ba843a700000002000000006cf79c" +
		"000000000000000000000000b700000001000000554bbbecc700000001000000" +
		"68b10425" + strings.Repeat("00", 60) +
		"00434d65736800" + "000000000000000001000000e1d0ec6a" + strings.Repeat("00", 16) +
		"0100000000000000" + "03000000df000000" + "0000000000000000" + "000000"
	if got := hex.EncodeToString(cr2wtest.Save(t, cr2w.New(cr2w.Struct("CMesh")))); got != want {
		t.Errorf("got\n%s, want\n%s", got, want)
	}
}

// expectHolds checks that got has all that want was given.
func expectHolds(t *testing.T, at string, got, want *cr2w.Value, seen map[*cr2w.Value]bool) {
	if seen[want] {
		return
	}
	seen[want] = true
	switch kind := want.Kind(); {
	case kind == cr2w.KindHandle:
		expectHolds(t, at, got.Target(), want.Target(), seen)
	case kind == cr2w.KindFile:
		expectHolds(t, at, got.File().Root(), want.File().Root(), seen)
	case want.Format() != "" && want.Data() != nil:
		expectHolds(t, at, got.Data(), want.Data(), seen)
	case kind == cr2w.KindArray:
		for i := range max(got.Len(), want.Len()) {
			expectHolds(t, fmt.Sprint(at, "[", i, "]"), got.Index(i), want.Index(i), seen)
		}
	case kind.HasParts():
		for name, field := range want.Fields() {
			// Only some packages have identifiers.
			if name != "CruidDict" {
				expectHolds(t, at+"."+name, got.Field(name), field, seen)
			}
		}
	case got != nil && !got.HasText() && want.HasText() && got.Hash() == want.Hash():
	case dump(got, seen) != dump(want, seen):
		t.Errorf("%s is %s, want %s", at, dump(got, seen), dump(want, seen))
	}
}

func TestSamplesSurviveSaving(t *testing.T) {
	for name, made := range cr2wtest.Samples() {
		t.Run(name, func(t *testing.T) {
			data := cr2wtest.Save(t, made)
			f := cr2wtest.Parse(t, data)
			expectHolds(t, "", f.Root(), made.Root(), map[*cr2w.Value]bool{})
			if oddities, damage := f.Check(); f.Err() != nil || len(oddities)+len(damage) > 0 || f.Edited() {
				t.Errorf("got %v, %v and %v; edited: %t", f.Err(), oddities, damage, f.Edited())
			}
			if canonical, err := f.Canonical(compression.Fast); !bytes.Equal(canonical, data) {
				t.Errorf("the canonical form differs (%v)", err)
			}
			if cr2w.Touch(f); !bytes.Equal(cr2wtest.Save(t, f), data) {
				t.Error("encoding it anew changes it")
			}
		})
	}
}

func TestEditChangesOnlyItsBytes(t *testing.T) {
	before := cr2wtest.Save(t, cr2w.New(cr2wtest.Values()))
	f := cr2wtest.Parse(t, before)
	f.Root().Field("array:sampleStruct").Index(1).Set("number", cr2w.Uint8(200))
	after := cr2wtest.Save(t, f)
	changed := 0
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			changed++
		}
	}
	if changed != 1 || len(before) != len(after) {
		t.Errorf("%d bytes changed, and the length went from %d to %d", changed, len(before), len(after))
	}
}

func paths(f *cr2w.File) (all []string) {
	for _, imported := range f.Imports() {
		all = append(all, imported.Path)
	}
	return all
}

func TestReplacementsReuseTheirEntries(t *testing.T) {
	f := cr2wtest.Stored(t, cr2w.Struct("class").
		Set("a", cr2w.Ref("X", "a.xbm")).Set("b", cr2w.Ref("X", "b.xbm")).
		Set("first", cr2w.DeferredBuffer([]byte("one"), 7)).Set("second", cr2w.DeferredBuffer([]byte("two"), 0)))
	f.Root().Set("a", cr2w.Ref("X", "Mod/New.xbm")).SetInOrder("c", cr2w.Ref("X", "B.xbm"), []string{"a", "c", "b"})
	f.Root().Field("first").SetBytes([]byte{1})
	f = cr2wtest.Reopen(t, f)
	if got := dumpRoot(f); got != `{a:mod\new.xbm c:b.xbm b:b.xbm first:01 second:74776f}` || f.Root().Field("first").Flags() != 7 {
		t.Errorf("got %s", got)
	}
	if got := paths(f); !slices.Equal(got, []string{`mod\new.xbm`, "b.xbm"}) || f.BufferCount() != 2 {
		t.Errorf("got the imports %q and %d buffers", got, f.BufferCount())
	}
}

func TestSharedBufferIsEditedAlone(t *testing.T) {
	f := cr2wtest.Stored(t, cr2w.Struct("class").Set("a", cr2w.DataBuffer([]byte{1}, 0)).Set("b", cr2w.DataBuffer([]byte{1}, 0)))
	if f.BufferCount() != 1 {
		t.Fatal("equal buffers are not shared")
	}
	f.Root().Field("a").SetBytes([]byte{2})
	if got := dumpRoot(cr2wtest.Reopen(t, f)); got != "{a:02 b:01}" {
		t.Errorf("got %s", got)
	}
}

func TestWhatAnEditOrphansIsDropped(t *testing.T) {
	child := cr2w.Struct("child").Set("ref", cr2w.Ref("X", "gone.xbm")).Set("data", cr2w.DataBuffer([]byte{1}, 0))
	f := cr2wtest.Stored(t, cr2w.Struct("class").Set("child", cr2w.Handle("child", child)).Set("ref", cr2w.Ref("X", "kept.xbm")))
	f.Root().Remove("child")
	f = cr2wtest.Reopen(t, f)
	if len(f.Parents()) != 1 || f.BufferCount() != 0 || !slices.Equal(paths(f), []string{"kept.xbm"}) {
		t.Errorf("left %d objects, %d buffers and %q", len(f.Parents()), f.BufferCount(), paths(f))
	}
}

func TestUnknownBytesKeepTheirNumbers(t *testing.T) {
	f := cr2wtest.Parse(t, cr2w.WithObject(list()+pack(uint16(3)), "class", "unused", "pointed at"))
	f.Root().Set("child", cr2w.Handle("child", cr2w.Struct("child")))
	f = cr2wtest.Reopen(t, f)
	f.Root().Remove("child")
	data := cr2wtest.Save(t, f)
	if !bytes.Contains(data, []byte("class\x00unused\x00pointed at\x00")) || cr2wtest.Parse(t, data).Root().Surplus() != 2 {
		t.Errorf("got %q", data)
	}
}

func TestValuesMoveBetweenFiles(t *testing.T) {
	donor := cr2wtest.Stored(t, cr2wtest.Values())
	f := cr2wtest.Reopen(t, cr2wtest.Mesh())
	f.Root().Set("moved", cr2w.Handle("ISerializable", donor.Root()))
	expectHolds(t, "", cr2wtest.Reopen(t, f).Root().Field("moved").Target(), cr2wtest.Values(), map[*cr2w.Value]bool{})
}

func TestEditedMaterialRewritesTheHeaders(t *testing.T) {
	f := cr2wtest.Reopen(t, cr2wtest.Mesh())
	f.Root().At("localMaterialBuffer", "rawData").Files()[0].Root().Field("values").Append(cr2w.Parameter("Rough", cr2w.Float(1)))
	buffer := cr2wtest.Reopen(t, f).Root().Field("localMaterialBuffer")
	content, _ := buffer.Field("rawData").Bytes()
	for i, values := range []int{2, 1} {
		header := buffer.Field("rawDataHeaders").Index(i)
		material := cr2wtest.Parse(t, content[header.Field("offset").Uint(0):][:header.Field("size").Uint(0)])
		if oddities, _ := material.Check(); len(oddities) > 0 || material.Root().Field("values").Len() != values {
			t.Errorf("material %d is %s: %q", i, dumpRoot(material), oddities)
		}
	}
}

func TestEditedCollisionRewritesTheCounts(t *testing.T) {
	f := cr2wtest.Reopen(t, cr2wtest.Sector())
	actors := f.Root().Field("nodes").Index(2).Field("compiledData").Data().Field("Actors")
	actors.Append(actors.Index(0).Clone().Set("Uk2", cr2w.Uint64(99)))
	node := cr2wtest.Reopen(t, f).Root().Field("nodes").Index(2)
	actors = node.Field("compiledData").Data().Field("Actors")
	if node.Field("numActors").Uint(0) != 3 || node.Field("numShapeInfos").Uint(0) != 6 ||
		actors.Index(2).Field("Uk2").Uint(0) != 99 || actors.Index(0).Field("Uk2").Uint(0) == 99 {
		t.Errorf("got %s", dump(node, map[*cr2w.Value]bool{}))
	}
}

func TestParentsInsideEmbeddedFiles(t *testing.T) {
	chain := func(length int) (v *cr2w.Value) {
		for range length {
			v = cr2w.Struct("link").Set("next", cr2w.Handle("link", v))
		}
		return cr2w.Handle("link", v)
	}
	f := cr2w.New(cr2w.Struct("class"))
	f.Embedded = []cr2w.Embedded{{Path: "a.mesh", Root: cr2w.Struct("CMesh").Set("chain", chain(3))}}
	f = cr2wtest.Reopen(t, f)
	f.Embedded[0].Root.Set("added", chain(1))
	if got := cr2wtest.Reopen(t, f).Parents(); !slices.Equal(got, []uint32{0, 0, 2, 2, 0, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestValuesThatCannotBeStored(t *testing.T) {
	many := cr2w.Array("CName")
	for i := range 1 << 16 {
		many.Append(cr2w.Name(fmt.Sprint(i)))
	}
	for want, root := range map[string]*cr2w.Value{
		"class.p: the hash 5 needs its text":    cr2w.Struct("class").Set("p", cr2w.TypeOf("rRef:X").HashedRef(5, 0)),
		"class.p: x cannot be stored as Float":  cr2w.Struct("class").Set("p", cr2w.Array("Float", cr2w.String("x"))),
		"300 does not fit into 8 bits":          cr2w.Struct("class").Set("p", cr2w.Array("Uint8", cr2w.Uint32(300))),
		"holds a NUL":                           cr2w.Struct("class").Set("p", cr2w.Name("a\x00b")),
		"more than 65535 names":                 cr2w.Struct("class").Set("p", many),
		"boneParentIndexes: there are 0 elemen": cr2w.Struct("animRig").Set("boneNames", cr2w.Array("CName", cr2w.Name("root"))),
	} {
		if _, err := cr2w.New(root).Save(0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func moving(from, to string) func(uint64) (string, bool) {
	return func(hash uint64) (string, bool) { return to, hash == names.Hash(from) }
}

func TestRetarget(t *testing.T) {
	const moved = `mod\moved.file`
	for name, old := range map[string]string{
		"values": `base\soft.xbm`, "entity": cr2wtest.MeshPath, "appearances": cr2wtest.MeshPath,
		"mesh": cr2wtest.TexturePath, "sector": cr2wtest.PrefabPath, "widget": cr2wtest.TexturePath,
	} {
		t.Run(name, func(t *testing.T) {
			f := cr2wtest.Reopen(t, cr2wtest.Samples()[name])
			want := strings.NewReplacer(old, moved, fmt.Sprint(names.Hash(old)), fmt.Sprint(names.Hash(moved))).Replace(dumpRoot(f))
			f = cr2wtest.Reopen(t, f)
			if changed, err := f.Retarget(moving(old, "Mod/Moved.file")); changed == 0 || err != nil {
				t.Fatalf("changed %d (%v)", changed, err)
			}
			f = cr2wtest.Reopen(t, f)
			references, _ := f.References()
			uses := func(path string) bool {
				return slices.ContainsFunc(references, func(r cr2w.Reference) bool { return r.Hash == names.Hash(path) })
			}
			// The sizes of materials follow the lengths of their paths.
			got, _, _ := strings.Cut(dumpRoot(f), "rawDataHeaders")
			if uses(old) || !uses(moved) || !strings.HasPrefix(want, got) {
				t.Errorf("got %v in\n%s, want\n%s", references, got, want)
			}
		})
	}
}

func TestEmbeddedFilesAreToldApartAndStay(t *testing.T) {
	f := cr2wtest.Reopen(t, cr2wtest.Mesh())
	inner := f.Embedded[0].Path
	want := []cr2w.Reference{{Path: inner, Hash: names.Hash(inner), Embedded: true}, {Path: cr2wtest.TexturePath, Hash: names.Hash(cr2wtest.TexturePath)}}
	if got, err := f.References(); !slices.Equal(got, want) {
		t.Errorf("got %v (%v)", got, err)
	}
	if changed, _ := f.Retarget(moving(inner, "other.xbm")); changed != 0 || f.Edited() {
		t.Error("a reference to an embedded file was moved")
	}
}

func TestRepeatedBufferIsParsedWithinABudget(t *testing.T) {
	buffers := cr2w.Array("DataBuffer")
	nested := cr2wtest.Save(t, cr2w.New(cr2w.Struct("class").Set("p", cr2w.String(strings.Repeat("x", 1<<20)))))
	for range 300 {
		buffers.Append(cr2w.DataBuffer(nested, 0))
	}
	f := cr2wtest.Stored(t, cr2w.Struct("entEntityParametersBuffer").Set("parameterBuffers", buffers))
	if _, err := f.References(); !errors.Is(err, fault.OverLimit) {
		t.Errorf("got %v", err)
	}
}

func TestNestingIsBounded(t *testing.T) {
	nested := cr2w.New(cr2w.Struct("class"))
	for range 20 {
		buffer := cr2w.DataBuffer(nil, 0)
		buffer.SetFiles(nested)
		nested = cr2w.New(cr2w.Struct("CMesh").Set("metadata", buffer))
	}
	const depth = 100_000
	var structs []byte
	for level := range depth {
		structs = append(structs, pack("\x00", uint16(2), uint16(1), uint32(4+3+11*(depth-level-1)))...)
	}
	deep := string(structs) + list() + strings.Repeat("\x00\x00", depth)
	for _, f := range []*cr2w.File{cr2wtest.Reopen(t, nested), cr2wtest.Parse(t, cr2w.WithObject(deep, "class", "p"))} {
		if err := f.Scan(func(*cr2w.Value) bool { return true }); !errors.Is(err, fault.OverLimit) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := cr2wtest.Parse(t, cr2w.WithObject(deep, "class", "p")).Canonical(0); !errors.Is(err, fault.OverLimit) {
		t.Errorf("saving gives %v", err)
	}
}

// checkRoundTrip reads any bytes. What reads well, and can be encoded anew, must read back the same.
func checkRoundTrip(t *testing.T, data []byte) {
	f, err := cr2w.Parse(data)
	if err != nil {
		return
	}
	f.Check()
	if _, err := f.References(); err != nil || f.Scan(func(v *cr2w.Value) bool { return v.String() != "\x00" }) != nil {
		return
	}
	first, err := f.Canonical(compression.Fast)
	if err != nil {
		return
	}
	if second, err := cr2wtest.Parse(t, first).Canonical(compression.Fast); !bytes.Equal(first, second) {
		t.Fatalf("the canonical form is not stable (%v):\n%q\n%q", err, first, second)
	}
	cr2w.Touch(f)
	if saved, err := f.Save(compression.Fast); err == nil {
		if err := cr2wtest.Parse(t, saved).Scan(func(*cr2w.Value) bool { return true }); err != nil {
			t.Fatalf("what was saved cannot be read: %v", err)
		}
	}
}

func TestDamagedFilesRoundTrip(t *testing.T) { cr2wtest.Mutate(t, 300, checkRoundTrip) }

func FuzzRoundTrip(f *testing.F) {
	cr2wtest.AddSeeds(f)
	f.Fuzz(checkRoundTrip)
}
