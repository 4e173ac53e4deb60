// Package mod writes edited assets into a mod folder: one shaped like a game's
// Patch, whose TOCs replace the bundles that hold those assets and inherit the rest.
//
// A pack builds the folder's Win32 anew beside the old one, reads it back, and then
// exchanges the two. Nothing that exists is ever opened for writing.
package mod

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"xfmount/compression"
	"xfmount/internal/fb"
	"xfmount/internal/fb/stack"
)

// Edits has the new content of assets, by their paths in the tree. nil takes an asset out of the mod.
type Edits map[string][]byte

// Packer writes the target of a stack.
type Packer struct {
	Sources stack.Sources
	Level   compression.Level
	// Progress, if set, is told how many bytes of the edits are compressed.
	Progress func(done, total int64)
	// Step, if set, is called between the steps of a pack, for tests to stop it there.
	Step func(name string)
	// NoExchange takes the way of systems that cannot exchange two folders, for tests.
	NoExchange bool
}

func (p *Packer) step(name string) {
	if p.Step != nil {
		p.Step(name)
	}
}

// Pack applies all edits or none to s, which was opened from p.Sources. It returns what the user should know.
func (p *Packer) Pack(ctx context.Context, s *stack.Stack, edits Edits) (notes []string, err error) {
	if err := Protect(p.Sources); err != nil {
		return nil, err
	}
	plan, err := newPlan(ctx, s, edits)
	if err != nil {
		return nil, err
	}
	assets, err := p.encode(ctx, plan.edits)
	if err != nil {
		return nil, err
	}
	staging := filepath.Join(s.Target.Dir, stagingName)
	if err := os.RemoveAll(staging); err != nil {
		return nil, err
	}
	defer os.RemoveAll(staging)
	w := &writer{plan: plan, assets: assets, applied: map[string]bool{}, store: newStore(s, staging)}
	defer w.store.close()
	if err := w.writeAll(ctx); err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		if edits[path] != nil && !w.applied[path] {
			return nil, fmt.Errorf("%s: no bundle holds it, and xfmount cannot add assets to a Frostbite game", path)
		} else if !w.applied[path] {
			plan.notef("%s is back: a mod cannot hide a file that it does not hold.", path)
		}
	}
	p.step("written")
	if err := w.check(ctx, p.Sources); err != nil {
		return nil, fmt.Errorf("the new mod does not read back as it was written, so the old one stays: %w", err)
	}
	p.step("checked")
	return plan.notes, p.install(s, staging)
}

// writer writes the new Win32.
type writer struct {
	*plan
	assets map[string]*asset
	store  *store
	// applied has the edits that found a copy to replace or remove.
	applied map[string]bool
}

func (w *writer) writeAll(ctx context.Context) error {
	for _, top := range w.stack.Superbundles() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.writeTOC(top); err != nil {
			return err
		}
	}
	if err := w.store.keepOtherFiles(); err != nil {
		return err
	}
	return w.store.finish()
}

// writeTOC writes the mod's TOC of a superbundle, if it has anything to say.
func (w *writer) writeTOC(top *stack.TOC) error {
	toc := &fb.TOC{InheritBundles: true, InheritChunks: true}
	var below stack.Superbundle
	if top.Layer == w.stack.Target {
		old, err := top.Rows()
		if err != nil {
			return err
		}
		toc.InheritBundles, toc.InheritChunks, below = old.InheritBundles, old.InheritChunks, top.Below()
		toc.Bundles = slices.DeleteFunc(slices.Clone(old.Bundles), func(b fb.Bundle) bool { return !b.Removed })
		toc.Chunks = slices.DeleteFunc(slices.Clone(old.Chunks), func(c fb.Chunk) bool { return !c.Removed })
	}
	merged := top.Merged()
	if err := w.addBundles(toc, merged.Bundles, below.Bundles); err != nil {
		return err
	}
	if err := w.addChunks(toc, merged.Chunks, below.Chunks); err != nil {
		return err
	}
	if len(toc.Bundles)+len(toc.Chunks) == 0 && toc.InheritBundles && toc.InheritChunks && (top.Layer != w.stack.Target || top.Overrides()) {
		return nil
	}
	data, err := toc.Marshal()
	if err != nil {
		return fmt.Errorf("%s: %w", top.Path, err)
	}
	return w.store.writeFile(top.Path, data)
}

func (w *writer) addBundles(toc *fb.TOC, bundles, below []*stack.Bundle) error {
	replaced := map[string]*stack.Bundle{}
	for _, bundle := range below {
		replaced[fb.Fold(bundle.Name)] = bundle
	}
	for _, bundle := range bundles {
		loaded := w.bundles[bundle]
		if loaded == nil && bundle.TOC.Layer != w.stack.Target {
			continue
		}
		var err error
		if loaded == nil {
			if loaded, err = bundle.Load(); err != nil {
				return err
			}
		}
		region, err := w.writeBundle(loaded, replaced[fb.Fold(bundle.Name)], toc.InheritBundles)
		if err != nil {
			return fmt.Errorf("%v: %w", bundle, err)
		}
		if region != nil {
			toc.Bundles = append(toc.Bundles, fb.Bundle{Name: bundle.Name, Region: region})
		}
	}
	return nil
}

func (w *writer) addChunks(toc *fb.TOC, rows, below []stack.ChunkRow) (err error) {
	for _, row := range rows {
		path := stack.ChunkPath(row.GUID)
		content, edited := w.edits[path]
		from := source{layer: row.TOC.Layer, at: row.Location, asset: w.assets[path]}
		if content == nil && row.TOC.Layer != w.stack.Target {
			continue
		}
		if edited {
			w.applied[path] = true
		}
		if edited && content == nil {
			if toc.InheritChunks {
				continue
			}
			i := slices.IndexFunc(below, func(lower stack.ChunkRow) bool { return lower.GUID == row.GUID })
			if i < 0 {
				continue
			}
			from = source{layer: below[i].TOC.Layer, at: below[i].Location}
		}
		chunk := *row.Chunk
		if chunk.Location, err = w.store.place(from); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		toc.Chunks = append(toc.Chunks, chunk)
	}
	return nil
}
