package gltf

import (
	"io"
	"io/fs"
	"sort"
)

// File is a finished GLB. It is safe for concurrent use.
type File struct {
	head     []byte
	parts    []part
	size     int64
	retained int
}

// part is one buffer view. Zeros pad it to a multiple of four bytes.
type part struct {
	start, size, rowSize int64
	fill                 func(dst []byte, first int)
}

// partMemory is about what a part and its function take.
const partMemory = 160

func newPart(a Array, start int64) part {
	rowSize := int64(a.rowSize())
	return part{start: start, size: int64(a.Count) * rowSize, rowSize: rowSize, fill: a.Fill}
}

// Size is the file's length in bytes.
func (f *File) Size() int64 { return f.size }

// Memory tells how many bytes the File keeps alive.
func (f *File) Memory() int64 { return int64(len(f.head) + len(f.parts)*partMemory + f.retained) }

// Bytes produces the whole file.
func (f *File) Bytes() []byte {
	data := make([]byte, f.size)
	f.read(data, 0)
	return data
}

// ReadAt produces only the bytes asked for.
func (f *File) ReadAt(dst []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	n := int(min(int64(len(dst)), max(f.size-offset, 0)))
	f.read(dst[:n], offset)
	if n < len(dst) {
		return n, io.EOF
	}
	return n, nil
}

func (f *File) read(dst []byte, offset int64) {
	if offset < int64(len(f.head)) {
		n := copy(dst, f.head[offset:])
		dst, offset = dst[n:], offset+int64(n)
	}
	offset -= int64(len(f.head))
	i := sort.Search(len(f.parts), func(i int) bool { return f.parts[i].start > offset }) - 1
	for ; len(dst) > 0; i++ {
		p := &f.parts[i]
		n := min(int64(len(dst)), p.start+padded(p.size)-offset)
		p.read(dst[:n], offset-p.start)
		dst, offset = dst[n:], offset+n
	}
}

func (p *part) read(dst []byte, offset int64) {
	for len(dst) > 0 && offset < p.size {
		row, skip := offset/p.rowSize, offset%p.rowSize
		n := min(int64(len(dst)), p.size-offset) / p.rowSize * p.rowSize
		if skip == 0 && n > 0 {
			p.fill(dst[:n], int(row))
		} else {
			whole := make([]byte, p.rowSize)
			p.fill(whole, int(row))
			n = int64(copy(dst, whole[skip:]))
		}
		dst, offset = dst[n:], offset+n
	}
	clear(dst)
}
