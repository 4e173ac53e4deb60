package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/pathhash"
)

func TestWhatIsPackedComesBack(t *testing.T) {
	blob := rapid.OneOf(rapid.SliceOfN(rapid.Byte(), 0, 300), rapid.Map(rapid.IntRange(0, 2000), prose))
	content := rapid.OneOf(blob, rapid.Custom(func(t *rapid.T) []byte {
		data := resource(rapid.IntRange(0, 2000).Draw(t, "body"), rapid.SliceOfN(blob, 0, 3).Draw(t, "buffers")...)
		if rapid.Bool().Draw(t, "damaged") {
			data[rapid.IntRange(0, min(230, len(data)-1)).Draw(t, "at")] = rapid.Byte().Draw(t, "value")
		}
		return data
	}))
	rapid.Check(t, func(r *rapid.T) {
		files := rapid.MapOfN(rapid.StringMatching(`[a-c]{1,2}\.(wem|dat|xbm)`), content, 0, 6).Draw(r, "files")
		b := build(t, files)
		for path, want := range files {
			if got, err := b.extract(path); err != nil || !bytes.Equal(got, want) {
				r.Fatalf("%s differs (%v)", path, err)
			}
		}
		if b.reader().VerifyIndex() != nil || len(b.data)%pageSize != 0 || !bytes.Equal(b.data, build(t, files).data) {
			r.Fatal("the archive is unsound, or not the same each time")
		}
	})
}

func TestStorageByKind(t *testing.T) {
	b := build(t, map[string][]byte{
		"a.wem": prose(5000), "b.opuspak": prose(5001), "c.other": prose(5002), "d.other": prose(200),
		"x/soundbanks.json": prose(5003), "e.wem": resource(5000, prose(900), prose(9), prose(900)),
	})
	for path, want := range map[string]struct{ compressed, aligned bool }{
		"a.wem": {aligned: true}, "b.opuspak": {}, "c.other": {compressed: true}, "d.other": {},
		"x/soundbanks.json": {aligned: true}, "e.wem": {compressed: true},
	} {
		if s := b.segments(path)[0]; s.compressed() != want.compressed || (s.offset%pageSize == 0) != want.aligned {
			t.Errorf("%s is stored as %+v", path, s)
		}
	}
	if rec := parseRecord(b.row("e.wem")); rec.end-rec.first != 4 || rec.inlineBuffers != 2 || rec.sha1 == emptySHA1 || rec.sha1 == [20]byte{} {
		t.Errorf("a resource with three buffers is %+v", rec)
	}
}

func TestResourceThatCannotBeSplitIsKeptWhole(t *testing.T) {
	data := append(resource(500, prose(500)), "stray"...)
	w := writerOf(map[string][]byte{"a.xbm": data})
	var warning string
	w.Warn = func(message string) { warning = message }
	b := write(t, w)
	if !bytes.Equal(must(b.extract("a.xbm")), data) || !strings.Contains(warning, "a.xbm") || !strings.Contains(warning, "5 stray bytes") {
		t.Errorf("warned %q", warning)
	}
}

func TestCopyKeepsWhatIsStored(t *testing.T) {
	files := sample()
	files["rotten.ent"] = resource(3000)
	old := build(t, files)
	copy(old.row("a.mesh")[36:], emptySHA1[:])
	copy(old.row("rotten.ent")[36:], emptySHA1[:])
	old.data[old.segments("rotten.ent")[0].offset+8] = 0
	copy(old.row("c.ent")[24:28], old.row("c.ent")[20:])

	w := &Writer{Level: compression.Best}
	for path := range files {
		w.Copy(old.reader(), old.entry(path), "")
	}
	b := write(t, w)
	storedBytes := func(b built, path string) (all []byte) {
		for _, s := range b.segments(path) {
			all = append(all, b.data[s.offset:][:s.stored]...)
		}
		return all
	}
	for path := range files {
		if !bytes.Equal(storedBytes(b, path), storedBytes(old, path)) || !bytes.Equal(b.row(path)[:20], old.row(path)[:20]) {
			t.Errorf("%s changed", path)
		}
	}
	if hasSHA1, err := verify(b.reader(), b.entry("a.mesh")); !hasSHA1 || err != nil {
		t.Errorf("the empty digest was not made real: %t, %v", hasSHA1, err)
	}
	if b.segments("b.wem")[0].offset%pageSize != 0 {
		t.Error("a sound lost its alignment")
	}
}

func TestNameIsCarriedAsItWasHashed(t *testing.T) {
	const path = `base\mapLight.ent`
	var w Writer
	w.Add(Resource{Path: path, Hash: pathhash.Of(path), Content: bytes.NewReader(nil)})
	w.Add(Resource{Path: "another/hash.ent", Hash: 5, Content: bytes.NewReader(nil)})
	if got := must(write(t, &w).reader().Names()); !slices.Equal(got, []string{path}) {
		t.Errorf("got %q", got)
	}
}

// faulty is a disk that fills up, or that changes a byte.
type faulty struct {
	memory
	capacity, flipAt int64
}

func (f *faulty) WriteAt(p []byte, off int64) (int, error) {
	if off+int64(len(p)) > f.capacity {
		return 0, syscall.ENOSPC
	}
	n, err := f.memory.WriteAt(p, off)
	if off <= f.flipAt && f.flipAt < off+int64(n) {
		f.data[f.flipAt] ^= 1
	}
	return n, err
}

type enormous struct{ Content }

func (enormous) Size() int64 { return 1 << 32 }

func TestWriteFails(t *testing.T) {
	ctx, many := t.Context(), map[string][]byte{}
	for i := range 3000 {
		many[fmt.Sprintf("%d.wem", i)] = []byte("x")
	}
	if err := writerOf(many).Write(ctx, &faulty{capacity: 1 << 20, flipAt: -1}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a full disk: %v", err)
	}
	for _, at := range []int64{33, 180, 700, 8300} {
		if err := writerOf(sample()).Write(ctx, &faulty{capacity: 1 << 20, flipAt: at}); err == nil {
			t.Errorf("a changed byte at %d went unnoticed", at)
		}
	}
	if err := writerOf(map[string][]byte{"a.xbm": nil, "A.xbm": nil}).Write(ctx, &memory{}); err == nil || !strings.Contains(err.Error(), "A.xbm") {
		t.Errorf("one hash twice: %v", err)
	}
	var w Writer
	w.Add(Resource{Path: "film.bk2", Content: enormous{}})
	if err := w.Write(ctx, &memory{}); !errors.Is(err, fault.OverLimit) {
		t.Errorf("4 GiB: %v", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	cancelled := writerOf(many)
	cancelled.Progress = func(int64, int64) { cancel() }
	if err := cancelled.Write(ctx, &memory{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
