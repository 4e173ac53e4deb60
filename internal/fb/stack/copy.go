package stack

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
	"xfmount/internal/fb/cas"
)

// Place names one copy of a file of the tree, in a form that can be saved.
type Place struct {
	// TOC is an index of Stack.TOCs.
	TOC int
	// Bundle is a row of the TOC, or InChunkTable.
	Bundle int
	// Entry is one of the manifest's, TheManifest, or a row of the chunk table.
	Entry int
}

// The special values of a Place.
const (
	InChunkTable = -1
	TheManifest  = -1
)

// Open returns the decoded bytes at a place. Those of the target stay readable when it is replaced.
func (s *Stack) Open(place Place) (Content, error) {
	if place.Entry == TheManifest {
		loaded, err := s.Load(place)
		if err != nil {
			return nil, err
		}
		return bytes.NewReader(loaded.Stored), nil
	}
	stored, err := s.rangeAt(place)
	if err != nil {
		return nil, err
	}
	if stored.File.Layer != s.Target || stored.Size > maxHeldInMemory {
		return stored.Decoded()
	}
	data, err := stored.Bytes()
	if err != nil {
		return nil, err
	}
	decoded, err := cas.NewReader(bytes.NewReader(data), stored.Size)
	return held{decoded, stored.Size}, err
}

// Measure returns the decoded size of an asset.
func (s *Stack) Measure(place Place) (int64, error) {
	stored, err := s.rangeAt(place)
	if err != nil {
		return 0, err
	}
	decoded, err := stored.Decoded()
	if err != nil {
		return 0, err
	}
	return decoded.Size(), nil
}

// LayerOf returns the layer that has the bytes of a place, or nil if that cannot be told.
func (s *Stack) LayerOf(place Place) *Layer {
	toc := s.TOCs[place.TOC]
	if place.Entry == TheManifest {
		return toc.Layer
	}
	at, err := toc.location(place)
	if err != nil {
		return nil
	}
	return s.Holder(toc.Layer, at.CasID)
}

func (s *Stack) rangeAt(place Place) (Range, error) {
	toc := s.TOCs[place.TOC]
	at, err := toc.location(place)
	if err != nil {
		return Range{}, err
	}
	return s.Locate(toc.Layer, at)
}

// held is an asset whose stored bytes are in memory.
type held struct {
	*cas.Reader
	stored int64
}

func (h held) Memory() int64 { return h.stored + h.Reader.Memory() }

// Load returns the bundle of a place that is in one.
func (s *Stack) Load(place Place) (*Loaded, error) {
	bundle, err := s.TOCs[place.TOC].Bundle(place.Bundle)
	if err != nil {
		return nil, err
	}
	loaded, err := bundle.Load()
	if err == nil && place.Entry >= len(loaded.Manifest.Entries) {
		return nil, bundle.TOC.errNoRow()
	}
	return loaded, err
}

func (t *TOC) location(place Place) (at fb.Location, err error) {
	if place.Bundle == InChunkTable {
		rows, err := t.Rows()
		if err != nil {
			return at, err
		}
		if place.Entry >= len(rows.Chunks) {
			return at, t.errNoRow()
		}
		return rows.Chunks[place.Entry].Location, nil
	}
	bundle, err := t.Bundle(place.Bundle)
	if err != nil {
		return at, err
	}
	region, err := bundle.Locations()
	if err != nil {
		return at, err
	}
	if place.Entry >= len(region.Entries()) {
		return at, t.errNoRow()
	}
	return region.Entries()[place.Entry], nil
}

// Verify decodes every block of a range. Given the manifest's entry for it, it also checks the SHA-1 and the size.
func (r Range) Verify(entry *fb.Entry) error {
	if entry != nil {
		digest := sha1.New()
		if err := drain(digest, r.Stored()); err != nil {
			return err
		}
		if sum := digest.Sum(nil); [sha1.Size]byte(sum) != entry.SHA1 {
			return fault.Malformedf("its bytes in %s have the SHA-1 %x where its manifest says %x", r.File.Path, sum, entry.SHA1)
		}
	}
	decoded, err := r.Decoded()
	if err == nil {
		err = drain(io.Discard, decoded)
	}
	if err == nil && entry != nil {
		err = CheckSize(decoded, int64(entry.DecodedSize()))
	}
	if err != nil {
		return fmt.Errorf("%s at %d: %w", r.File.Path, r.Offset, err)
	}
	return nil
}

// CheckSize compares an asset with the size in its manifest.
func CheckSize(decoded Content, want int64) error {
	if decoded.Size() != want {
		return fault.Malformedf("its blocks hold %d bytes where its manifest says %d", decoded.Size(), want)
	}
	return nil
}

// drain copies in pieces that hold whole blocks.
func drain(dst io.Writer, src Content) error {
	const piece = 256 << 10
	buffer := make([]byte, min(max(src.Size(), 1), piece))
	_, err := io.CopyBuffer(struct{ io.Writer }{dst}, io.NewSectionReader(src, 0, src.Size()), buffer)
	return err
}
