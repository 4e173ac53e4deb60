package kraken

import "sync"

// Decode decodes the stream src into dst, whose length must be the decoded
// size. After an error the content of dst is unspecified.
func Decode(dst, src []byte) error {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	return d.stream(dst, src, len(dst))
}

// DecodePrefix returns the first n bytes, or all if there are fewer, of a
// stream that decodes to size bytes. It decodes only the chunks that hold
// them, and src may end after PrefixBound(n) bytes.
func DecodePrefix(src []byte, size, n int) ([]byte, error) {
	n = max(0, min(n, size))
	dst := make([]byte, min(size, chunksIn(n)*chunkSize))
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	if err := d.stream(dst, src, size); err != nil {
		return nil, err
	}
	return dst[:n], nil
}

// PrefixBound returns how much of a stream DecodePrefix can need for n bytes.
func PrefixBound(n int) int {
	const headers = 2 + 3 + 3 + 5 // block, quantum, checksum, array
	return chunksIn(n) * (chunkSize + headers)
}

// MaxDecodedSize returns the most that a stream of n bytes can decode to.
func MaxDecodedSize(n int) int64 {
	const smallestBlock = 6
	return (int64(n)/smallestBlock + 1) * blockSize
}

func chunksIn(n int) int { return (n + chunkSize - 1) / chunkSize }

// maxCommands follows from every command making at least two bytes.
const maxCommands = chunkSize / 2

// A decoder is the scratch memory for one stream at a time.
//
// The assembly loops do not check their place in a chunk's lists. These fields
// are large enough for the most that a chunk could take from them, and the
// loops' callers notice an overrun afterwards.
type decoder struct {
	used  int // of scratch
	depth int // of the array being decoded

	huffman   huffmanTable
	tans      tansTable
	symbols   symbolSet
	long      [maxLongLengths]uint32
	distances [maxCommands + 8]uint32
	lengths   [2*maxCommands + 8]uint32
	scratch   [scratchSize + chunkSize + 256]byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// alloc returns scratch memory that lasts until the next chunk.
func (d *decoder) alloc(n int) ([]byte, error) {
	if n > scratchSize-d.used {
		return nil, errScratch
	}
	d.used += n
	return d.scratch[d.used-n : d.used], nil
}

// stream fills dst, which ends with a chunk, from a stream of size bytes.
func (d *decoder) stream(dst, src []byte, size int) error {
	base := 0
	for start := 0; start < len(dst); start += blockSize {
		if len(src) < 2 {
			return errShort
		}
		if src[0]&blockRestart != 0 {
			base = start
		}
		out := dst[base:min(start+blockSize, len(dst))]
		var err error
		if src, err = d.block(out, start-base, min(blockSize, size-start), src); err != nil {
			return err
		}
	}
	if len(dst) == size && len(src) > 0 {
		return errTrailing
	}
	return nil
}

// block fills out[pos:] from a block of size bytes and returns what follows it.
func (d *decoder) block(out []byte, pos, size int, src []byte) ([]byte, error) {
	flags, codec, checksum := src[0], src[1]&^blockChecksum, src[1]&blockChecksum != 0
	src = src[2:]
	switch {
	case flags&blockMagicMask != blockMagic:
		return nil, errBlock
	case codec != codecKraken && codec != codecMermaid && codec != codecLeviathan:
		return nil, unsupportedCodec(codec)
	case flags&blockStored != 0:
		return copyStored(out[pos:], src)
	case len(src) < 4:
		return nil, errShort
	}
	quantum := u24be(src)
	if quantum == quantumFill {
		fill(out[pos:], src[3])
		return src[4:], nil
	}
	src = src[3:]
	if checksum {
		src = src[min(3, len(src)):]
	}
	stored := quantum&sizeMask + 1
	switch {
	case stored > size || stored > sizeMask:
		return nil, errBlock
	case stored == size:
		return copyStored(out[pos:], src)
	case len(out)-pos < size:
		return d.chunk(out, pos, codec, src[:min(stored, len(src))])
	case stored > len(src):
		return nil, errShort
	}
	return src[stored:], d.chunks(out, pos, codec, src[:stored])
}

func copyStored(dst, src []byte) ([]byte, error) {
	if len(src) < len(dst) {
		return nil, errShort
	}
	return src[copy(dst, src):], nil
}

func (d *decoder) chunks(out []byte, pos int, codec byte, src []byte) (err error) {
	for ; pos < len(out); pos += chunkSize {
		if src, err = d.chunk(out[:min(pos+chunkSize, len(out))], pos, codec, src); err != nil {
			return err
		}
	}
	if len(src) > 0 {
		return errTrailing
	}
	return nil
}

// chunk fills out[pos:] and returns what follows the chunk.
func (d *decoder) chunk(out []byte, pos int, codec byte, src []byte) ([]byte, error) {
	d.used, d.depth = 0, 0
	if len(src) < 3 {
		return nil, errShort
	}
	header, n := u24be(src), len(out)-pos
	if header&chunkLZ == 0 {
		got, rest, err := d.arrayInto(out[pos:], src)
		if err == nil && got != n {
			err = errChunk
		}
		return rest, err
	}
	mode, size := header>>chunkModeShift&15, header&chunkSizeMask
	src = src[3:]
	switch {
	case size > len(src):
		return nil, errShort
	case size == n && mode == 0:
		return copyStored(out[pos:], src)
	case size >= n:
		return nil, errChunk
	}
	body, rest := src[:size], src[size:]
	switch codec {
	case codecKraken:
		return rest, d.krakenChunk(out, pos, mode, body)
	case codecMermaid:
		return rest, d.mermaidChunk(out, pos, mode, body)
	}
	return rest, d.leviathanChunk(out, pos, mode, body)
}

// openBody checks the size of an LZ body and takes the plain bytes from the
// first one. It returns the position of the first command and the body's rest.
func openBody(out []byte, pos int, body []byte, minSize int) (int, []byte, error) {
	if len(body) < minSize {
		return 0, nil, errShort
	}
	if pos > 0 {
		return pos, body, nil
	}
	return copy(out, body[:plainStart]), body[plainStart:], nil
}
