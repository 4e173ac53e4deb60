// Package overlay keeps edits on disk until they are packed.
//
// An overlay is a folder:
//
//	overlay.json   the format's version and the target
//	files/         every file that the user wrote, under its path in the tree
//	records/       per resource, what its files cannot tell: deletions and imports
//	versions/      the bytes that records refer to, named by their SHA-256
//	kept/          files that lost to a later edit; never removed
//	tmp/           files that have no name yet, or none any more
//
// Every step either writes in place, as the user asked, or is one rename,
// so a process may be killed anywhere.
package overlay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"weak"

	"github.com/gofrs/flock"

	"xfmount/internal/fault"
)

const (
	formatVersion = 1

	markerName  = "overlay.json"
	lockName    = "overlay.lock"
	filesDir    = "files"
	recordsDir  = "records"
	versionsDir = "versions"
	keptDir     = "kept"
	tmpDir      = "tmp"
)

// Store is an open overlay. The caller serialises the methods that read or change
// the tree of files; the others, and those of Node and Blob, are safe for concurrent use.
type Store struct {
	dir   string
	lock  *flock.Flock
	nodes map[string]*Node // by Key

	syncing sync.Mutex

	mu       sync.Mutex
	closed   bool
	blobs    map[string]weak.Pointer[Blob]
	recorded map[string]Record // what is on disk, by Key
	unsynced map[string]bool   // the files of records and of their versions
}

type marker struct {
	Format int    `json:"format"`
	Target string `json:"target"`
}

// Key folds a path, since the tree ignores letter case.
func Key(path string) string { return strings.ToLower(path) }

// Open opens or creates the overlay that holds edits for target, and locks it.
func Open(dir, target string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if err := refuseForeignFolder(dir); err != nil {
		return nil, err
	}
	s := &Store{
		dir:      dir,
		lock:     flock.New(filepath.Join(dir, lockName)),
		nodes:    map[string]*Node{".": {path: ".", children: map[string]*Node{}}},
		blobs:    map[string]weak.Pointer[Blob]{},
		recorded: map[string]Record{},
		unsynced: map[string]bool{filepath.Join(dir, markerName): true},
	}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another xfmount is editing %s (its edits are in %s): unmount that one first, or use --read-only", target, dir)
	}
	if err := s.load(target); err != nil {
		return nil, errors.Join(fmt.Errorf("overlay %s: %w", dir, err), s.lock.Close())
	}
	return s, nil
}

// refuseForeignFolder protects a folder of the user's own files from being tidied up.
func refuseForeignFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	foreign := false
	for _, e := range entries {
		if e.Name() == markerName {
			return nil
		}
		foreign = foreign || e.Name() != lockName
	}
	if foreign {
		return fmt.Errorf("%s holds other files: give --overlay an empty or new folder", dir)
	}
	return nil
}

func (s *Store) load(target string) error {
	old, err := s.readMarker()
	if err != nil {
		return err
	}
	if old.Format == 0 {
		if err := os.WriteFile(s.path(markerName), markerFor(target), 0o666); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(s.path(tmpDir)); err != nil {
		return err
	}
	for _, sub := range []string{filesDir, recordsDir, versionsDir, tmpDir} {
		if err := os.MkdirAll(s.path(sub), 0o777); err != nil {
			return err
		}
	}
	if err := errors.Join(s.loadNodes(), s.loadRecords()); err != nil {
		return err
	}
	if old.Format == 0 || old.Target == target {
		return nil
	}
	// A target that is gone was moved or renamed, and its edits may follow it.
	if _, err := os.Stat(old.Target); err == nil && (len(s.nodes) > 1 || len(s.recorded) > 0) {
		return fmt.Errorf("it holds edits for %s, not for %s: commit or discard those, or choose another --overlay", old.Target, target)
	}
	return s.replaceFile(s.path(markerName), markerFor(target))
}

// readMarker returns the zero marker for an overlay that was never finished.
func (s *Store) readMarker() (m marker, err error) {
	data, err := os.ReadFile(s.path(markerName))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return m, nil
	} else if err != nil {
		return m, err
	}
	switch err := json.Unmarshal(data, &m); {
	case m.Format > formatVersion: // its other fields may have other types
		return m, fault.Unsupportedf("a newer xfmount wrote it (format %d): use that version", m.Format)
	case err != nil:
		return m, fault.Malformedf("%s is damaged (%w); your files are in its folder %q", markerName, err, filesDir)
	}
	return m, nil
}

func markerFor(target string) []byte {
	data, _ := json.Marshal(marker{formatVersion, target}) // a struct of plain fields cannot fail
	return append(data, '\n')
}

// Dir returns the overlay's folder.
func (s *Store) Dir() string { return s.dir }

// Close removes the versions that no record needs, and unlocks the overlay.
func (s *Store) Close() error {
	for _, n := range s.nodes {
		n.mu.Lock()
		n.closeFile()
		n.mu.Unlock()
	}
	return errors.Join(s.sweepBlobs(), s.lock.Close())
}

// Keep sets a copy of a file aside for good, and returns where it is.
func (s *Store) Keep(path string, content io.Reader) (string, error) {
	tmp, _, err := s.writeTemp(content)
	if err != nil {
		return "", err
	}
	wanted := s.path(keptDir, diskPath(path))
	// The original is about to go, and may have been synced.
	if err := errors.Join(syncFile(tmp), os.MkdirAll(filepath.Dir(wanted), 0o777)); err != nil {
		return "", errors.Join(err, os.Remove(tmp))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	name, ext := wanted, filepath.Ext(wanted)
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(wanted, ext), n, ext)
	}
	return name, rename(tmp, name)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func (s *Store) path(parts ...string) string {
	return filepath.Join(s.dir, filepath.Join(parts...))
}
