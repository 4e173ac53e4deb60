package mod

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"slices"

	"xfmount/internal/fb"
	"xfmount/internal/fb/stack"
)

// check reads the new mod as a game would: every range must have the bytes that
// were written, and every copy of an edited asset must be the new one.
func (w *writer) check(ctx context.Context, sources stack.Sources) error {
	sources.Staged = w.store.dir
	s, err := stack.Open(sources)
	if err != nil {
		return err
	}
	defer s.Target.Release()
	for at, want := range w.store.sums {
		stored, err := s.Locate(s.Target, at)
		if err != nil {
			return err
		}
		digest := sha1.New()
		if _, err := io.Copy(digest, stored.Stored()); err != nil {
			return err
		}
		if [sha1.Size]byte(digest.Sum(nil)) != want {
			return fmt.Errorf("%s differs at %d", stored.File.Name, at.Offset)
		}
	}
	for _, toc := range s.TOCs {
		if toc.Layer == s.Target {
			if err := w.checkTOC(ctx, toc.Alone()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) checkTOC(ctx context.Context, rows stack.Superbundle) error {
	for _, row := range rows.Chunks {
		if err := w.checkCopy(stack.ChunkPath(row.GUID), row.Location); err != nil {
			return err
		}
	}
	problems, err := stack.LoadEach(ctx, rows.Bundles, func(_ int, bundle *stack.Loaded) error {
		for i, at := range bundle.Region.Entries() {
			if err := w.checkCopy(editPath(&bundle.Manifest.Entries[i]), at); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(slices.Concat(rows.Problems, problems, []error{err})...)
}

func (w *writer) checkCopy(path string, at fb.Location) error {
	sum, written := w.store.sums[at]
	if asset := w.assets[path]; at.Patch && !written || asset != nil && sum != asset.sha1 {
		return fmt.Errorf("a copy of %s leads to other bytes", path)
	}
	return nil
}
