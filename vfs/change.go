package vfs

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"time"
)

// change is one write operation on the tree. It runs under the gate.
type change struct {
	tree   *FS
	held   []heldHistory
	events []Event
}

type heldHistory struct {
	*history
	existed bool
}

// mutate runs a write operation, and then tells the watchers what it changed.
func (f *FS) mutate(op func(*change) error) error {
	if f.store == nil {
		return ErrReadOnly
	}
	c := &change{tree: f}
	err := func() error {
		f.gate.Lock()
		defer f.gate.Unlock()
		if f.ctx.Err() != nil {
			return fs.ErrClosed
		}
		if f.activity.idleFor() > ghostTime {
			f.mu.Lock()
			clear(f.ghosts)
			f.mu.Unlock()
		}
		f.activity.note()
		defer f.activity.stillBusy()
		defer c.release()
		return op(c)
	}()
	f.activity.wakeUp()
	f.emit(c.events)
	return err
}

// touch returns the history of a resource that is about to change, locked until release.
// No sibling may be exported in between: an export can wait for any history.
func (c *change) touch(resourcePath string) *history {
	f := c.tree
	f.mu.Lock()
	h := f.histories.add(resourcePath)
	f.mu.Unlock()
	for _, held := range c.held {
		if held.history == h {
			return h
		}
	}
	h.lock.Lock()
	c.held = append(c.held, heldHistory{h, f.find(resourcePath).kind == resource})
	f.mu.Lock()
	defer f.mu.Unlock()
	h.edited, h.packed = true, false
	return h
}

// release unlocks the touched histories, and notes what became of their resources.
func (c *change) release() {
	f := c.tree
	if len(c.held) > 0 {
		f.epoch.Store(rand.Uint64())
	}
	for _, h := range c.held {
		p := f.find(h.path)
		switch exists := p.kind == resource; {
		case exists && h.existed:
			c.events = append(c.events, f.familyEvents(p.path, Changed)...)
		case exists:
			c.events = append(c.events, f.familyEvents(p.path, Created)...)
		case h.existed:
			c.events = append(c.events, f.familyEvents(h.path, Removed)...)
		}
		h.lock.Unlock()
	}
	c.held = nil
}

func (c *change) note(op Op, name string, isDir bool) {
	c.events = append(c.events, Event{Path: name, Op: op, IsDir: isDir})
}

// Mkdir makes a folder. Like O_EXCL in OpenFile, it lets a sibling folder's name through.
func (f *FS) Mkdir(name string) error {
	return pathError("mkdir", name, f.mutate(func(c *change) error {
		p, err := f.resolve(name)
		switch {
		case err == nil && (p.kind != folder || p.origin == ""):
			return fs.ErrExist
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		}
		return c.mkdir(name)
	}))
}

func (c *change) mkdir(name string) error {
	f := c.tree
	name, err := f.newName(name)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, err := f.store.MkdirAll(name); err != nil {
		return err
	}
	c.note(Created, name, true)
	return nil
}

// Chtimes sets the time of a file that the user wrote, and leaves any other as it is.
// It is never an edit.
func (f *FS) Chtimes(name string, modTime time.Time) error {
	p, err := f.resolve(name)
	switch {
	case err != nil:
	case f.store == nil:
		err = ErrReadOnly
	case p.file != nil:
		err = p.file.node.SetModTime(modTime)
	}
	return pathError("chtimes", name, err)
}
