//go:build cgo

package mount

import "github.com/winfsp/cgofuse/fuse"

func noLibrary() error { return errNoDriver }

func stopHost(_ *fuse.FileSystemHost, point string, _ <-chan struct{}) error { return detach(point) }
