package vfs_test

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"xfmount/internal/toygame"
	"xfmount/vfs"
)

// action is one thing that a user does. It can be done again if it fails.
type action func(f *fixture) error

// saveAs saves as careful editors do, so that the name has the old content or the new.
func saveAs(name, text string) action {
	return func(f *fixture) error {
		if err := f.WriteFile(name+".tmp", strings.NewReader(text)); err != nil {
			return err
		}
		return f.Rename(name+".tmp", name)
	}
}

func overwrite(name, text string) action {
	return func(f *fixture) error { return f.WriteFile(name, strings.NewReader(text)) }
}

func look(name string) action {
	return func(f *fixture) error {
		_, err := f.ReadFile(name)
		return err
	}
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func packAll(f *fixture) error {
	report, err := f.Pack(f.t.(*testing.T).Context(), nil)
	if err == nil && len(report.Failed) > 0 {
		return errors.New(report.Failed[0].Reason)
	}
	return err
}

// day has every kind of edit, before a pack and after one.
var day = []action{
	look("base/a.toy.json"),
	saveAs("base/a.png", "PNG blue"),
	look("base/a.toy"),
	saveAs("base/a.toy.json", string(with("name", "torch").JSON())),
	overwrite("base/a.glb", "GLB cone"),
	overwrite("base/a.glb", "GLB ball"),
	func(f *fixture) error { return unlessGone(f.Remove("Sound/Horn.wem")) },
	saveAs("Sound/Horn.wem", "beep"),
	saveAs("new/b.png", "PNG green"),
	overwrite("notes.txt", "to do"),
	func(f *fixture) error { return unlessGone(f.Remove("base/user.toy")) },
	packAll,
	saveAs("base/mask_layers/0.png", "PNG grey"),
	func(f *fixture) error { return unlessGone(f.Remove("base/mask_layers/0.png")) },
	saveAs("Sound/bell.toy", string(fields{"pixels": "tin"}.Resource())),
	saveAs("Sound/bell.glb", "GLB dome"),
	func(f *fixture) error { return unlessGone(f.Rename("Sound", "Audio")) },
	packAll,
}

func (f *fixture) wantEndOfDay() {
	f.t.Helper()
	got := map[string]string{}
	for name, data := range f.game.Files() {
		got[name] = string(data)
	}
	same(f.t, got, map[string]string{
		"base/a.toy":      string(fields{"pixels": "blue", "shape": "ball", "name": "torch"}.Resource()),
		"base/mask.toy":   string(fields{"layer:0": "grey", "layer:deep/1": "black"}.Resource()),
		"base/empty.toy":  "",
		"new/b.toy":       string(fields{"pixels": "green"}.Resource()),
		"Audio/Horn.wem":  "beep",
		"Audio/bell.toy":  string(fields{"pixels": "tin", "shape": "dome"}.Resource()),
		"Audio/bell.info": "a real entry",
	})
	f.wantFile("notes.txt", "to do")
	same(f.t, f.Status().Waiting, []vfs.WaitingEdit{})
}

// finish does an action that was cut short once more, and then the rest.
func (f *fixture) finish(from int) {
	f.t.Helper()
	for i, act := range day[from:] {
		err := act(f)
		if errors.Is(err, vfs.ErrNotEmpty) { // a folder moves file by file, and the user moves the rest
			err = nil
			for _, name := range []string{"Horn.wem", "bell.info", "bell.toy"} {
				if left, _ := f.Peek("Sound/" + name); left.Kind == "raw" {
					err = errors.Join(err, f.Rename("Sound/"+name, "Audio/"+name))
				}
			}
		}
		if err != nil {
			f.t.Fatalf("action %d: %v", from+i, err)
		}
	}
	f.wantEndOfDay()
}

// A killed process leaves the disk as it is, so a copy made before each step stands for a kill there.
func TestKillAtEveryStepLosesNothing(t *testing.T) {
	type remains struct {
		dir, step string
		action    int
	}
	var (
		kills   []remains
		current int
		copying sync.Mutex
	)
	dir, copies := t.TempDir(), t.TempDir()
	onStep(t, func(op, file string) error {
		if op == "create" || !strings.HasPrefix(file, dir) {
			return nil // a temporary file counts for nothing
		}
		copying.Lock()
		defer copying.Unlock()
		r := remains{filepath.Join(copies, strconv.Itoa(len(kills))), op, current}
		kills = append(kills, r)
		return copyRemains(r.dir, dir)
	})
	f := fixtureIn(t, dir, sampleFiles(), vfs.Options{})
	for i, act := range day {
		copying.Lock()
		current = i
		copying.Unlock()
		f.must(act(f))
	}
	f.wantEndOfDay()
	f.must(f.Close())
	f.must(os.RemoveAll(dir))

	for _, r := range kills {
		t.Run(strconv.Itoa(r.action)+" "+r.step, func(t *testing.T) {
			f := &fixture{t: t, options: vfs.Options{Overlay: filepath.Join(r.dir, "overlay")}}
			var err error
			f.game, err = toygame.Open(filepath.Join(r.dir, "mod.toys"))
			f.must(err)
			f.FS, err = vfs.New(f.game, f.options)
			f.must(err)
			defer f.Close()
			f.finish(r.action)
		})
	}
}

// copyRemains passes over the lock, and over versions that nothing needs and that go meanwhile.
func copyRemains(to, from string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.Name() == "overlay.lock" {
			return unlessGone(err)
		} else if d.IsDir() {
			return os.MkdirAll(filepath.Join(to, name), 0o777)
		}
		info, infoErr := d.Info()
		data, err := os.ReadFile(filepath.Join(from, name))
		if err = errors.Join(infoErr, err); err != nil {
			return unlessGone(err)
		}
		name = filepath.Join(to, name)
		return errors.Join(os.WriteFile(name, data, 0o666), os.Chtimes(name, info.ModTime(), info.ModTime()))
	})
}

// The disk fills at one step, and has room again when the user tries the action a second time.
func TestFullDiskAtEveryStepLosesNothing(t *testing.T) {
	var left atomic.Int64
	onStep(t, func(op, file string) error {
		if left.Add(-1) < 0 {
			return noRoom(op, file)
		}
		return nil
	})
	for steps, filled := int64(0), true; filled; steps++ {
		t.Run(strconv.FormatInt(steps, 10), func(t *testing.T) {
			left.Store(math.MaxInt64)
			f := newFixture(t, vfs.Options{})
			left.Store(steps)
			next := 0
			for next < len(day) && left.Load() >= 0 && day[next](f) == nil {
				next++
			}
			filled = left.Swap(math.MaxInt64) < 0
			f.finish(min(next, len(day)-1))
		})
	}
}
