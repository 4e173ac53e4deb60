package mount

import (
	"bytes"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"xfmount/internal/toygame"
	"xfmount/vfs"
)

// newTree returns a writable tree of the toy game, not mounted.
func newTree(t testing.TB, s setup) *vfs.FS {
	t.Helper()
	game, err := toygame.Open(s.Archive)
	check(t, err)
	tree, err := vfs.New(game, vfs.Options{Overlay: s.Overlay})
	check(t, err)
	t.Cleanup(func() { check(t, tree.Close()) })
	return tree
}

func TestMountPointIsLeftAsItWas(t *testing.T) {
	m := mountSample(t)
	m.unmount()
	if _, err := os.Stat(m.Point); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder that the mount made is still there: %v", err)
	}
	check(t, os.Mkdir(m.Point, 0o777))
	start(t, m.setup).unmount()
	if names := m.list("."); len(names) > 0 {
		t.Errorf("the user's folder holds %q", names)
	}
}

func TestOccupiedMountPointIsRefused(t *testing.T) {
	m := mountSample(t)
	tree := newTree(t, newSetup(t, nil))
	full := writeTree(t, files{"mine": nil})
	for _, point := range []string{m.Point, full, filepath.Join(full, "mine")} {
		second, err := Start(tree, point, Options{})
		if err == nil {
			check(t, second.Unmount())
		}
		if err == nil || !strings.Contains(err.Error(), point) {
			t.Errorf("mounting at %s gave %v", point, err)
		}
	}
	m.expect("base/hat.glb", []byte("GLB cone"))
}

func TestKilledMountIsClearedAndResumed(t *testing.T) {
	m := mountSample(t)
	m.write("base/hat.glb", []byte("GLB cube"))
	unfinished := m.open("notes.txt", os.O_WRONLY|os.O_CREATE)
	writeAll(t, unfinished, []byte("half"))
	check(t, m.server.Process.Kill())
	_ = m.server.Wait() // it reports the kill
	again := start(t, m.setup)
	again.expect("base/hat.toy", with(hat, "shape", "cube").Resource())
	again.expect("notes.txt", []byte("half"))
}

func TestUnmountDoesNotWaitForThoseInside(t *testing.T) {
	m := mountSample(t)
	m.open("base", os.O_RDONLY)
	m.open("base/hat.png", os.O_RDONLY)
	writer := m.open("base/hat.glb", os.O_WRONLY|os.O_TRUNC)
	writeAll(t, writer, []byte("GLB cube"))
	want := sample()
	want["base/hat.toy"] = with(hat, "shape", "cube").Resource()
	m.expectPacked(want)
	m.expectGone("base")
	if _, err := writer.Write([]byte("late")); err == nil {
		t.Error("a write after the end succeeded")
	}
}

func TestUnmountLetsASaveFinish(t *testing.T) {
	m := mountSample(t)
	writer := m.open("base/hat.glb", os.O_WRONLY|os.O_TRUNC)
	writeAll(t, writer, []byte("GLB cu"))
	check(t, m.input.Close())
	time.Sleep(saveGrace / 20)
	writeAll(t, writer, []byte("be"))
	check(t, writer.Close())
	want := sample()
	want["base/hat.toy"] = with(hat, "shape", "cube").Resource()
	m.expectPacked(want)
}

func TestInterruptIsLeftToTheCaller(t *testing.T) {
	skipOnWindows(t, "WinFsp takes Ctrl-C")
	m := mountSample(t)
	check(t, m.server.Process.Signal(os.Interrupt))
	time.Sleep(100 * time.Millisecond)
	m.expect("base/hat.glb", []byte("GLB cone"))
}

func TestPanicFailsOneRequest(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	tree := newTree(t, newSetup(t, nil))
	c := newCore(tree)
	if got := c.run(func() error { panic("oops") }); got != syscall.EIO || !strings.Contains(log.String(), "oops") {
		t.Errorf("got %v, and the log holds %q", got, &log)
	}
	c.stop() // hangs if the request still holds the gate
}

func TestFreePointIsFree(t *testing.T) {
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	s := newSetup(t, sample())
	var err error
	s.Point, err = FreePoint("My Mod, v2")
	check(t, err)
	start(t, s)
	if next, err := FreePoint("My Mod, v2"); err != nil || next == s.Point {
		t.Errorf("with %s in use, got %s, %v", s.Point, next, err)
	}
}

func TestVolumeNameIsSafeAsAnOption(t *testing.T) {
	for name, want := range map[string]string{
		"":                      "xfmount",
		"..":                    "xfmount",
		`a,allow_other=/\ b`:    "a_allow_other____b",
		"Plaża-2.1":             "Plaża-2.1",
		strings.Repeat("x", 99): strings.Repeat("x", 32),
	} {
		if got := volumeName(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}
