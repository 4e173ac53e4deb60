package mount

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// mountListed returns a cold mount after a listing, which has offered the kernel its estimates.
func mountListed(t *testing.T) *mounted {
	t.Helper()
	m := mountSample(t)
	if runtime.GOOS == "linux" {
		m.shell("ls -lR")
	}
	return m
}

func TestCopyingProgramsGetExactBytes(t *testing.T) {
	for program, script := range map[string]string{
		"cp":    `cp -r base/. "$1"`,
		"tar":   `tar -C base -cf "$1/all.tar" . && tar -C "$1" -xf "$1/all.tar" && rm "$1/all.tar"`,
		"rsync": `rsync -a base/ "$1"`,
		"cat":   `cd base; find . -type d -exec mkdir -p "$1/{}" \; ; for f in $(find . -type f); do cat $f > "$1/$f"; done`,
	} {
		t.Run(program, func(t *testing.T) {
			need(t, program)
			copied := t.TempDir()
			mountListed(t).shell(script, copied)
			expectFiles(t, readTree(t, copied), sampleTree())
		})
	}
}

func TestReadersThatTrustASizeGetExactBytes(t *testing.T) {
	readFull := func(file *os.File, size int) ([]byte, error) {
		data := make([]byte, size)
		_, err := io.ReadFull(file, data)
		return data, err
	}
	for name, reader := range map[string]struct {
		statFirst bool
		read      func(*os.File, int) ([]byte, error)
	}{
		"stat, open, read":  {true, readFull},
		"open, fstat, read": {false, readFull},
		"stat, open, map":   {true, readMapped},
		"open, fstat, map":  {false, readMapped},
	} {
		t.Run(name, func(t *testing.T) {
			m, got := mountListed(t), files{}
			for name := range sampleTree() {
				var info fs.FileInfo
				var err error
				if reader.statFirst {
					info, err = os.Stat(m.path("base/" + name))
				}
				file := m.open("base/"+name, os.O_RDONLY)
				if !reader.statFirst {
					info, err = file.Stat()
				}
				check(t, err)
				got[name], err = reader.read(file, int(info.Size()))
				check(t, err)
			}
			expectFiles(t, got, sampleTree())
		})
	}
}

func TestListingRunsNoConverter(t *testing.T) {
	m := mountSample(t)
	var listed int
	check(t, fs.WalkDir(os.DirFS(m.path("base")), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			listed++
		}
		return err
	}))
	if listed != len(sampleTree()) {
		t.Errorf("listed %d files, want %d", listed, len(sampleTree()))
	}
	if runtime.GOOS == "linux" {
		if empty := m.shell("ls -lR >/dev/null; du >/dev/null; find base -type f -size 0"); empty != "" {
			t.Errorf("these are listed as empty:\n%s", empty)
		}
	}
	if n := m.status().Conversions; n != 0 {
		t.Errorf("listing ran %d converters", n)
	}
	m.read("base/hat.png")
	if n := m.status().Conversions; n != 1 {
		t.Errorf("a stat and a read ran %d converters, want 1", n)
	}
}

func TestLongFolderIsListedWhole(t *testing.T) {
	archive, want := files{"wide/" + strings.Repeat("long", 300) + ".wem": nil}, []string{}
	for i := range 3000 {
		name := fmt.Sprintf("sound_%04d.wem", i)
		archive["wide/"+name], want = []byte(name), append(want, name)
	}
	if got := start(t, newSetup(t, archive)).list("wide"); !slices.Equal(got, want) {
		t.Errorf("listed %d names, want the %d that a system can hold", len(got), len(want))
	}
}

func TestBrokenSiblingFailsAlone(t *testing.T) {
	archive := sample()
	archive["base/bad.toy"], archive["base/bug.toy"] = []byte("junk"), fields{"panic": "oops"}.Resource()
	m := start(t, newSetup(t, archive))
	for _, name := range []string{"base/bad.png", "base/bug.png"} {
		if info, err := os.Stat(m.path(name)); err != nil || info.Size() != 0 {
			t.Errorf("stat of %s gave %v, %v; want an empty file", name, info, err)
		}
		if _, err := os.ReadFile(m.path(name)); err == nil {
			t.Errorf("%s could be read", name)
		}
		if text := m.read(".xfmount/errors.txt"); !strings.Contains(string(text), name) {
			t.Errorf("errors.txt does not name %s:\n%s", name, text)
		}
	}
	m.expect("base/bad.toy", []byte("junk"))
	m.expect("base/hat.glb", []byte("GLB cone"))
	m.write("base/bad.toy", hat.Resource())
	m.expect("base/bad.glb", []byte("GLB cone"))
}

