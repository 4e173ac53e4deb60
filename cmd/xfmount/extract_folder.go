package main

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"time"

	"xfmount/vfs"
)

// errUnreadable marks a bad entry, which fails alone. Any other error is the folder's, and ends the work.
var errUnreadable = errors.New("cannot be read")

func (s *session) extractFile(root *os.Root, f vfs.Attr, force bool) error {
	in, err := s.OpenFile(f.Path, os.O_RDONLY)
	if err != nil {
		slog.Debug("skipped", "file", f.Path, "cause", err) // the tree has logged it
		return errUnreadable
	}
	defer in.Close()
	folder, err := enterFolder(root, path.Dir(f.Path))
	if err != nil {
		return err
	}
	defer folder.Close()
	name := path.Base(f.Path)
	switch err = writeAnew(folder, name, in, f.ModTime); {
	case !errors.Is(err, fs.ErrExist):
	case !force:
		err = checkSame(folder.FS(), name, in)
	default:
		err = writeOver(folder, name, in, f.ModTime)
	}
	if err != nil {
		return fmt.Errorf("in %s: %w", folder.Name(), err)
	}
	return nil
}

// enterFolder opens a folder, and makes it if it is missing.
func enterFolder(root *os.Root, name string) (*os.Root, error) {
	if folder, err := root.OpenRoot(name); err == nil {
		return folder, nil
	}
	if err := root.MkdirAll(name, 0o777); err != nil {
		return nil, err
	}
	return root.OpenRoot(name)
}

// writeAnew makes a new file, so that nothing is written through a hard link to another.
func writeAnew(folder *os.Root, name string, in *vfs.File, modTime time.Time) error {
	out, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	readErr, writeErr := copyCompact(out, in)
	if writeErr = errors.Join(writeErr, out.Close()); writeErr != nil {
		return errors.Join(writeErr, folder.Remove(name))
	} else if readErr != nil {
		return errors.Join(errUnreadable, folder.Remove(name))
	}
	return folder.Chtimes(name, modTime, modTime)
}

// writeOver replaces a file only once the new one is whole.
func writeOver(folder *os.Root, name string, in *vfs.File, modTime time.Time) error {
	temporary := ".xfmount-" + rand.Text() + ".tmp"
	if err := writeAnew(folder, temporary, in, modTime); err != nil {
		return err
	} else if err := folder.Rename(temporary, name); err != nil {
		return errors.Join(err, folder.Remove(temporary))
	}
	return nil
}

var errDiffers = errors.New("it is there already with other content")

// checkSame returns errDiffers unless a file of the disk holds what would be written to it.
func checkSame(folder fs.FS, name string, in *vfs.File) error {
	if info, err := fs.Lstat(folder, name); err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, errDiffers)
	}
	old, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer old.Close()
	before, after := sha256.New(), sha256.New()
	if _, err := io.Copy(before, old); err != nil {
		return err
	} else if err := in.WriteCompact(after); err != nil {
		return errors.Join(errUnreadable, err)
	} else if !bytes.Equal(before.Sum(nil), after.Sum(nil)) {
		return errDiffers
	}
	return nil
}

// copyCompact tells a failure to read from a failure to write.
func copyCompact(out io.Writer, in *vfs.File) (readErr, writeErr error) {
	buffered := bufio.NewWriter(out) // it keeps its first error
	readErr = in.WriteCompact(buffered)
	return readErr, buffered.Flush()
}
