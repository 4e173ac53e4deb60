package mod

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"xfmount/internal/fb"
	"xfmount/internal/fb/stack"
	"xfmount/internal/fb/texture"
)

// plan is the edits with all that holds them.
type plan struct {
	stack *stack.Stack
	edits Edits
	// bundles has those that list an edited asset.
	bundles map[*stack.Bundle]*stack.Loaded
	// unreadable counts the TOCs and bundles that could not be searched.
	unreadable int
	// owners has the name hash of the texture of each edited chunk that has one.
	owners map[fb.GUID]uint32
	notes  []string
}

// editPath is the path whose edit applies to an entry. A chunk's also applies to its tails.
func editPath(entry *fb.Entry) string {
	if entry.Kind == fb.ChunkEntry {
		return stack.ChunkPath(entry.GUID)
	}
	return stack.PathOf(entry)
}

func (p *plan) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func newPlan(ctx context.Context, s *stack.Stack, edits Edits) (*plan, error) {
	p := &plan{stack: s, edits: maps.Clone(edits), owners: map[fb.GUID]uint32{}}
	if err := p.findBundles(ctx); err != nil {
		return nil, err
	}
	p.pairTextures()
	if len(p.edits) > len(edits) {
		if err := p.findBundles(ctx); err != nil {
			return nil, err
		}
	}
	if p.unreadable > 0 {
		p.notef("%d bundles or TOCs cannot be read here, and keep any copies that they have of the edited assets.", p.unreadable)
	}
	return p, nil
}

func (p *plan) findBundles(ctx context.Context) error {
	var all []*stack.Bundle
	p.bundles, p.unreadable = map[*stack.Bundle]*stack.Loaded{}, 0
	for _, top := range p.stack.Superbundles() {
		merged := top.Merged()
		all = append(all, merged.Bundles...)
		p.unreadable += len(merged.Problems)
	}
	var mu sync.Mutex
	problems, err := stack.LoadEach(ctx, all, func(_ int, bundle *stack.Loaded) error {
		for i := range bundle.Manifest.Entries {
			if _, edited := p.edits[editPath(&bundle.Manifest.Entries[i])]; edited {
				mu.Lock()
				defer mu.Unlock()
				p.bundles[bundle.Bundle] = bundle
				break
			}
		}
		return nil
	})
	p.unreadable += len(problems)
	return err
}

// pairTextures keeps each texture's header and chunk in step, since a header
// tells where the mips lie in the chunk as it is stored.
func (p *plan) pairTextures() {
	p.eachTexture(func(path string) bool { _, edited := p.edits[path]; return edited })
	paired := map[string]bool{}
	for guid := range p.owners {
		paired[stack.ChunkPath(guid)] = true
	}
	for path := range p.edits {
		if strings.HasSuffix(path, stack.ChunkExt) && !paired[path] {
			// A chunk does not name its texture, so look at all in its bundles.
			p.eachTexture(func(path string) bool { _, edited := p.edits[path]; return !edited })
			return
		}
	}
}

func (p *plan) eachTexture(wanted func(path string) bool) {
	seen := map[string]bool{}
	for _, bundle := range slices.SortedFunc(maps.Values(p.bundles), byLayerAndName) {
		for i := range bundle.Manifest.Entries {
			entry := &bundle.Manifest.Entries[i]
			if entry.Kind != fb.Resource || entry.Type != fb.Texture {
				continue
			}
			if path := stack.PathOf(entry); !seen[path] && wanted(path) {
				seen[path] = p.pair(path, bundle, bundle.Region.Entries()[i])
			}
		}
	}
}

func byLayerAndName(a, b *stack.Loaded) int {
	if a.TOC.Layer != b.TOC.Layer {
		return a.TOC.Layer.Rank - b.TOC.Layer.Rank
	}
	return strings.Compare(a.Path(), b.Path())
}

// pair adds the edit that a texture or its chunk implies for the other, and reports whether the header could be read.
func (p *plan) pair(path string, bundle *stack.Loaded, at fb.Location) bool {
	resource, edited := p.edits[path]
	reverted := edited && resource == nil
	if resource == nil {
		resource = p.readHeader(bundle, at)
	}
	header, err := texture.ParseHeader(resource)
	if err != nil {
		return false
	}
	chunkPath := stack.ChunkPath(header.Chunk())
	chunk, chunkEdited := p.edits[chunkPath]
	inTarget := p.stack.Holder(bundle.TOC.Layer, at.CasID) == p.stack.Target
	switch whole := header.ForWholeChunk(); {
	case chunk != nil && !bytes.Equal(whole, resource):
		p.edits[path] = whole
		p.notef("%s was updated to match its new chunk.", path)
	case reverted && !chunkEdited && inTarget:
		p.edits[chunkPath] = nil
	case chunkEdited && chunk == nil && !edited && inTarget:
		p.edits[path] = nil
		p.notef("%s was removed from the mod along with its chunk.", path)
	}
	if _, ok := p.edits[chunkPath]; ok {
		p.owners[header.Chunk()] = header.NameHash()
	}
	return true
}

// readHeader returns nil for a texture that cannot be read, which then stays as it is.
func (p *plan) readHeader(bundle *stack.Loaded, at fb.Location) []byte {
	stored, err := p.stack.Locate(bundle.TOC.Layer, at)
	if err != nil {
		return nil
	}
	decoded, err := stored.Decoded()
	if err != nil {
		return nil
	}
	resource, err := stack.ReadAll(decoded, texture.MaxHeaderSize)
	if err != nil {
		return nil
	}
	return resource
}
