package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"xfmount/internal/fault"
	"xfmount/internal/parallel"
)

const pageSize = 4096

var (
	padding    = bytes.Repeat([]byte{0xD9}, pageSize)
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// output lays an archive out, and remembers enough to check it afterwards.
type output struct {
	dst      Storage
	buffer   *bufio.Writer // keeps the first error, for finish to return
	offset   int64
	checksum uint32 // of everything after the header

	header   header
	records  []byte
	segments []byte
	encoded  []Entry
}

func newOutput(dst Storage, nameBlock []byte) *output {
	out := &output{
		dst:    dst,
		buffer: bufio.NewWriterSize(io.NewOffsetWriter(dst, headerSize), copyBufferSize),
		offset: headerSize,
		header: header{Magic: [4]byte([]byte(magic)), Version: version, NameBlockSize: uint32(len(nameBlock))},
	}
	out.put(make([]byte, nameBlockOffset-headerSize))
	out.put(nameBlock)
	return out
}

func (out *output) Write(p []byte) (int, error) {
	out.offset += int64(len(p))
	out.checksum = crc32.Update(out.checksum, castagnoli, p)
	return out.buffer.Write(p)
}

func (out *output) put(p []byte) { _, _ = out.Write(p) }

func (out *output) align() { out.put(padding[:-out.offset&(pageSize-1)]) }

func (out *output) add(s stored) error {
	if s.aligned {
		out.align()
	}
	s.first = uint32(len(out.segments) / segmentSize)
	s.end = s.first + uint32(len(s.pieces))
	for _, p := range s.pieces {
		out.segments = appendSegment(out.segments, segment{uint64(out.offset), p.stored, p.size})
		if err := copyRange(out, p.src, int64(p.offset), int64(p.stored)); err != nil {
			return err
		}
	}
	if s.encoded {
		out.encoded = append(out.encoded, Entry{Hash: s.hash, Number: uint32(len(out.records) / entrySize)})
	}
	out.records = appendRecord(out.records, s.record)
	if indexHeadSize+len(out.records)+len(out.segments) > maxIndexSize {
		return fault.OverLimitf("the archive's index would pass the limit of %d bytes", maxIndexSize)
	}
	return nil
}

// finish writes the index and, last of all, the header.
func (out *output) finish() error {
	const tableOffset = 8
	size := uint32(indexHeadSize + len(out.records) + len(out.segments))
	head := indexHead{tableOffset, size - tableOffset, 0, uint32(len(out.records) / entrySize), uint32(len(out.segments) / segmentSize), 0}
	index, err := binary.Append(make([]byte, 0, size), le, head)
	if err != nil {
		return err
	}
	index = append(append(index, out.records...), out.segments...)
	le.PutUint64(index[tableOffset:], indexCRC(index))

	out.align()
	out.header.IndexOffset, out.header.IndexSize = uint64(out.offset), size
	out.put(index)
	out.align()
	out.header.FileSize = uint64(out.offset)
	if err := out.buffer.Flush(); err != nil {
		return err
	}
	return binary.Write(io.NewOffsetWriter(out.dst, 0), le, out.header)
}

// readBack checks that every byte arrived, and that each new entry extracts to what was added.
func (out *output) readBack(ctx context.Context) error {
	r, err := NewReader(out.dst, out.offset)
	if err != nil {
		return err
	}
	checksum := crc32.New(castagnoli)
	if err := copyRange(checksum, out.dst, headerSize, out.offset-headerSize); err != nil {
		return err
	}
	if r.header != out.header || checksum.Sum32() != out.checksum {
		return errors.New("its bytes differ; the disk may be failing")
	}
	failures := make([]error, len(out.encoded))
	parallel.For(len(out.encoded), func(i int) {
		if ctx.Err() == nil {
			failures[i] = r.checkSHA1(out.encoded[i])
		}
	})
	return cmp.Or(ctx.Err(), cmp.Or(failures...))
}

func (r *Reader) checkSHA1(e Entry) error {
	rec, segments, err := r.locate(e)
	if err != nil {
		return err
	}
	digest, err := sha1Of(r.newFile(segments))
	if err == nil && digest != rec.sha1 {
		err = fmt.Errorf("entry %d differs from its resource, which may have changed meanwhile", rec.hash)
	}
	return err
}
