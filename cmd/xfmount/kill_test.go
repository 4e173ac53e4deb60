package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inNewHome gives the test a home of its own, and returns a folder to work in.
func inNewHome(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"XFMOUNT_HOME", "HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, filepath.Join(dir, "home"))
	}
	return dir
}

// succeed runs a command in this process, and returns all that it printed.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	var results, log bytes.Buffer
	if status := run(args, &results, &log); status != exitDone {
		t.Fatalf("%q gave %d: %s%s", args, status, &results, &log)
	}
	return results.String() + log.String()
}

// victim is a mod whose editor is killed again and again.
type victim struct {
	t   *testing.T
	mod string
	// done counts the actions that have returned, and state is what they have made.
	done  int
	state modState
	// packed is what the last pack that returned has put into the archive.
	packed modState
}

func newVictim(t *testing.T, sample []byte) *victim {
	v := &victim{t: t, mod: filepath.Join(inNewHome(t), "Lantern.archive")}
	must(t, os.WriteFile(v.mod, sample, 0o666))
	return v
}

func demoMod(t *testing.T) []byte {
	file := filepath.Join(t.TempDir(), "Lantern.archive")
	succeed(t, "demo", "-o", file)
	data, err := os.ReadFile(file)
	must(t, err)
	return data
}

// edit runs the editor, and reports whether it was killed. heard is called for each line that it prints.
func (v *victim) edit(end, fatalStep int, heard func(editor *os.Process)) (killed bool) {
	self, err := os.Executable()
	must(v.t, err)
	cmd := exec.Command(self, v.mod, strconv.Itoa(v.done), strconv.Itoa(end), strconv.Itoa(fatalStep))
	cmd.Env = append(os.Environ(), editorVariable+"=1")
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.StdoutPipe()
	must(v.t, err)
	must(v.t, cmd.Start())
	for lines := bufio.NewScanner(output); lines.Scan(); heard(cmd.Process) {
		if lines.Text() != "ready" {
			if v.state = v.state.after(v.done); kindOf(v.done) == packEdits {
				v.packed = v.state
			}
			v.done++
		}
	}
	err = cmd.Wait()
	if complaint.Len() > 0 {
		v.t.Fatalf("action %d: %s", v.done, &complaint)
	}
	return err != nil
}

func (v *victim) look(writable bool) (state modState, waiting int, log string) {
	var text bytes.Buffer
	s, err := openMod(v.mod, writable, &text)
	must(v.t, err)
	waiting = len(s.Status().Waiting)
	state, err = s.state()
	s.end(&err)
	must(v.t, err)
	return state, waiting, text.String()
}

// examine checks what a kill has left. The action that it cut short has had all of its effect, or none.
func (v *victim) examine() {
	t := v.t
	succeed(t, "verify", "--no-game", v.mod)
	if inArchive, _, _ := v.look(false); inArchive == v.state && kindOf(v.done) == packEdits {
		v.packed = inArchive
	} else if inArchive != v.packed {
		t.Fatalf("in action %d, the archive holds %.20q, and not %.20q", v.done, inArchive, v.packed)
	}
	got, waiting, log := v.look(true)
	if got != v.state && got != v.state.after(v.done) {
		t.Fatalf("in action %d, the tree holds %.20q, and not %.20q", v.done, got, v.state)
	}
	if (waiting > 0 || got != v.packed) && !strings.Contains(log, "resumed") {
		t.Fatalf("in action %d, edits are waiting, but the log says %q", v.done, log)
	}
}

// finish lets the editor complete its action, and packs.
func (v *victim) finish() {
	v.edit(v.done+1, 0, func(*os.Process) {})
	succeed(v.t, "commit", "--no-game", v.mod)
	if got, _, _ := v.look(false); got != v.state {
		v.t.Fatalf("in the end the archive holds %.20q, and not %.20q", got, v.state)
	}
}

func TestKillAtEveryStep(t *testing.T) {
	sample := demoMod(t)
	for step, killed := 1, true; killed; step++ {
		killed = false
		t.Run(fmt.Sprint(step), func(t *testing.T) {
			v := newVictim(t, sample)
			if killed = v.edit(2*kindsOfAction, step, func(*os.Process) {}); step == 1 && !killed {
				t.Fatal("the editor was not killed")
			}
			v.examine()
			v.finish()
		})
	}
}

// XFMOUNT_KILLS=1000 go test -run RandomKills ./cmd/xfmount
func TestRandomKills(t *testing.T) {
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("XFMOUNT_KILLS"), "30"))
	must(t, err)
	v := newVictim(t, demoMod(t))
	random := rand.New(rand.NewPCG(2077, 0))
	var victims [kindsOfAction]int
	for range kills {
		lines, delay := random.IntN(6), time.Duration(random.Int64N(int64(5*time.Millisecond)))
		v.edit(math.MaxInt32, 0, func(editor *os.Process) {
			if lines--; lines == -1 {
				time.Sleep(delay)
				must(t, editor.Kill())
			}
		})
		victims[kindOf(v.done)]++
		v.examine()
	}
	v.finish()
	t.Logf("%d kills in %d actions; by kind of action: %v", kills, v.done, victims)
}
