package mod

import (
	"bytes"
	"slices"

	"xfmount/internal/fb"
	"xfmount/internal/fb/stack"
	"xfmount/internal/fb/texture"
)

// draft is a bundle that is being edited.
type draft struct {
	*stack.Loaded
	// sources has the bytes of each entry.
	sources []source
	// meta is the parsed ChunkMeta, once a chunk has been edited.
	meta    *fb.ChunkMeta
	changed bool
	// replaced is the bundle that the game would see without the mod, or nil. original is the same, once it is loaded.
	replaced *stack.Bundle
	original *stack.Loaded
	// originalAt finds an entry of original by its editPath.
	originalAt map[string]int
}

// writeBundle stores a bundle with the edits and returns its region, or nil if the mod need not have it.
func (w *writer) writeBundle(bundle *stack.Loaded, replaced *stack.Bundle, inherited bool) ([]byte, error) {
	d := &draft{Loaded: bundle, replaced: replaced}
	for _, at := range bundle.Region.Entries() {
		d.sources = append(d.sources, source{layer: bundle.TOC.Layer, at: at})
	}
	inTarget := bundle.TOC.Layer == w.stack.Target
	for i := len(d.sources) - 1; i >= 0; i-- { // backwards, since entries may go
		path := editPath(&d.Manifest.Entries[i])
		var err error
		if content, edited := w.edits[path]; content != nil {
			w.applied[path], err = true, w.replace(d, i, path)
		} else if edited && inTarget && d.sources[i].at.Patch {
			w.applied[path], err = true, w.revert(d, i)
		}
		if err != nil {
			return nil, err
		}
	}
	if d.meta != nil {
		d.Manifest.ChunkMeta = d.meta.Append(nil)
	}
	manifest := d.Manifest.Marshal()
	if !inTarget && !d.changed || inherited && d.original != nil && bytes.Equal(manifest, d.original.Manifest.Marshal()) {
		return nil, nil
	}
	return w.writeRegion(d, manifest)
}

func (w *writer) writeRegion(d *draft, manifest []byte) ([]byte, error) {
	region := fb.Region{LongHeader: d.Region.LongHeader, LongIDs: d.Region.LongIDs, ModMark: d.Region.LongHeader}
	sources := d.sources
	if d.Region.InlineManifest != nil {
		region.InlineManifest = manifest
	} else {
		sources = slices.Insert(sources, 0, source{layer: d.TOC.Layer, at: d.Region.Files[0], asset: newAsset(manifest)})
	}
	for _, from := range sources {
		at, err := w.store.place(from)
		if err != nil {
			return nil, err
		}
		region.Files = append(region.Files, at)
	}
	return region.Marshal()
}

func (w *writer) replace(d *draft, i int, path string) error {
	entry, content := &d.Manifest.Entries[i], w.edits[path]
	resized := entry.Size != uint32(len(content))
	d.sources[i].asset, d.changed = w.assets[path], true
	entry.SHA1, entry.Size, entry.LogicalOffset = w.assets[path].sha1, uint32(len(content)), 0
	switch header, err := texture.ParseHeader(content); {
	case entry.Kind == fb.ChunkEntry:
		return w.setFirstMip(d, i, nil)
	case entry.Type == fb.Texture && err == nil:
		header.UpdateMeta(&entry.Meta)
	case resized && entry.Meta != [16]byte{}:
		w.notef("%s has a new size but keeps its metadata, which may describe the old content.", path)
	}
	return nil
}

// revert gives an entry back what it has without the mod, or removes it if the mod has added it.
func (w *writer) revert(d *draft, i int) error {
	if err := d.loadOriginal(); err != nil {
		return err
	}
	entries := d.Manifest.Entries
	was, ok := d.originalAt[editPath(&entries[i])]
	if !ok {
		return d.remove(i)
	}
	entries[i], d.sources[i] = d.original.Manifest.Entries[was], source{layer: d.original.TOC.Layer, at: d.original.Region.Entries()[was]}
	if entries[i].Kind != fb.ChunkEntry || len(d.original.Manifest.ChunkMeta) == 0 {
		return nil
	}
	meta, err := fb.ParseChunkMeta(d.original.Manifest.ChunkMeta)
	if err != nil {
		return err
	}
	return w.setFirstMip(d, i, meta.FirstMip(chunkNumber(d.original.Manifest, was), w.owners[entries[i].GUID]))
}

func (d *draft) loadOriginal() (err error) {
	if d.original != nil || d.replaced == nil {
		return nil
	}
	if d.original, err = d.replaced.Load(); err != nil {
		return err
	}
	d.originalAt = map[string]int{}
	for i := range d.original.Manifest.Entries {
		d.originalAt[editPath(&d.original.Manifest.Entries[i])] = i
	}
	return nil
}

func (d *draft) remove(i int) error {
	if d.Manifest.Entries[i].Kind == fb.ChunkEntry {
		if err := d.parseMeta(); err != nil {
			return err
		}
		if d.meta != nil {
			if err := d.meta.Remove(chunkNumber(d.Manifest, i)); err != nil {
				return err
			}
		}
	}
	d.Manifest.Entries, d.sources = slices.Delete(d.Manifest.Entries, i, i+1), slices.Delete(d.sources, i, i+1)
	return nil
}

// setFirstMip sets which mip is the first that the bundle holds of a texture's chunk: that in mip, or else 0.
func (w *writer) setFirstMip(d *draft, i int, mip *fb.Node) error {
	if err := d.parseMeta(); d.meta == nil {
		return err
	}
	if node := d.meta.FirstMip(chunkNumber(d.Manifest, i), w.owners[d.Manifest.Entries[i].GUID]); node != nil {
		value, _ := mip.Int()
		*node = fb.NewInt32(node.Name, int32(value))
	}
	return nil
}

func (d *draft) parseMeta() (err error) {
	if d.meta == nil && len(d.Manifest.ChunkMeta) > 0 {
		d.meta, err = fb.ParseChunkMeta(d.Manifest.ChunkMeta)
	}
	return err
}

// chunkNumber returns an entry's position among the chunks.
func chunkNumber(m *fb.Manifest, entry int) int {
	return entry - (len(m.Entries) - len(m.OfKind(fb.ChunkEntry)))
}
