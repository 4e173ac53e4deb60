package cas

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"unsafe"

	"xfmount/internal/fault"
)

// Reader reads an asset, decoding only the blocks that a read touches.
// It is safe for concurrent use.
type Reader struct {
	stored io.ReaderAt
	blocks []block
	size   int64
	// last is the latest block that was read in part, since the next read likely continues in it.
	last atomic.Pointer[decodedBlock]
}

type block struct {
	header
	// payloadAt counts stored bytes, and start decoded ones.
	payloadAt, start int64
}

type decodedBlock struct {
	start int64
	data  []byte
}

// NewReader walks the block headers of the size bytes that stored holds.
func NewReader(stored io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{stored: stored}
	var data [headerSize]byte
	for at, count := int64(0), 0; at < size; count++ {
		if size-at < headerSize {
			return nil, errCutShort
		}
		if err := readStored(stored, data[:], at); err != nil {
			return nil, err
		}
		h, err := parseHeader(data[:])
		if err != nil {
			return nil, fmt.Errorf("block %d: %w", count, err)
		}
		if h.decoded > 0 {
			r.blocks = append(r.blocks, block{h, at + headerSize, r.size})
		}
		at += headerSize + int64(h.payload)
		r.size += int64(h.decoded)
		if at > size {
			return nil, errCutShort
		}
		if r.size > MaxSize || count >= maxBlocks {
			return nil, fault.OverLimitf("it has more than 4 GiB or %d blocks", maxBlocks)
		}
	}
	return r, nil
}

var errCutShort = fault.Malformedf("its last block is cut short")

func readStored(stored io.ReaderAt, p []byte, at int64) error {
	n, err := stored.ReadAt(p, at)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errCutShort
	}
	return err
}

// Size is the decoded size.
func (r *Reader) Size() int64 { return r.size }

// Memory is how many bytes the reader holds.
func (r *Reader) Memory() int64 {
	held := len(r.blocks) * int(unsafe.Sizeof(block{}))
	if last := r.last.Load(); last != nil {
		held += len(last.data)
	}
	return int64(held)
}

// ReadAt implements io.ReaderAt.
func (r *Reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	i := sort.Search(len(r.blocks), func(i int) bool { return r.blocks[i].start+int64(r.blocks[i].decoded) > offset })
	for ; n < len(p); i++ {
		if i == len(r.blocks) {
			return n, io.EOF
		}
		b := &r.blocks[i]
		skip := int(offset + int64(n) - b.start)
		part := p[n : n+min(len(p)-n, int(b.decoded)-skip)]
		if err := r.readBlock(b, part, skip); err != nil {
			return n, fmt.Errorf("block %d: %w", i, err)
		}
		n += len(part)
	}
	return n, nil
}

func (r *Reader) readBlock(b *block, part []byte, skip int) error {
	if b.codec == codecStored {
		return readStored(r.stored, part, b.payloadAt+int64(skip))
	}
	last := r.last.Load()
	if last == nil || last.start != b.start {
		if len(part) == int(b.decoded) {
			return r.decode(b, part)
		}
		last = &decodedBlock{b.start, make([]byte, b.decoded)}
		if err := r.decode(b, last.data); err != nil {
			return err
		}
		r.last.Store(last)
	}
	copy(part, last.data[skip:])
	return nil
}

var payloads = sync.Pool{New: func() any { return new([]byte) }}

func (r *Reader) decode(b *block, dst []byte) error {
	payload := payloads.Get().(*[]byte)
	defer payloads.Put(payload)
	*payload = slices.Grow((*payload)[:0], int(b.payload))[:b.payload]
	if err := readStored(r.stored, *payload, b.payloadAt); err != nil {
		return err
	}
	return decoders[b.codec](slices.Clip(dst), *payload)
}
