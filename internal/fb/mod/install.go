package mod

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"xfmount/internal/diskfile"
	"xfmount/internal/fb/stack"
)

// The folders that a pack uses inside the target. Mod loaders look only at Win32.
const (
	stagingName = ".xfmount-new"
	retiredName = ".xfmount-old"
)

// ErrOwnFile is the cause of a refusal by Protect.
var ErrOwnFile = errors.New("xfmount never writes a game's own folders; give --out a new folder, such as one under Mods")

// Protect refuses a target by which a pack could change a game, whatever links lead there.
func Protect(sources stack.Sources) error {
	target := diskfile.Resolve(sources.Target)
	if info, err := os.Stat(target); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, but a Frostbite mod is a folder", target)
	}
	content := diskfile.Resolve(contentOf(target))
	if stack.IsGame(target) || isInAGame(target) || isInAGame(content) {
		return fmt.Errorf("%s: %w", target, ErrOwnFile)
	}
	s, err := stack.Open(sources)
	if err != nil {
		return err
	}
	for _, layer := range []*stack.Layer{s.Data, s.Patch} {
		if layer != nil && overlaps(layer, target, content) {
			return fmt.Errorf("%s: %w", target, ErrOwnFile)
		}
	}
	if filepath.Dir(content) != target {
		return fmt.Errorf("%s is a link, which a pack would replace; give --out the folder that holds the real one", contentOf(target))
	}
	return nil
}

// overlaps reports whether the target is inside a layer, or any of the layer inside what a pack replaces.
func overlaps(layer *stack.Layer, target, content string) bool {
	places := slices.Clone(layer.Dirs)
	for _, file := range layer.Files {
		if file.IsLink {
			places = append(places, diskfile.Resolve(file.Path))
		}
	}
	return anyEncloses(places, target) || anyEncloses(places, content) || anyInside(places, content)
}

func anyEncloses(places []string, path string) bool {
	for dir := range upFrom(path) {
		if anyIs(places, dir) {
			return true
		}
	}
	return false
}

func anyInside(places []string, folder string) bool {
	if _, err := os.Stat(folder); err != nil {
		return false
	}
	for _, place := range places {
		if anyEncloses([]string{folder}, place) {
			return true
		}
	}
	return false
}

// anyIs compares identities, since bind mounts and letter case give one folder several paths.
func anyIs(places []string, path string) bool {
	info, err := os.Stat(path)
	for i := 0; err == nil && i < len(places); i++ {
		if other, err := os.Stat(places[i]); err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

// isInAGame knows the Data and Patch of games that are not mounted, too.
func isInAGame(path string) bool {
	for dir := range upFrom(path) {
		if stack.IsData(dir) || stack.IsPatch(dir) {
			return true
		}
	}
	return false
}

// upFrom yields a path and the folders above it.
func upFrom(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && filepath.Dir(path) != path {
			path = filepath.Dir(path)
		}
	}
}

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
	if err := copyLayout(s, staging); err != nil {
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
	if dir, err := os.Open(s.Target.Dir); err == nil {
		_ = dir.Sync() // Windows cannot sync a folder
		_ = dir.Close()
	}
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
func copyLayout(s *stack.Stack, staging string) error {
	if s.Target.Files[stack.LayoutName] != nil {
		return nil
	}
	data, err := s.Layout.ReadAll()
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(staging, stack.LayoutName))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(s.Target.Dir, stack.LayoutName))
}
