package vfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"time"
)

// Open opens a file or folder for reading.
func (f *FS) Open(name string) (fs.File, error) {
	file, err := f.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	if file.opened.vanished {
		return nil, errors.Join(pathError("open", name, fs.ErrNotExist), file.Close())
	}
	return file, nil
}

// Stat describes a file with its exact size. Sys gives its Attr.
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	a, err := f.Measure(name)
	if err != nil {
		return nil, err
	}
	if a.Vanished {
		return nil, pathError("stat", name, fs.ErrNotExist)
	}
	return f.info(a), nil
}

// ReadDir lists a folder without converting anything. Only an entry's Info may convert.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	if p, err := f.resolve(name); err == nil && p.vanished {
		return nil, pathError("readdir", name, fs.ErrNotExist)
	}
	attrs, err := f.List(name)
	entries := make([]fs.DirEntry, len(attrs))
	for i := range attrs {
		entries[i] = dirEntry{f, &attrs[i]}
	}
	return entries, err
}

// ReadFile returns a file's bytes.
func (f *FS) ReadFile(name string) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, pathError("read", name, ErrIsDir)
	}
	// The size is only a claim of the source's, so beyond a point memory follows what is really read.
	data := bytes.NewBuffer(make([]byte, 0, min(info.Size(), maxTrustedSize)+bytes.MinRead))
	n, err := data.ReadFrom(file)
	if err == nil && n < info.Size() && file.(*File).liveFile() == nil { // a writer may cut its own file short
		err = pathError("read", name, io.ErrUnexpectedEOF)
	}
	return data.Bytes(), err
}

const maxTrustedSize = 16 << 20

// WriteFile saves a file from a reader, making the folders above it.
func (f *FS) WriteFile(name string, content io.Reader) error {
	if err := f.MkdirAll(path.Dir(name)); err != nil {
		return err
	}
	file, err := f.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// MkdirAll makes a folder and those above it, where they are missing.
func (f *FS) MkdirAll(name string) error {
	if _, err := f.resolve(name); !errors.Is(err, fs.ErrNotExist) {
		return pathError("mkdir", name, err)
	}
	if err := f.MkdirAll(path.Dir(name)); err != nil {
		return err
	}
	if err := f.Mkdir(name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

type fileInfo struct {
	attr     Attr
	readOnly bool
}

func (f *FS) info(a Attr) fs.FileInfo { return fileInfo{a, f.store == nil || isReserved(a.Path)} }

func (i fileInfo) Name() string       { return path.Base(i.attr.Path) }
func (i fileInfo) Size() int64        { return i.attr.Size }
func (i fileInfo) ModTime() time.Time { return i.attr.ModTime }
func (i fileInfo) IsDir() bool        { return i.attr.IsDir }
func (i fileInfo) Sys() any           { return i.attr }

func (i fileInfo) Mode() fs.FileMode {
	mode := fs.FileMode(0o666)
	if i.attr.IsDir {
		mode = fs.ModeDir | 0o777
	}
	if i.readOnly {
		mode &^= 0o222
	}
	return mode
}

type dirEntry struct {
	tree *FS
	attr *Attr
}

func (e dirEntry) Name() string               { return path.Base(e.attr.Path) }
func (e dirEntry) IsDir() bool                { return e.attr.IsDir }
func (e dirEntry) Type() fs.FileMode          { return e.tree.info(*e.attr).Mode().Type() }
func (e dirEntry) Info() (fs.FileInfo, error) { return e.tree.Stat(e.attr.Path) }
