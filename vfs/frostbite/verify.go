package frostbite

import (
	"context"
	"errors"
	"sync"

	"xfmount/internal/fb"
	"xfmount/internal/fb/stack"
	"xfmount/internal/parallel"
)

// Verdict is what Verify found of one copy of an asset, or of a TOC or a bundle.
type Verdict struct {
	// TOC is the place on disk of the file that lists the copy.
	TOC string
	// Bundle is "" for a chunk that the TOC lists itself, and for the TOC.
	Bundle string
	// Path is the copy's in the tree. It is "" for a TOC, and for a bundle that cannot be read.
	Path string
	// Err is nil if nothing is wrong.
	Err error
	// Missing is set if the only fault is that a cas file is not installed, as with unused languages.
	Missing bool
	// HasSHA1 is set if the copy was compared with a manifest's digest. A TOC's own chunks have none.
	HasSHA1 bool
	// Done and Total count TOCs: Done have had all their verdicts before this one.
	Done, Total int
}

// Verify checks that every TOC and manifest parses, and that every copy of every asset,
// losing ones included, decodes and has its SHA-1 and its size. It calls report on all
// cores, one TOC after another.
func (b *Backend) Verify(ctx context.Context, report func(Verdict)) error {
	return b.use(func(s *state) error {
		var tocs []*stack.TOC
		for _, toc := range s.stack.TOCs {
			if !toc.Layer.Hidden {
				tocs = append(tocs, toc)
			}
		}
		v := verifier{ctx: ctx, stack: s.stack, report: report}
		for i, toc := range tocs {
			v.verifyTOC(toc, Verdict{TOC: toc.File.Path, Done: i, Total: len(tocs)})
		}
		return ctx.Err()
	})
}

type verifier struct {
	ctx    context.Context
	stack  *stack.Stack
	report func(Verdict)
	// sound has the claims that have held, since many bundles share a range.
	sound sync.Map
}

// claim is what a row says of a range.
type claim struct {
	stored stack.Range
	sha1   [20]byte
	size   uint32
}

func (v *verifier) tell(verdict Verdict, err error) {
	verdict.Err = err
	_, verdict.Missing = errors.AsType[stack.MissingError](err)
	verdict.HasSHA1 = verdict.HasSHA1 && !verdict.Missing
	v.report(verdict)
}

func (v *verifier) verifyTOC(toc *stack.TOC, verdict Verdict) {
	rows := toc.Alone()
	v.tell(verdict, errors.Join(rows.Problems...))
	parallel.For(len(rows.Chunks), func(i int) {
		verdict := verdict
		verdict.Path = stack.ChunkPath(rows.Chunks[i].GUID)
		v.verifyCopy(toc.Layer, rows.Chunks[i].Location, nil, verdict)
	})
	parallel.For(len(rows.Bundles), func(i int) {
		if v.ctx.Err() == nil {
			v.verifyBundle(rows.Bundles[i], verdict)
		}
	})
}

func (v *verifier) verifyBundle(bundle *stack.Bundle, verdict Verdict) {
	verdict.Bundle = stack.Text(bundle.Name)
	loaded, err := bundle.Load()
	if err != nil {
		v.tell(verdict, err)
		return
	}
	if verdict.Path = bundle.Path(); len(loaded.Manifest.ChunkMeta) > 0 {
		_, err = fb.ParseChunkMeta(loaded.Manifest.ChunkMeta)
	}
	v.tell(verdict, err)
	for i, at := range loaded.Region.Entries() {
		entry := &loaded.Manifest.Entries[i]
		verdict.Path, verdict.HasSHA1 = stack.PathOf(entry), true
		v.verifyCopy(bundle.TOC.Layer, at, entry, verdict)
	}
}

// verifyCopy passes over what a mod takes from a game that was not asked for.
func (v *verifier) verifyCopy(of *stack.Layer, at fb.Location, entry *fb.Entry, verdict Verdict) {
	if game := v.stack.Data; v.ctx.Err() != nil || !at.Patch && (game == nil || game.Hidden) {
		return
	}
	stored, err := v.stack.Locate(of, at)
	key := claim{stored: stored}
	if entry != nil {
		key.sha1, key.size = entry.SHA1, entry.DecodedSize()
	}
	if _, known := v.sound.Load(key); err == nil && !known {
		if err = stored.Verify(entry); err == nil {
			v.sound.Store(key, true)
		}
	}
	v.tell(verdict, err)
}
