package mod

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
	"xfmount/internal/fb/stack"
	"xfmount/names"
)

// casFileSize is the size from which the next cas file is begun. Offsets have 32 bits.
const casFileSize = 1 << 30

// source is bytes that a location is wanted for: an asset that takes the place of
// the bytes at a location in a layer's TOC or, without one, those bytes.
type source struct {
	layer *stack.Layer
	at    fb.Location
	asset *asset
}

// store writes the files of the new mod.
type store struct {
	stack *stack.Stack
	dir   string
	// current has the cas file that is being filled for each install chunk.
	current map[uint32]*casFile
	files   []*os.File
	placed  map[placement]fb.Location
	// sums has the SHA-1 of every range that was written.
	sums map[fb.Location][sha1.Size]byte
}

type casFile struct {
	*os.File
	id   fb.CasID
	size int64
}

// placement identifies bytes that are stored once for each install chunk, whichever bundles hold them.
type placement struct {
	installChunk uint32
	asset        *asset
	copied       stack.Range
}

func newStore(s *stack.Stack, dir string) *store {
	return &store{stack: s, dir: dir, current: map[uint32]*casFile{}, placed: map[placement]fb.Location{}, sums: map[fb.Location][sha1.Size]byte{}}
}

// place returns where the mod finds the bytes. What lies in Data stays there. The rest
// is copied, since to a mod "Patch" means its own folder and no other.
func (s *store) place(from source) (at fb.Location, err error) {
	key := placement{installChunk: from.at.InstallChunk, asset: from.asset}
	var content *io.SectionReader
	switch {
	case from.asset != nil:
		content = io.NewSectionReader(bytes.NewReader(from.asset.stored), 0, int64(len(from.asset.stored)))
	case !from.at.Patch:
		return from.at, nil
	default:
		if key.copied, err = s.stack.Locate(from.layer, from.at); err != nil {
			return at, err
		}
		content = key.copied.Stored()
	}
	at, ok := s.placed[key]
	if !ok {
		at, err = s.append(key.installChunk, content)
		s.placed[key] = at
	}
	return at, err
}

func (s *store) append(installChunk uint32, content *io.SectionReader) (at fb.Location, err error) {
	if content.Size() > 1<<32-1 {
		return at, fault.OverLimitf("it takes more than 4 GiB")
	}
	file := s.current[installChunk]
	if file == nil || file.size > 0 && file.size+content.Size() > casFileSize {
		if file, err = s.nextCasFile(installChunk, file); err != nil {
			return at, err
		}
	}
	at = fb.Location{CasID: file.id, Offset: uint32(file.size), Size: uint32(content.Size())}
	file.size += content.Size()
	digest := sha1.New()
	_, err = io.CopyN(io.MultiWriter(file, digest), content, content.Size())
	s.sums[at] = [sha1.Size]byte(digest.Sum(nil))
	return at, err
}

func (s *store) nextCasFile(installChunk uint32, full *casFile) (*casFile, error) {
	file := &casFile{id: fb.CasID{InstallChunk: installChunk, Number: 1, Patch: true}}
	if full != nil {
		file.id.Number = full.id.Number + 1
	}
	for {
		path, err := s.stack.Target.CasPath(file.id)
		if err != nil {
			return nil, err
		}
		// Two install chunks may share a folder.
		if file.File, err = s.create(path); !errors.Is(err, os.ErrExist) {
			s.current[installChunk] = file
			return file, err
		}
		file.id.Number++
	}
}

// pathOf makes room for a file whose path below the layer may come from a layout.
func (s *store) pathOf(name string) (string, error) {
	first, rest, _ := strings.Cut(name, "/")
	if !strings.EqualFold(first, stack.ContentFolder) || !names.Safe(strings.ToLower(rest)) {
		return "", fault.Malformedf("%q is not a safe place for a mod's file", name)
	}
	path := filepath.Join(s.dir, stack.ContentFolder, filepath.FromSlash(rest))
	return path, os.MkdirAll(filepath.Dir(path), 0o777)
}

func (s *store) create(name string) (*os.File, error) {
	path, err := s.pathOf(name)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		s.files = append(s.files, file)
	}
	return file, err
}

func (s *store) writeFile(name string, data []byte) error {
	file, err := s.create(name)
	if err == nil {
		_, err = file.Write(data)
	}
	return err
}

// keepOtherFiles carries over what the old Win32 has besides TOCs and cas files.
func (s *store) keepOtherFiles() error {
	for name, old := range s.stack.Target.Files {
		if extension := filepath.Ext(name); extension == ".toc" || extension == ".cas" {
			continue
		}
		file, err := s.create(old.Name)
		if err == nil {
			_, err = io.CopyN(file, io.NewSectionReader(old, 0, old.Size()), old.Size())
		}
		if err != nil {
			return fmt.Errorf("keeping %s: %w", old.Path, err)
		}
	}
	return nil
}

// finish puts all files on the disk. A mod that has become empty keeps its Win32.
func (s *store) finish() error {
	err := os.MkdirAll(filepath.Join(s.dir, stack.ContentFolder), 0o777)
	for _, file := range s.files {
		err = errors.Join(err, file.Sync())
	}
	return errors.Join(err, s.close())
}

func (s *store) close() (err error) {
	for _, file := range s.files {
		err = errors.Join(err, file.Close())
	}
	s.files = nil
	return err
}
