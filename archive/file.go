package archive

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"xfmount/internal/fault"
	"xfmount/internal/kark"
)

// File is an extracted resource. Only a read within its body decompresses,
// and only once; any other goes straight to the archive.
// It is safe for concurrent use and needs no closing.
type File struct {
	reader   *Reader
	sha1     [sha1.Size]byte // as the index has it
	segments []segment
	ends     []int64 // where each segment ends in the extracted resource

	decoding sync.Mutex
	body     atomic.Pointer[[]byte] // the decompressed body, or the start of it
}

// Open returns the resource of an entry, of which only Hash and Number matter.
func (r *Reader) Open(e Entry) (*File, error) {
	rec, segments, err := r.locate(e)
	if err != nil {
		return nil, err
	}
	if body := segments[0]; body.compressed() && body.size > maxDecodedSize {
		return nil, fault.OverLimitf("the resource's body has %d bytes, and the limit is %d", body.size, maxDecodedSize)
	}
	return r.newFile(rec, segments), nil
}

func (r *Reader) newFile(rec record, segments []segment) *File {
	f := &File{reader: r, sha1: rec.sha1, segments: segments, ends: make([]int64, len(segments))}
	f.ends[0] = int64(segments[0].size)
	for i, s := range segments[1:] {
		f.ends[i+1] = f.ends[i] + int64(s.stored)
	}
	return f
}

// ReadFile returns the whole resource of an entry.
func (r *Reader) ReadFile(e Entry) ([]byte, error) {
	f, err := r.Open(e)
	if err != nil {
		return nil, err
	}
	data := make([]byte, f.Size())
	return data, readFull(f, data, 0)
}

// Size returns the length of the resource.
func (f *File) Size() int64 { return f.ends[len(f.ends)-1] }

// Memory tells how many bytes f holds at the moment.
func (f *File) Memory() int64 {
	const perSegment = segmentSize + 8
	return int64(len(f.decoded()) + perSegment*len(f.segments))
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, off int64) (n int, err error) {
	if off < 0 {
		return 0, errors.New("archive: negative offset")
	}
	for n < len(p) {
		at := off + int64(n)
		i, _ := slices.BinarySearch(f.ends, at+1)
		if at >= f.Size() {
			return n, io.EOF
		}
		part := p[n:][:min(int64(len(p)-n), f.ends[i]-at)]
		if s := f.segments[i]; i == 0 && s.compressed() {
			err = f.readBody(part, int(at))
		} else {
			err = f.reader.readFull(part, int64(s.offset)+int64(s.stored)-(f.ends[i]-at))
		}
		if err != nil {
			return n, err
		}
		n += len(part)
	}
	return n, nil
}

func (f *File) decoded() []byte {
	if body := f.body.Load(); body != nil {
		return *body
	}
	return nil
}

func (f *File) readBody(p []byte, off int) (err error) {
	defer fault.Recover(&err)
	body := f.decoded()
	if len(body) < off+len(p) {
		if body, err = f.decodeBody(off + len(p)); err != nil {
			return err
		}
	}
	copy(p, body[off:])
	return nil
}

// decodeBody returns at least the first need bytes of the body.
// A look at the header of a large body costs only its first chunk.
func (f *File) decodeBody(need int) (body []byte, err error) {
	const chunk = 128 << 10
	f.decoding.Lock()
	defer f.decoding.Unlock()
	if body := f.decoded(); len(body) >= need {
		return body, nil
	}
	if s := f.segments[0]; need <= chunk/4 && s.size > 2*chunk {
		body, err = f.reader.decode(s, chunk)
	} else {
		body, err = f.reader.decode(s, int(s.size))
	}
	if err != nil {
		return nil, fmt.Errorf("the resource cannot be decompressed: %w", err)
	}
	f.body.Store(&body)
	return body, nil
}

// decode returns the first n bytes of a compressed segment.
func (r *Reader) decode(s segment, n int) (data []byte, err error) {
	if n == int(s.size) {
		err = r.withFrame(s, int(s.stored), func(frame []byte) error { data, err = kark.Decode(frame, n); return err })
	} else {
		err = r.withFrame(s, kark.PrefixBound(n), func(frame []byte) error { data, err = kark.DecodePrefix(frame, n); return err })
	}
	return data, err
}

// maxKeptFrame is the largest stored segment whose memory is used again.
const maxKeptFrame = 4 << 20

var frames = sync.Pool{New: func() any { return new([]byte) }}

// withFrame lends use the first n stored bytes of a compressed segment, or all if it has fewer.
func (r *Reader) withFrame(s segment, n int, use func(frame []byte) error) error {
	if max(s.size, s.stored) > maxDecodedSize {
		return fault.OverLimitf("a compressed segment has %d bytes, and the limit is %d", max(s.size, s.stored), maxDecodedSize)
	}
	n = min(n, int(s.stored))
	scratch := frames.Get().(*[]byte)
	frame := slices.Grow((*scratch)[:0], n)[:n]
	if n <= maxKeptFrame {
		*scratch = frame
	}
	defer frames.Put(scratch)
	if err := r.readFull(frame, int64(s.offset)); err != nil {
		return err
	}
	switch size, err := kark.Size(frame); {
	case err != nil:
		return err
	case size != int(s.size):
		return fault.Malformedf("the compressed data declares %d bytes, but the index says %d", size, s.size)
	}
	return use(frame)
}
