package main

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"xfmount/internal/mount"
)

// patience is how long a script waits for something that must happen.
const patience = 2 * time.Minute

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"xfmount": main}) }

// TestScripts runs the program as users do. Each script starts with the demo's mod as Lantern.archive.
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "testdata/script")) }

func scriptParams(t *testing.T, dir string) testscript.Params {
	sample := filepath.Join(t.TempDir(), "sample.archive")
	var failure bytes.Buffer
	if run([]string{"demo", "-o", sample}, &failure, &failure) != exitDone {
		t.Fatal(failure.String())
	}
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			// No test may find this machine's game, lists or settings.
			for _, name := range []string{"XFMOUNT_HOME", "HOME", "XDG_DATA_HOME"} {
				env.Setenv(name, filepath.Join(env.WorkDir, ".home"))
			}
			env.Values[mountKey{}] = new(*liveMount)
			data, err := os.ReadFile(sample)
			return errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, "Lantern.archive"), data, 0o666))
		},
		Condition: func(string) (bool, error) { // the only one is "mount"
			err := mount.Available()
			if err != nil && runtime.GOOS == "linux" && os.Getenv("XFMOUNT_REQUIRE_TOOLS") == "1" {
				return false, err
			}
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "mount": startMount, "end": endMount, "await": await,
			"replace": replace, "paint": paint, "painted": painted, "cut": cut, "flip": flip,
			"frostbite": frostbiteGame,
		},
	}
}

// exits STATUS ARGS... runs xfmount and checks its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	wantStatus(ts, ts.Exec("xfmount", args[1:]...), args[0])
}

func wantStatus(ts *testscript.TestScript, err error, want string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if want != "any" && strconv.Itoa(got) != want {
		ts.Fatalf("exit status %d, want %s", got, want)
	}
}

// liveMount is the mount that a script has started.
type liveMount struct {
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	ended          chan error
}

// mountKey finds the script's *liveMount among its values.
type mountKey struct{}

// mountPoint is where every script mounts.
const mountPoint = "mnt"

// mount ARGS... starts a mount and waits until it is ready.
func startMount(ts *testscript.TestScript, _ bool, args []string) {
	program, err := exec.LookPath("xfmount")
	ts.Check(err)
	m := &liveMount{cmd: exec.Command(program, append([]string{"mount"}, args...)...), ended: make(chan error, 1)}
	m.cmd.Dir, m.cmd.Stdout, m.cmd.Stderr, m.cmd.WaitDelay = ts.MkAbs("."), &m.stdout, &m.stderr, time.Second
	m.cmd.Env = append(os.Environ(), "XFMOUNT_HOME="+ts.Getenv("XFMOUNT_HOME"), "HOME="+ts.Getenv("HOME"))
	ts.Check(m.cmd.Start())
	go func() {
		m.ended <- m.cmd.Wait()
		close(m.ended)
	}()
	*ts.Value(mountKey{}).(**liveMount) = m
	ts.Defer(func() {
		if m.cmd.Process.Signal(syscall.SIGTERM) == nil {
			ts.Logf("the mount was still running, and ended with: %v", <-m.ended)
		}
	})
	ready := filepath.Join(ts.MkAbs(mountPoint), ".xfmount", "status.json")
	waitFor(ts, func() bool { return exists(ready) || len(m.ended) > 0 })
	if !exists(ready) {
		ts.Fatalf("the mount ended early: %s", &m.stderr)
	}
}

// end SIGNAL STATUS ends the mount, or with "none" waits for that, and checks its exit status.
func endMount(ts *testscript.TestScript, _ bool, args []string) {
	m := *ts.Value(mountKey{}).(**liveMount)
	signals := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "KILL": os.Kill}
	switch {
	case args[0] == "none":
	case runtime.GOOS == "windows" && args[0] != "KILL": // which has no signals to send
		_ = ts.Exec("xfmount", "unmount", mountPoint)
	default:
		ts.Check(m.cmd.Process.Signal(signals[args[0]]))
	}
	err := <-m.ended
	_, _ = ts.Stdout().Write(m.stdout.Bytes())
	_, _ = ts.Stderr().Write(m.stderr.Bytes())
	wantStatus(ts, err, args[1])
}

// await FILE [TEXT] waits until a file exists and holds a text.
func await(ts *testscript.TestScript, _ bool, args []string) {
	waitFor(ts, func() bool {
		data, err := os.ReadFile(ts.MkAbs(args[0]))
		return err == nil && bytes.Contains(data, []byte(append(args, "")[1]))
	})
}

func waitFor(ts *testscript.TestScript, done func() bool) {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("it did not happen")
		}
	}
}

// replace FILE OLD NEW edits a text file.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}

func readPNG(ts *testscript.TestScript, name string) *image.NRGBA {
	decoded, err := png.Decode(strings.NewReader(ts.ReadFile(name)))
	ts.Check(err)
	picture := image.NewNRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return picture
}

// paint FILE makes a corner of a PNG green.
func paint(ts *testscript.TestScript, _ bool, args []string) {
	picture := readPNG(ts, args[0])
	draw.Draw(picture, image.Rect(0, 0, 16, 16), image.NewUniform(color.NRGBA{G: 255, A: 255}), image.Point{}, draw.Src)
	var saved bytes.Buffer
	ts.Check((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&saved, picture))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), saved.Bytes(), 0o666))
}

// painted FILE checks that a PNG has that corner.
func painted(ts *testscript.TestScript, negated bool, args []string) {
	if c := readPNG(ts, args[0]).NRGBAAt(5, 5); (c.G > 250 && c.R < 5 && c.B < 5) == negated {
		ts.Fatalf("the corner of %s is %v", args[0], c)
	}
}

// cut FILE SIZE shortens a file.
func cut(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.ParseInt(args[1], 10, 64)
	ts.Check(errors.Join(err, os.Truncate(ts.MkAbs(args[0]), size)))
}

// flip FILE OFFSET inverts a byte.
func flip(ts *testscript.TestScript, _ bool, args []string) {
	offset, err := strconv.Atoi(args[1])
	ts.Check(err)
	data := []byte(ts.ReadFile(args[0]))
	data[offset] ^= 0xff
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o666))
}
