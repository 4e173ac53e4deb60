package stack

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
	"xfmount/internal/fb/cas"
)

// TOC is a layer's file for one superbundle. It is read when it is first needed.
type TOC struct {
	// Path is in lower case, and the same for the superbundle in every layer.
	Path  string
	Layer *Layer
	File  *File

	stack *Stack
	below *TOC

	mu      sync.Mutex
	rows    *fb.TOC
	bundles []Bundle
}

func newTOC(s *Stack, file *File, path string) *TOC {
	return &TOC{Path: path, Layer: file.Layer, File: file, stack: s}
}

// Rows returns what the file holds. It must not be changed.
func (t *TOC) Rows() (*fb.TOC, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rows != nil {
		return t.rows, nil
	}
	data, err := t.File.ReadAll()
	if err == nil {
		t.rows, err = fb.ParseTOC(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.File.Path, err)
	}
	t.bundles = make([]Bundle, len(t.rows.Bundles))
	for row := range t.bundles {
		t.bundles[row].Bundle, t.bundles[row].TOC, t.bundles[row].Row = t.rows.Bundles[row], t, row
	}
	return t.rows, nil
}

// Bundle is a row of a TOC.
type Bundle struct {
	fb.Bundle
	TOC *TOC
	Row int

	mu     sync.Mutex
	region *fb.Region
}

func (b *Bundle) String() string { return fmt.Sprintf("bundle %q of %s", b.Name, b.TOC.File.Path) }

// Bundle returns the bundle in a row.
func (t *TOC) Bundle(row int) (*Bundle, error) {
	if _, err := t.Rows(); err != nil {
		return nil, err
	}
	if row >= len(t.bundles) {
		return nil, t.errNoRow()
	}
	return &t.bundles[row], nil
}

func (t *TOC) errNoRow() error {
	return fault.Malformedf("%s no longer matches xfmount's saved index of it", t.File.Path)
}

// Locations returns the bundle's region. It must not be changed.
func (b *Bundle) Locations() (region *fb.Region, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.region == nil {
		b.region, err = b.parseRegion()
	}
	return b.region, err
}

func (b *Bundle) parseRegion() (*fb.Region, error) {
	if !b.InSB {
		return fb.ParseRegion(b.Region)
	}
	path := strings.TrimSuffix(b.TOC.Path, ".toc") + ".sb"
	file := b.TOC.Layer.Files[path]
	if file == nil {
		return nil, MissingError{fmt.Sprintf("%q of %s", path, b.TOC.Layer.Dir)}
	}
	data, err := Range{file, int64(b.SBOffset), int64(b.SBSize)}.Bytes()
	if err != nil {
		return nil, err
	}
	return fb.ParseRegion(data)
}

// Loaded is a bundle with its manifest, in which entry i lies at Region.Entries()[i].
type Loaded struct {
	*Bundle
	Region   *fb.Region
	Manifest *fb.Manifest
	// Stored is the manifest's bytes.
	Stored []byte
}

// Load reads the bundle's region and manifest. They are the caller's to change.
func (b *Bundle) Load() (*Loaded, error) {
	loaded := &Loaded{Bundle: b}
	if err := loaded.load(); err != nil {
		return nil, fmt.Errorf("%v: %w", b, err)
	}
	return loaded, nil
}

func (l *Loaded) load() (err error) {
	if l.Region, err = l.parseRegion(); err != nil {
		return err
	}
	if l.Stored, err = l.readManifest(); err != nil {
		return err
	}
	if l.Manifest, err = fb.ParseManifest(l.Stored); err != nil {
		return err
	}
	if entries, files := len(l.Manifest.Entries), len(l.Region.Entries()); entries != files {
		return fault.Malformedf("its manifest has %d entries, but its region %d", entries, files)
	}
	return nil
}

// readManifest also accepts a manifest inside blocks, as tools for skate. do.
func (l *Loaded) readManifest() ([]byte, error) {
	limit := min(manifestAllowance+manifestPerEntry*int64(len(l.Region.Files)), fb.MaxFileSize)
	data := l.Region.InlineManifest
	if data == nil {
		if len(l.Region.Files) == 0 {
			return nil, fault.Malformedf("it has no manifest")
		}
		stored, err := l.TOC.stack.Locate(l.TOC.Layer, l.Region.Files[0])
		if err != nil {
			return nil, err
		}
		if data, err = ReadAll(stored.Stored(), limit); err != nil {
			return nil, err
		}
	}
	if !fb.IsManifest(data) {
		if blocks, err := cas.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
			return ReadAll(blocks, limit)
		}
	}
	return data, nil
}

// Superbundle is what the game sees of one TOC path.
type Superbundle struct {
	Bundles []*Bundle
	Chunks  []ChunkRow
	// Problems has the failure of each TOC that was passed over.
	Problems []error
}

// ChunkRow is a row of a TOC.
type ChunkRow struct {
	*fb.Chunk
	TOC *TOC
	Row int
}

// Superbundles returns the top TOC of each path.
func (s *Stack) Superbundles() (tops []*TOC) {
	for i, toc := range s.TOCs {
		if i == 0 || s.TOCs[i-1].Path != toc.Path {
			tops = append(tops, toc)
		}
	}
	return tops
}

// Merged returns the TOC's rows with those that it inherits.
func (t *TOC) Merged() Superbundle { return merge(t, nil) }

// Alone returns the TOC's own rows.
func (t *TOC) Alone() Superbundle { return merge(t, t.below) }

// Below returns what the game would see without the TOC and those above it.
func (t *TOC) Below() Superbundle { return merge(t.below, nil) }

func merge(top, end *TOC) (merged Superbundle) {
	seenBundles, seenChunks := map[string]bool{}, map[fb.GUID]bool{}
	wantBundles, wantChunks := true, true
	for t := top; t != end && (wantBundles || wantChunks); t = t.below {
		rows, err := t.Rows()
		if err != nil {
			merged.Problems = append(merged.Problems, err)
			continue
		}
		for i := 0; wantBundles && i < len(t.bundles); i++ {
			name := fb.Fold(t.bundles[i].Name)
			if !seenBundles[name] && !t.bundles[i].Removed {
				merged.Bundles = append(merged.Bundles, &t.bundles[i])
			}
			seenBundles[name] = true
		}
		for i := 0; wantChunks && i < len(rows.Chunks); i++ {
			chunk := &rows.Chunks[i]
			if !seenChunks[chunk.GUID] && !chunk.Removed {
				merged.Chunks = append(merged.Chunks, ChunkRow{chunk, t, i})
			}
			seenChunks[chunk.GUID] = true
		}
		wantBundles, wantChunks = wantBundles && rows.InheritBundles, wantChunks && rows.InheritChunks
	}
	return merged
}

// Overrides reports whether a lower layer has the superbundle too.
func (t *TOC) Overrides() bool { return t.below != nil }
