package archive

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"xfmount/internal/fault"
	"xfmount/names"
)

func sample() map[string][]byte {
	return map[string][]byte{
		"a.mesh":  resource(600, prose(700), []byte("raw"), nil),
		"b.wem":   []byte("KARK, yet raw"),
		"c.ent":   resource(10),
		"empty.x": {},
	}
}

func TestFileReadsLikeItsBytes(t *testing.T) {
	b := build(t, sample())
	for path, want := range sample() {
		if err := iotest.TestReader(sectionOf(b.file(path)), want); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		if n, err := b.file(path).ReadAt(make([]byte, len(want)+1), 0); n != len(want) || !errors.Is(err, io.EOF) {
			t.Errorf("%s: a read past the end gave %d, %v", path, n, err)
		}
		if got := b.entry(path).Size; got != int64(len(want)) {
			t.Errorf("%s: the index gives size %d, want %d", path, got, len(want))
		}
	}
}

func TestReadsCostOnlyWhatTheyNeed(t *testing.T) {
	data := resource(2<<20, prose(1<<20))
	b := build(t, map[string][]byte{"a.xbm": data})
	file, part := b.file("a.xbm"), make([]byte, 100)
	b.read.Store(0)
	must(file.ReadAt(part, int64(len(data)-200)))
	if b.read.Load() != 100 || file.Memory() > 100 || !bytes.Equal(part, data[len(data)-200:][:100]) {
		t.Errorf("100 bytes of a buffer: read %d, holds %d", b.read.Load(), file.Memory())
	}
	must(file.ReadAt(part, 0))
	if file.Memory() > 256<<10 || !bytes.Equal(part, data[:100]) {
		t.Errorf("the header: holds %d", file.Memory())
	}
	must(file.ReadAt(part, 1<<20))
	b.read.Store(0)
	must(file.ReadAt(part, 2<<20))
	if b.read.Load() != 0 || file.Memory() < 2<<20 || !bytes.Equal(part, data[2<<20:][:100]) {
		t.Errorf("the body again: read %d, holds %d", b.read.Load(), file.Memory())
	}
}

func TestUnsortedIndexWithARepeatedHash(t *testing.T) {
	b := build(t, map[string][]byte{"_unnamed/1.bin": []byte("one"), "_unnamed/2.bin": []byte("two"), "_unnamed/3.bin": []byte("three")})
	for number, hash := range []uint64{9, 4, 9} {
		le.PutUint64(b.data[b.reader().recordOffset(uint32(number)):], hash)
	}
	var got []string
	for _, e := range must(b.reader().Entries()) {
		got = append(got, string(must(b.reader().ReadFile(e))))
	}
	if !slices.Equal(got, []string{"two", "one"}) {
		t.Errorf("got %q", got)
	}
}

func TestBrokenEntryFailsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		damage func(b built)
		kind   fault.Kind
	}{
		"no segments":       {func(b built) { copy(b.row("a.mesh")[24:28], b.row("a.mesh")[20:]) }, fault.Malformed},
		"too many segments": {func(b built) { le.PutUint32(b.row("a.mesh")[24:], 1<<31) }, fault.Malformed},
		"beyond the end":    {func(b built) { le.PutUint64(b.segmentRow("a.mesh"), 1<<64-5) }, fault.Malformed},
		"no frame":          {func(b built) { b.data[b.segments("a.mesh")[0].offset] = 'X' }, fault.Malformed},
		"sizes disagree":    {func(b built) { b.segmentRow("a.mesh")[12]++ }, fault.Malformed},
		"enormous":          {func(b built) { le.PutUint32(b.segmentRow("a.mesh")[12:], 1<<32-1) }, fault.OverLimit},
	} {
		b := build(t, sample())
		c.damage(b)
		if _, err := b.extract("a.mesh"); fault.KindOf(err) != c.kind {
			t.Errorf("%s: got %v, want %s", name, err, c.kind)
		}
		if got, err := b.extract("c.ent"); err != nil || !bytes.Equal(got, sample()["c.ent"]) {
			t.Errorf("%s: another entry gave %v", name, err)
		}
	}
}

