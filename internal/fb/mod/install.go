package mod

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"xfmount/internal/diskfile"
	"xfmount/internal/fb/stack"
)

// The folders that a pack uses inside the target. Mod loaders look only at Win32.
const (
	stagingName = ".xfmount-new"
	retiredName = ".xfmount-old"
)

func contentOf(target string) string {
	if content := stack.Child(target, stack.ContentFolder); content != "" {
		return content
	}
	return filepath.Join(target, stack.ContentFolder)
}

// Recover puts the old mod back if a pack was stopped after taking it away.
// The caller must be the target's only writer.
func Recover(target string) error {
	retired := filepath.Join(target, retiredName)
	if stack.Child(target, stack.ContentFolder) != "" || stack.Child(target, retiredName) == "" {
		_ = os.RemoveAll(retired) // it only wastes space
		return nil
	}
	return os.Rename(retired, contentOf(target))
}

// install puts the staged Win32 in place.
func (p *Packer) install(s *stack.Stack, staging string) error {
	if err := copyLayout(s); err != nil {
		return err
	}
	staged, content := filepath.Join(staging, stack.ContentFolder), contentOf(s.Target.Dir)
	err := s.Target.Closed(func() error {
		if _, err := os.Lstat(content); errors.Is(err, fs.ErrNotExist) {
			return os.Rename(staged, content)
		}
		if p.NoExchange || exchange(staged, content) != nil {
			return p.replaceInTwoSteps(staged, content)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s cannot be replaced; close the game and any program that has it open, and pack again: %w", content, err)
	}
	p.step("installed")
	diskfile.SyncFolder(s.Target.Dir)
	return nil
}

// replaceInTwoSteps is for systems that cannot exchange two folders. Recover mends a stop between the steps.
func (p *Packer) replaceInTwoSteps(staged, content string) error {
	retired := filepath.Join(filepath.Dir(content), retiredName)
	if err := os.RemoveAll(retired); err != nil {
		return err
	}
	if err := os.Rename(content, retired); err != nil {
		return err
	}
	p.step("retired")
	if err := os.Rename(staged, content); err != nil {
		return errors.Join(err, os.Rename(retired, content))
	}
	_ = os.RemoveAll(retired) // the next pack tries again
	return nil
}

// copyLayout gives a new mod the game's layout.toc.
func copyLayout(s *stack.Stack) error {
	if s.Target.Files[stack.LayoutName] != nil {
		return nil
	}
	data, err := s.Layout.ReadAll()
	if err != nil {
		return err
	}
	return diskfile.WriteFile(filepath.Join(s.Target.Dir, stack.LayoutName), data)
}
