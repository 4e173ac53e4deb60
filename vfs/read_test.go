package vfs_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"xfmount/internal/fault"
	"xfmount/vfs"
)

func TestIsAnIOFS(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	expected := []string{"base/a.toy", "base/a.toy.json", "base/a.png", "base/mask_layers/deep/1.png", ".xfmount/status.json"}
	f.must(fstest.TestFS(f.FS, expected...))

	f.write("base/a.png", "PNG blue")
	f.write("base/mask_layers/0.png", "PNG grey")
	f.write("new/b.png", "PNG green")
	f.write("notes.txt", "to do")
	f.must(f.Remove("Sound/Horn.wem"))
	f.must(f.Import(t.Context()))
	f.must(fstest.TestFS(f.FS, append(expected, "new/b.toy", "new/b.toy.json", "notes.txt")...))
}

func TestListing(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	same(t, f.names("."), ".xfmount Sound base")
	same(t, f.names("sound"), "Horn.wem bell.glb bell.info bell.png bell.toy bell.toy.json")
	same(t, f.names("base/mask_layers"), "0.png deep")
	f.wantFile("Sound/bell.info", "a real entry")
	f.wantGone("base/empty.png")
	f.wantGone("Sound/Horn.wem.json")
}

func TestListingConvertsNothingAndNeverEstimatesZero(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	attrs, err := f.List("base")
	f.must(err)
	for _, a := range attrs {
		peeked, err := f.Peek(a.Path)
		f.must(err)
		if isSibling := a.Origin != "" && !a.IsDir; a.Estimated != isSibling || a.Estimated && a.Size == 0 || peeked.Size != a.Size {
			t.Errorf("listed %+v, peeked %+v", a, peeked)
		}
	}
	same(t, f.Status().Conversions, 0)
}

func TestExactSizesInListings(t *testing.T) {
	f := newFixture(t, vfs.Options{ExactSizes: true})
	attrs, err := f.List("base")
	f.must(err)
	for _, a := range attrs {
		if !a.IsDir && (a.Estimated || a.Size != int64(len(f.read(a.Path)))) {
			t.Errorf("listed %+v", a)
		}
	}
}

func TestShowHidesKindsButOpensThem(t *testing.T) {
	f := newFixture(t, vfs.Options{Show: []string{" PNG"}})
	same(t, f.names("base"), "a.png mask.png mask_layers user.png")
	f.wantResource("base/a.toy", original)
	f.edit("base/a.toy.json", "lamp", "torch")
	same(t, f.names("base"), "a.png a.toy.json mask.png mask_layers user.png")

	if _, err := vfs.New(f.game, vfs.Options{Show: []string{"jpg"}}); err == nil || !strings.Contains(err.Error(), "png") {
		t.Errorf("an unknown kind gave %v", err)
	}
}

func TestLetterCaseIsIgnoredAndReported(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.write("SOUND/BELL.PNG", "PNG gold")
	f.write("sound/New.wem", "ding")
	for asked, want := range map[string]string{
		"sound/horn.WEM": "Sound/Horn.wem", "sound/Bell.png": "Sound/bell.png", "SOUND/new.wem": "Sound/New.wem",
		"BASE/MASK_LAYERS/DEEP/1.PNG": "base/mask_layers/deep/1.png",
	} {
		a, err := f.Peek(asked)
		f.must(err)
		same(t, a.Path, want)
	}
}

func TestConcurrentReadsShareOneConversion(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	var readers sync.WaitGroup
	for range 16 {
		readers.Go(func() {
			if data, err := f.ReadFile("base/a.png"); string(data) != "PNG red" {
				t.Errorf("read %q, %v", data, err)
			}
		})
	}
	readers.Wait()
	same(t, f.Status().Conversions, 1)
}

func TestSizesAreRememberedUntilTheSourceChanges(t *testing.T) {
	f := newFixture(t, vfs.Options{SizeCache: t.TempDir()})
	size := func() int64 {
		info, err := f.Stat("base/a.png")
		f.must(err)
		return info.Size()
	}
	size()
	f.reopen()
	same(t, size(), int64(len("PNG red")))
	same(t, f.Status().Conversions, 0)

	f.must(f.game.Replace(map[string][]byte{"base/a.toy": with("pixels", "crimson").Resource()}))
	same(t, size(), int64(len("PNG crimson")))
}

func TestBrokenResourceFailsAlone(t *testing.T) {
	files := map[string][]byte{"bad.toy": []byte("rubbish"), "bug.toy": fields{"panic": "oops\x1b[2J"}.Resource(), "good.toy": original.Resource()}
	f := fixtureIn(t, t.TempDir(), files, vfs.Options{})
	for name, kind := range map[string]error{"bad.png": fault.Malformed, "bug.png": fault.Bug} {
		info, err := f.Stat(name)
		f.must(err)
		same(t, info.Size(), 0)
		_, err = f.Open(name)
		f.wantError(err, kind)
	}
	f.wantTrouble("bad.png cannot be read (malformed): not a toy resource")
	f.wantTrouble(`oops\x1b[2J`)
	f.wantFile("bad.toy", "rubbish")
	f.wantFile("good.png", "PNG red")
	same(t, f.Status().Conversions, 3)
}

func TestSiblingFollowsTheResourcesItUses(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.wantFile("base/user.info", "uses red")
	f.write("base/a.png", "PNG blue")
	f.wantFile("base/user.info", "uses blue")
	f.must(f.Remove("base/a.toy"))
	f.wantFile("base/user.info", "uses what is missing")
	f.wantTrouble(`base/user.info: base\a.toy is missing`)
}

func TestWithoutAnOverlayNothingCanBeWritten(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	tree, err := vfs.New(f.game, vfs.Options{})
	f.must(err)
	defer tree.Close()
	_, openErr := tree.OpenFile("base/a.png", os.O_RDWR)
	for _, err := range []error{openErr, tree.Mkdir("x"), tree.Remove("base/a.toy"), tree.Rename("base", "x")} {
		f.wantError(err, vfs.ErrReadOnly)
	}
	if _, err := tree.Pack(t.Context(), nil); !errors.Is(err, vfs.ErrReadOnly) {
		t.Errorf("Pack gave %v", err)
	}
	f.must(fstest.TestFS(tree, "base/a.png"))
}

func TestOwnFilesCannotBeWritten(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	empty := strings.NewReader("")
	for _, err := range []error{
		f.WriteFile(".xfmount/status.json", empty), f.WriteFile(".XFMOUNT/new", empty), f.Remove(".xfmount/errors.txt"),
		f.Rename(".xfmount", "x"), f.Rename("base/a.toy", ".xfmount/a.toy"), f.Mkdir(".xfmount/x"),
	} {
		f.wantError(err, fs.ErrPermission)
	}
}
