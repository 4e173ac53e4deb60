package mount

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"runtime/debug"
	"syscall"

	"xfmount/vfs"
)

// errnos gives the code that programs get for an error. The first match counts:
// the system's ENOTEMPTY, for one, also matches fs.ErrExist.
var errnos = []struct {
	err   error
	errno syscall.Errno
}{
	{vfs.ErrReadOnly, syscall.EROFS},
	{vfs.ErrIsDir, syscall.EISDIR},
	{vfs.ErrNotDir, syscall.ENOTDIR},
	{vfs.ErrNotEmpty, syscall.ENOTEMPTY},
	{syscall.ENOTEMPTY, syscall.ENOTEMPTY},
	{syscall.EROFS, syscall.EROFS},
	{syscall.ENAMETOOLONG, syscall.ENAMETOOLONG},
	{syscall.ESTALE, syscall.ESTALE},
	{syscall.EDQUOT, syscall.ENOSPC},
	{syscall.EFBIG, syscall.EFBIG},
	{errDiskFull, syscall.ENOSPC},
	{fs.ErrClosed, syscall.EBADF},
	{fs.ErrNotExist, syscall.ENOENT},
	{fs.ErrExist, syscall.EEXIST},
	{fs.ErrPermission, syscall.EACCES},
	{fs.ErrInvalid, syscall.EINVAL},
}

// errnoOf returns 0 for nil, and EIO for what has no code, such as a failed conversion.
func errnoOf(err error) syscall.Errno {
	if err == nil {
		return 0
	}
	for _, known := range errnos {
		if errors.Is(err, known.err) {
			return known.errno
		}
	}
	slog.Debug("a program got an I/O error", "cause", err)
	return syscall.EIO
}

// logPanic records a panic in a callback, which then fails with EIO.
func logPanic(cause any) {
	slog.Error("a file operation failed on a bug in xfmount; please report it",
		"cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
}
