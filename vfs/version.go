package vfs

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"time"

	"xfmount/internal/overlay"
)

// errChanged reports a version that was overwritten before it could be read.
var errChanged = errors.New("the file changed while it was being read")

// version is one content of a resource. The zero value stands for no resource.
type version struct {
	id        uint64
	size      int64
	estimated bool // only in a listing
	modTime   time.Time

	// One of these holds the bytes.
	source string // a path of the back end
	file   *written
	blob   *overlay.Blob
}

func (v version) exists() bool { return v.source != "" || v.file != nil || v.blob != nil }

func sourceVersion(e Entry) version {
	return version{id: digest(e.Path, e.Version), size: e.Size, estimated: e.Estimated, modTime: e.ModTime, source: e.Path}
}

func blobVersion(b *overlay.Blob, modTime time.Time) version {
	return version{id: b.ID(), size: b.Size(), modTime: modTime, blob: b}
}

func (f *FS) fileVersion(w *written) version {
	info := w.node.Info()
	return version{id: digest("", f.nonce, info.Serial), size: info.Size, modTime: info.ModTime, file: w}
}

// digest makes one key of several values. It is the same in every process.
func digest(text string, numbers ...uint64) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	var word [8]byte
	for _, n := range numbers {
		binary.LittleEndian.PutUint64(word[:], n)
		h.Write(word[:])
	}
	return h.Sum64()
}

// content returns the bytes of a version. Those of a user's file change with it: see freeze.
func (f *FS) content(v version) (Content, error) {
	switch {
	case v.blob != nil:
		return v.blob, nil
	case v.file != nil:
		return v.file.node, nil
	}
	return f.openSource(v)
}

// freeze returns v with bytes that no later write can change.
func (f *FS) freeze(v version) (version, error) {
	w := v.file
	if w == nil {
		return v, nil
	}
	w.freezing.Lock()
	defer w.freezing.Unlock()
	if w.frozen.id != v.id {
		blob, err := f.store.Put(w.node.Reader())
		if f.fileVersion(w).id != v.id || err != nil && w.node.Path() == "" {
			return v, errChanged
		} else if err != nil {
			return v, err
		}
		w.frozen = v
		w.frozen.file, w.frozen.blob = nil, blob
	}
	return w.frozen, nil
}

// preserve returns v's bytes in a form that outlasts the sources too. It gives nil for no resource.
func (f *FS) preserve(v version) (*overlay.Blob, error) {
	if v.source == "" {
		v, err := f.freeze(v)
		return v.blob, err
	}
	if spare := f.spares.of(v); spare != nil {
		return spare, nil
	}
	content, err := f.content(v)
	if err != nil {
		return nil, err
	}
	return f.store.Put(reader(content))
}

func reader(c Content) io.Reader { return io.NewSectionReader(c, 0, c.Size()) }

func readAll(c Content) ([]byte, error) {
	data := make([]byte, c.Size())
	_, err := io.ReadFull(reader(c), data)
	return data, err
}

// glance gives a listing the chance to read a resource, at no cost if it does not.
type glance struct {
	tree    *FS
	version *version
}

func (g glance) Size() int64 { return g.version.size }

func (g glance) ReadAt(p []byte, off int64) (int, error) {
	content, err := g.tree.content(*g.version)
	if err != nil {
		return 0, err
	}
	return content.ReadAt(p, off)
}
