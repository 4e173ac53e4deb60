// Package mount shows a vfs tree as a folder or a drive.
//
// The core in core.go decides what each program sees. Two thin adapters speak
// to the system: go-fuse on Linux, and cgofuse on Windows, on macOS, and on
// Linux with the build tag cgofuse.
//
// The package handles no signals. On Windows, WinFsp itself ends the mount on
// Ctrl-C and when the console closes, so wait for [Mount.Done] as well.
package mount

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"
	"unicode"

	"xfmount/vfs"
)

// WinFspNotice is what WinFsp's licence asks a program to show to its users.
const WinFspNotice = "WinFsp - Windows File System Proxy, Copyright (C) Bill Zissimopoulos\nhttps://github.com/winfsp/winfsp"

const (
	// fileSystemName is the type that the system reports for a mount.
	fileSystemName = "xfmount"
	// saveGrace is how long Unmount lets programs finish the files they are writing.
	saveGrace = 3 * time.Second
)

// Options are the choices of a mount.
type Options struct {
	// Name labels the volume.
	Name string
	// LocalDrive makes a Windows drive letter a local disk. By default it is a
	// network drive, on which more programs can resolve paths and save.
	LocalDrive bool
}

// DriverError says that the system cannot mount, and how to change that.
type DriverError struct {
	// Driver is "FUSE", "WinFsp" or "macFUSE".
	Driver string
	// Cause says what is missing, and Install what to run.
	Cause, Install string
}

func (e *DriverError) Error() string {
	return fmt.Sprintf("mounting needs %s, but %s; to get it: %s", e.Driver, e.Cause, e.Install)
}

// Available returns a [*DriverError] if this system cannot mount.
func Available() error { return findDriver() }

// session is an adapter's connection to the system.
type session struct {
	// detach takes the mount point away, without waiting for the programs that use it.
	detach func() error
	// ended is closed when the system has let go of the mount.
	ended <-chan struct{}
}

// Mount is a mounted tree.
type Mount struct {
	point   string
	core    *core
	session session
	unmount func() error
	finish  func()
	done    chan struct{}
}

// Start mounts tree at point and returns once programs can use it. It makes the
// folder if it must, and clears a mount that a killed process left there.
func Start(tree *vfs.FS, point string, options Options) (*Mount, error) {
	if err := Available(); err != nil {
		return nil, err
	}
	place, tidy, err := preparePoint(point)
	if err != nil {
		return nil, fmt.Errorf("cannot mount at %s: %w", point, err)
	}
	options.Name = volumeName(options.Name)
	m := &Mount{point: place, core: newCore(tree), done: make(chan struct{})}
	if m.session, err = serve(m.core, place, options); err != nil {
		tidy()
		return nil, fmt.Errorf("cannot mount at %s: %w", point, err)
	}
	tree.Watch(func([]vfs.Event) {}) // a tree follows its sources only while it is watched
	m.unmount = sync.OnceValue(m.leave)
	m.finish = sync.OnceFunc(func() {
		m.core.stop()
		tidy()
		close(m.done)
	})
	go func() {
		<-m.session.ended
		m.finish()
	}()
	return m, nil
}

// Point returns the absolute path or the drive letter of the mount.
func (m *Mount) Point() string { return m.point }

// Done is closed when the mount has ended, for whatever reason. By then it has
// closed all its files and makes no more calls to the tree.
func (m *Mount) Done() <-chan struct{} { return m.done }

// Wait returns when the mount has ended.
func (m *Mount) Wait() { <-m.done }

// Unmount ends the mount, even if it returns an error. Files that are being
// written get a few seconds; whoever still uses the mount after that gets
// errors. Every write that succeeded has reached the tree.
func (m *Mount) Unmount() error { return m.unmount() }

func (m *Mount) leave() error {
	defer m.finish()
	m.awaitSaves()
	select {
	case <-m.session.ended:
		return nil
	default:
	}
	if err := m.session.detach(); err != nil {
		return fmt.Errorf("cannot unmount %s: %w", m.point, err)
	}
	return nil
}

func (m *Mount) awaitSaves() {
	deadline := time.Now().Add(saveGrace)
	for {
		names := m.core.handles.names(func(h *handle) bool { return h.saving.Load() })
		if len(names) == 0 {
			return
		}
		if time.Now().After(deadline) {
			slog.Warn("unmounting while a program still writes; what it has written so far is kept", "files", names)
			return
		}
		select {
		case <-m.session.ended:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// volumeName makes name safe as a mount option, a share and a folder's name.
func volumeName(name string) string {
	const maxLabel = 32 // on Windows
	letters := []rune(name)
	letters = letters[:min(len(letters), maxLabel)]
	for i, r := range letters {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '.' {
			letters[i] = '_'
		}
	}
	return cmp.Or(strings.Trim(string(letters), "."), fileSystemName)
}
