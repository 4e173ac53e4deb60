package vfs_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"xfmount/vfs"
)

func TestSavedSiblingChangesItsResourceAndReadsBackAsSaved(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	saved := `{"pixels":"blue",   "shape":"cube", "name":"lamp"}`
	f.write("base/a.toy.json", saved)
	f.wantResource("base/a.toy", with("pixels", "blue"))
	f.wantFile("base/a.png", "PNG blue")
	f.wantFile("base/a.toy.json", saved)
	same(t, f.pack().Written, []string{"base/a.toy"})
	f.wantPacked("base/a.toy", with("pixels", "blue"))
	same(t, f.Status().Imports, 1)
	same(t, f.Status().Waiting, []vfs.WaitingEdit{})
}

func TestWaysOfSavingImportOnce(t *testing.T) {
	const name, text = "base/a.png", "PNG blue"
	for way, save := range map[string]func(f *fixture){
		"twice": func(f *fixture) { f.write(name, text); f.write(name, text) },
		"flush while empty": func(f *fixture) {
			file := f.openFile(name, os.O_WRONLY|os.O_TRUNC)
			f.must(file.Flush())
			f.wantResource("base/a.toy", original)
			f.writeAt(file, text, 0)
			f.must(file.Close())
		},
		"release comes late": func(f *fixture) {
			file := f.openFile(name, os.O_WRONLY|os.O_TRUNC)
			f.writeAt(file, text, 0)
			f.must(file.Flush())
			f.wantResource("base/a.toy", with("pixels", "blue"))
			f.must(file.Close())
		},
		"backup first": func(f *fixture) {
			f.must(f.Rename(name, name+"~"))
			f.wantGone(name)
			f.wantFile(name+"~", "PNG red")
			f.write(name, text)
			f.must(f.Remove(name + "~"))
		},
		"rename before closing": func(f *fixture) {
			file := f.openFile("base/.goutputstream-X", os.O_WRONLY|os.O_CREATE|os.O_EXCL)
			f.writeAt(file, "PNG b", 0)
			f.must(f.Rename("base/.goutputstream-X", name))
			f.wantResource("base/a.toy", original)
			f.writeAt(file, "lue", 5)
			f.must(file.Close())
		},
		"temporary name of the same kind": func(f *fixture) {
			f.write("base/tmp1234.png", text)
			f.must(f.Rename("base/tmp1234.png", name))
		},
		"delete first": func(f *fixture) {
			f.must(f.Remove(name))
			file := f.openFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
			f.must(file.Truncate(int64(len(text))))
			f.writeAt(file, text, 0)
			f.must(file.Close())
		},
		"in place": func(f *fixture) {
			file := f.openFile(name, os.O_RDWR)
			f.writeAt(file, "blue and more", 4)
			f.must(file.Truncate(int64(len(text))))
			f.must(file.Close())
		},
	} {
		t.Run(way, func(t *testing.T) {
			f := newFixture(t, vfs.Options{})
			save(f)
			report := f.pack()
			same(t, report.Written, []string{"base/a.toy"})
			same(t, len(report.Failed)+len(report.Kept), 0)
			f.wantPacked("base/a.toy", with("pixels", "blue"))
			same(t, f.Status().Imports, 1)
		})
	}
}

func TestWhatIsNoEdit(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.write("base/a.png", f.read("base/a.png"))
	f.write("base/user.info", f.read("base/user.info"))
	f.write("Sound/Horn.wem", "honk")
	f.must(f.openFile("base/mask.toy", os.O_RDWR).Close())
	f.must(f.Remove("base/a.glb"))
	f.edit("Sound/bell.png", "brass", "gold")
	f.wantFile("Sound/bell.toy.json", string(fields{"pixels": "gold"}.JSON()))
	f.edit("Sound/bell.png", "gold", "brass")
	f.game.FailPacks(fs.ErrPermission)
	report := f.pack()
	same(t, len(report.Written)+len(report.Removed)+len(report.Kept)+len(report.Failed), 0)
}

func TestStaleSiblingRevertsNothing(t *testing.T) {
	for between, step := range map[string]func(f *fixture){
		"nothing":        func(*fixture) {},
		"a second read":  func(f *fixture) { f.read("base/a.toy.json") },
		"a restart":      (*fixture).reopen,
		"a pack":         func(f *fixture) { f.pack() },
		"a raw resource": func(f *fixture) { f.write("base/a.toy", f.read("base/a.toy")) },
	} {
		t.Run(between, func(t *testing.T) {
			f := newFixture(t, vfs.Options{})
			stale := f.read("base/a.toy.json")
			f.write("base/a.png", "PNG blue")
			step(f)
			f.write("base/a.toy.json", strings.Replace(stale, "lamp", "torch", 1))
			f.pack()
			f.wantPacked("base/a.toy", with("pixels", "blue", "name", "torch"))
		})
	}
}

func TestOfOverlappingEditsTheLaterWinsAndTheOtherIsKept(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	stale := f.read("base/a.toy.json")
	f.write("base/a.png", "PNG blue")
	f.write("base/a.toy.json", strings.Replace(stale, "red", "green", 1))
	f.wantKept(f.pack().Kept, "base/a.png", "PNG blue")
	f.wantPacked("base/a.toy", with("pixels", "green"))
}

func TestWritingAResourceReplacesEarlierImports(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.write("base/a.png", "PNG blue")
	f.wantResource("base/a.toy", with("pixels", "blue"))
	f.write("base/a.toy", string(with("shape", "ball").Resource()))
	f.wantFile("base/a.png", "PNG red")
	f.wantKept(f.pack().Kept, "base/a.png", "PNG blue")
	f.wantPacked("base/a.toy", with("shape", "ball"))
}

