package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/filetype"
	"xfmount/internal/kark"
	"xfmount/names"
)

// stored is an entry that is ready to be written.
type stored struct {
	record
	pieces []piece
	// aligned is set if the entry must start on a page, as the game streams it.
	aligned bool
	// encoded is set if the entry was made here and not copied.
	encoded bool
	warning string
}

// piece is a segment, with its offset counted in src.
type piece struct {
	segment
	src io.ReaderAt
}

// copyEntry takes an entry as it is stored.
func copyEntry(r *Reader, e Entry) (stored, error) {
	rec, segments, err := r.locate(e)
	if errors.Is(err, errNoSegments) {
		return stored{record: rec}, nil
	} else if err != nil {
		return stored{}, fmt.Errorf("%w; delete or replace it", err)
	}
	s := stored{record: rec, aligned: !segments[0].compressed() && segments[0].offset%pageSize == 0}
	for _, segment := range segments {
		s.pieces = append(s.pieces, piece{segment, r.src})
	}
	if file := r.newFile(rec, segments); !file.hasSHA1() {
		// An entry that does not decompress is carried over all the same, with no digest.
		if digest, err := sha1Of(file); err == nil {
			s.sha1 = digest
		}
	}
	return s, nil
}

// encodeResource cuts a resource into segments, and compresses the first if its kind allows.
func encodeResource(res Resource, level compression.Level) (s stored, err error) {
	size := res.Content.Size()
	if size > math.MaxUint32 {
		return s, fault.OverLimitf("it has %d bytes, and an archive holds files of up to 4 GiB", size)
	}
	s = stored{record: record{hash: res.Hash, time: NewFileTime(res.ModTime)}, encoded: true}
	if s.sha1, err = sha1Of(res.Content); err != nil {
		return s, err
	}
	segments, err := splitCR2W(res.Content)
	if errors.Is(err, fault.Malformed) {
		s.warning = fmt.Sprintf("%s is packed as it is, but the game may not load it: %v.", res.label(), err)
	} else if err != nil {
		return s, err
	}
	compress := true
	if segments == nil {
		segments = []segment{{0, uint32(size), uint32(size)}}
		compress, s.aligned = storageOf(res.Path)
		head := make([]byte, min(filetype.HeadSize, size))
		if err := readFull(res.Content, head, 0); err != nil {
			return s, err
		} else if err := filetype.Mistaken(res.Path, head); err != nil {
			s.warning = fmt.Sprintf("%s is packed as it is, but the game cannot load it: %v.", res.label(), err)
		}
	}
	for _, segment := range segments {
		s.pieces = append(s.pieces, piece{segment, res.Content})
	}
	s.inlineBuffers = uint32(max(0, len(segments)-2))
	if body := &s.pieces[0]; compress && body.size <= maxDecodedSize {
		raw := make([]byte, body.size)
		if err := readFull(res.Content, raw, 0); err != nil {
			return s, err
		}
		packed := kark.Encode(raw, level)
		body.src, body.stored = bytes.NewReader(packed), uint32(len(packed))
	}
	return s, nil
}

// storageOf tells how the game expects a file that is no CR2W resource.
func storageOf(name string) (compress, aligned bool) {
	name = names.Clean(name)
	switch path.Ext(name) {
	case ".bk2", ".bnk", ".opusinfo", ".wem", ".bin":
		return false, true
	case ".dat", ".opuspak":
		return false, false
	}
	aligned = strings.HasSuffix(name, "soundbanks.json")
	return !aligned, aligned
}

// splitCR2W returns the body and the buffers of a CR2W resource, or nil for any other file.
// It refuses a layout that would not come back from extraction unchanged.
func splitCR2W(content Content) ([]segment, error) {
	const (
		headSize, bodySizeAt, bufferTableAt = 160, 24, 100
		rowSize, rowOffsetAt                = 24, 8
	)
	head := make([]byte, min(headSize, content.Size()))
	if err := readFull(content, head, 0); err != nil || !bytes.HasPrefix(head, []byte("CR2W")) {
		return nil, err
	}
	if len(head) < headSize {
		return nil, fault.Malformedf("its header is cut short")
	}
	bodySize := le.Uint32(head[bodySizeAt:])
	tableOffset, count := int64(le.Uint32(head[bufferTableAt:])), int64(le.Uint32(head[bufferTableAt+4:]))
	if count >= maxSegments || int64(bodySize) > content.Size() || count > 0 && tableOffset+rowSize*count > int64(bodySize) {
		return nil, fault.Malformedf("its header does not fit its size")
	}
	table := make([]byte, rowSize*count)
	if err := readFull(content, table, tableOffset); err != nil {
		return nil, err
	}
	segments, end := []segment{{0, bodySize, bodySize}}, int64(bodySize)
	for ; len(table) > 0; table = table[rowSize:] {
		row := table[rowOffsetAt:]
		s := segment{uint64(le.Uint32(row)), le.Uint32(row[4:]), le.Uint32(row[8:])}
		if err := checkBuffer(content, s, end); err != nil {
			return nil, fmt.Errorf("buffer %d: %w", len(segments)-1, err)
		}
		segments, end = append(segments, s), end+int64(s.stored)
	}
	if end != content.Size() {
		return nil, fault.Malformedf("%d stray bytes follow its end", content.Size()-end)
	}
	return segments, nil
}

func checkBuffer(content Content, s segment, previousEnd int64) error {
	if int64(s.offset) != previousEnd || previousEnd+int64(s.stored) > content.Size() {
		return fault.Malformedf("it is not where the table of buffers says")
	}
	if !s.compressed() {
		return nil
	}
	head := make([]byte, min(kark.HeaderSize, s.stored))
	if err := readFull(content, head, previousEnd); err != nil {
		return err
	}
	_, err := kark.Size(head)
	return err
}
