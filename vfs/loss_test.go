package vfs_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"xfmount/internal/overlay"
	"xfmount/internal/toygame"
	"xfmount/vfs"
)

// onStep runs hook before each change of an overlay, until the test ends.
func onStep(t *testing.T, hook func(op, file string) error) {
	overlay.Step = hook
	t.Cleanup(func() { overlay.Step = nil })
}

func noRoom(op, file string) error { return &fs.PathError{Op: op, Path: file, Err: syscall.ENOSPC} }

// update changes one resource as a mod manager does.
func (f *fixture) update(name string, content fields) {
	files := f.game.Files()
	files[name] = content.Resource()
	f.must(f.game.Replace(files))
}

func TestSiblingOpenedBeforeAnUpdateRevertsNothing(t *testing.T) {
	for _, readAgain := range []bool{false, true} {
		f := newFixture(t, vfs.Options{})
		stale := f.read("base/a.toy.json")
		for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if copies, _ := os.ReadDir(filepath.Join(f.options.Overlay, "versions")); len(copies) > 0 {
				break
			}
		}
		f.update("base/a.toy", with("shape", "ball"))
		if readAgain {
			f.read("base/a.toy.json")
		}
		f.write("base/a.toy.json", strings.Replace(stale, "lamp", "torch", 1))
		f.pack()
		f.wantPacked("base/a.toy", with("name", "torch", "shape", "ball"))
	}
}

func TestSaveThatWaitsThroughAnUpdateRevertsNothing(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.edit("base/a.toy.json", "lamp", "torch")
	f.must(f.Close())
	f.update("base/a.toy", with("shape", "ball"))
	f.reopen()
	f.pack()
	f.wantPacked("base/a.toy", with("name", "torch", "shape", "ball"))
}

func TestSiblingServedWithItsOwnImportAddsToIt(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.edit("base/a.toy.json", "lamp", "torch")
	f.must(f.Remove("base/a.toy.json"))
	f.reopen()
	f.edit("base/a.toy.json", "cube", "cone")
	f.wantResource("base/a.toy", with("name", "torch", "shape", "cone"))
	f.edit("base/a.toy.json", "cone", "ball")
	f.reopen()
	f.pack()
	f.wantPacked("base/a.toy", with("name", "torch", "shape", "ball"))
}

func TestSaveThatChangedNothingStaysSoAfterARestart(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.write("base/a.png", "PNG blue")
	f.write("base/a.toy.json", string(with("pixels", "blue").JSON()))
	f.must(f.Import(t.Context()))
	f.write("base/a.png", "PNG green")
	f.wantResource("base/a.toy", with("pixels", "green"))
	f.reopen()
	f.wantResource("base/a.toy", with("pixels", "green"))

	f.write("base/a.toy.json", string(with("pixels", "blue").JSON()))
	f.reopen()
	f.wantResource("base/a.toy", with("pixels", "blue"))
}

func TestPackedEditsReturnToATargetThatWasPutBack(t *testing.T) {
	packed := make(chan vfs.Report, 8)
	f := newFixture(t, vfs.Options{PackOnSave: true, Packed: func(r vfs.Report) { packed <- r }})
	f.write("base/a.png", "PNG blue")
	<-packed
	f.must(f.game.Replace(sampleFiles()))
	f.pack()
	f.wantPacked("base/a.toy", with("pixels", "blue"))
}

func TestEditOfAVanishedResourceMakesNoNewOne(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.edit("base/a.png", "red", "blue")
	f.must(f.Import(t.Context()))
	f.must(f.game.Replace(nil))
	for range 2 {
		f.reopen()
		report := f.pack()
		same(t, report.Written, nil)
		f.wantKept(report.Failed, "base/a.png", "PNG blue")
	}
	f.must(f.game.Replace(sampleFiles()))
	f.reopen()
	f.pack()
	f.wantPacked("base/a.toy", with("pixels", "blue"))
}

func TestRenameKeepsASaveThatItCannotTakeAlong(t *testing.T) {
	files := map[string][]byte{"a.tune": fields{"sound": "1.wem"}.Resource(), "1.wem": []byte("do")}
	f := fixtureIn(t, t.TempDir(), files, vfs.Options{})
	f.write("a.wav", "re mi")
	f.must(f.Rename("a.tune", "b.tune"))
	f.wantKept(f.pack().Kept, "a.wav", "re mi")
}

func TestWriteToASiblingThatLostToItsResourceIsKept(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	file := f.openFile("base/a.png", os.O_RDWR|os.O_TRUNC)
	f.writeAt(file, "PNG blue", 0)
	f.must(file.Flush())
	f.read("base/a.toy")
	f.write("base/a.toy", string(with("shape", "ball").Resource()))
	f.writeAt(file, "gold", 4)
	f.must(file.Close())
	f.wantKept(f.pack().Kept, "base/a.png", "PNG gold")
}

