package overlay

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
)

func (s *Store) tempName() string { return s.path(tmpDir, rand.Text()) }

// writeTemp stores content under a new name in tmp, and leaves nothing behind if it fails.
func (s *Store) writeTemp(content io.Reader) (name string, size int64, err error) {
	name = s.tempName()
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
	return os.Rename(tmp, name)
}
