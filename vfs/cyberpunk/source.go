package cyberpunk

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"xfmount/archive"
	"xfmount/internal/diskfile"
	"xfmount/internal/filetype"
	"xfmount/internal/index"
	"xfmount/names"
	"xfmount/vfs"
)

// source is one version of an archive or of a folder of loose resources.
type source struct {
	container
	path string
	// stamp differs between any two versions of any two sources.
	stamp   index.Key
	modTime time.Time
	guesses sync.Map // entry number to extension
}

// container is where a source's resources are stored.
type container interface {
	entries() ([]archive.Entry, error)
	// paths returns the names that it carries itself.
	paths() ([]string, error)
	open(archive.Entry) (vfs.Content, error)
}

func fileStamp(path string, info fs.FileInfo) index.Key {
	return sha256.Sum256(diskfile.AppendStamp([]byte(path), info))
}

// packed is an archive, whose header is not read until it is needed.
type packed struct {
	file   *diskfile.File
	opened atomic.Pointer[archive.Reader]
}

func (p *packed) reader() (*archive.Reader, error) {
	if r := p.opened.Load(); r != nil {
		return r, nil
	}
	r, err := archive.NewReader(p.file, p.file.Size())
	p.opened.Store(r)
	return r, err
}

func (p *packed) entries() ([]archive.Entry, error) {
	r, err := p.reader()
	if err != nil {
		return nil, err
	}
	return r.Entries()
}

func (p *packed) paths() ([]string, error) {
	r, err := p.reader()
	if err != nil {
		return nil, err
	}
	return r.Names()
}

func (p *packed) open(e archive.Entry) (vfs.Content, error) {
	r, err := p.reader()
	if err != nil {
		return nil, err
	}
	file, err := r.Open(e)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// resource is an entry of a source. It stays valid when the back end moves on to another state.
type resource struct {
	source *source
	archive.Entry
}

func (r resource) open() (vfs.Content, error) {
	content, err := r.source.open(r.Entry)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.source.path, err)
	}
	return content, nil
}

func (r resource) describe(path string) vfs.Entry {
	version := binary.LittleEndian.Uint64(r.source.stamp[:]) ^ r.Hash
	return vfs.Entry{Path: path, Size: r.Size, ModTime: r.Time.Time(), Version: version}
}

// unnamedPath is the resource's place if no path is known for it.
func (r resource) unnamedPath() string {
	if extension, ok := r.source.guesses.Load(r.Number); ok {
		return names.Unnamed(r.Hash, extension.(string))
	}
	head := make([]byte, filetype.HeadSize)
	n := 0
	if content, err := r.open(); err == nil {
		n, _ = content.ReadAt(head, 0) // the error is for whoever reads the resource
	}
	extension, _ := r.source.guesses.LoadOrStore(r.Number, filetype.GuessExtension(head[:n]))
	return names.Unnamed(r.Hash, extension.(string))
}