func TestBadArchiveNamesFileAndCause(t *testing.T) {
	good := build(t, sample()).data
	with := func(offset int, value uint32) []byte {
		data := slices.Clone(good)
		le.PutUint32(data[offset:], value)
		return data
	}
	for cause, data := range map[string][]byte{
		"is empty":          {},
		`starts with "PK`:   []byte("PK\x03\x04 a zip file"),
		"beyond its 20":     good[:20],
		"cut short":         good[:len(good)/2],
		"version 13":        with(4, 13),
		"has only 3 bytes":  with(16, 3),
		"do not fit in its": with(int(le.Uint64(good[8:]))+16, 1<<32-1),
	} {
		path := filepath.Join(t.TempDir(), "bad.archive")
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestLimitsRefuseBeforeAllocating(t *testing.T) {
	b := build(t, sample())
	le.PutUint32(b.data[16:], maxIndexSize+1)
	if _, err := NewReader(b, 1<<40); !errors.Is(err, fault.OverLimit) {
		t.Errorf("a huge index: %v", err)
	}

	b = build(t, sample())
	le.PutUint32(b.data[nameBlockOffset+8:], maxNameBlockSize+1)
	if _, err := b.reader().Names(); !errors.Is(err, fault.OverLimit) {
		t.Errorf("a huge name block: %v", err)
	}

	files := map[string][]byte{}
	for i := range 4 * maxSharing {
		files[names.Unnamed(uint64(i+1), ".x")] = nil
	}
	b = build(t, files)
	for i := range len(files) {
		row := b.data[b.reader().recordOffset(uint32(i)):]
		le.PutUint64(row[20:], uint64(len(files))<<32)
	}
	if _, err := b.reader().Entries(); !errors.Is(err, fault.OverLimit) {
		t.Errorf("every entry has every segment: %v", err)
	}
}

func TestNameBlock(t *testing.T) {
	b := build(t, map[string][]byte{"Dir/cafe.ent": nil, "_unnamed/5.ent": nil})
	if got := must(b.reader().Names()); !slices.Equal(got, []string{`dir\cafe.ent`}) {
		t.Errorf("got %q", got)
	}
	b.data[bytes.Index(b.data, []byte("e.ent"))] = 0xE9
	if got := must(b.reader().Names()); got[0] != `dir\café.ent` {
		t.Errorf("Latin-1 gave %q", got)
	}
	b.data[nameBlockOffset+12]++
	if _, err := b.reader().Names(); !errors.Is(err, fault.Malformed) || len(must(b.reader().Entries())) != 2 {
		t.Errorf("a damaged block gave %v", err)
	}
}

func TestVerify(t *testing.T) {
	for name, c := range map[string]struct {
		damage        func(b built)
		index, entry  bool
		withoutDigest bool
	}{
		"sound":         {damage: func(built) {}},
		"time":          {damage: func(b built) { b.row("a.mesh")[8]++ }, index: true},
		"raw buffer":    {damage: func(b built) { b.data[b.segments("a.mesh")[2].offset]++ }, entry: true},
		"empty digest":  {damage: func(b built) { copy(b.row("a.mesh")[36:], emptySHA1[:]) }, index: true, withoutDigest: true},
		"buffer stream": {func(b built) { clear(b.row("a.mesh")[36:]); b.data[b.segments("a.mesh")[1].offset+8]++ }, true, true, true},
	} {
		b := build(t, sample())
		c.damage(b)
		hasSHA1, err := verify(b.reader(), b.entry("a.mesh"))
		if indexErr := b.reader().VerifyIndex(); (indexErr != nil) != c.index || (err != nil) != c.entry || hasSHA1 == c.withoutDigest {
			t.Errorf("%s: index %v; entry %t, %v", name, indexErr, hasSHA1, err)
		}
	}
}

func verify(r *Reader, e Entry) (hasSHA1 bool, err error) {
	f, err := r.Open(e)
	if err != nil {
		return false, err
	}
	return f.Verify()
}

func TestFileTime(t *testing.T) {
	if got := FileTime(116444736000000000).Time(); got.Unix() != 0 {
		t.Errorf("1970 is %v", got)
	}
	when := time.Date(2077, 5, 4, 3, 2, 1, 700, time.UTC)
	if got := NewFileTime(when).Time(); !got.Equal(when) {
		t.Errorf("got %v, want %v", got, when)
	}
}

func TestDepotPrefersTheFirstSource(t *testing.T) {
	depot := Merge([]Entry{{Hash: 1 << 63}}, nil, []Entry{{Hash: 2}, {Hash: 1 << 63}})
	var got [][]Copy
	for copies := range depot.All() {
		got = append(got, copies)
	}
	want := [][]Copy{{{Entry{Hash: 2}, 2}}, {{Entry{Hash: 1 << 63}, 0}, {Entry{Hash: 1 << 63}, 2}}}
	if !slices.EqualFunc(got, want, slices.Equal) || !slices.Equal(depot.Find(1<<63), want[1]) || depot.Find(3) != nil {
		t.Errorf("got %v", got)
	}
}

// compact moves the index up to the last segment, so that a fuzzer's changes do not land in padding.
func compact(b built) []byte {
	h := b.reader().header
	data := append(slices.Clone(bytes.TrimRight(b.data[:h.IndexOffset], "\xd9")), b.data[h.IndexOffset:][:h.IndexSize]...)
	le.PutUint64(data[8:], uint64(len(data))-uint64(h.IndexSize))
	return data
}

func FuzzArchive(f *testing.F) {
	f.Add(compact(build(f, map[string][]byte{"a.mesh": sample()["a.mesh"], "b.x": []byte("raw"), "c.x": nil})))
	f.Add(compact(build(f, map[string][]byte{strings.Repeat("long/", 80) + "a.ent": resource(10)})))
	f.Fuzz(func(t *testing.T, data []byte) {
		noBug := func(err error) bool {
			if errors.Is(err, fault.Bug) {
				t.Fatal(err)
			}
			return err == nil
		}
		r, err := NewReader(bytes.NewReader(data), int64(len(data)))
		if !noBug(err) {
			return
		}
		_, err = r.Names()
		noBug(err)
		entries, _ := r.Entries()
		var w Writer
		var want [][]byte
		for _, e := range entries {
			if e.Size > 1<<20 {
				continue
			}
			_, err := verify(r, e)
			noBug(err)
			if extracted, err := r.ReadFile(e); noBug(err) {
				if int64(len(extracted)) != e.Size {
					t.Fatalf("read %d bytes of an entry of %d", len(extracted), e.Size)
				}
				w.Copy(r, e, "")
				want = append(want, extracted)
			}
		}
		copied := write(t, &w).reader()
		for i, e := range must(copied.Entries()) {
			if !bytes.Equal(must(copied.ReadFile(e)), want[i]) {
				t.Fatal("a copied entry differs")
			}
		}
	})
}
