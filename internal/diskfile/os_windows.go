package diskfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// open lets others still write, rename and delete the file, which os.Open forbids.
func open(path string, access uint32) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(extended(path))
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, access, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

func openShared(path string) (*os.File, error) { return open(path, windows.GENERIC_READ) }

// realPath asks the system, because filepath.EvalSymlinks does not follow junctions or substituted drives.
func realPath(path string) (string, error) {
	file, err := open(path, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	name := make([]uint16, windows.MAX_LONG_PATH)
	n, err := windows.GetFinalPathNameByHandle(windows.Handle(file.Fd()), &name[0], uint32(len(name)), 0)
	if err != nil || int(n) >= len(name) { // some virtual drives cannot tell
		return filepath.Abs(path)
	}
	final := windows.UTF16ToString(name[:n])
	if share, ok := strings.CutPrefix(final, `\\?\UNC`); ok {
		return `\` + share, nil
	}
	return strings.TrimPrefix(final, `\\?\`), nil
}

// Links returns how many names a file has, or 0 if that cannot be told.
func Links(path string) int {
	file, err := open(path, 0)
	if err != nil {
		return 0
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) != nil {
		return 0
	}
	return int(info.NumberOfLinks)
}

func history(info fs.FileInfo) (id, changed int64) {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		changed = data.CreationTime.Nanoseconds()
	}
	return 0, changed
}

// extended spells a path so that it may be longer than MAX_PATH.
func extended(path string) string {
	full, err := filepath.Abs(path)
	switch {
	case err != nil || len(full) < windows.MAX_PATH || strings.HasPrefix(full, `\\?\`):
		return path
	case strings.HasPrefix(full, `\\`):
		return `\\?\UNC` + full[1:]
	}
	return `\\?\` + full
}
