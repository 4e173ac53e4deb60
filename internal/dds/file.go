package dds

import (
	"bytes"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"xfmount/internal/fault"
)

// File is a DDS whose data is loaded when it is first read. It is safe for concurrent use.
type File struct {
	header   []byte
	dataSize int
	load     func() ([]byte, error)

	mu     sync.Mutex
	data   []byte
	memory atomic.Int64
}

// New returns a file. The data that load gives may be longer than the header says.
func New(h Header, load func() ([]byte, error)) *File {
	return &File{header: h.Bytes(), dataSize: h.DataSize(), load: load}
}

// Size returns the file's length.
func (f *File) Size() int64 { return int64(len(f.header) + f.dataSize) }

// Memory returns how many bytes the file holds at the moment.
func (f *File) Memory() int64 { return int64(len(f.header)) + f.memory.Load() }

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	defer fault.Recover(&err)
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	if offset >= f.Size() {
		return 0, io.EOF
	}
	if offset < int64(len(f.header)) {
		n = copy(p, f.header[offset:])
	}
	if n == len(p) {
		return n, nil
	}
	data, err := f.loaded()
	if err != nil {
		return 0, err
	}
	more, err := bytes.NewReader(data).ReadAt(p[n:], offset+int64(n-len(f.header)))
	return n + more, err
}

func (f *File) loaded() ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.data == nil {
		data, err := f.load()
		if err != nil {
			return nil, err
		}
		f.data = data[:f.dataSize]
		f.memory.Store(int64(cap(data)))
	}
	return f.data, nil
}
