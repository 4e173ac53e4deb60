package mount

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

const errDiskFull = windows.ERROR_DISK_FULL

// FreePoint returns a place where a volume can be mounted: the last free drive letter.
func FreePoint(string) (string, error) {
	for letter := byte('Z'); letter >= 'D'; letter-- {
		if !driveInUse(letter) {
			return string(letter) + ":", nil
		}
	}
	return "", errors.New("no drive letter is free; name a new folder as the mount point")
}

func driveInUse(letter byte) bool {
	drives, err := windows.GetLogicalDrives()
	return err == nil && drives&(1<<(letter-'A')) != 0
}

// preparePoint returns a free drive letter, or a path where nothing is: WinFsp
// makes the folder itself. If an empty one was there, tidy puts it back.
func preparePoint(point string) (place string, tidy func(), err error) {
	tidy = func() {}
	if letter := strings.ToUpper(strings.TrimRight(point, `\/`)); isDriveLetter(letter) {
		if driveInUse(letter[0]) {
			return "", nil, errors.New("that drive letter is in use; choose another, or * for any free one")
		}
		if windows.GetCurrentProcessToken().IsElevated() {
			slog.Warn("Explorer does not show a drive that an administrator's prompt has mounted; use an ordinary prompt")
		}
		return letter, tidy, nil
	}
	if place, err = filepath.Abs(point); err != nil {
		return "", nil, err
	}
	info, err := os.Lstat(place)
	if errors.Is(err, fs.ErrNotExist) {
		return place, tidy, os.MkdirAll(filepath.Dir(place), 0o777)
	}
	// IsDir is false for a junction, such as another mount, which Rmdir would remove.
	if err != nil || !info.IsDir() || syscall.Rmdir(place) != nil {
		return "", nil, errors.New("something is there already; name a drive letter or a new folder")
	}
	return place, func() { _ = os.Mkdir(place, 0o777) }, nil
}

func diskSpace(dir string) (total, free uint64, err error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, &total, nil)
	}
	return total, free, err
}

// ClearStale has nothing to do: WinFsp frees the mount point of a process that dies.
func ClearStale(string) (bool, error) { return false, nil }
