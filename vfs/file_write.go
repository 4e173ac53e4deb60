package vfs

import (
	"io"
	"io/fs"
	"os"
	"strings"

	"xfmount/internal/overlay"
)

// WriteAt implements io.WriterAt. The bytes are in the overlay when it returns.
func (file *File) WriteAt(p []byte, off int64) (n int, err error) {
	err = file.modify(false, func(node *overlay.Node) (err error) {
		n, err = node.WriteAt(p, off)
		return err
	})
	return n, file.fail("write", err)
}

// Write implements io.Writer.
func (file *File) Write(p []byte) (int, error) {
	file.cursor.Lock()
	defer file.cursor.Unlock()
	if file.flag&os.O_APPEND != 0 {
		file.offset = file.length()
	}
	n, err := file.WriteAt(p, file.offset)
	file.offset += int64(n)
	return n, err
}

// Truncate shrinks or grows the file.
func (file *File) Truncate(size int64) error {
	return file.fail("truncate", file.modify(size == 0, func(node *overlay.Node) error { return node.Truncate(size) }))
}

// Sync writes the file through to the disk, with all that its import depends on.
func (file *File) Sync() error {
	if w := file.liveFile(); w != nil {
		return file.fail("sync", file.tree.store.Sync(w.node))
	}
	return nil
}

// Flush tells that a program has closed one descriptor of the file. The last Close may come
// later than the program's next step, so from now on a read of the resource imports the file.
func (file *File) Flush() error { return file.fail("flush", file.endWrite(false)) }

// modify runs op on the user's file behind a File.
func (file *File) modify(discardContent bool, op func(*overlay.Node) error) error {
	w, err := file.prepareWrite(discardContent)
	if err != nil {
		return err
	}
	err = op(w.node)
	if file.brokenOff.Store(err != nil); err != nil {
		return err
	}
	_, err = file.prepareWrite(false) // a Flush may have ended the save before op had its turn
	return err
}

// prepareWrite returns the user's file behind a File, in the state of being written.
func (file *File) prepareWrite(discardContent bool) (*written, error) {
	f := file.tree
	switch {
	case file.closed.Load():
		return nil, fs.ErrClosed
	case !file.canWrite():
		return nil, fs.ErrPermission
	}
	f.mu.RLock()
	w, ready := file.live, file.writing && file.live.dirty
	f.mu.RUnlock()
	if ready {
		f.activity.note()
		return w, nil
	}
	err := f.mutate(func(c *change) error { return c.beginWrite(file, discardContent) })
	return file.liveFile(), err
}

// beginWrite starts a save. What the file held stays, unless discardContent is set.
func (c *change) beginWrite(file *File, discardContent bool) error {
	f := c.tree
	if file.live == nil {
		if err := c.copyUp(file, discardContent); err != nil {
			return err
		}
	}
	w := file.live
	f.mu.Lock()
	wasWriting, writers, wasDirty := file.writing, w.writers, w.dirty
	if !file.writing {
		file.writing = true
		w.writers++
	}
	w.dirty = true
	f.mu.Unlock()
	err := c.adopt(w)
	if err == nil && discardContent {
		err = w.node.Truncate(0)
	}
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		file.writing, w.writers, w.dirty = wasWriting, writers, wasDirty
	}
	return err
}

// copyUp gives a File a user's file to write to, under its name if it still has one.
func (c *change) copyUp(file *File, discardContent bool) error {
	f := c.tree
	var content io.Reader = strings.NewReader("")
	p := place{}
	if file.name != "" {
		p, _ = f.resolve(file.name)
	}
	if w := p.file; w != nil && (discardContent || !p.unsettled && p.current.file == w) {
		f.attachOpenFiles(file, w)
		return nil
	}
	if !discardContent {
		old, err := file.load()
		if err != nil {
			return err
		}
		content = reader(old)
	}
	w, err := f.newWritten(content)
	if err != nil {
		return err
	}
	defer w.node.Release()
	if file.name != "" {
		w.dirty = true
		if !discardContent && p.kind == resource {
			f.endBurst(p.history) // the copy holds the imports, so they must not apply again
		}
		if err := c.put(w, p.path, keepOpenFiles); err != nil {
			return err
		}
	}
	f.attachOpenFiles(file, w)
	return nil
}

// attachOpenFiles makes every File that is open under one File's name see what it writes.
func (f *FS) attachOpenFiles(file *File, w *written) {
	f.mu.Lock()
	defer f.mu.Unlock()
	file.attach(w)
	for _, other := range f.open[overlay.Key(file.name)] {
		if !other.writing {
			other.attach(w)
		}
	}
}

// endWrite marks the save as complete, for now or, if last is set, as far as this File goes.
func (file *File) endWrite(last bool) error {
	f := file.tree
	f.mu.RLock()
	needed := file.writing && (last || file.live.dirty)
	f.mu.RUnlock()
	if !needed {
		return nil
	}
	return f.mutate(func(c *change) error {
		w := file.live
		f.mu.Lock()
		if last && file.writing {
			file.writing = false
			w.writers--
		}
		completed := w.dirty && (!last || w.writers == 0) && !file.brokenOff.Load()
		w.dirty = w.dirty && !completed
		f.mu.Unlock()
		if !completed {
			return nil
		}
		return c.adopt(w)
	})
}
