package vfs_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xfmount/vfs"
)

func (f *fixture) editEverything() {
	f.write("base/a.png", "PNG blue")
	f.write("new/b.png", "PNG green")
	f.write("Sound/Horn.wem", "beep")
	f.must(f.Remove("base/user.toy"))
}

func (f *fixture) wantEverythingEdited() {
	f.t.Helper()
	f.wantResource("base/a.toy", with("pixels", "blue"))
	f.wantResource("new/b.toy", fields{"pixels": "green"})
	f.wantFile("Sound/Horn.wem", "beep")
	f.wantGone("base/user.toy")
}

func TestEditsOutlastARestartAndAFailedPack(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.editEverything()
	f.game.FailPacks(fs.ErrPermission)
	if _, err := f.Pack(t.Context(), nil); !errors.Is(err, fs.ErrPermission) {
		t.Fatalf("Pack gave %v", err)
	}
	f.reopen()
	same(t, f.Status().Waiting, []vfs.WaitingEdit{
		{Path: "Sound/Horn.wem", Action: "write"}, {Path: "base/a.png", Action: "import"},
		{Path: "base/user.toy", Action: "delete"}, {Path: "new/b.png", Action: "import"},
	})
	f.wantEverythingEdited()
	f.game.FailPacks(nil)
	f.pack()
	f.wantEverythingEdited()
	f.must(f.Close())

	left, err := filepath.Glob(filepath.Join(f.options.Overlay, "*", "*"))
	f.must(err)
	same(t, left, nil)
}

func TestEditsApplyToATargetThatWasUpdatedMeanwhile(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.edit("base/a.toy.json", "lamp", "torch")
	f.must(f.Import(t.Context()))
	f.must(f.game.Replace(map[string][]byte{"base/a.toy": with("shape", "ball").Resource()}))
	f.reopen()
	f.pack()
	f.wantPacked("base/a.toy", with("name", "torch", "shape", "ball"))
}

func TestDiscardLeavesOnlyTheUsersOtherFiles(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.editEverything()
	f.write("work.blend", "weeks of work")
	f.must(f.Discard())
	f.reopen()
	same(t, f.Status().Waiting, []vfs.WaitingEdit{})
	same(t, f.names("."), ".xfmount Sound base work.blend")
	f.wantResource("base/a.toy", original)
	f.wantFile("base/user.info", "uses red")
}

func TestPackOnSave(t *testing.T) {
	packed := make(chan vfs.Report, 8)
	f := newFixture(t, vfs.Options{PackOnSave: true, Packed: func(r vfs.Report) { packed <- r }})
	saved := `{"pixels": "blue"}`
	f.write("base/a.toy.json", saved)
	<-packed
	f.wantPacked("base/a.toy", with("pixels", "blue"))
	f.wantFile("base/a.toy.json", saved)
	same(t, f.Status().Waiting, []vfs.WaitingEdit{})

	f.reopen()
	f.write("base/a.toy.json", string(original.JSON()))
	<-packed
	f.wantPacked("base/a.toy", original)
}

func TestFileBeingWrittenWaitsForTheNextPack(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	file := f.openFile("Sound/Horn.wem", os.O_WRONLY|os.O_TRUNC)
	f.writeAt(file, "be", 0)
	report := f.pack()
	same(t, report.Written, nil)
	f.wantKept(report.Failed, "Sound/Horn.wem", "be")

	f.must(file.Flush())
	f.pack()
	f.writeAt(file, "ep", 2)
	f.must(file.Close())
	f.pack()
	same(t, string(f.game.Files()["Sound/Horn.wem"]), "beep")
}

func TestOneWriterPerOverlay(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	if _, err := vfs.New(f.game, f.options); err == nil || !strings.Contains(err.Error(), "another xfmount") {
		t.Errorf("a second tree gave %v", err)
	}
}

func TestImportReplacesACompanionAndUndoesThatToo(t *testing.T) {
	packed := make(chan vfs.Report, 8)
	files := map[string][]byte{"a.tune": fields{"sound": "data/1.wem"}.Resource(), "data/1.wem": []byte("do")}
	f := fixtureIn(t, t.TempDir(), files, vfs.Options{Packed: func(r vfs.Report) { packed <- r }})
	f.write("a.wav", "re mi")
	f.wantFile("data/1.wem", "re mi")
	f.options.PackOnSave = true
	f.reopen()
	f.wantFile("data/1.wem", "re mi")
	same(t, (<-packed).Written, []string{"data/1.wem"})

	f.reopen()
	f.write("a.wav", "do")
	f.wantFile("data/1.wem", "do")
	f.pack()
	same(t, f.game.Files(), files)
}
