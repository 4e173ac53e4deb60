package mount

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

const hatJSON = "base/hat.toy.json"

func writeAll(t testing.TB, file *os.File, data []byte) {
	t.Helper()
	_, err := file.Write(data)
	check(t, err)
}

// saveScripts save $2, a file elsewhere with the shape "cube", over the sibling $1. The first word is the program.
var saveScripts = map[string]string{
	"cp":             `cp "$2" $1`,
	"cp -p":          `cp -p "$2" $1`,
	"sh redirection": `cat "$2" > $1`,
	"sed -i":         `sed -i s/cone/cube/ $1`,
	"rsync":          `rsync -a "$2" $1`,
	"mv from a disk": `mv "$2" $1`,
	"vim":            `vim -Nes -u NONE -i NONE -c 'set backupskip= writebackup backupcopy=no updatecount=1' -c %s/cone/cube/ -c wq $1`,
	"vim in place":   `vim -Nes -u NONE -i NONE -c 'set nowritebackup' -c %s/cone/cube/ -c wq $1`,
}

// saveSteps make the calls of programs that a test cannot run.
var saveSteps = map[string]func(m *mounted, data []byte){
	"Blender": func(m *mounted, data []byte) { m.write(hatJSON, data) },
	"GIMP": func(m *mounted, data []byte) {
		m.write(hatJSON, data)
		m.write(hatJSON, data)
	},
	"VS Code": func(m *mounted, data []byte) {
		check(m.t, os.Truncate(m.path(hatJSON), 0))
		file := m.open(hatJSON, os.O_RDWR)
		writeAll(m.t, file, data)
		check(m.t, file.Sync(), file.Close())
	},
	"Notepad": func(m *mounted, data []byte) {
		file := m.open(hatJSON, os.O_RDWR)
		writeAll(m.t, file, data)
		check(m.t, file.Truncate(int64(len(data))), file.Close())
	},
	"Explorer": func(m *mounted, data []byte) {
		file := m.open(hatJSON, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
		check(m.t, file.Truncate(int64(len(data))))
		writeAll(m.t, file, data)
		check(m.t, os.Chtimes(m.path(hatJSON), time.Now(), time.Now()), file.Close())
	},
	"Photoshop, deleting first": func(m *mounted, data []byte) {
		m.write("base/ps1.tmp", data)
		check(m.t, os.Remove(m.path(hatJSON)), os.Rename(m.path("base/ps1.tmp"), m.path(hatJSON)))
	},
	"Paint.NET, renaming first": func(m *mounted, data []byte) {
		m.write("base/new.tmp", data)
		check(m.t, os.Rename(m.path(hatJSON), m.path("base/old.tmp")),
			os.Rename(m.path("base/new.tmp"), m.path(hatJSON)), os.Remove(m.path("base/old.tmp")))
	},
	"GIO": func(m *mounted, data []byte) {
		skipOnWindows(m.t, "Go cannot rename an open file")
		check(m.t, m.open(hatJSON, os.O_WRONLY).Close())
		file := m.open("base/.goutputstream-ABC123", os.O_WRONLY|os.O_CREATE|os.O_EXCL)
		writeAll(m.t, file, data)
		check(m.t, file.Chmod(0o600), file.Sync(), os.Rename(file.Name(), m.path(hatJSON)), file.Close())
	},
	"replacing an open file": func(m *mounted, data []byte) {
		skipOnWindows(m.t, "Go cannot replace an open file")
		old := m.open(hatJSON, os.O_RDONLY)
		m.write("base/new.tmp", data)
		check(m.t, os.Rename(m.path("base/new.tmp"), m.path(hatJSON)))
		m.expect(hatJSON, data)
		got, err := io.ReadAll(old)
		check(m.t, err, old.Close())
		expectFiles(m.t, files{"old": got}, files{"old": hat.JSON()})
	},
}

func skipOnWindows(t testing.TB, reason string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip(reason)
	}
}

func TestEveryWayOfSavingImportsOnce(t *testing.T) {
	cube := with(hat, "shape", "cube")
	run := func(name string, saved []byte, save func(*mounted)) {
		t.Run(name, func(t *testing.T) {
			m := mountSample(t)
			names := m.list("base")
			expectFiles(t, readTree(t, m.path("base")), sampleTree()) // fills the kernel's caches
			save(m)
			m.expect("base/hat.toy", cube.Resource())
			m.expect("base/hat.glb", []byte("GLB cube"))
			m.expect(hatJSON, saved)
			if after := m.list("base"); !slices.Equal(after, names) {
				t.Errorf("the folder holds %q, want %q", after, names)
			}
			report := m.ask(request{Do: "pack"}).Report
			if n := m.status().Imports; n != 1 || len(report.Kept) > 0 {
				t.Errorf("imported %d times and kept %v, want once and nothing", n, report.Kept)
			}
			want := sample()
			want["base/hat.toy"] = cube.Resource()
			m.expectPacked(want)
		})
	}
	for name, script := range saveScripts {
		run(name, cube.JSON(), func(m *mounted) {
			need(m.t, strings.Fields(name)[0])
			m.shell(script, hatJSON, filepath.Join(writeTree(m.t, files{"saved": cube.JSON()}), "saved"))
		})
	}
	compact := cube.Resource()[len("TOY\n"):] // not what the converter would give
	for name, steps := range saveSteps {
		run(name, compact, func(m *mounted) { steps(m, compact) })
	}
}

