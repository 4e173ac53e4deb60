package cyberpunk

import (
	"cmp"
	"context"

	"xfmount/internal/parallel"
	"xfmount/vfs"
)

// Verdict is what Verify found of one entry, or of an archive's index.
type Verdict struct {
	// Archive is the archive's place on disk, and Path the entry's in the tree. It is "" for the index.
	Archive, Path string
	// Err is nil if nothing is wrong.
	Err error
	// HasSHA1 is set if the archive has a digest of the entry. Most mods have none.
	HasSHA1 bool
	// Content is the resource, for checks of what is in it. It is nil for an index and after an error.
	Content vfs.Content
	// Done and Total count archives: Done have had all their verdicts before this one.
	Done, Total int
}

// Verify checks each archive's index against its checksum, and that every entry, losing copies
// included, decompresses and has its SHA-1. It calls report on all cores, one archive after another.
func (b *Backend) Verify(ctx context.Context, report func(Verdict)) error {
	views := b.listedLayers()
	for done, v := range views {
		entries, err := v.entries()
		report(Verdict{Archive: v.path, Err: cmp.Or(err, v.verifyIndex()), Done: done, Total: len(views)})
		resources := make([]resource, len(entries))
		for i, e := range entries {
			resources[i] = resource{v.source, e}
		}
		paths := b.pathsOf(resources)
		parallel.For(len(resources), func(i int) {
			if ctx.Err() == nil {
				verdict := Verdict{Archive: v.path, Path: paths[i], Done: done, Total: len(views)}
				if verdict.HasSHA1, verdict.Err = resources[i].verify(); verdict.Err == nil {
					verdict.Content, verdict.Err = resources[i].open()
				}
				report(verdict)
			}
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func (r resource) verify() (hasSHA1 bool, err error) {
	p, ok := r.source.container.(*packed)
	if !ok {
		return false, nil
	}
	reader, err := p.reader()
	if err != nil {
		return false, err
	}
	return reader.Verify(r.Entry)
}

// verifyIndex checks the index of an archive. A folder has none.
func (s *source) verifyIndex() error {
	p, ok := s.container.(*packed)
	if !ok {
		return nil
	}
	r, err := p.reader()
	if err != nil {
		return err
	}
	return r.VerifyIndex()
}
