package diskfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// temporaryMark is in the name of a file being written. Neither the game nor a mod manager loads such a file.
const temporaryMark = ".xfmount-"

// WriteFile makes path hold data, whole or not at all, and makes the folders above it.
func WriteFile(path string, data []byte) error {
	dir, name := filepath.Dir(path), filepath.Base(path)
	temporary, err := WriteTemporary(dir, name, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	return os.Rename(temporary, path)
}

// WriteTemporary returns the path of a new file in dir that write has filled, and that is safely on the disk.
// Its name starts with the given one.
func WriteTemporary(dir, name string, write func(*os.File) error) (string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name+temporaryMark+rand.Text()[:8]+".tmp")
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // it only wastes space
		return "", err
	}
	return path, nil
}

// RemoveTemporaries clears away what a process has left that was killed in WriteTemporary.
func RemoveTemporaries(dir, name string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), name+temporaryMark) && strings.HasSuffix(file.Name(), ".tmp") {
			_ = os.Remove(filepath.Join(dir, file.Name())) // it only wastes space
		}
	}
}

// SyncFolder makes new names last through a power cut, on the systems that need and allow it.
func SyncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}
