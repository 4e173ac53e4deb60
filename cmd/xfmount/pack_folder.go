package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"xfmount/internal/diskfile"
	"xfmount/internal/filetype"
	"xfmount/internal/parallel"
	"xfmount/names"
	"xfmount/vfs"
	"xfmount/vfs/cyberpunk"
)

// packFolder is what there is to pack.
type packFolder struct {
	dir     string
	files   []looseFile
	exports []looseFile // a WolvenKit project's source/raw
}

type looseFile struct {
	name string // in the tree
	file string // on disk
	info fs.FileInfo
}

func scanPackFolder(dir, out string) (folder packFolder, err error) {
	if strings.EqualFold(filepath.Ext(dir), ".cpmodproj") {
		dir = filepath.Dir(dir)
	}
	folder.dir = dir
	if isFolder(filepath.Join(dir, "source", "archive")) {
		if raw := filepath.Join(dir, "source", "raw"); isFolder(raw) {
			if folder.exports, err = scanFiles(raw); err != nil {
				return folder, err
			}
		}
		dir = filepath.Join(dir, "source", "archive")
	} else if !isFolder(dir) {
		return folder, fmt.Errorf("%s is not a folder", dir)
	}
	folder.files, err = scanFiles(dir)
	if target, statErr := os.Stat(out); statErr == nil {
		folder.files = slices.DeleteFunc(folder.files, func(f looseFile) bool { return os.SameFile(f.info, target) })
	}
	return folder, err
}

// scanFiles leaves out folders such as .git and .xfmount.
func scanFiles(dir string) (files []looseFile, _ error) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case !d.IsDir():
			files = append(files, looseFile{name: treePath(name), file: filepath.Join(dir, name)})
		case strings.HasPrefix(d.Name(), "."):
			return fs.SkipDir
		}
		return err
	})
	failures := make([]error, len(files))
	parallel.For(len(files), func(i int) { files[i].info, failures[i] = diskfile.Stat(files[i].file) })
	if err = cmp.Or(err, cmp.Or(failures...)); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f looseFile) bool { return !f.info.Mode().IsRegular() })
	return files, checkDistinct(files)
}

func checkDistinct(files []looseFile) error {
	byKey := make(map[string]string, len(files))
	for _, f := range files {
		key := strings.ToLower(f.name)
		if other, taken := byKey[key]; taken {
			return fmt.Errorf("%s and %s are one path to the game, which ignores letter case: remove one", other, f.file)
		}
		byKey[key] = f.file
	}
	return nil
}

// lacking returns those of some paths that are no files of the folder.
func (folder packFolder) lacking(paths []string) []string {
	there := map[string]bool{}
	for _, f := range folder.files {
		there[strings.ToLower(f.name)] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return there[strings.ToLower(name)] })
}

// onlyResources returns a folder's files if all are plainly resources. Anything else is for the tree to judge.
func (s *session) onlyResources(folder packFolder) []vfs.Change {
	if _, ok := s.backend.(*cyberpunk.Backend); !ok || len(folder.exports) > 0 {
		return nil
	}
	const headSize = 16
	changes := make([]vfs.Change, len(folder.files))
	var doubt atomic.Bool
	parallel.For(len(changes), func(i int) {
		f := folder.files[i]
		if doubt.Load() || !hasPlainName(f.name) {
			doubt.Store(true)
			return
		}
		content, head := diskfile.New(f.file, f.info), make([]byte, min(headSize, f.info.Size()))
		changes[i] = vfs.Change{Path: f.name, Content: content, ModTime: f.info.ModTime()}
		if n, _ := content.ReadAt(head, 0); n < len(head) || !s.backend.IsResource(f.name, head) {
			doubt.Store(true)
		}
	})
	if doubt.Load() {
		return nil
	}
	return changes
}

// hasPlainName rules out what may be a backup or a program's temporary file.
func hasPlainName(name string) bool {
	if strings.ContainsAny(path.Base(name)[:1], ".~") || strings.ContainsFunc(name, unicode.IsControl) {
		return false
	}
	_, unnamed := names.ParseUnnamed(name)
	return filetype.FormatOf(name) != filetype.UnknownFormat || unnamed && path.Ext(name) == ".bin"
}

// newerExports returns the exported files that were edited after their resource was last written.
func (s *session) newerExports(folder packFolder) (edited []looseFile) {
	packed := map[string]fs.FileInfo{}
	for _, f := range folder.files {
		packed[strings.ToLower(f.name)] = f.info
	}
	for _, f := range folder.exports {
		a, _ := s.Peek(f.name) // one that is no sibling has no origin
		if resource, ok := packed[strings.ToLower(a.Origin)]; ok && f.info.ModTime().After(resource.ModTime()) {
			edited = append(edited, f)
		}
	}
	return edited
}
