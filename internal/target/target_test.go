package target

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"xfmount/internal/diskfile"
	"xfmount/internal/fault"
	"xfmount/internal/home"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type place struct {
	*testing.T
	path string
	home home.Home
}

func newPlace(t *testing.T) place {
	p := place{t, filepath.Join(t.TempDir(), "mod.archive"), home.Home{Config: t.TempDir()}}
	check(t, os.WriteFile(p.path, []byte("first"), 0o644))
	return p
}

func (p place) acquire() *Target {
	p.Helper()
	target, err := Acquire(p.path, p.home)
	check(p.T, err)
	p.Cleanup(func() { check(p.T, target.Release()) })
	return target
}

func replace(target *Target, content string) (Outcome, error) {
	return target.Replace(nil, func(file *os.File) error {
		_, err := file.WriteString(content)
		return err
	})
}

func (p place) replace(target *Target, content string) {
	p.Helper()
	_, err := replace(target, content)
	check(p.T, err)
}

// want also insists that nothing lies beside the target.
func (p place) want(content string) {
	p.Helper()
	data, _ := os.ReadFile(p.path)
	if files, _ := os.ReadDir(filepath.Dir(p.path)); string(data) != content || len(files) != 1 {
		p.Errorf("the target holds %q, want %q; its folder holds %v", data, content, files)
	}
}

func (p place) backups() (contents []string) {
	backups, err := Backups(p.path, p.home)
	check(p.T, err)
	for _, backup := range backups {
		data, err := os.ReadFile(backup.File)
		check(p.T, err)
		contents = append(contents, fmt.Sprint(backup.Number, " ", string(data)))
	}
	return contents
}

func TestOneWriterAtATime(t *testing.T) {
	p := newPlace(t)
	first := p.acquire()
	if _, err := Acquire(p.path, p.home); !errors.Is(err, ErrBusy) {
		t.Errorf("a second writer: %v", err)
	}
	check(t, first.Release())
	p.acquire()
}

func TestFirstVersionAndTheLastFewAreKept(t *testing.T) {
	p := newPlace(t)
	for mount := range 8 {
		target := p.acquire()
		p.replace(target, "in between")
		p.replace(target, fmt.Sprint("after ", mount))
		check(t, target.Release())
	}
	want := []string{"1 first", "4 after 2", "5 after 3", "6 after 4", "7 after 5", "8 after 6"}
	if got := p.backups(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	backups, _ := Backups(p.path, p.home)
	check(t, p.acquire().Restore(backups[1])) // the one that restoring pushes out
	if p.want("after 2"); !slices.Contains(p.backups(), "9 after 7") {
		t.Errorf("restoring cannot be undone: %q", p.backups())
	}
}

func TestBackupsOfANewerFormatAreRefusedAndLeft(t *testing.T) {
	p := newPlace(t)
	newer := filepath.Join(p.home.Target(p.path), "backups-v2", "pack")
	check(t, diskfile.WriteFile(newer, nil))
	_, listErr := Backups(p.path, p.home)
	_, writeErr := Acquire(p.path, p.home)
	for _, err := range []error{listErr, writeErr} {
		if !errors.Is(err, fault.Unsupported) || !strings.Contains(err.Error(), "a newer xfmount") {
			t.Errorf("got %v", err)
		}
	}
	_, err := os.Stat(newer)
	check(t, err)
}

func TestChangeByAnotherProgramIsNotOverwritten(t *testing.T) {
	for _, step := range []string{"created", "synced", "backed up"} {
		p := newPlace(t)
		target := p.acquire()
		target.Step = func(name string) {
			if name == step {
				check(t, os.WriteFile(p.path, []byte("from a mod manager"), 0o644))
			}
		}
		if _, err := replace(target, "new"); !errors.Is(err, ErrChanged) {
			t.Errorf("changed when %s: %v", step, err)
		}
		p.want("from a mod manager")
	}
}

func TestFailureLeavesTheOldVersion(t *testing.T) {
	p := newPlace(t)
	target := p.acquire()
	if _, err := target.Replace(nil, func(*os.File) error { return fs.ErrInvalid }); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("a failed write: %v", err)
	}
	check(t, os.WriteFile(string(target.backups), nil, 0o644))
	if _, err := replace(target, "new"); err == nil {
		t.Error("it was replaced without a backup")
	}
	check(t, os.Remove(string(target.backups)))
	target.swap = locked
	if _, err := replace(target, "new"); !errors.Is(err, ErrLocked) {
		t.Errorf("locked: %v", err)
	}
	p.want("first")
	target.swap = swap
	p.replace(target, "new")
	p.want("new")
}

func locked(string, string, *diskfile.File) error { return fs.ErrPermission }

func TestDeliveredCopyIsNoChange(t *testing.T) {
	p := newPlace(t)
	target := p.acquire()
	target.Inbox = filepath.Join(t.TempDir(), "hot")
	pickUp := func() error { return os.Rename(filepath.Join(target.Inbox, "mod.archive"), p.path) }
	p.replace(target, "second")
	check(t, pickUp())
	p.replace(target, "third")

	target.swap = locked
	if _, err := replace(target, "fourth"); !errors.Is(err, ErrLocked) {
		t.Errorf("locked, and nothing picks the copy up: %v", err)
	}
	p.want("third")
	check(t, pickUp())

	target.Patience = time.Minute
	go func() {
		for pickUp() != nil && t.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	if outcome, err := replace(target, "fifth"); err != nil || !outcome.ByInbox {
		t.Errorf("locked, and the copy is picked up: %+v, %v", outcome, err)
	}
	p.want("fifth")
	check(t, target.Check())
}
