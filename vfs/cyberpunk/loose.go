package cyberpunk

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"xfmount/archive"
	"xfmount/internal/cr2w"
	"xfmount/internal/diskfile"
	"xfmount/internal/filetype"
	"xfmount/internal/index"
	"xfmount/names"
	"xfmount/vfs"
)

// loose is a folder of extracted resources, in which each lies under its depot path.
type loose []looseFile

type looseFile struct {
	name string // with forward slashes
	info fs.FileInfo
	file *diskfile.File
}

// walkLoose finds the files that could be resources by their names, without reading any.
func walkLoose(dir string) (files loose, stamp index.Key) {
	digest := sha256.New()
	digest.Write([]byte(dir))
	// What cannot be read is not there, as in a folder of archives.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && (filetype.FormatOf(name) != filetype.UnknownFormat || isUnnamedBlob(name)):
			place := filepath.Join(dir, filepath.FromSlash(name))
			if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() {
				files = append(files, looseFile{name, info, diskfile.New(place, info)})
				digest.Write(diskfile.AppendStamp([]byte(name), info))
			}
		}
		return nil
	})
	return files, index.Key(digest.Sum(nil))
}

func isUnnamedBlob(name string) bool {
	_, unnamed := names.ParseUnnamed(name)
	return unnamed && strings.EqualFold(path.Ext(name), ".bin")
}

func (l loose) entries() (entries []archive.Entry, _ error) {
	seen := map[uint64]bool{}
	for i, f := range l {
		if hash := names.Resolve(f.name); !seen[hash] && !f.isText() {
			seen[hash] = true
			entries = append(entries, archive.Entry{Hash: hash, Size: f.info.Size(), Time: archive.NewFileTime(f.info.ModTime()), Number: uint32(i)})
		}
	}
	return entries, nil
}

// isText tells exported JSON and ordinary tables from the resources that have the same extensions.
func (f looseFile) isText() bool {
	if extension := strings.ToLower(path.Ext(f.name)); extension != ".json" && extension != ".csv" {
		return false
	}
	isResource, _ := cr2w.HasMagic(f.file)
	return !isResource
}

func (l loose) paths() (paths []string, _ error) {
	for _, f := range l {
		paths = append(paths, f.name)
	}
	return paths, nil
}

func (l loose) open(e archive.Entry) (vfs.Content, error) {
	if int(e.Number) >= len(l) {
		return nil, fs.ErrNotExist
	}
	return unbuffered{l[e.Number].file}, nil
}

// unbuffered is content that holds no memory.
type unbuffered struct{ vfs.Content }

func (unbuffered) Memory() int64 { return 0 }
