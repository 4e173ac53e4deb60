package overlay

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"weak"

	"xfmount/internal/fault"
)

// Blob is bytes on disk that never change. Equal bytes are the same Blob. Its file goes
// when nothing refers to it any more: no record, no open file and no cached sibling.
type Blob struct {
	sum  [sha256.Size]byte
	disk string
	size int64
}

// Put stores content.
func (s *Store) Put(content io.Reader) (*Blob, error) {
	digest := sha256.New()
	tmp, size, err := s.writeTemp(io.TeeReader(content, digest))
	if err != nil {
		return nil, err
	}
	sum := [sha256.Size]byte(digest.Sum(nil))
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.blobs[hex.EncodeToString(sum[:])].Value(); b != nil {
		return b, os.Remove(tmp)
	}
	if err := rename(tmp, s.path(versionsDir, hex.EncodeToString(sum[:]))); err != nil {
		return nil, err
	}
	return s.intern(sum, size), nil
}

func (s *Store) intern(sum [sha256.Size]byte, size int64) *Blob {
	name := hex.EncodeToString(sum[:])
	b := &Blob{sum: sum, disk: s.path(versionsDir, name), size: size}
	s.blobs[name] = weak.Make(b)
	runtime.AddCleanup(b, s.collect, name)
	return b
}

func (s *Store) collect(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed && s.blobs[name].Value() == nil {
		delete(s.blobs, name)
		delete(s.unsynced, s.path(versionsDir, name))
		_ = os.Remove(s.path(versionsDir, name)) // Close tries again
	}
}

// openBlob finds a stored blob and checks it, as a power cut can leave it short.
func (s *Store) openBlob(name string) (*Blob, error) {
	if b := s.blobs[name].Value(); b != nil {
		return b, nil
	}
	want, err := hex.DecodeString(name)
	if err != nil || len(want) != sha256.Size {
		return nil, fault.Malformedf("%q is not the name of a version", name)
	}
	file, err := os.Open(s.path(versionsDir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Malformedf("the version %s is missing", name)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	digest := sha256.New()
	size, err := io.Copy(digest, file)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(digest.Sum(nil), want) {
		return nil, fault.Malformedf("%s is damaged", file.Name())
	}
	return s.intern([sha256.Size]byte(want), size), nil
}

func (s *Store) sweepBlobs() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	needed := map[string]bool{}
	for _, r := range s.recorded {
		for _, b := range r.blobs() {
			needed[b.name()] = true
		}
	}
	entries, err := os.ReadDir(s.path(versionsDir))
	for _, e := range entries {
		if !needed[e.Name()] {
			err = errors.Join(err, os.Remove(s.path(versionsDir, e.Name())))
		}
	}
	return err
}

func (b *Blob) name() string {
	if b == nil {
		return ""
	}
	return hex.EncodeToString(b.sum[:])
}

// ID is a short digest of the bytes.
func (b *Blob) ID() uint64 { return binary.LittleEndian.Uint64(b.sum[:]) }

// Size returns the number of bytes.
func (b *Blob) Size() int64 { return b.size }

// Memory tells a cache that the bytes are not in memory.
func (b *Blob) Memory() int64 { return 0 }

// ReadAt implements io.ReaderAt.
func (b *Blob) ReadAt(p []byte, off int64) (int, error) {
	defer runtime.KeepAlive(b)
	file, err := os.Open(b.disk)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, off)
}
