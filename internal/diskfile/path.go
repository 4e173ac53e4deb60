package diskfile

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
)

// Resolve returns where a path leads: absolute, and with every link followed.
// The file, and folders above it, need not exist yet.
func Resolve(path string) string {
	const maxLinks = 40
	var missing string
	for links := 0; ; {
		if resolved, err := realPath(path); err == nil {
			return filepath.Join(resolved, missing)
		}
		path = trimSeparators(path)
		dir, name := filepath.Split(path) // Dir would drop "link/..", which the system does not
		if link, err := os.Readlink(path); err == nil && links < maxLinks {
			if links++; filepath.IsAbs(link) {
				dir = ""
			}
			path = dir + link
			continue
		}
		if name == "" || path == "." {
			return filepath.Join(path, missing)
		}
		if path, missing = dir, filepath.Join(name, missing); dir == "" {
			path = "."
		}
	}
}

func trimSeparators(path string) string {
	for len(path) > 1 && os.IsPathSeparator(path[len(path)-1]) {
		path = path[:len(path)-1]
	}
	return path
}

// AppendStamp appends bytes that change whenever the file does, even if its size and time are kept.
func AppendStamp(stamp []byte, info fs.FileInfo) []byte {
	id, changed := history(info)
	for _, n := range [...]int64{info.Size(), info.ModTime().UnixNano(), id, changed} {
		stamp = binary.LittleEndian.AppendUint64(stamp, uint64(n))
	}
	return stamp
}
