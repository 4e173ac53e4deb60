//go:build cgofuse

package mount

import "github.com/winfsp/cgofuse/fuse"

func noLibrary() error {
	return &DriverError{"FUSE", "this build needs libfuse.so.2, which is not installed", installCommand("libfuse2")}
}

func stopHost(_ *fuse.FileSystemHost, point string, _ <-chan struct{}) error { return detach(point) }
