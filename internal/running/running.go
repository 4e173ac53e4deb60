// Package running lets one xfmount find another that is mounted, and ask it to end.
//
// Each mount has a folder with a lock that it holds while it lives. Requests and
// answers are files there, which works the same on every system.
package running

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"xfmount/internal/diskfile"
)

const (
	lockFile    = "lock"
	infoFile    = "mount.json"
	stopFile    = "stop"
	outcomeFile = "outcome.json"

	pollInterval = 50 * time.Millisecond
	// lockPatience outlasts another process's look at whether the lock is held.
	lockPatience = 250 * time.Millisecond
)

// ErrNotMounted says that no living mount is at a place.
var ErrNotMounted = errors.New("no xfmount is mounted there")

// Info describes a mount.
type Info struct {
	Point  string `json:"point"`
	Target string `json:"target"`
}

// Outcome is how a mount ended.
type Outcome struct {
	ExitStatus int `json:"exitStatus"`
	// Output is what it printed as its result, and Failure why it failed.
	Output  string `json:"output"`
	Failure string `json:"failure"`
}

// Registry is the folder that holds the mounts' folders.
type Registry string

// Mount is this process's entry in a Registry.
type Mount struct {
	dir  string
	lock *flock.Flock
}

// canonical spells a mount point in one way, without touching it: it may be dead or busy.
func canonical(point string) string {
	if volume := filepath.VolumeName(point); volume != "" && strings.Trim(point[len(volume):], `\/`) == "" {
		return strings.ToUpper(volume)
	}
	if abs, err := filepath.Abs(point); err == nil {
		point = abs
	}
	if target, err := os.Readlink(point); err == nil && filepath.Separator == '/' {
		if point = filepath.Join(filepath.Dir(point), target); filepath.IsAbs(target) {
			point = filepath.Clean(target)
		}
	}
	if parent, err := filepath.EvalSymlinks(filepath.Dir(point)); err == nil {
		point = filepath.Join(parent, filepath.Base(point))
	}
	if filepath.Separator == '\\' {
		return strings.ToUpper(point)
	}
	return point
}

func (r Registry) dir(point string) string {
	sum := sha256.Sum256([]byte(canonical(point)))
	return filepath.Join(string(r), fmt.Sprintf("%x", sum[:8]))
}

// Register claims a mount point for this process.
func (r Registry) Register(info Info) (*Mount, error) {
	m := &Mount{dir: r.dir(info.Point)}
	if err := os.MkdirAll(m.dir, 0o777); err != nil {
		return nil, err
	}
	m.lock = flock.New(filepath.Join(m.dir, lockFile))
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if _, err := m.lock.TryLockContext(ctx, pollInterval); ctx.Err() != nil {
		return nil, fmt.Errorf("another xfmount is at %s: end it with `xfmount unmount`, or choose another place", info.Point)
	} else if err != nil {
		return nil, err
	}
	info.Point = canonical(info.Point)
	err := errors.Join(remove(m.dir, stopFile), remove(m.dir, outcomeFile), writeJSON(m.dir, infoFile, info))
	if err != nil {
		return nil, errors.Join(err, m.lock.Close())
	}
	return m, nil
}

// AwaitStop returns when another process asks the mount to end, or when ctx ends.
func (m *Mount) AwaitStop(ctx context.Context) {
	for tick := time.Tick(pollInterval); !m.stopRequested(); {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

func (m *Mount) stopRequested() bool {
	_, err := os.Stat(filepath.Join(m.dir, stopFile))
	return err == nil
}

// End gives the outcome to whoever waits for it, and gives up the mount point.
func (m *Mount) End(outcome Outcome) error {
	if m.stopRequested() {
		return errors.Join(writeJSON(m.dir, outcomeFile, outcome), m.lock.Close())
	}
	err := m.lock.Close()
	_ = os.RemoveAll(m.dir) // only tidiness
	return err
}

// Stop asks the mount at point to end, and waits until it has.
func (r Registry) Stop(ctx context.Context, point string) (outcome Outcome, _ error) {
	dir := r.dir(point)
	if !isAlive(dir) {
		return outcome, ErrNotMounted
	}
	if err := os.WriteFile(filepath.Join(dir, stopFile), nil, 0o666); err != nil {
		return outcome, err
	}
	for tick := time.Tick(pollInterval / 5); isAlive(dir); {
		select {
		case <-tick:
		case <-ctx.Done():
			return outcome, ctx.Err()
		}
	}
	if err := readJSON(dir, outcomeFile, &outcome); err != nil {
		return outcome, errors.New("the mount ended without saying how; `xfmount status` shows any edits that still wait")
	}
	_ = os.RemoveAll(dir) // only tidiness
	return outcome, nil
}

// Find returns the living mount that has a name for its place or for its target.
func (r Registry) Find(name string) (Info, bool) {
	for _, m := range r.All() {
		if m.Point == canonical(name) || m.Target != "" && diskfile.Resolve(m.Target) == diskfile.Resolve(name) {
			return m, true
		}
	}
	return Info{}, false
}

// All describes the living mounts.
func (r Registry) All() (mounts []Info) {
	entries, _ := os.ReadDir(string(r)) // no folder, no mounts
	for _, e := range entries {
		var info Info
		if dir := filepath.Join(string(r), e.Name()); isAlive(dir) && readJSON(dir, infoFile, &info) == nil {
			mounts = append(mounts, info)
		}
	}
	return mounts
}

func isAlive(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close() // nothing was written
	return err == nil && !free
}

func remove(dir, name string) error {
	if err := os.Remove(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func writeJSON[T Info | Outcome](dir, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), data, 0o666)
}

func readJSON[T Info | Outcome](dir, name string, value *T) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
