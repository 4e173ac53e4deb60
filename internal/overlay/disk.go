package overlay

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"xfmount/internal/diskfile"
)

// Step is nil outside tests. It is called before each change on disk, to stop the process
// there or to make the change fail.
var Step func(op, file string) error

func step(op, file string) error {
	if Step == nil {
		return nil
	}
	return Step(op, file)
}

func rename(from, to string) error {
	if err := step("rename", to); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func remove(file string) error {
	if err := step("remove", file); err != nil {
		return err
	}
	return os.Remove(file)
}

func (s *Store) tempName() string { return s.path(tmpDir, rand.Text()) }

// writeTemp stores content under a new name in tmp, and leaves nothing behind if it fails.
func (s *Store) writeTemp(content io.Reader) (name string, size int64, err error) {
	name = s.tempName()
	if err := step("create", name); err != nil {
		return "", 0, err
	}
	file, err := os.Create(name)
	if err != nil {
		return "", 0, err
	}
	size, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name) // the next Open clears tmp in any case
		return "", 0, err
	}
	return name, size, nil
}

// replaceFile makes name hold data, whole or not at all.
func (s *Store) replaceFile(name string, data []byte) error {
	tmp, _, err := s.writeTemp(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return rename(tmp, name)
}

// Sync makes a file last through a power cut, and with it every record saved so far.
func (s *Store) Sync(n *Node) error {
	if err := n.use((*os.File).Sync); err != nil {
		return err
	}
	s.syncing.Lock()
	defer s.syncing.Unlock()
	s.mu.Lock()
	files := s.unsynced
	s.unsynced = map[string]bool{}
	s.mu.Unlock()
	for file := range files {
		if err := syncFile(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			s.mu.Lock()
			defer s.mu.Unlock()
			maps.Copy(s.unsynced, files)
			return err
		}
	}
	if len(files) > 0 {
		diskfile.SyncFolder(s.path(versionsDir))
		diskfile.SyncFolder(s.path(recordsDir))
	}
	s.syncFoldersAbove(n.DiskPath())
	return nil
}

func syncFile(name string) error {
	if err := step("sync", name); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_RDWR, 0) // Windows syncs only what is open for writing
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (s *Store) syncFoldersAbove(file string) {
	for len(file) > len(s.dir) {
		file = filepath.Dir(file)
		diskfile.SyncFolder(file)
	}
}
