package archive

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	"xfmount/compression"
	"xfmount/internal/kark"
	"xfmount/names"
)

// memory is a Storage that counts the bytes read from it.
type memory struct {
	data []byte
	read atomic.Int64
}

func (m *memory) ReadAt(p []byte, off int64) (int, error) {
	m.read.Add(int64(len(p)))
	return bytes.NewReader(m.data).ReadAt(p, off)
}

func (m *memory) WriteAt(p []byte, off int64) (int, error) {
	m.data = append(m.data, make([]byte, max(0, int(off)+len(p)-len(m.data)))...)
	return copy(m.data[off:], p), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// prose returns bytes that compress, but not to nothing.
func prose(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = "abcdefgh"[(i*i>>9+i/3)%8]
	}
	return data
}

// resource returns a CR2W file that has only what packing looks at. Buffers are compressed if that pays.
func resource(bodySize int, buffers ...[]byte) []byte {
	const tableAt = 160
	data := slices.Concat([]byte("CR2W"), make([]byte, tableAt-4+24*len(buffers)), prose(bodySize))
	le.PutUint32(data[24:], uint32(len(data)))
	le.PutUint32(data[100:], tableAt)
	le.PutUint32(data[104:], uint32(len(buffers)))
	for i, buffer := range buffers {
		stored, row := kark.Encode(buffer, compression.Fast), data[tableAt+24*i:]
		le.PutUint32(row[8:], uint32(len(data)))
		le.PutUint32(row[12:], uint32(len(stored)))
		le.PutUint32(row[16:], uint32(len(buffer)))
		data = append(data, stored...)
	}
	return data
}

func writerOf(files map[string][]byte) *Writer {
	w := &Writer{Level: compression.Fast}
	for path, data := range files {
		w.Add(Resource{Path: path, Content: bytes.NewReader(data)})
	}
	return w
}

// built is an archive in memory, whose bytes a test may change.
type built struct{ *memory }

func write(t testing.TB, w *Writer) built {
	t.Helper()
	b := built{&memory{}}
	if err := w.Write(context.Background(), b); err != nil {
		t.Fatal(err)
	}
	return b
}

func build(t testing.TB, files map[string][]byte) built { return write(t, writerOf(files)) }

func (b built) open() (*Reader, error) { return NewReader(b, int64(len(b.data))) }
func (b built) reader() *Reader        { return must(b.open()) }

func (b built) entry(path string) Entry {
	return Merge(must(b.reader().Entries())).Find(names.Hash(path))[0].Entry
}

func (b built) segments(path string) []segment {
	_, segments, _ := b.reader().locate(b.entry(path))
	return segments
}

// row returns the bytes of an entry in the index.
func (b built) row(path string) []byte {
	return b.data[b.reader().recordOffset(b.entry(path).Number):][:entrySize]
}

// segmentRow returns the bytes of an entry's first segment in the index.
func (b built) segmentRow(path string) []byte {
	return b.data[b.reader().segmentOffset(parseRecord(b.row(path)).first):][:segmentSize]
}

func (b built) extract(path string) ([]byte, error) { return b.reader().ReadFile(b.entry(path)) }

func (b built) file(path string) *File { return must(b.reader().Open(b.entry(path))) }

func sectionOf(f *File) *io.SectionReader { return io.NewSectionReader(f, 0, f.Size()) }
