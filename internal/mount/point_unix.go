//go:build unix

package mount

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

const errDiskFull = syscall.ENOSPC

// FreePoint returns a place where a volume called name can be mounted.
func FreePoint(name string) (string, error) {
	// Not the home folder: it is searched and backed up.
	parent := os.Getenv("XDG_RUNTIME_DIR")
	if parent == "" {
		parent = os.TempDir()
	}
	base := filepath.Join(parent, fileSystemName+"-"+volumeName(name))
	for n, point := 2, base; ; n++ {
		_, err := os.Lstat(point)
		if errors.Is(err, fs.ErrNotExist) || isStale(err) {
			return point, nil
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) { // another user's mount
			return "", err
		}
		if n > maxMounts {
			return "", fmt.Errorf("no free place to mount in %s; name a mount point", parent)
		}
		point = fmt.Sprintf("%s-%d", base, n)
	}
}

// maxMounts bounds the search for a free place.
const maxMounts = 100

// isStale reports whether err comes from a mount whose server has died.
func isStale(err error) bool {
	return errors.Is(err, syscall.ENOTCONN) || errors.Is(err, syscall.ENXIO)
}

// preparePoint makes point an empty folder. If it had to create it, tidy removes it.
func preparePoint(point string) (place string, tidy func(), err error) {
	if place, err = filepath.Abs(point); err != nil {
		return "", nil, err
	}
	err = checkEmpty(place)
	if isStale(err) {
		slog.Info("clearing the mount that an earlier run left behind", "at", place)
		if err = detach(place); err == nil {
			err = checkEmpty(place)
		}
	}
	tidy = func() {}
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(place, 0o777)
		tidy = func() { _ = syscall.Rmdir(place) } // an empty folder left behind does no harm
	}
	if err == nil {
		place, err = filepath.EvalSymlinks(place)
	}
	return place, tidy, err
}

func checkEmpty(place string) error {
	dir, err := os.OpenFile(place, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if errors.Is(err, syscall.ENOTDIR) {
		return errors.New("it is a file; name an empty folder or a new one")
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	switch _, err := dir.Readdirnames(1); {
	case err == nil:
		return errors.New("the folder is not empty, or is mounted already; name an empty folder or a new one")
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

func diskSpace(dir string) (total, free uint64, err error) {
	var disk unix.Statfs_t
	err = unix.Statfs(dir, &disk)
	return disk.Blocks * uint64(disk.Bsize), disk.Bavail * uint64(disk.Bsize), err
}

// ClearStale frees a mount point whose process was killed, and reports whether it was one.
func ClearStale(point string) (bool, error) {
	if !isStale(checkEmpty(point)) {
		return false, nil
	}
	return true, detach(point)
}
