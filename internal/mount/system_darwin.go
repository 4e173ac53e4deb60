package mount

import (
	"os"

	"golang.org/x/sys/unix"
)

// findDriver looks for the libraries that cgofuse loads.
func findDriver() error {
	for _, library := range []string{"libfuse.2.dylib", "libosxfuse.2.dylib", "libfuse-t.dylib"} {
		if _, err := os.Stat("/usr/local/lib/" + library); err == nil {
			return nil
		}
	}
	return errNoDriver
}

var errNoDriver = &DriverError{"macFUSE", "neither it nor FUSE-T is installed", "brew install --cask macfuse"}

func detach(point string) error { return unix.Unmount(point, unix.MNT_FORCE) }
