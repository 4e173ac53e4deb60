package archive

import (
	"crypto/sha1"
	"fmt"

	"xfmount/internal/fault"
	"xfmount/internal/kark"
)

// emptySHA1 is what WolvenKit stores in place of a resource's digest.
var emptySHA1 = sha1.Sum(nil)

func (f *File) hasSHA1() bool { return f.sha1 != emptySHA1 && f.sha1 != [sha1.Size]byte{} }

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

// Verify checks that every compressed segment decompresses, and that the resource
// has its SHA-1. It reports whether there was one: most mods have none.
func (f *File) Verify() (hasSHA1 bool, err error) {
	defer fault.Recover(&err)
	for i, s := range f.segments[1:] {
		if !s.compressed() {
			continue
		}
		if err := f.reader.withFrame(s, int(s.stored), func(frame []byte) error { return kark.Check(frame, int(s.size)) }); err != nil {
			return f.hasSHA1(), fmt.Errorf("buffer %d cannot be decompressed: %w", i, err)
		}
	}
	digest, err := sha1Of(f)
	if err == nil && f.hasSHA1() && digest != f.sha1 {
		err = fault.Malformedf("the resource does not match its SHA-1")
	}
	return f.hasSHA1(), err
}

func sha1Of(content Content) ([sha1.Size]byte, error) {
	digest := sha1.New()
	err := copyRange(digest, content, 0, content.Size())
	return [sha1.Size]byte(digest.Sum(nil)), err
}
