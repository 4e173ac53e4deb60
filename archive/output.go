package archive

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"xfmount/internal/fault"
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
	encoded  []Entry // each with the size of its body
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
		out.encoded = append(out.encoded, Entry{Hash: s.hash, Size: int64(s.pieces[0].size), Number: uint32(len(out.records) / entrySize)})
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
