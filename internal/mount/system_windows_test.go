package mount

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// readMapped reads size bytes of a file through a mapping.
func readMapped(file *os.File, size int) ([]byte, error) {
	mapping, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer windows.Close(mapping)
	view, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	err = windows.ReadProcessMemory(windows.CurrentProcess(), view, &data[0], uintptr(size), nil)
	return data, errors.Join(err, windows.UnmapViewOfFile(view))
}