// A program that starts another closes a copy of each descriptor, at any moment.
func TestWriteThatAFlushOvertakesIsImported(t *testing.T) {
	var overtake func()
	onStep(t, func(op, _ string) error {
		if op == "write" && overtake != nil {
			overtake()
		}
		return nil
	})
	f := newFixture(t, vfs.Options{})
	file := f.openFile("base/a.png", os.O_WRONLY|os.O_TRUNC)
	f.writeAt(file, "PNG bl", 0)
	overtake = func() {
		f.must(file.Flush())
		f.read("base/a.toy")
	}
	f.writeAt(file, "ue", 6)
	f.must(file.Close())
	f.pack()
	f.wantPacked("base/a.toy", with("pixels", "blue"))
}

func TestSyncCoversWhatAnImportNeeds(t *testing.T) {
	synced := map[string]bool{}
	onStep(t, func(op, file string) error {
		if op == "sync" {
			synced[file] = true
		}
		return nil
	})
	f := newFixture(t, vfs.Options{})
	f.read("base/a.toy.json")
	file := f.openFile("base/a.toy.json", os.O_WRONLY|os.O_TRUNC)
	f.writeAt(file, "{}", 0)
	f.must(file.Sync())
	for _, folder := range []string{"records", "versions"} {
		stored, _ := filepath.Glob(filepath.Join(f.options.Overlay, folder, "*"))
		if len(stored) != 1 || !synced[stored[0]] {
			t.Errorf("%s holds %q, and these were synced: %v", folder, stored, synced)
		}
	}
	f.must(file.Close())
}

func TestOpenFileOutlastsAPackOfItsResource(t *testing.T) {
	for _, colour := range []string{"tan", "purple"} { // of the same length, and of another
		f := newFixture(t, vfs.Options{})
		file := f.openFile("base/a.toy", os.O_RDONLY)
		f.write("base/a.png", "PNG "+colour)
		f.pack()
		f.wantContent(file, string(original.Resource()))
		f.must(file.Close())
	}
}

// twoNames also serves base/a.toy as base/1.toy, which is an alias once the other name is known.
type twoNames struct {
	*toygame.Game
	known bool
}

func trueName(name string) string { return strings.Replace(name, "base/1.toy", "base/a.toy", 1) }

func (b twoNames) Lookup(name string) (vfs.Entry, bool) {
	entry, ok := b.Game.Lookup(trueName(name))
	if !b.known && name != trueName(name) {
		entry.Path = name
	}
	return entry, ok
}

func (b twoNames) Open(name string) (vfs.Content, error) { return b.Game.Open(trueName(name)) }

func (b twoNames) Pack(ctx context.Context, changes []vfs.Change, progress func(done, total int64)) ([]string, error) {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Path = trueName(changes[i].Path)
	}
	return b.Game.Pack(ctx, changes, progress)
}

func TestEditOutlastsItsResourceGettingAName(t *testing.T) {
	for name, text := range map[string]string{"base/1.png": "PNG blue", "base/1.toy": string(with("pixels", "blue").Resource())} {
		f := newFixture(t, vfs.Options{})
		f.reopenOn(twoNames{f.game, false})
		f.write(name, text)
		f.must(f.Import(t.Context()))
		f.reopenOn(twoNames{f.game, true})
		f.pack()
		f.wantPacked("base/a.toy", with("pixels", "blue"))
		same(t, f.Status().Waiting, []vfs.WaitingEdit{})
	}
}

func TestOfEditsUnderTwoNamesTheLoserIsKept(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.reopenOn(twoNames{f.game, false})
	f.write("base/1.png", "PNG blue")
	f.write("base/a.glb", "GLB ball")
	f.wantKept(f.pack().Kept, "base/1.toy", string(with("pixels", "blue").Resource()))
	f.wantPacked("base/a.toy", with("shape", "ball"))
}

func TestSaveThatBreaksOffIsNotPacked(t *testing.T) {
	var full atomic.Bool
	onStep(t, func(op, file string) error {
		if full.Load() {
			return noRoom(op, file)
		}
		return nil
	})
	f := newFixture(t, vfs.Options{})
	file := f.openFile("Sound/Horn.wem", os.O_WRONLY|os.O_TRUNC)
	f.writeAt(file, "be", 0)
	full.Store(true)
	_, err := file.WriteAt([]byte("ep"), 2)
	f.wantError(err, syscall.ENOSPC)
	full.Store(false)
	f.must(file.Close())
	report := f.pack()
	same(t, report.Written, nil)
	f.wantKept(report.Failed, "Sound/Horn.wem", "be")

	f.write("Sound/Horn.wem", "beep")
	same(t, f.pack().Written, []string{"Sound/Horn.wem"})
}
