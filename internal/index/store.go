package index

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
)

// unusedFor is how long a saved table is kept without being opened.
const unusedFor = 30 * 24 * time.Hour

var errUnusable = errors.New("the saved index is damaged, stale or of another version")

// Store is a folder of saved tables.
//
// A table is saved under its key and a slot, which says what it is a table of.
// Saving one removes the earlier ones of its slot.
type Store string

func slotPrefix(slot Key) string { return fmt.Sprintf("%x-", slot[:8]) }

// path gives each key a file of its own, because Windows cannot replace one that is mapped.
func (s Store) path(slot, key Key) string {
	return filepath.Join(string(s), fmt.Sprintf("%s%x.index", slotPrefix(slot), key[:8]))
}

// Open maps the table with the given key.
func (s Store) Open(slot, key Key) (*Table, error) {
	file, err := os.Open(s.path(slot, key))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, unmap, err := mapFile(file, int(info.Size()))
	if err != nil {
		return nil, err
	}
	t, err := parse(data, key)
	if err != nil {
		unmap()
		return nil, err
	}
	t.unmap = unmap
	if now := time.Now(); now.Sub(info.ModTime()) > unusedFor/30 {
		_ = os.Chtimes(file.Name(), now, now) // at worst it is built once more
	}
	return t, nil
}

func parse(file []byte, key Key) (*Table, error) {
	const maxBucketBits = 30
	blocks := len(file) / (blockSize + 4)
	if blocks*(blockSize+4) != len(file) {
		return nil, errUnusable
	}
	t := &Table{data: file[:blocks*blockSize], checksums: file[blocks*blockSize:], checked: make([]atomic.Bool, blocks)}
	_, err := binary.Decode(t.bytes(0, headerSize), le, &t.header)
	if err != nil || string(t.Magic[:]) != magic || t.Version != version || t.Key != key || t.BucketBits > maxBucketBits {
		return nil, errUnusable
	}
	if t.layout = t.header.layout(); t.end > len(t.data) || t.Folders <= uint32(Unnamed) {
		return nil, errUnusable
	}
	return t, nil
}

// Save writes a table that a Builder has made. It does not sync: the checksums catch a lost write.
func (s Store) Save(slot Key, t *Table) error {
	if err := os.MkdirAll(string(s), 0o755); err != nil {
		return err
	}
	s.prune(slot)
	file, err := os.CreateTemp(string(s), slotPrefix(slot)+"*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(t.data)
	if err == nil {
		_, err = file.Write(t.blockChecksums())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.path(slot, t.Key))
}

func (t *Table) blockChecksums() (checksums []byte) {
	for block := range len(t.data) / blockSize {
		checksums = le.AppendUint32(checksums, blockChecksum(t.data, block))
	}
	return checksums
}

// prune leaves what it cannot remove, such as a file that another process has mapped, for the next time.
func (s Store) prune(slot Key) {
	files, _ := os.ReadDir(string(s))
	for _, file := range files {
		info, err := file.Info()
		if err == nil && (strings.HasPrefix(file.Name(), slotPrefix(slot)) || time.Since(info.ModTime()) > unusedFor) {
			_ = os.Remove(filepath.Join(string(s), file.Name()))
		}
	}
}

// Guard calls use, and reports whether it ran to its end. It does not if a
// table's file was cut short or became unreadable while it was mapped.
func Guard(use func()) (completed bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if _, isFault := cause.(interface{ Addr() uintptr }); cause != nil && !isFault {
			panic(cause)
		}
	}()
	use()
	return true
}
