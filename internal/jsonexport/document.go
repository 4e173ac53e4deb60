package jsonexport

import (
	"bytes"
	"errors"
	"io"
	"sort"
	"sync"
	"sync/atomic"

	"xfmount/internal/fault"
)

// Document is the JSON of a resource. Large buffers are read, and turned into
// base64, only when that part of the text is asked for. It is safe for concurrent use.
type Document struct {
	pieces []piece
	size   int64
	memory atomic.Int64
	// room holds the pieces of text that fit into it, each at its offset.
	room []byte
}

// piece is a stretch of text, or the base64 of what load returns.
type piece struct {
	start int64
	text  []byte
	load  func() ([]byte, error)
}

// addText keeps a copy of text.
func (d *Document) addText(text []byte) {
	if d.size+int64(len(text)) <= int64(len(d.room)) {
		text = append(d.room[d.size:d.size], text...)
	} else {
		text = bytes.Clone(text)
	}
	d.pieces = append(d.pieces, piece{start: d.size, text: text})
	d.size += int64(len(text))
	d.memory.Add(int64(len(text)))
}

func (d *Document) addBuffer(size int, load func() ([]byte, error)) {
	var (
		mutex   sync.Mutex
		content []byte
	)
	d.pieces = append(d.pieces, piece{start: d.size, load: func() ([]byte, error) {
		mutex.Lock()
		defer mutex.Unlock()
		if content == nil {
			data, err := load()
			if err != nil {
				return nil, err
			}
			content = data
			d.memory.Add(int64(size))
		}
		return content, nil
	}})
	d.size += (int64(size) + 2) / 3 * 4
}

// Size returns the length of the text.
func (d *Document) Size() int64 { return d.size }

// Memory returns how many bytes the document holds at the moment.
func (d *Document) Memory() int64 { return d.memory.Load() }

// Bytes returns the whole text.
func (d *Document) Bytes() ([]byte, error) {
	text := make([]byte, d.size)
	_, err := d.ReadAt(text, 0)
	return text, err
}

// ReadAt implements io.ReaderAt.
func (d *Document) ReadAt(p []byte, offset int64) (n int, err error) {
	defer fault.Recover(&err)
	if offset < 0 {
		return 0, errors.New("negative offset")
	}
	i := sort.Search(len(d.pieces), func(i int) bool { return d.pieces[i].start > offset }) - 1
	for ; n < len(p); i++ {
		if offset+int64(n) >= d.size {
			return n, io.EOF
		}
		piece := &d.pieces[i]
		within := int(offset + int64(n) - piece.start)
		if piece.load == nil {
			n += copy(p[n:], piece.text[within:])
			continue
		}
		content, err := piece.load()
		if err != nil {
			return n, err
		}
		n += readBase64(p[n:], content, within)
	}
	return n, nil
}
