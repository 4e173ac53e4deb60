package archive

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"xfmount/internal/diskfile"
	"xfmount/internal/fault"
)

// Reader reads one archive. It keeps nothing of the index in memory,
// and is safe for concurrent use.
type Reader struct {
	src    io.ReaderAt
	size   int64
	header header
	index  indexHead
}

// Entry describes a resource in an archive.
type Entry struct {
	// Hash is the depot hash of the resource's path.
	Hash uint64
	// Size is the length of the extracted resource.
	Size int64
	Time FileTime
	// Number is the entry's place in the archive's index.
	Number uint32
}

// Open reads the header of the archive at path.
//
// The file is held open only around reads, so a Reader needs no closing and does not
// stop other programs from replacing the archive. Reads fail once one has.
func Open(path string) (*Reader, error) {
	file, err := diskfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Release()
	r, err := NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// NewReader reads the header of the archive in src, which has the given size.
func NewReader(src io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{src: src, size: size}
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	if err := r.readIndexHead(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) readHeader() error {
	data, err := r.read(0, min(headerSize, max(r.size, 0)))
	switch {
	case err != nil:
		return err
	case len(data) == 0:
		return fault.Malformedf("not an archive: the file is empty")
	case string(data[:min(len(data), len(magic))]) != magic[:min(len(data), len(magic))]:
		return fault.Malformedf("not a Cyberpunk 2077 archive: it starts with %q, not %q", data[:min(len(data), len(magic))], magic)
	}
	if _, err := binary.Decode(data, le, &r.header); err != nil {
		return r.cutShort()
	}
	switch h := r.header; {
	case h.Version != version:
		return fault.Unsupportedf("the archive has version %d, and only version %d is known", h.Version, version)
	case !r.holds(h.IndexOffset, h.IndexSize):
		return r.cutShort()
	case h.IndexSize < indexHeadSize:
		return fault.Malformedf("the archive is damaged: its index has only %d bytes", h.IndexSize)
	case h.IndexSize > maxIndexSize:
		return fault.OverLimitf("the archive's index has %d bytes, and the limit is %d", h.IndexSize, maxIndexSize)
	}
	return nil
}

func (r *Reader) cutShort() error {
	return fault.Malformedf("the archive is cut short or damaged: its index lies beyond its %d bytes; download or copy it again", r.size)
}

func (r *Reader) readIndexHead() error {
	data, err := r.read(int64(r.header.IndexOffset), indexHeadSize)
	if err != nil {
		return err
	}
	if _, err := binary.Decode(data, le, &r.index); err != nil {
		return err
	}
	x := r.index
	if indexHeadSize+entrySize*int64(x.Entries)+segmentSize*int64(x.Segments) > int64(r.header.IndexSize) {
		return fault.Malformedf("the archive is damaged: %d entries and %d segments do not fit in its index", x.Entries, x.Segments)
	}
	return nil
}

// Len returns the number of entries in the index.
func (r *Reader) Len() int { return int(r.index.Entries) }

// Entries reads the index and returns its entries in order of hash.
// Of two with the same hash, the first counts. A broken entry is returned too, and fails to open.
func (r *Reader) Entries() ([]Entry, error) {
	segments, err := r.read(r.segmentOffset(0), segmentSize*int64(r.index.Segments))
	if err != nil {
		return nil, err
	}
	const batch = 4096
	entries := make([]Entry, 0, r.Len())
	buffer := make([]byte, entrySize*min(batch, r.Len()))
	budget := maxSharing * int64(r.index.Segments)
	for len(entries) < r.Len() {
		records := buffer[:entrySize*min(batch, r.Len()-len(entries))]
		if err := r.readFull(records, r.recordOffset(uint32(len(entries)))); err != nil {
			return nil, err
		}
		for b := range slices.Chunk(records, entrySize) {
			rec := parseRecord(b)
			entry := Entry{Hash: rec.hash, Time: rec.time, Number: uint32(len(entries))}
			if r.hasSegments(rec) {
				if budget -= int64(rec.end - rec.first); budget < 0 {
					return nil, fault.OverLimitf("the archive's entries use the same segments more than %d times over", maxSharing)
				}
				entry.Size = extractedSize(segments[segmentSize*int(rec.first) : segmentSize*int(rec.end)])
			}
			entries = append(entries, entry)
		}
	}
	byHash := func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Hash, b.Hash), cmp.Compare(a.Number, b.Number)) }
	if !slices.IsSortedFunc(entries, byHash) {
		slices.SortFunc(entries, byHash)
	}
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Hash == b.Hash }), nil
}

func extractedSize(segments []byte) int64 {
	size := int64(parseSegment(segments).size)
	for rest := segments[segmentSize:]; len(rest) > 0; rest = rest[segmentSize:] {
		size += int64(parseSegment(rest).stored)
	}
	return size
}

func (r *Reader) hasSegments(rec record) bool {
	return rec.first < rec.end && rec.end <= r.index.Segments && rec.end-rec.first <= maxSegments
}

var errNoSegments = fault.Malformedf("the entry has no data: its list of segments is empty")

// locate reads where an entry is stored.
func (r *Reader) locate(e Entry) (record, []segment, error) {
	var data [entrySize]byte
	if e.Number < r.index.Entries {
		if err := r.readFull(data[:], r.recordOffset(e.Number)); err != nil {
			return record{}, nil, err
		}
	}
	rec := parseRecord(data[:])
	switch {
	case e.Number >= r.index.Entries || rec.hash != e.Hash:
		return rec, nil, fmt.Errorf("the archive has no entry %d with hash %d", e.Number, e.Hash)
	case rec.first == rec.end:
		return rec, nil, errNoSegments
	case !r.hasSegments(rec):
		return rec, nil, fault.Malformedf("the entry is damaged: it claims segments %d to %d of %d", rec.first, rec.end, r.index.Segments)
	}
	table, err := r.read(r.segmentOffset(rec.first), segmentSize*int64(rec.end-rec.first))
	if err != nil {
		return rec, nil, err
	}
	segments := make([]segment, rec.end-rec.first)
	var stored int64
	for i := range segments {
		s := parseSegment(table[segmentSize*i:])
		if stored += int64(s.stored); !r.holds(s.offset, s.stored) || stored > r.size {
			return rec, nil, fault.Malformedf("the entry is damaged: segment %d lies beyond the end of the archive", i)
		}
		segments[i] = s
	}
	return rec, segments, nil
}

func (r *Reader) recordOffset(number uint32) int64 {
	return int64(r.header.IndexOffset) + indexHeadSize + entrySize*int64(number)
}

func (r *Reader) segmentOffset(number uint32) int64 {
	return r.recordOffset(r.index.Entries) + segmentSize*int64(number)
}

func (r *Reader) holds(offset uint64, size uint32) bool {
	return offset <= uint64(r.size) && uint64(size) <= uint64(r.size)-offset
}

func (r *Reader) read(offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	return data, r.readFull(data, offset)
}

func (r *Reader) readFull(p []byte, offset int64) error { return readFull(r.src, p, offset) }

func readFull(src io.ReaderAt, p []byte, offset int64) error {
	if len(p) == 0 {
		return nil
	}
	n, err := src.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}
