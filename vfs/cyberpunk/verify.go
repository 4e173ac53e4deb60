package cyberpunk

import (
	"cmp"
	"context"
	"sync/atomic"

	"xfmount/archive"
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
	// Done and Total count entries: Done have been checked so far.
	Done, Total int
}

// Verify checks each archive's index against its checksum, and that every entry, losing copies
// included, decompresses and has its SHA-1. It calls report on all cores, one archive after another.
func (b *Backend) Verify(ctx context.Context, report func(Verdict)) error {
	views := b.listedLayers()
	var done atomic.Int64
	total := 0
	for _, v := range views {
		entries, _ := v.entries() // reported below
		total += len(entries)
	}
	for _, v := range views {
		entries, err := v.entries()
		report(Verdict{Archive: v.path, Err: cmp.Or(err, v.verifyIndex()), Done: int(done.Load()), Total: total})
		resources := make([]resource, len(entries))
		for i, e := range entries {
			resources[i] = resource{v.source, e}
		}
		paths := b.pathsOf(resources)
		parallel.ForSized(len(resources), func(i int) int64 { return resources[i].Size }, func(i int) {
			if ctx.Err() == nil {
				verdict := Verdict{Archive: v.path, Path: paths[i], Total: total}
				verdict.Content, verdict.HasSHA1, verdict.Err = resources[i].verify()
				verdict.Done = int(done.Add(1))
				report(verdict)
			}
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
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

// verify returns the resource if it is sound. A loose one has nothing to check.
func (r resource) verify() (content vfs.Content, hasSHA1 bool, err error) {
	content, err = r.source.open(r.Entry)
	if file, ok := content.(*archive.File); ok {
		hasSHA1, err = file.Verify()
	}
	if err != nil {
		content = nil
	}
	return content, hasSHA1, err
}
