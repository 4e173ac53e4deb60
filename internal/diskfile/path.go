package diskfile

import (
	"encoding/binary"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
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

// Ancestors yields a path and each folder above it.
func Ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		dir := path
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}

// Within reports whether a path is, or lies inside, one of some files or folders.
// It compares identities, since hard links, bind mounts and letter case give one file several paths.
func Within(path string, places ...string) bool {
	var above []fs.FileInfo
	for dir := range Ancestors(path) {
		if info, err := os.Stat(dir); err == nil {
			above = append(above, info)
		}
	}
	return slices.ContainsFunc(places, func(place string) bool {
		info, err := os.Stat(place)
		return err == nil && slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(info, dir) })
	})
}

// AppendStamp appends bytes that change whenever the file does, even if its size and time are kept.
func AppendStamp(stamp []byte, info fs.FileInfo) []byte {
	id, changed := history(info)
	for _, n := range [...]int64{info.Size(), info.ModTime().UnixNano(), id, changed} {
		stamp = binary.LittleEndian.AppendUint64(stamp, uint64(n))
	}
	return stamp
}
