// Package archive reads and writes the .archive files of Cyberpunk 2077.
//
// An archive holds resources by the hash of their depot path; package names
// computes those. A resource is stored as segments: a body, which may be
// compressed, and then its buffers. Extracted, it is the body decompressed and
// the buffers as they are stored, which is the form that modding tools use.
//
// A Reader opens one archive, a Depot merges several, and a Writer makes one.
package archive

import (
	"encoding/binary"
	"hash/crc64"
	"time"
)

const (
	magic   = "RDAR"
	version = 12

	headerSize      = 44
	nameBlockOffset = 172
	indexHeadSize   = 28
	entrySize       = 56
	segmentSize     = 16

	// indexCRCStart is the first byte of the index that its checksum covers.
	indexCRCStart = 16
)

var le = binary.LittleEndian

func indexCRC(index []byte) uint64 {
	return crc64.Checksum(index[indexCRCStart:], crc64.MakeTable(crc64.ECMA))
}

type header struct {
	Magic         [4]byte
	Version       uint32
	IndexOffset   uint64
	IndexSize     uint32
	_             [12]byte // offset and size of debug data
	FileSize      uint64
	NameBlockSize uint32
}

type indexHead struct {
	TableOffset, TableSize          uint32
	CRC                             uint64
	Entries, Segments, Dependencies uint32
}

// record is an entry as the index stores it, without the dependencies that nothing needs.
type record struct {
	hash          uint64
	time          FileTime
	inlineBuffers uint32
	first, end    uint32 // its segments
	sha1          [20]byte
}

func parseRecord(b []byte) record {
	return record{
		hash:          le.Uint64(b),
		time:          FileTime(le.Uint64(b[8:])),
		inlineBuffers: le.Uint32(b[16:]),
		first:         le.Uint32(b[20:]),
		end:           le.Uint32(b[24:]),
		sha1:          [20]byte(b[36:entrySize]),
	}
}

// appendRecord writes no dependencies: they would stop other mods from overriding the entry.
func appendRecord(b []byte, rec record) []byte {
	b = le.AppendUint64(le.AppendUint64(b, rec.hash), uint64(rec.time))
	for _, field := range [...]uint32{rec.inlineBuffers, rec.first, rec.end, 0, 0} {
		b = le.AppendUint32(b, field)
	}
	return append(b, rec.sha1[:]...)
}

type segment struct {
	offset       uint64
	stored, size uint32
}

func parseSegment(b []byte) segment {
	return segment{le.Uint64(b), le.Uint32(b[8:]), le.Uint32(b[12:])}
}

func appendSegment(b []byte, s segment) []byte {
	return le.AppendUint32(le.AppendUint32(le.AppendUint64(b, s.offset), s.stored), s.size)
}

// compressed goes by the sizes, since raw data may look like a compressed frame.
func (s segment) compressed() bool { return s.stored != s.size }

// FileTime is a time as archives store it: 100 ns units since 1601, in UTC.
type FileTime int64

const (
	ticksPerSecond   = 10_000_000
	secondsUntil1970 = 11_644_473_600
)

// Time converts t.
func (t FileTime) Time() time.Time {
	return time.Unix(int64(t)/ticksPerSecond-secondsUntil1970, int64(t)%ticksPerSecond*100)
}

// NewFileTime converts t.
func NewFileTime(t time.Time) FileTime {
	return FileTime((t.Unix()+secondsUntil1970)*ticksPerSecond + int64(t.Nanosecond()/100))
}
