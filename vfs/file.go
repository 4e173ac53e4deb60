package vfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"xfmount/internal/cache"
	"xfmount/internal/fault"
)

// File is an open file or folder. It is safe for concurrent use.
//
// It follows its name through renames, and sees what is written to that name. When the
// name is removed, is replaced, or gets new content from an import, the File keeps the old.
type File struct {
	tree   *FS
	flag   int
	opened place
	size   int64
	closed atomic.Bool
	// brokenOff is set while its last write has failed: half a file must not replace a whole one.
	brokenOff atomic.Bool

	// Guarded by tree.mu.
	name    string   // "" once the name is gone
	live    *written // the user's file that it reads and writes, if any
	writing bool     // it has written to live

	loading sync.Mutex
	content Content
	pinned  *cache.Item

	cursor  sync.Mutex
	offset  int64
	entries []fs.DirEntry // not yet returned; nil before the first ReadDir
}

func (file *File) liveFile() *written {
	file.tree.mu.RLock()
	defer file.tree.mu.RUnlock()
	return file.live
}

// Attr describes the open file, with its exact size.
func (file *File) Attr() (Attr, error) {
	f, p, size := file.tree, file.opened, file.size
	if w := file.liveFile(); w != nil {
		p = place{path: p.path, kind: userFile, file: w, current: f.fileVersion(w)}
		size = p.current.size
	}
	a := f.exactAttr(&p, size)
	f.mu.RLock()
	defer f.mu.RUnlock()
	if file.name != "" {
		a.Path = file.name
	}
	return a, nil
}

// Stat implements fs.File.
func (file *File) Stat() (fs.FileInfo, error) {
	a, err := file.Attr()
	return file.tree.info(a), err
}

// WriteCompact writes the whole file in the form that is best for keeping on disk.
// That is its bytes, except where a sibling has a smaller, slower form, as a PNG does.
func (file *File) WriteCompact(w io.Writer) (err error) {
	defer fault.Recover(&err)
	if file.opened.kind != sibling || file.liveFile() != nil {
		return cache.Copy(w, io.NewSectionReader(file, 0, file.length()))
	}
	item, err := file.tree.export(&file.opened)
	if err == nil {
		watched := &watchedWriter{Writer: w}
		if err = item.WriteCompact(watched); err != nil && !watched.failed {
			file.tree.trouble.fail(file.opened.path, 0, reading, err)
		}
	}
	return file.fail("read", err)
}

// watchedWriter tells a failure to write from one to read.
type watchedWriter struct {
	io.Writer
	failed bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.failed = w.failed || err != nil
	return n, err
}

// load returns what reads go to. A sibling whose size was remembered is decoded only now.
func (file *File) load() (_ Content, err error) {
	if file.closed.Load() {
		return nil, fs.ErrClosed
	}
	if w := file.liveFile(); w != nil {
		return w.node, nil
	}
	defer fault.Recover(&err)
	file.loading.Lock()
	defer file.loading.Unlock()
	if file.content != nil {
		return file.content, nil
	}
	f, p := file.tree, &file.opened
	var content Content
	switch p.kind {
	case folder:
		return nil, ErrIsDir
	case sibling:
		f.noteRead(p)
		content, err = f.export(p)
	default:
		content, err = f.content(p.current)
	}
	if err != nil {
		return nil, err
	}
	if content.Size() != file.size {
		return nil, errChanged // the size is corrected by now, so opening it again works
	}
	if item, ok := content.(*cache.Item); ok {
		file.pinned = item
		item.Pin()
	}
	f.noteServed(p)
	file.content = content
	return content, nil
}

// ReadAt implements io.ReaderAt.
func (file *File) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, file.fail("read", fs.ErrInvalid)
	}
	content, err := file.load()
	if err != nil {
		return 0, file.fail("read", err)
	}
	n, err := readGuarded(content, p, off)
	if err == nil || err == io.EOF { //nolint:errorlint // a wrapped EOF means a source that was cut short
		return n, err
	}
	file.tree.trouble.fail(file.opened.path, 0, reading, err)
	return n, file.fail("read", err)
}

func readGuarded(content Content, p []byte, off int64) (_ int, err error) {
	defer fault.Recover(&err)
	if off >= content.Size() && len(p) > 0 {
		return 0, io.EOF
	}
	return content.ReadAt(p, off)
}

// Read implements io.Reader.
func (file *File) Read(p []byte) (int, error) {
	file.cursor.Lock()
	defer file.cursor.Unlock()
	n, err := file.ReadAt(p, file.offset)
	if file.offset += int64(n); n > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// Seek implements io.Seeker.
func (file *File) Seek(offset int64, whence int) (int64, error) {
	file.cursor.Lock()
	defer file.cursor.Unlock()
	switch whence {
	case io.SeekCurrent:
		offset += file.offset
	case io.SeekEnd:
		offset += file.length()
	}
	if offset < 0 {
		return 0, file.fail("seek", fs.ErrInvalid)
	}
	file.offset = offset
	return offset, nil
}

func (file *File) length() int64 {
	if w := file.liveFile(); w != nil {
		return w.node.Size()
	}
	return file.size
}

// ReadDir implements fs.ReadDirFile.
func (file *File) ReadDir(count int) (_ []fs.DirEntry, err error) {
	file.cursor.Lock()
	defer file.cursor.Unlock()
	if file.entries == nil {
		entries, err := file.tree.ReadDir(file.opened.path)
		if err != nil {
			return nil, err
		}
		file.entries = entries
	}
	if count > 0 && len(file.entries) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(file.entries) {
		count = len(file.entries)
	}
	batch := file.entries[:count:count]
	file.entries = file.entries[count:]
	return batch, nil
}

// Close ends a save that the File was making.
func (file *File) Close() error {
	if file.closed.Swap(true) {
		return file.fail("close", fs.ErrClosed)
	}
	err := file.endWrite(true)
	file.tree.unregister(file)
	file.loading.Lock()
	defer file.loading.Unlock()
	if file.pinned != nil {
		file.pinned.Unpin()
	}
	file.content, file.pinned = nil, nil
	return file.fail("close", err)
}

func (file *File) fail(op string, err error) error { return pathError(op, file.opened.path, err) }

// showText makes the File read a text as it is now.
func (file *File) showText(text []byte) {
	file.content, file.size = bytes.NewReader(text), int64(len(text))
}
