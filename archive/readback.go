package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"

	"golang.org/x/sync/errgroup"

	"xfmount/internal/parallel"
)

// readBack checks that every byte arrived, and that each new entry extracts to what was added.
func (out *output) readBack(ctx context.Context) error {
	r, err := NewReader(out.dst, out.offset)
	if err != nil {
		return err
	}
	var whole errgroup.Group
	whole.Go(func() error { return out.checkBytes(r) })
	failures := make([]error, len(out.encoded))
	parallel.ForSized(len(out.encoded), func(i int) int64 { return out.encoded[i].Size }, func(i int) {
		if ctx.Err() == nil {
			failures[i] = r.checkSHA1(out.encoded[i])
		}
	})
	return cmp.Or(whole.Wait(), ctx.Err(), cmp.Or(failures...))
}

func (out *output) checkBytes(r *Reader) error {
	checksum := crc32.New(castagnoli)
	if err := copyRange(checksum, out.dst, headerSize, out.offset-headerSize); err != nil {
		return err
	}
	if r.header != out.header || checksum.Sum32() != out.checksum {
		return errors.New("its bytes differ; the disk may be failing")
	}
	return nil
}

func (r *Reader) checkSHA1(e Entry) error {
	file, err := r.Open(e)
	if err != nil {
		return err
	}
	digest, err := sha1Of(file)
	if err == nil && digest != file.sha1 {
		err = fmt.Errorf("entry %d differs from its resource, which may have changed meanwhile", e.Hash)
	}
	return err
}
