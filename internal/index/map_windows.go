package index

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapFile(file *os.File, size int) (data []byte, unmap func(), err error) {
	mapping, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, nil, err
	}
	defer windows.CloseHandle(mapping) //nolint:errcheck // the view keeps the mapping alive either way
	address, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return nil, nil, err
	}
	start := *(**byte)(unsafe.Pointer(&address)) // the memory is not Go's, so it cannot move
	return unsafe.Slice(start, size), func() { _ = windows.UnmapViewOfFile(address) }, nil
}