func TestLetterCaseIsIgnored(t *testing.T) {
	m := mountSample(t)
	before := m.list("base")
	m.expect("BASE/Hat.GLB", []byte("GLB cone"))
	m.expect("base/hat.glb", []byte("GLB cone"))
	m.write("Base/HAT.glb", []byte("GLB cube"))
	for _, name := range []string{"base/hat.glb", "BASE/Hat.GLB"} {
		m.expect(name, []byte("GLB cube"))
	}
	if after := m.list("BASE"); !slices.Equal(after, before) {
		t.Errorf("the listing became %q, from %q", after, before)
	}
	lower, err := os.Stat(m.path("base/hat.toy"))
	check(t, err)
	upper, err := os.Stat(m.path("BASE/HAT.TOY"))
	if check(t, err); !os.SameFile(lower, upper) {
		t.Error("two spellings count as two files, so cp would truncate one onto itself")
	}
	m.read("base/deep/HUM.wem")
	check(t, os.Remove(m.path("base/DEEP/hum.WEM")))
	m.expectGone("base/deep/HUM.wem", "base/deep/hum.wem")
	m.expectPacked(files{"base/hat.toy": with(hat, "shape", "cube").Resource(), "base/deep/coat.toy": coat.Resource()})
}

func TestChangedSourceShows(t *testing.T) {
	m := mountSample(t)
	expectFiles(t, readTree(t, m.path("base")), sampleTree())
	// The same size and time leave the kernel nothing to go by.
	ball := with(hat, "shape", "ball")
	m.ask(request{Do: "replace", Files: files{"base/hat.toy": ball.Resource(), "base/new/cap.toy": hat.Resource()}})
	m.expect("base/hat.toy", ball.Resource())
	m.expect("base/hat.glb", []byte("GLB ball"))
	m.expect("base/new/cap.glb", []byte("GLB cone"))
	m.expectGone("base/deep/coat.png", "base/deep/coat_layers", "base/deep")
	check(t, os.Mkdir(m.path("base/deep"), 0o777))
	m.write("base/deep/hum.wem", []byte("new"))
	m.expect("base/deep/hum.wem", []byte("new"))
}

func TestOldReaderDoesNotSpoilNewContent(t *testing.T) {
	m := mountSample(t)
	old := m.open("base/deep/coat.toy.json", os.O_RDONLY)
	_, err := old.Read(make([]byte, 10))
	check(t, err)
	shape := strings.Repeat("wide ", 50_000)
	m.write("base/deep/coat.glb", []byte("GLB "+shape))
	fresh := m.open("base/deep/coat.toy.json", os.O_RDONLY)
	_, err = io.ReadAll(old)
	check(t, err)
	got, err := io.ReadAll(fresh)
	check(t, err)
	want := with(coat, "shape", shape).JSON()
	expectFiles(t, files{"fresh": got}, files{"fresh": want})
	m.expect("base/deep/coat.toy.json", want)
}

func TestSiblingFollowsTheResourceItUses(t *testing.T) {
	archive := sample()
	archive["user.toy"] = fields{"uses": "base/deep/coat.toy"}.Resource()
	m := start(t, newSetup(t, archive))
	m.expect("user.info", []byte("uses blue"))
	m.write("base/deep/coat.png", []byte("PNG pink"))
	m.expect("user.info", []byte("uses pink"))
}

func TestReadOnlyMountRefusesChanges(t *testing.T) {
	s := newSetup(t, sample())
	s.Overlay = ""
	m := start(t, s)
	for what, err := range map[string]error{
		"write":  os.WriteFile(m.path("base/hat.png"), nil, 0o666),
		"create": os.WriteFile(m.path("new"), nil, 0o666),
		"mkdir":  os.Mkdir(m.path("new"), 0o777),
		"remove": os.Remove(m.path("base/hat.toy")),
		"rename": os.Rename(m.path("base/hat.toy"), m.path("cap.toy")),
	} {
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s gave %v", what, err)
		}
	}
	expectFiles(t, readTree(t, m.path("base")), sampleTree())
}

func TestFreeSpaceIsTheOverlays(t *testing.T) {
	m := mountSample(t)
	want, _, err := diskSpace(os.TempDir())
	check(t, err)
	total, free, err := diskSpace(m.Point)
	if check(t, err); total/blockSize != want/blockSize || free == 0 {
		t.Errorf("the mount has %d bytes free of %d, on a disk of %d", free, total, want)
	}
}
