package archive

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kark"
)

const (
	nameBlockMagic    = "SRXL"
	nameBlockVersion  = 1
	nameBlockHeadSize = 20
)

type nameBlockHead struct {
	Magic                        [4]byte
	Version, Size, Stored, Count uint32
}

// Names returns the paths that the archive carries, as they are spelled there.
// Mods carry some or all of their paths, and the game's archives none.
// Pair them with entries by names.Hashes, and check them with names.Safe.
//
// An error here does not affect the archive's entries.
func (r *Reader) Names() (paths []string, err error) {
	defer fault.Recover(&err)
	list, err := r.readNameList()
	if err != nil {
		return nil, fmt.Errorf("the archive's own list of names cannot be read: %w", err)
	}
	for path := range strings.FieldsFuncSeq(string(list), func(r rune) bool { return r == 0 }) {
		if len(paths) == maxNames {
			return nil, fault.OverLimitf("the archive lists more names than the limit of %d", maxNames)
		}
		if !utf8.ValidString(path) { // WolvenKit writes Latin-1
			path, _ = charmap.ISO8859_1.NewDecoder().String(path)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (r *Reader) readNameList() ([]byte, error) {
	size := r.header.NameBlockSize
	if size == 0 {
		return nil, nil
	}
	if size < nameBlockHeadSize || !r.holds(nameBlockOffset, size) {
		return nil, fault.Malformedf("it claims %d bytes", size)
	}
	var head nameBlockHead
	data, err := r.read(nameBlockOffset, nameBlockHeadSize)
	if err == nil {
		_, err = binary.Decode(data, le, &head)
	}
	switch {
	case err != nil:
		return nil, err
	case string(head.Magic[:]) != nameBlockMagic || head.Stored > head.Size || head.Stored > size-nameBlockHeadSize:
		return nil, fault.Malformedf("its header is damaged")
	case head.Version != nameBlockVersion:
		return nil, fault.Unsupportedf("it has version %d", head.Version)
	case head.Size > maxNameBlockSize:
		return nil, fault.OverLimitf("it has %d bytes, and the limit is %d", head.Size, maxNameBlockSize)
	}
	stored, err := r.read(nameBlockOffset+nameBlockHeadSize, int64(head.Stored))
	if err != nil || head.Stored == head.Size {
		return stored, err
	}
	list := make([]byte, head.Size)
	return list, kark.DecodeStream(list, stored)
}

func encodeNameBlock(paths []string, level compression.Level) ([]byte, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	list := []byte(strings.Join(paths, "\x00") + "\x00")
	if len(list) > maxNameBlockSize || len(paths) > maxNames {
		return nil, fault.OverLimitf("%d paths are too many for one archive", len(paths))
	}
	stored := kark.EncodeStream(list, level)
	head := nameBlockHead{[4]byte([]byte(nameBlockMagic)), nameBlockVersion, uint32(len(list)), uint32(len(stored)), uint32(len(paths))}
	block, err := binary.Append(nil, le, head)
	return append(block, stored...), err
}
