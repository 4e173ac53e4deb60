package mount

import (
	"errors"
	"time"

	"github.com/winfsp/cgofuse/fuse"
)

func noLibrary() error { return errNoDriver }

// stopHost waits for WinFsp to end, since it frees the mount point only then.
func stopHost(host *fuse.FileSystemHost, _ string, ended <-chan struct{}) error {
	host.Unmount()
	select {
	case <-ended:
		return nil
	case <-time.After(saveGrace):
		return errors.New("WinFsp does not let go of it; it will when xfmount exits")
	}
}
