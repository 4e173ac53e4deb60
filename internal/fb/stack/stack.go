// Package stack reads a Frostbite game as it lies on disk: Data, Patch and mod
// folders, one over another.
//
// A TOC replaces the one of the same path in the layer below, and may inherit the
// bundles and chunks that it lacks. A bundle replaces a whole bundle.
package stack

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
	"xfmount/internal/fb/cas"
)

// Stack is the layers as they were when it was opened. It is safe for concurrent use and needs no closing.
type Stack struct {
	// Layers has the winning layer first.
	Layers []*Layer
	// Data, Patch and Target are among Layers, or nil.
	Data, Patch, Target *Layer
	// Layout is the game's layout.toc or, without a game, a mod's.
	Layout *File
	// TOCs is ordered by path, and then as Layers.
	TOCs []*TOC
	// Problems tells of what was passed over in opening.
	Problems []error
	// Stamp changes whenever a layer does.
	Stamp [sha256.Size]byte

	located sync.Map // *File by casKey
}

// Open finds the layers and their files, and reads the layouts.
func Open(sources Sources) (*Stack, error) {
	s := &Stack{}
	if err := s.discover(sources); err != nil {
		return nil, err
	}
	digest := sha256.New()
	for _, layer := range s.Layers {
		err := layer.scan()
		if layer == s.Target && sources.Staged != "" && err == nil {
			err = layer.scanStaged(sources.Staged)
		}
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(digest, layer.Stamp, layer.Hidden, layer == s.Data, layer == s.Patch)
		for _, path := range layer.tocPaths() {
			s.TOCs = append(s.TOCs, newTOC(s, layer.Files[path], path))
		}
	}
	digest.Sum(s.Stamp[:0])
	slices.SortFunc(s.TOCs, func(a, b *TOC) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Layer.Rank-b.Layer.Rank) })
	for i := 1; i < len(s.TOCs); i++ {
		if s.TOCs[i-1].Path == s.TOCs[i].Path {
			s.TOCs[i-1].below = s.TOCs[i]
		}
	}
	return s, s.readLayouts()
}

// readLayouts gives each layer the game's install chunks, and a mod its own besides.
func (s *Stack) readLayouts() error {
	for _, layer := range slices.Backward(s.Layers) {
		isGame := layer == s.Data || layer == s.Patch
		if err := layer.readFolders(); err != nil && (isGame || s.Layout == nil) {
			return err
		} else if err != nil {
			s.Problems = append(s.Problems, err)
		}
		if layer.folders != nil && (isGame || s.Layout == nil) {
			s.Layout = layer.Files[LayoutName]
		}
	}
	if s.Layout == nil {
		return errors.New("no layout.toc says where this mod's cas files are; name the game's folder too")
	}
	for _, layer := range s.Layers {
		folders := maps.Clone(s.Layout.Layer.folders)
		if layer != s.Data {
			maps.Copy(folders, layer.folders)
		}
		layer.folders = folders
	}
	return nil
}

// Holder returns the layer whose cas files a location in a TOC of the given layer names, or nil if that is absent.
func (s *Stack) Holder(of *Layer, id fb.CasID) *Layer {
	switch {
	case !id.Patch:
		return s.Data
	case of == s.Data:
		return s.Patch
	}
	return of
}

// MissingError is the failure of all that lies in one absent cas file.
type MissingError struct{ Path string }

func (e MissingError) Error() string { return e.Path + " is not installed" }

type casKey struct {
	of *Layer
	id fb.CasID
}

// casFile returns the file that a TOC of the given layer names.
func (s *Stack) casFile(of *Layer, id fb.CasID) (*File, error) {
	if file, ok := s.located.Load(casKey{of, id}); ok {
		return file.(*File), nil
	}
	path, err := of.CasPath(id)
	if err != nil {
		return nil, err
	}
	holder := s.Holder(of, id)
	if holder == nil {
		return nil, MissingError{fmt.Sprintf("the game's %q", path)}
	}
	file := holder.Files[path]
	if file == nil {
		return nil, MissingError{fmt.Sprintf("%q of %s", path, holder.Dir)}
	}
	s.located.Store(casKey{of, id}, file)
	return file, nil
}

// Locate returns the bytes at a location in a TOC of the given layer.
func (s *Stack) Locate(of *Layer, at fb.Location) (Range, error) {
	file, err := s.casFile(of, at.CasID)
	if err != nil {
		return Range{}, err
	}
	r := Range{file, int64(at.Offset), int64(at.Size)}
	return r, r.check()
}

// Range is a part of a file.
type Range struct {
	File         *File
	Offset, Size int64
}

func (r Range) check() error {
	if r.Offset < 0 || r.Size > r.File.Size()-r.Offset {
		return fault.Malformedf("%s is cut short: it has %d bytes, and %d are wanted at %d", r.File.Path, r.File.Size(), r.Size, r.Offset)
	}
	return nil
}

// Stored reads the bytes as they are stored.
func (r Range) Stored() *io.SectionReader { return io.NewSectionReader(r.File, r.Offset, r.Size) }

// Bytes returns the stored bytes of a range that is not an asset.
func (r Range) Bytes() ([]byte, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	return ReadAll(r.Stored(), fb.MaxFileSize)
}

// Content is bytes of a known size.
type Content interface {
	io.ReaderAt
	Size() int64
}

// ReadAll returns all of a content that is no larger than limit.
func ReadAll(content Content, limit int64) ([]byte, error) {
	if content.Size() > limit {
		return nil, fault.OverLimitf("it has %d bytes, more than the %d that xfmount reads at once", content.Size(), limit)
	}
	data := make([]byte, content.Size())
	_, err := io.ReadFull(io.NewSectionReader(content, 0, content.Size()), data)
	return data, err
}

// Decoded reads the range as blocks.
func (r Range) Decoded() (*cas.Reader, error) { return cas.NewReader(r.Stored(), r.Size) }
