package pngfile

import (
	"bytes"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"iter"

	"github.com/klauspost/compress/flate"
)

// decodeInflating is png.Decode, less most of its time. image/png cannot be given
// a faster inflater, so another goroutine inflates, and hands it a PNG of stored blocks.
func decodeInflating(data []byte) (image.Image, error) {
	head, stream, tail, ok := splitAtPixels(data)
	if !ok {
		return png.Decode(bytes.NewReader(data))
	}
	const ahead = 8
	chunks, stop := make(chan []byte, ahead), make(chan struct{})
	defer close(stop)
	go func() {
		defer close(chunks)
		for chunk := range storedChunks(stream, ahead+2) {
			select {
			case chunks <- chunk:
			case <-stop:
				return
			}
		}
	}()
	return png.Decode(io.MultiReader(bytes.NewReader(head), &chunkReader{chunks: chunks}, bytes.NewReader(tail)))
}

// splitAtPixels returns the joined data of the IDAT chunks, and what lies around them.
func splitAtPixels(data []byte) (head, stream, tail []byte, ok bool) {
	const zlibOverhead = 6
	for tail = data[len(signature):]; len(tail) >= chunkOverhead; {
		end := 8 + int64(be.Uint32(tail))
		if end+4 > int64(len(tail)) {
			break
		}
		if string(tail[4:8]) == "IDAT" {
			if crc32.ChecksumIEEE(tail[4:end]) != be.Uint32(tail[end:]) {
				break
			}
			if head == nil {
				head, stream = data[:len(data)-len(tail)], make([]byte, 0, len(tail))
			}
			stream = append(stream, tail[8:end]...)
		} else if head != nil {
			return head, stream, tail, len(stream) > zlibOverhead
		}
		tail = tail[end+4:]
	}
	return nil, nil, nil, false
}

// storedChunks yields a zlib stream as IDAT chunks of stored blocks, reusing each
// one's memory after so many more. The checksum is passed on for the reader to check;
// at any damage the chunks just end.
func storedChunks(stream []byte, reuseAfter int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !yield(appendChunk(nil, "IDAT", stream[:2])) {
			return
		}
		deflated := bytes.NewReader(stream[2:])
		inflater, buffers := flate.NewReader(deflated), make([][chunkOverhead + storedExtra + maxStored]byte, reuseAfter)
		for i := 0; ; i++ {
			chunk, n := buffers[i%reuseAfter][:], 0
			var err error
			for block := chunk[8+storedExtra:][:maxStored]; n < maxStored && err == nil; {
				var more int
				more, err = inflater.Read(block[n:])
				n += more
			}
			putStoredHeader(chunk[8:], n)
			chunk = chunk[:chunkOverhead+storedExtra+n]
			sealChunk(chunk, "IDAT")
			if !yield(chunk) {
				return
			}
			if errors.Is(err, io.EOF) {
				yield(appendChunk(nil, "IDAT", append([]byte(lastBlock), stream[len(stream)-deflated.Len():]...)))
			}
			if err != nil {
				return
			}
		}
	}
}

type chunkReader struct {
	chunks <-chan []byte
	rest   []byte
}

func (r *chunkReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		if r.rest = <-r.chunks; r.rest == nil {
			return 0, io.EOF
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
