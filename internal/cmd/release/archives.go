package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"testing/fstest"
	"time"
)

type file struct {
	name       string
	data       []byte
	executable bool
}

// under moves files into a folder.
func under(dir string, files []file) (moved []file) {
	for _, f := range files {
		f.name = path.Join(dir, f.name)
		moved = append(moved, f)
	}
	return moved
}

// treeOf holds files in memory, where no owner, umask or clock of this machine reaches them.
func treeOf(files []file, date time.Time) fs.FS {
	tree := fstest.MapFS{}
	for _, f := range files {
		tree[f.name] = &fstest.MapFile{Data: f.data, Mode: 0o644, ModTime: date}
		if f.executable {
			tree[f.name].Mode = 0o755
		}
		for dir := path.Dir(f.name); dir != "."; dir = path.Dir(dir) {
			tree[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: date}
		}
	}
	return tree
}

func zipOf(files []file, date time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	err := errors.Join(w.AddFS(treeOf(files, date)), w.Close())
	return out.Bytes(), err
}

func tarballOf(files []file, date time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	err := errors.Join(w.AddFS(treeOf(files, date)), w.Close())
	return gzipped(out.Bytes()), err
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a buffer takes everything
	_ = w.Close()
	return out.Bytes()
}
