package frostbite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"xfmount/internal/fault"
	"xfmount/internal/fb/ebx"
	"xfmount/internal/fb/mod"
	"xfmount/internal/fb/stack"
	"xfmount/internal/target"
	"xfmount/vfs"
)

// Target implements vfs.Packer.
func (b *Backend) Target() string { return b.packer.Sources.Target }

// IsResource implements vfs.Packer. Only an asset that some bundle or TOC has can be
// packed, since nothing says which bundles a new one belongs in.
func (b *Backend) IsResource(name string, head []byte) bool {
	name = strings.ToLower(name)
	if _, _, inView := splitView(name); inView {
		return false
	}
	switch path.Ext(name) {
	case stack.EBXExt:
		return ebx.IsDocument(head) && b.hasFile(name)
	case stack.ResourceExt:
		return b.hasFile(name)
	case stack.ChunkExt:
		return b.hasFile(name) || b.hasFile(strings.TrimSuffix(name, stack.ChunkExt)+stack.TailExt)
	}
	return false
}

func (b *Backend) hasFile(name string) bool {
	entry, ok := b.Lookup(name)
	return ok && !entry.IsDir
}

// Pack implements vfs.Packer. Every bundle that holds an asset gets the new one.
// A removal takes the asset out of the mod, so that the game's is back.
func (b *Backend) Pack(ctx context.Context, changes []vfs.Change, progress func(done, total int64)) (notes []string, err error) {
	defer fault.Recover(&err)
	if b.Target() == "" {
		return nil, vfs.ErrReadOnly
	}
	b.packing.Lock()
	defer b.packing.Unlock()
	if b.state == nil { // only a holder of b.packing replaces it
		return nil, fs.ErrClosed
	}
	edits, err := readChanges(changes)
	if err != nil {
		return nil, err
	}
	if now, err := stack.Open(b.packer.Sources); err != nil {
		return nil, err
	} else if now.Stamp != b.state.stack.Stamp {
		return nil, errors.Join(fmt.Errorf("%s or its game: %w; your edits are kept, and the next pack puts them into the new version",
			b.Target(), target.ErrChanged), b.reload())
	}
	packer := b.packer
	packer.Progress = progress
	if notes, err = packer.Pack(ctx, b.state.stack, edits); err != nil {
		return nil, err
	}
	return notes, b.reload()
}

func readChanges(changes []vfs.Change) (edits mod.Edits, err error) {
	edits = mod.Edits{}
	for _, change := range changes {
		name := strings.ToLower(change.Path)
		if edits[name] = nil; change.Content == nil {
			continue
		}
		if edits[name], err = stack.ReadAll(change.Content, maxEditSize); err != nil {
			return nil, fmt.Errorf("%s: %w", change.Path, err)
		}
	}
	return edits, nil
}
