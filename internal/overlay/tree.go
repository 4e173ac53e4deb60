package overlay

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"log/slog"
	"maps"
	"os"
	"path"
	"path/filepath"
	"time"
)

// Lookup returns the file or folder at a path, or nil. A nil Store holds nothing.
func (s *Store) Lookup(name string) *Node {
	if s == nil {
		return nil
	}
	return s.nodes[Key(name)]
}

// All visits every file and folder, the root included, in no order.
func (s *Store) All() iter.Seq[*Node] { return maps.Values(s.nodes) }

// Children visits what is in a folder, in no order.
func (n *Node) Children() iter.Seq[*Node] { return maps.Values(n.children) }

// IsEmpty reports whether a folder has nothing in it.
func (n *Node) IsEmpty() bool { return len(n.children) == 0 }

// MkdirAll makes a folder and those above it.
func (s *Store) MkdirAll(name string) (*Node, error) {
	if n := s.Lookup(name); n != nil {
		if !n.IsDir() {
			return nil, fmt.Errorf("%s is a file: %w", name, fs.ErrExist)
		}
		return n, nil
	}
	parent, err := s.MkdirAll(path.Dir(name))
	if err != nil {
		return nil, err
	}
	n := &Node{children: map[string]*Node{}, modTime: time.Now()}
	n.path, n.disk = parent.child(path.Base(name))
	if err := os.Mkdir(n.disk, 0o777); err != nil {
		return nil, err
	}
	s.link(n)
	return n, nil
}

// Place gives a file a new name. A file that had this name loses it in the same step.
func (s *Store) Place(n *Node, name string) error {
	parent, err := s.MkdirAll(path.Dir(name))
	if err != nil {
		return err
	}
	name, disk := parent.child(path.Base(name))
	old := s.Lookup(name)
	if old == nil || old == n {
		return s.move(n, name, disk)
	}
	if old.IsDir() {
		return fmt.Errorf("%s is a folder: %w", name, fs.ErrExist)
	}
	// Go by the old spelling first: two names that differ in case must never exist together.
	oldName, oldDisk := old.path, old.disk
	if err := s.unname(old, func() error { return s.move(n, oldName, oldDisk) }); err != nil || name == oldName {
		return err
	}
	return s.move(n, name, disk)
}

// Remove takes away the name of a file or of an empty folder.
func (s *Store) Remove(n *Node) error {
	name, disk := n.path, n.disk
	return s.unname(n, func() error {
		err := remove(disk)
		if err == nil {
			s.unlink(name)
		}
		return err
	})
}

// unname runs destroy, which removes or replaces n's file on disk. If n is retained
// it goes on as a copy; moving it away instead would leave its name empty for a moment.
func (s *Store) unname(n *Node, destroy func() error) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closeFile()
	survivor := s.tempName()
	if n.users > 0 {
		file, err := os.Open(n.disk)
		if err != nil {
			return err
		}
		survivor, _, err = s.writeTemp(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	if err := destroy(); err != nil {
		return err
	}
	n.path, n.disk = "", survivor
	return nil
}

func (s *Store) move(n *Node, name, disk string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closeFile()
	if err := rename(n.disk, disk); err != nil {
		return err
	}
	if n.path != "" {
		s.unlink(n.path)
	}
	n.path, n.disk = name, disk
	s.link(n)
	return nil
}

func (n *Node) child(name string) (treePath, disk string) {
	return path.Join(n.path, name), filepath.Join(n.disk, escape(name))
}

func (s *Store) link(n *Node) {
	key := Key(n.path)
	s.nodes[key] = n
	s.nodes[path.Dir(key)].children[key] = n
}

func (s *Store) unlink(name string) {
	key := Key(name)
	delete(s.nodes, key)
	delete(s.nodes[path.Dir(key)].children, key)
}

func (s *Store) loadNodes() error {
	root := s.nodes["."]
	root.disk = s.path(filesDir)
	return s.loadFolder(root)
}

func (s *Store) loadFolder(folder *Node) error {
	entries, err := os.ReadDir(folder.disk)
	if err != nil {
		return err
	}
	for _, e := range entries {
		info, err := e.Info()
		if err != nil {
			return err
		}
		name, ok := treeName(e.Name())
		n := &Node{modTime: info.ModTime(), serial: lastSerial.Add(1)}
		n.path, n.disk = folder.child(name)
		if !ok || s.Lookup(n.path) != nil || !e.IsDir() && !e.Type().IsRegular() {
			slog.Warn("ignoring a file in the overlay that xfmount did not put there", "file", filepath.Join(folder.disk, e.Name()))
			continue
		}
		s.link(n)
		if !e.IsDir() {
			n.size = info.Size()
			continue
		}
		n.children = map[string]*Node{}
		if err := s.loadFolder(n); err != nil {
			return err
		}
	}
	return nil
}
