package jsonexport

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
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

// readBase64 fills p with the base64 of content from an offset in that text, and returns how much there was.
func readBase64(p, content []byte, offset int) (n int) {
	content = content[offset/4*3:]
	for skip := offset % 4; n < len(p) && len(content) > 0; skip = 0 {
		if groups := min((len(p)-n)/4, len(content)/3); skip == 0 && groups > 0 {
			encodeBase64(p[n:], content[:3*groups])
			n, content = n+4*groups, content[3*groups:]
			continue
		}
		var group [4]byte
		size := min(3, len(content))
		encodeBase64(group[:], content[:size])
		n, content = n+copy(p[n:], group[skip:]), content[size:]
	}
	return n
}

// base64Pairs holds the two characters for each twelve bits.
var base64Pairs = sync.OnceValue(func() *[1 << 12]uint16 {
	var pairs [1 << 12]uint16
	for i := range pairs {
		var group [4]byte
		base64.StdEncoding.Encode(group[:], []byte{byte(i >> 4), byte(i << 4), 0})
		pairs[i] = binary.LittleEndian.Uint16(group[:])
	}
	return &pairs
})

// encodeBase64 is twice as fast as the standard library, which matters since most of all JSON is base64.
func encodeBase64(dst, src []byte) {
	pairs := base64Pairs()
	spell := func(six uint64) uint64 { // the top six bytes
		return uint64(pairs[six>>52]) | uint64(pairs[six>>40&0xFFF])<<16 | uint64(pairs[six>>28&0xFFF])<<32 | uint64(pairs[six>>16&0xFFF])<<48
	}
	for ; len(src) > 26 && len(dst) > 32; src, dst = src[24:], dst[32:] {
		binary.LittleEndian.PutUint64(dst, spell(binary.BigEndian.Uint64(src)))
		binary.LittleEndian.PutUint64(dst[8:], spell(binary.BigEndian.Uint64(src[6:])))
		binary.LittleEndian.PutUint64(dst[16:], spell(binary.BigEndian.Uint64(src[12:])))
		binary.LittleEndian.PutUint64(dst[24:], spell(binary.BigEndian.Uint64(src[18:])))
	}
	base64.StdEncoding.Encode(dst, src)
}
