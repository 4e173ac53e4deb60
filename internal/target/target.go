// Package target replaces the file that edits are packed into: by one writer
// at a time, all at once or not at all, and keeping earlier versions.
package target

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"xfmount/internal/diskfile"
	"xfmount/internal/home"
)

var (
	// ErrBusy means that another process is the target's writer.
	ErrBusy = errors.New("another xfmount is using it")
	// ErrChanged means that the target is no longer the version that the edits were made to.
	ErrChanged = errors.New("another program has changed it since xfmount opened it")
	// ErrLocked means that the new version was written, but could not take the old one's place.
	ErrLocked = errors.New("it cannot be replaced")
)

// BusyError is ErrBusy for one target.
type BusyError struct{ Path string }

func (e *BusyError) Error() string { return e.Path + ": " + ErrBusy.Error() }
func (e *BusyError) Unwrap() error { return ErrBusy }

// Target is the right to write one file. It is not safe for concurrent use.
type Target struct {
	// Path is the file, with links followed.
	Path string
	// Inbox, if not "", is a folder that gets a copy of each new version, for another program to
	// move over the target. If the target is locked, Replace waits for that as long as Patience.
	Inbox    string
	Patience time.Duration
	// Step, if set, is called between the steps of Replace, for tests to stop the process there.
	Step func(name string)

	lock      *flock.Flock
	swap      func(from, to string, old *diskfile.File) error
	backups   backups
	known     fs.FileInfo // the version that is expected on disk, or nil for none
	backedUp  bool
	delivered [][]byte // digests of copies in the inbox that lack nothing the target has
}

// Acquire makes this process the writer of a file, which need not exist, until Release.
func Acquire(path string, h home.Home) (*Target, error) {
	dir := h.Target(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("xfmount cannot keep edits and backups (%w): set %s to a folder that can be written", err, home.Variable)
	}
	backups, err := backupsIn(dir)
	if err != nil {
		return nil, err
	}
	t := &Target{Path: diskfile.Resolve(path), lock: flock.New(filepath.Join(dir, "writer.lock")), swap: swap, backups: backups}
	if locked, err := t.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, &BusyError{t.Path}
	}
	if t.known, err = statIfExists(t.Path); err != nil {
		return nil, errors.Join(err, t.Release())
	}
	diskfile.RemoveTemporaries(filepath.Dir(t.Path), filepath.Base(t.Path))
	diskfile.RemoveTemporaries(string(t.backups), "")
	return t, nil
}

// Release lets another process become the writer.
func (t *Target) Release() error { return t.lock.Close() }

func statIfExists(path string) (fs.FileInfo, error) {
	info, err := diskfile.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a folder or a device, but edits are packed into a file", path)
	}
	return info, err
}

// Check returns ErrChanged if the file is not as Acquire found it or Replace left it.
func (t *Target) Check() error {
	switch now, err := statIfExists(t.Path); {
	case err != nil || t.isKnown(now):
		return err
	case t.isDelivered(now, t.delivered):
		t.known = now
		return nil
	}
	return ErrChanged
}

func (t *Target) isKnown(info fs.FileInfo) bool {
	if info == nil || t.known == nil {
		return info == nil && t.known == nil
	}
	return diskfile.Same(info, t.known)
}

// Outcome tells how a Replace that succeeded went.
type Outcome struct {
	// ByInbox is set if the target was locked, and the new version got there through the inbox.
	ByInbox bool
	// Undelivered is why the inbox has no copy, if it should have.
	Undelivered error
}

// Replace has write fill a new file, and puts that in the target's place.
// The first call keeps the old version as a backup.
//
// old, if not nil, is the old version as it is being read. It stays readable where the system allows.
func (t *Target) Replace(old *diskfile.File, write func(*os.File) error) (Outcome, error) {
	if err := t.Check(); err != nil {
		return Outcome{}, err
	}
	dir, name := filepath.Split(t.Path)
	temporary, err := diskfile.WriteTemporary(dir, name, func(file *os.File) error {
		t.step("created")
		if t.known != nil {
			_ = file.Chmod(t.known.Mode().Perm() | 0o200) // not every file system has modes
		}
		defer t.step("written")
		return write(file)
	})
	if err != nil {
		return Outcome{}, err
	}
	defer os.Remove(temporary)
	t.step("synced")
	if err := t.backUpOnce(); err != nil {
		return Outcome{}, err
	}
	t.step("backed up")
	if err := t.Check(); err != nil {
		return Outcome{}, err
	}
	return t.install(temporary, old)
}

func (t *Target) backUpOnce() error {
	if t.known != nil && !t.backedUp {
		if err := t.backups.add(t.Path, t.known); errors.Is(err, diskfile.ErrChanged) {
			return ErrChanged
		} else if err != nil {
			return fmt.Errorf("the old version cannot be backed up: %w", err)
		}
	}
	t.backedUp = true
	return nil
}

func (t *Target) install(temporary string, old *diskfile.File) (outcome Outcome, err error) {
	if err := t.swap(temporary, t.Path, old); err != nil {
		if t.Inbox == "" {
			return outcome, fmt.Errorf("%w (%w)", ErrLocked, err)
		}
		if inboxErr := t.deliverInstead(temporary); inboxErr != nil {
			return outcome, fmt.Errorf("%w (%w), and %w", ErrLocked, err, inboxErr)
		}
		return Outcome{ByInbox: true}, nil
	}
	t.step("renamed")
	diskfile.SyncFolder(filepath.Dir(t.Path))
	// Only now, since some file systems change a file's identity with its name. If it is gone again, that is known too.
	t.known, _ = diskfile.Stat(t.Path)
	if t.delivered = nil; t.Inbox != "" {
		outcome.Undelivered = t.deliver(t.Path)
	}
	return outcome, nil
}

func (t *Target) step(name string) {
	if t.Step != nil {
		t.Step(name)
	}
}

// swap outwaits the programs that hold a file for a moment on Windows: a virus scanner, or another xfmount reading it.
func swap(from, to string, old *diskfile.File) error {
	const retries, pause = 10, 50 * time.Millisecond
	err := rename(from, to, old)
	for i := 0; err != nil && runtime.GOOS == "windows" && i < retries; i++ {
		time.Sleep(pause)
		err = rename(from, to, old)
	}
	return err
}

// rename first tries the kind that can replace an open file on Windows too.
func rename(from, to string, old *diskfile.File) error {
	if old == nil {
		return os.Rename(from, to)
	}
	if root, err := os.OpenRoot(filepath.Dir(to)); err == nil {
		defer root.Close()
		if old.Pin() == nil && root.Rename(filepath.Base(from), filepath.Base(to)) == nil {
			return nil
		}
	}
	return old.Closed(func() error { return os.Rename(from, to) })
}
