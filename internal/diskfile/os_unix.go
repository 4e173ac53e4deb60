//go:build unix

package diskfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

func openShared(path string) (*os.File, error) { return os.Open(path) }

func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = dir + "/" + path
	}
	return filepath.EvalSymlinks(path)
}

// Links returns how many names a file has, or 0 if that cannot be told.
func Links(path string) int {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return 0
	}
	return int(stat.Nlink)
}

func history(info fs.FileInfo) (id, changed int64) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0, 0
	}
	return int64(stat.Ino), changeTime(stat)
}
