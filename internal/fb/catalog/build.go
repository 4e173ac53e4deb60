package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
	"xfmount/internal/fb/stack"
	"xfmount/internal/index"
)

// candidate is one of the copies of a path. The one with the lowest rank wins.
type candidate struct {
	path string
	file index.File
	rank rank
}

// rank holds, from its highest bits down: the layer that has the bytes, these
// flags, and the place of the bundle among all, by TOC path and then by name.
type rank uint64

const (
	notInPatchBundle rank = 1 << (32 + iota)
	notInChunkTable
	notInstalled
	layerShift = 32 + iota
)

type builder struct {
	stack *stack.Stack
	scope Scope
	note  note
	// mayDiffer is set if the system failed a read, so that another try may find more.
	mayDiffer bool
	starts    map[*stack.TOC]uint32

	mu      sync.Mutex
	winners []candidate
	byHash  map[uint64]int
	// chunkSizes has the whole sizes that manifests give, and tails the chunks of which they hold only the end.
	chunkSizes map[fb.GUID]int64
	tails      map[fb.GUID]bool
}

func build(s *stack.Stack, scope Scope) (*builder, error) {
	b := &builder{stack: s, scope: scope, starts: map[*stack.TOC]uint32{}, byHash: map[uint64]int{},
		chunkSizes: map[fb.GUID]int64{}, tails: map[fb.GUID]bool{}}
	all := b.collect()
	inPatch := b.patchBundles()
	problems, err := stack.LoadEach(context.Background(), all.Bundles, func(i int, bundle *stack.Loaded) error {
		order := rank(i) | notInChunkTable
		if !inPatch[bundle.Path()] {
			order |= notInPatchBundle
		}
		b.addBundle(bundle, order)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, row := range all.Chunks {
		size, known := b.chunkSizes[row.GUID]
		if !known {
			size = int64(row.Size)
		}
		file := index.File{Size: size, Source: b.starts[row.TOC], Number: uint32(row.Row)}
		if c, ok := b.place(row.TOC, row.CasID).candidate(stack.ChunkPath(row.GUID), file, rank(i)); ok {
			b.offer(c)
		}
	}
	problems = append(all.Problems, problems...)
	b.mayDiffer = slices.ContainsFunc(problems, func(err error) bool {
		_, missing := errors.AsType[stack.MissingError](err)
		return !missing && fault.KindOf(err) == fault.IO
	})
	for _, problem := range stack.Summarise(problems) {
		b.note.Problems = append(b.note.Problems, strings.ToValidUTF8(problem.Error(), "?"))
	}
	return b, nil
}

// collect returns the rows in scope, with the bundles in the order in which they win, and numbers them.
func (b *builder) collect() (all stack.Superbundle) {
	tops := b.stack.Superbundles()
	for _, toc := range b.stack.TOCs {
		var rows stack.Superbundle
		if toc.Layer == b.scope.Only {
			rows = toc.Alone()
		} else if b.scope.Only == nil && slices.Contains(tops, toc) && b.covers(toc.Layer) {
			rows = toc.Merged()
		}
		rows.Bundles = slices.DeleteFunc(rows.Bundles, func(bundle *stack.Bundle) bool { return !b.covers(bundle.TOC.Layer) })
		slices.SortFunc(rows.Bundles, func(x, y *stack.Bundle) int { return cmp.Compare(fb.Fold(x.Name), fb.Fold(y.Name)) })
		all.Bundles, all.Chunks = append(all.Bundles, rows.Bundles...), append(all.Chunks, rows.Chunks...)
		all.Problems = append(all.Problems, rows.Problems...)
	}
	rowsInUse := map[*stack.TOC]int{}
	for _, bundle := range all.Bundles {
		rowsInUse[bundle.TOC] = max(rowsInUse[bundle.TOC], bundle.Row+1)
	}
	var next uint32
	for _, toc := range b.stack.TOCs {
		b.starts[toc], b.note.Starts = next, append(b.note.Starts, next)
		next += 1 + uint32(rowsInUse[toc])
	}
	return all
}

// patchBundles returns the paths of the bundles that the game's Patch has. Others may
// hold an outdated copy. A mod's bundle counts as the one it replaces, so that a mod
// does not change which copy of an untouched asset wins.
func (b *builder) patchBundles() map[string]bool {
	paths := map[string]bool{}
	for _, toc := range b.stack.TOCs {
		if toc.Layer == b.stack.Patch {
			for _, bundle := range toc.Alone().Bundles {
				paths[bundle.Path()] = true
			}
		}
	}
	return paths
}

// covers reports whether the bytes of a layer are in scope. nil stands for an absent game.
func (b *builder) covers(layer *stack.Layer) bool {
	switch {
	case b.scope.Only != nil:
		return layer == b.scope.Only
	case layer == nil:
		return b.scope.WithHidden || b.stack.Data != nil && !b.stack.Data.Hidden
	}
	return b.scope.WithHidden || !layer.Hidden
}

// place is what all copies in one cas file share.
type place struct {
	covered bool
	rank    rank
	time    int64
}

func (b *builder) place(toc *stack.TOC, id fb.CasID) place {
	holder := b.stack.Holder(toc.Layer, id)
	p := place{b.covers(holder), rank(len(b.stack.Layers)) << layerShift, toc.File.Info.ModTime().UnixNano()}
	if holder != nil {
		p.rank = rank(holder.Rank) << layerShift
	}
	if stored, err := b.stack.Locate(toc.Layer, fb.Location{CasID: id}); err == nil {
		p.time = stored.File.Info.ModTime().UnixNano()
	} else {
		p.rank |= notInstalled
	}
	return p
}

func (p place) candidate(path string, file index.File, order rank) (candidate, bool) {
	file.Hash, file.Time = hashOf(path), p.time
	return candidate{path, file, p.rank | order}, p.covered
}

func (b *builder) addBundle(bundle *stack.Loaded, order rank) {
	toc, entries, files := bundle.TOC, bundle.Manifest.Entries, bundle.Region.Entries()
	source := b.starts[toc] + uint32(bundle.Row-stack.InChunkTable)
	candidates := make([]candidate, 1, 1+len(entries))
	manifest := int32(stack.TheManifest)
	candidates[0], _ = place{time: toc.File.Info.ModTime().UnixNano()}.candidate(
		bundle.Path(), index.File{Size: int64(len(bundle.Stored)), Source: source, Number: uint32(manifest)}, order)
	var at place
	for i := range entries {
		if i == 0 || files[i].CasID != files[i-1].CasID {
			at = b.place(toc, files[i].CasID)
		}
		file := index.File{Size: int64(entries[i].DecodedSize()), Source: source, Number: uint32(i)}
		if c, ok := at.candidate(stack.PathOf(&entries[i]), file, order); ok {
			candidates = append(candidates, c)
		}
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.note.Skate = b.note.Skate || bundle.Region.LongHeader
	for _, c := range candidates {
		b.offer(c)
	}
	for _, chunk := range bundle.Manifest.OfKind(fb.ChunkEntry) {
		b.chunkSizes[chunk.GUID] = max(b.chunkSizes[chunk.GUID], int64(chunk.LogicalOffset)+int64(chunk.Size))
		if chunk.LogicalOffset != 0 {
			b.tails[chunk.GUID] = true
		}
	}
}

func (b *builder) offer(c candidate) {
	if i, ok := b.byHash[c.file.Hash]; !ok {
		b.byHash[c.file.Hash] = len(b.winners)
		b.winners = append(b.winners, c)
	} else if c.rank < b.winners[i].rank {
		b.winners[i] = c
	}
}

// table lists the winners, but no tail of a chunk that can be read whole.
func (b *builder) table() *index.Builder {
	for guid := range b.tails {
		if whole, ok := b.byHash[hashOf(stack.ChunkPath(guid))]; ok && b.winners[whole].rank&notInstalled == 0 {
			delete(b.byHash, hashOf(stack.TailPath(guid)))
		}
	}
	table := index.NewBuilder(len(b.byHash))
	for _, c := range b.winners {
		if _, listed := b.byHash[c.file.Hash]; listed {
			table.Add(c.file, c.path)
		}
	}
	return table
}
