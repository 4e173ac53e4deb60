//go:build unix

package mount

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"
)

// readMapped reads size bytes of a file through a shared mapping.
func readMapped(file *os.File, size int) ([]byte, error) {
	view, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	data := bytes.Clone(view)
	return data, unix.Munmap(view)
}
