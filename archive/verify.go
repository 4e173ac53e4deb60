package archive

import (
	"crypto/sha1"
	"fmt"
	"io"
	"sync"

	"xfmount/internal/fault"
)

// emptySHA1 is what WolvenKit stores in place of a resource's digest.
var emptySHA1 = sha1.Sum(nil)

func (rec record) hasSHA1() bool { return rec.sha1 != emptySHA1 && rec.sha1 != [sha1.Size]byte{} }

// VerifyIndex checks the index against its checksum.
func (r *Reader) VerifyIndex() error {
	index, err := r.read(int64(r.header.IndexOffset), int64(r.header.IndexSize))
	if err != nil {
		return err
	}
	if indexCRC(index) != r.index.CRC {
		return fault.Malformedf("the archive's index does not match its checksum, so any entry may be wrong; download or copy it again")
	}
	return nil
}

// Verify checks that every compressed segment of an entry decompresses, and that the
// resource has its SHA-1. It reports whether there was one: most mods have none.
func (r *Reader) Verify(e Entry) (hasSHA1 bool, err error) {
	defer fault.Recover(&err)
	rec, segments, err := r.locate(e)
	if err != nil {
		return false, err
	}
	for i, s := range segments[1:] {
		if !s.compressed() {
			continue
		}
		if _, err := r.decode(s, int(s.size)); err != nil {
			return rec.hasSHA1(), fmt.Errorf("buffer %d cannot be decompressed: %w", i, err)
		}
	}
	digest, err := sha1Of(r.newFile(segments))
	if err == nil && rec.hasSHA1() && digest != rec.sha1 {
		err = fault.Malformedf("the resource does not match its SHA-1")
	}
	return rec.hasSHA1(), err
}

func sha1Of(content Content) ([sha1.Size]byte, error) {
	digest := sha1.New()
	err := copyRange(digest, content, 0, content.Size())
	return [sha1.Size]byte(digest.Sum(nil)), err
}

const copyBufferSize = 256 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copyBufferSize]byte) }}

func copyRange(dst io.Writer, src io.ReaderAt, offset, size int64) error {
	buffer := copyBuffers.Get().(*[copyBufferSize]byte)
	defer copyBuffers.Put(buffer)
	for end := offset + size; offset < end; offset += copyBufferSize {
		part := buffer[:min(end-offset, copyBufferSize)]
		if err := readFull(src, part, offset); err != nil {
			return err
		}
		if _, err := dst.Write(part); err != nil {
			return err
		}
	}
	return nil
}
