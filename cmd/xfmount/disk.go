package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"xfmount/internal/diskfile"
)

// copyIn saves a file of the disk in the tree.
func (s *session) copyIn(file, name string) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a folder, not a file", file)
	}
	if err := s.WriteFile(name, in); err != nil {
		return err
	}
	return s.Chtimes(name, info.ModTime())
}

// copyOut replaces a file of the disk, whole or not at all.
func (s *session) copyOut(name, file string) error {
	in, err := s.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer in.Close()
	if err := s.protect(file); err != nil {
		return err
	}
	temporary, err := diskfile.WriteTemporary(filepath.Dir(file), filepath.Base(file), func(out *os.File) error { return in.WriteCompact(out) })
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	return os.Rename(temporary, file)
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// findFold returns the file of a folder that has a name in any letter case, or "".
func findFold(folder, name string) (found string) {
	entries, _ := os.ReadDir(folder) // what cannot be listed has no match
	for _, entry := range entries {
		if entry.Name() == name || found == "" && strings.EqualFold(entry.Name(), name) {
			found = filepath.Join(folder, entry.Name())
		}
	}
	return found
}

// removeScratch removes a folder that holds nothing of the user's, so a failure does not fail the command.
func removeScratch(dir string) {
	if err := os.RemoveAll(dir); err != nil {
		slog.Warn("a temporary folder is left behind", "cause", err)
	}
}
