//go:build windows || (darwin && cgo) || (linux && cgofuse)

package mount

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"time"

	"github.com/winfsp/cgofuse/fuse"
)

const startLimit = 30 * time.Second

func serve(c *core, point string, options Options) (session, error) {
	adapter := newCgoFuse(c, runtime.GOOS == "windows")
	host := fuse.NewFileSystemHost(adapter)
	host.SetCapCaseInsensitive(true)
	host.SetCapReaddirPlus(adapter.windows)
	host.SetCapDeleteAccess(true)
	host.SetCapOpenTrunc(true)
	started := make(chan struct{})
	adapter.started = func() {
		ignoreSignals(host)
		close(started)
	}

	ended := make(chan struct{})
	failure := errors.New("the driver refused")
	go func() {
		defer close(ended)
		defer func() {
			if recover() != nil { // cgofuse panics when it cannot load the driver's library
				failure = noLibrary()
			}
		}()
		host.Mount(point, []string{"-o", strings.Join(mountOptions(runtime.GOOS, point, options, c.readOnly()), ",")})
	}()
	select {
	case <-started:
	case <-ended:
		return session{}, failure
	}
	s := session{ended: ended, detach: func() error { return stopHost(host, point, ended) }}
	if err := awaitUsable(point, ended); err != nil {
		return session{}, errors.Join(err, s.detach())
	}
	if adapter.windows {
		changes := newNotifier(adapter)
		c.tree.Watch(changes.add)
		go changes.deliver(host.Notify, ended)
	}
	return s, nil
}

// ignoreSignals undoes cgofuse's subscription to SIGINT and SIGTERM, on which it
// would unmount at once, under the programs that are saving. It has no switch for that.
func ignoreSignals(host *fuse.FileSystemHost) {
	field := reflect.ValueOf(host).Elem().FieldByName("sigc")
	signal.Stop(*(*chan os.Signal)(field.Addr().UnsafePointer()))
}

// awaitUsable waits for the first answer through the mount, which comes some time after Init.
func awaitUsable(point string, ended <-chan struct{}) error {
	for deadline := time.Now().Add(startLimit); ; {
		_, err := os.Stat(filepath.Join(point+"/", ".xfmount"))
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the mount does not answer: %w", err)
		}
		select {
		case <-ended:
			return errors.New("the driver refused")
		case <-time.After(time.Millisecond):
		}
	}
}

func mountOptions(system, point string, options Options, readOnly bool) []string {
	if system == "windows" {
		list := []string{
			"uid=-1", "gid=-1", "FileSystemName=" + fileSystemName, "volname=" + options.Name,
			// Only -1 turns the data cache on. Listings hold estimates, and must not inherit it.
			"FileInfoTimeout=-1", "DirInfoTimeout=1000", "VolumeInfoTimeout=1000",
			// Each decode holds a thread.
			"ThreadCount=64",
		}
		if isDriveLetter(point) && !options.LocalDrive {
			list = append(list, fmt.Sprintf("VolumePrefix=/%s/%s-%c", fileSystemName, options.Name, point[0]))
		}
		return list
	}
	list := []string{"fsname=" + options.Name, fmt.Sprint("uid=", os.Getuid()), fmt.Sprint("gid=", os.Getgid())}
	if readOnly {
		list = append(list, "ro")
	}
	if system == "darwin" {
		return append(list, "volname="+options.Name, "noappledouble", "noapplexattr")
	}
	// Timeouts are per mount, and no estimate may be cached.
	return append(list, "subtype="+fileSystemName, "attr_timeout=0", "entry_timeout=3600", "big_writes", "use_ino")
}

func isDriveLetter(point string) bool {
	return len(point) == 2 && point[1] == ':' && 'A' <= point[0] && point[0] <= 'Z'
}