func TestAppendGoesToTheTrueEnd(t *testing.T) {
	m := mountListed(t)
	file := m.open("base/hat.glb", os.O_WRONLY|os.O_APPEND)
	writeAll(t, file, []byte(" and"))
	writeAll(t, file, []byte(" brim"))
	check(t, file.Close())
	m.expect("base/hat.glb", []byte("GLB cone and brim"))
	m.expect("base/hat.toy", with(hat, "shape", "cone and brim").Resource())
}

func TestWritesLandAtAnyOffset(t *testing.T) {
	m := mountListed(t)
	reader := m.open("base/hat.glb", os.O_RDONLY)
	file := m.open("base/hat.glb", os.O_RDWR)
	_, err := file.WriteAt([]byte("b"), 4)
	check(t, err)
	_, err = file.WriteAt([]byte("!"), 10)
	check(t, err)
	want := []byte("GLB bone\x00\x00!")
	for _, open := range []*os.File{file, reader} {
		got, err := io.ReadAll(open)
		check(t, err)
		expectFiles(t, files{"open": got}, files{"open": want})
	}
	m.expect("base/hat.glb", want)
	check(t, file.Truncate(8), file.Close())
	m.expect("base/hat.toy", with(hat, "shape", "bone").Resource())
}

func TestTouchingAndSavingUnchangedIsNoEdit(t *testing.T) {
	m := mountSample(t)
	for name, data := range sampleTree() {
		name = "base/" + name
		check(t, os.Chmod(m.path(name), 0o666), os.Chtimes(m.path(name), time.Now(), time.Now()))
		file := m.open(name, os.O_RDWR)
		check(t, file.Sync(), file.Close())
		if runtime.GOOS != "windows" {
			check(t, os.Chown(m.path(name), os.Getuid(), os.Getgid()))
		}
		if filepath.Ext(name) == ".png" {
			m.write(name, data)
		}
	}
	if report := m.expectPacked(sample()); len(report.Written) > 0 {
		t.Errorf("packed %q", report.Written)
	}
}

func TestTimeOfASavedFileCanBeSet(t *testing.T) {
	m := mountSample(t)
	m.write("base/hat.glb", []byte("GLB cube"))
	then := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	check(t, os.Chtimes(m.path("base/hat.glb"), then, then))
	info, err := os.Stat(m.path("base/hat.glb"))
	if check(t, err); !info.ModTime().Equal(then) {
		t.Errorf("its time is %v, want %v", info.ModTime(), then)
	}
}

func TestSeveralEditsOfOneResourceAddUp(t *testing.T) {
	m := mountSample(t)
	want := coat
	for _, edit := range []struct{ name, tag, field, value string }{
		{"coat.png", "PNG ", "pixels", "green"},
		{"coat.glb", "GLB ", "shape", "short"},
		{"coat_layers/1.png", "PNG ", "layer:1", "moss"},
		{"coat.png", "PNG ", "pixels", "brown"},
	} {
		m.write("base/deep/"+edit.name, []byte(edit.tag+edit.value))
		want = with(want, edit.field, edit.value)
		m.expect("base/deep/coat.toy.json", want.JSON())
	}
	packed := sample()
	packed["base/deep/coat.toy"] = want.Resource()
	m.expectPacked(packed)
}

func TestStaleSiblingRevertsNothing(t *testing.T) {
	m := mountSample(t)
	inEditor := m.read(hatJSON)
	m.write("base/hat.png", []byte("PNG gold"))
	m.expect("base/hat.toy", with(hat, "pixels", "gold").Resource())
	m.write(hatJSON, bytes.Replace(inEditor, []byte("cone"), []byte("cube"), 1))
	want := sample()
	want["base/hat.toy"] = with(hat, "pixels", "gold", "shape", "cube").Resource()
	m.expect("base/hat.toy", want["base/hat.toy"])
	m.expectPacked(want)
}

func TestFailedImportKeepsTheFileAndTheResource(t *testing.T) {
	m := mountSample(t)
	m.write("base/hat.png", []byte("JFIF"))
	m.write("base/deep/coat.png", []byte("PNG pink"))
	m.expect("base/hat.toy", hat.Resource())
	m.expect("base/hat.png", []byte("JFIF"))
	if text := m.read(".xfmount/errors.txt"); !bytes.Contains(text, []byte("base/hat.png")) {
		t.Errorf("errors.txt does not name the file:\n%s", text)
	}
	if failed := m.unmount().Failed; len(failed) != 1 || failed[0].Path != "base/hat.png" {
		t.Errorf("the pack reports %v as failed", failed)
	}
	want := sample()
	want["base/deep/coat.toy"] = with(coat, "pixels", "pink").Resource()
	expectFiles(t, packedFiles(t, m.Archive), want)
	start(t, m.setup).expect("base/hat.png", []byte("JFIF"))
}

func TestNewSiblingMakesAResource(t *testing.T) {
	m := mountSample(t)
	m.expectGone("base/cap.toy")
	m.write("base/cap.png", []byte("PNG teal"))
	m.write("base/Thumbs.db", []byte("litter"))
	want := sample()
	want["base/cap.toy"] = fields{"pixels": "teal"}.Resource()
	m.expect("base/cap.toy", want["base/cap.toy"])
	if kept := m.expectPacked(want).Kept; len(kept) != 1 || kept[0].Path != "base/Thumbs.db" {
		t.Errorf("the pack reports %v as kept", kept)
	}
}