func TestFailedImport(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.write("base/a.png", "PNG blue")
	f.wantResource("base/a.toy", with("pixels", "blue"))
	f.write("base/a.png", "JPEG")
	f.write("base/a.glb", "GLB ball")
	f.write("base/lone.glb", "GLB cone")
	f.write("Sound/bell.png", "")
	report := f.pack()
	f.wantPacked("base/a.toy", with("pixels", "blue", "shape", "ball"))
	same(t, len(report.Failed), 3)
	f.wantKept(report.Failed, "base/a.png", "JPEG")
	f.wantTrouble("base/a.png cannot be imported (malformed)")
	f.wantTrouble("there is no lone.toy")

	f.reopen()
	f.wantFile("base/a.png", "JPEG")
	f.write("base/a.png", "PNG green")
	f.write("base/lone.toy", string(original.Resource()))
	f.must(f.Remove("Sound/bell.png"))
	same(t, len(f.pack().Failed), 0)
	f.wantTrouble("")
	f.wantPacked("base/a.toy", with("pixels", "green", "shape", "ball"))
	f.wantPacked("base/lone.toy", with("shape", "cone"))
}

func TestSiblingUnderANewNameMakesAResource(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.write("new/b.png", "PNG blue")
	same(t, f.names("new"), "b.glb b.info b.png b.toy b.toy.json b_layers")
	f.write("new/b.glb", "GLB ball")
	f.write("new/b.png", "PNG green")
	f.write("new/c.toy.json", `{"name":"c"}`)
	f.write("new/settings.json", `{"name":"no resource"}`)
	f.write("new/bad.png", "GIF")
	f.wantGone("new/bad.toy")
	f.wantKept(f.pack().Kept, "new/settings.json", `{"name":"no resource"}`)
	f.wantPacked("new/b.toy", fields{"pixels": "green", "shape": "ball"})
	f.wantPacked("new/c.toy", fields{"name": "c"})
}

func TestPartsAreSavedOneByOne(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.write("base/mask_layers/deep/1.png", "PNG grey")
	f.write("base/mask_layers/0.png", "PNG pale")
	same(t, f.names("base/mask_layers"), "0.png deep")
	f.pack()
	f.wantPacked("base/mask.toy", fields{"layer:0": "pale", "layer:deep/1": "grey"})
}

func TestRemovingOrRenamingASavedSiblingKeepsItsImport(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.write("base/a.png", "PNG blue")
	f.write("base/a.glb", "GLB ball")
	f.must(f.Remove("base/a.png"))
	f.must(f.Rename("base/a.glb", "base/a.glb.bak"))
	f.wantGone("base/a.png")
	f.reopen()
	f.wantResource("base/a.toy", with("pixels", "blue", "shape", "ball"))
}

func TestLitterAndOtherFilesAreNamedAndNotPacked(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	names := []string{"base/a.toy~", "base/a.toy.bak", "base/.a.toy.Xy12Zz", "base/sedA1b2C3", "Thumbs.db", "base/._a.png", "base/4913"}
	for _, name := range names {
		f.write(name, string(original.Resource()))
	}
	f.write("mod.xl", "yaml")
	f.write("base/a.info", "my notes")
	f.write("named as a picture.png", string(original.Resource()))
	report := f.pack()
	same(t, report.Written, []string{"named as a picture.png"})
	for _, name := range names {
		f.wantKept(report.Kept, name, string(original.Resource()))
	}
	f.wantKept(report.Kept, "mod.xl", "yaml")
	f.wantKept(report.Kept, "base/a.info", "my notes")
	f.reopen()
	f.wantFile("mod.xl", "yaml")
}

func TestOpenFiles(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	reader, derived := f.openFile("Sound/Horn.wem", os.O_RDONLY), f.openFile("base/a.toy.json", os.O_RDONLY)
	writer := f.openFile("Sound/Horn.wem", os.O_RDWR)
	f.must(f.Rename("Sound", "Audio"))
	f.writeAt(writer, "b", 0)
	f.wantContent(reader, "bonk")
	f.wantFile("Audio/Horn.wem", "bonk")

	f.write("x.wem", "other")
	f.must(f.Rename("x.wem", "Audio/Horn.wem"))
	f.writeAt(writer, "c", 0)
	f.wantContent(reader, "conk")
	f.wantFile("Audio/Horn.wem", "other")

	f.write("base/a.png", "PNG blue")
	f.wantContent(derived, string(original.JSON()))
	for _, file := range []*vfs.File{reader, derived, writer} {
		f.must(file.Close())
	}
}

func TestWatchersHearOfTheWholeFamily(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	events := make(chan vfs.Event, 1000)
	f.Watch(func(batch []vfs.Event) {
		for _, e := range batch {
			events <- e
		}
	})
	await := func(want vfs.Event) {
		for e := range events {
			if e == want {
				return
			}
		}
	}
	heard := func(want vfs.Event) {
		t.Helper()
		for len(events) > 0 {
			if <-events == want {
				return
			}
		}
		t.Fatalf("no event %+v before the call returned", want)
	}
	f.write("base/a.png", "PNG blue")
	heard(vfs.Event{Path: "base/a.toy.json", Op: vfs.Changed})
	f.write("base/b.toy", string(original.Resource()))
	heard(vfs.Event{Path: "base/b.glb", Op: vfs.Created})
	f.must(f.Remove("base/b.toy"))
	heard(vfs.Event{Path: "base/b.glb", Op: vfs.Removed})
	f.must(f.game.Replace(nil))
	await(vfs.Event{Path: ".", IsDir: true})
}
