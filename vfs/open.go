package vfs

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"xfmount/internal/overlay"
)

// OpenFile opens a file with the flags of package os.
//
// O_EXCL lets a name through that exists only because of another file (see Attr.Origin),
// since programs copy a resource and its siblings in any order.
func (f *FS) OpenFile(name string, flag int) (*File, error) {
	file := &File{tree: f, flag: flag}
	var err error
	if file.canWrite() || flag&(os.O_CREATE|os.O_TRUNC) != 0 {
		err = f.openForWriting(file, name)
	} else {
		err = f.openExisting(file, name)
	}
	if err != nil {
		f.unregister(file)
		return nil, pathError("open", name, err)
	}
	return file, nil
}

func (file *File) canWrite() bool { return file.flag&(os.O_WRONLY|os.O_RDWR) != 0 }

func (f *FS) openExisting(file *File, name string) error {
	for {
		p, size, err := f.measure(name)
		f.trouble.opened(p.path)
		// A sibling that cannot be made can still be written anew.
		if err != nil && (p.kind == nothing || !file.canWrite()) {
			return err
		}
		file.opened, file.size = p, size
		switch {
		case err != nil:
			file.showText(nil)
		case p.kind == statusReport:
			file.showText(f.report(p.path))
		}
		if f.register(file) {
			return nil
		}
	}
}

func (f *FS) openForWriting(file *File, name string) error {
	p, err := f.resolve(name)
	switch {
	case f.store == nil:
		return ErrReadOnly
	case err == nil && p.kind == folder:
		return ErrIsDir
	case err == nil && isReserved(p.path):
		return fs.ErrPermission
	case err == nil && !p.vanished && file.flag&(os.O_TRUNC|os.O_EXCL) == 0:
		return f.openExisting(file, name) // copied up at its first write, if one comes
	}
	return f.mutate(func(c *change) error { return c.create(file, name) })
}

// create opens an empty file at name, as the File's flags allow.
func (c *change) create(file *File, name string) error {
	f := c.tree
	p, err := f.resolve(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && file.flag&os.O_CREATE != 0:
		if p.path, err = f.newName(name); err != nil {
			return err
		}
	case err != nil:
		return err
	case p.kind == folder:
		return ErrIsDir
	case file.flag&os.O_EXCL != 0 && p.origin == "":
		return fs.ErrExist
	case p.origin == "" && file.flag&os.O_TRUNC == 0: // another program has just made it
		return f.openExisting(file, name)
	}
	file.opened = place{path: p.path, kind: userFile}
	f.register(file)
	return c.beginWrite(file, true)
}

// register lets an open file follow its name. It fails if the file has just lost that name.
func (f *FS) register(file *File) bool {
	if f.store == nil {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	p := &file.opened
	if w := p.current.file; w != nil && p.kind != sibling {
		if w.node.Path() != p.path {
			return false
		}
		file.attach(w)
	}
	file.name = p.path
	key := overlay.Key(p.path)
	f.open[key] = append(f.open[key], file)
	return true
}

func (f *FS) unregister(file *File) {
	if f.store == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	key := overlay.Key(file.name)
	if f.open[key] = slices.DeleteFunc(f.open[key], func(other *File) bool { return other == file }); len(f.open[key]) == 0 {
		delete(f.open, key)
	}
	file.name = ""
	file.attach(nil)
}

// attach makes the File read and write w from now on. It needs mu.
func (file *File) attach(w *written) {
	if w != nil {
		w.node.Retain()
	}
	if file.live != nil {
		file.live.node.Release()
	}
	file.live = w
}

// renameOpenFiles moves the files open under one name to another, or to none. It needs mu.
func (f *FS) renameOpenFiles(from, to string) {
	files := f.open[overlay.Key(from)]
	delete(f.open, overlay.Key(from))
	for _, file := range files {
		if file.name = to; to != "" {
			f.open[overlay.Key(to)] = append(f.open[overlay.Key(to)], file)
		}
	}
}
