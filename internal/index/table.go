// Package index finds resources by hash and by folder, in a table that is used as it
// lies in its file: opening one takes no time, whatever its size.
//
// A table is cut into blocks, and each is checked against its checksum when it is first
// touched. A table that meets damage answers with nothing and reports it by Damaged, so
// ask that after using it, and build it again if need be.
package index

import (
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"slices"
	"sort"
	"sync/atomic"

	"xfmount/internal/hashsort"
)

// The file holds a header, the sections in the order of its counts, padding to
// a whole block, and the blocks' checksums.
const (
	magic     = "xfmindex"
	version   = 1
	blockSize = 4096

	headerSize   = 72
	bucketSize   = 4  // first key
	keySize      = 12 // hash, then a file's number or folderFlag and a folder's
	folderSize   = 24 // parent, name, range of files, range of children
	childSize    = 4  // a folder's number
	nameSize     = 8  // folder, name; by folder
	locationSize = 32 // a File; beside the names

	folderFlag = 1 << 31
)

type header struct {
	Magic   [8]byte
	Version uint32
	Key     Key
	// Text is the size of the names, each a length byte and its bytes.
	BucketBits, Keys, Folders, Files, Text, NoteSize, Locations uint32
}

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// Key is a digest of everything that a table was made from.
type Key [32]byte

// Folder is a folder's number in its table.
type Folder uint32

// The folders that every table has. Unnamed is no child of Root, and its files have no names.
const (
	Root Folder = iota
	Unnamed
)

// File says where a resource is. In a table of names only, it is empty.
type File struct {
	Hash           uint64
	Size, Time     int64
	Source, Number uint32
}

// Table is an index of files and folders. It is safe for concurrent use until it is closed.
type Table struct {
	header
	layout
	data      []byte
	checksums []byte
	checked   []atomic.Bool // per block; nil if the table never left memory
	damaged   atomic.Bool
	unmap     func()
}

// layout holds the offsets of the sections.
type layout struct {
	buckets, keys, folders, children, names, text, note, locations, end int
}

func (h header) layout() (l layout) {
	l.buckets = headerSize
	l.keys = l.buckets + bucketSize*(1<<h.BucketBits+1)
	l.folders = l.keys + keySize*int(h.Keys)
	l.children = l.folders + folderSize*int(h.Folders)
	l.names = l.children + childSize*int(h.Folders)
	l.text = l.names + nameSize*int(h.Files)
	l.note = l.text + int(h.Text)
	l.locations = l.note + int(h.NoteSize)
	l.end = l.locations + locationSize*int(h.Locations)
	return l
}

// blockChecksum includes the block's number, so that a misplaced block fails too.
func blockChecksum(data []byte, block int) uint32 {
	return crc32.Update(uint32(block+1), castagnoli, data[block*blockSize:][:blockSize])
}

// Damaged reports whether any answer so far may have been wrong.
func (t *Table) Damaged() bool { return t.damaged.Load() }

// Close frees the table's file.
func (t *Table) Close() {
	if t.unmap != nil {
		t.unmap()
	}
	t.data, t.unmap = nil, nil
}

var zeros [256]byte

// bytes returns a checked range, or up to 256 zeros in place of a damaged one.
func (t *Table) bytes(offset, size int) []byte {
	sound := offset+size <= len(t.data)
	for block := offset / blockSize; sound && t.checked != nil && block*blockSize < offset+size; block++ {
		if !t.checked[block].Load() {
			sound = blockChecksum(t.data, block) == le.Uint32(t.checksums[4*block:])
			t.checked[block].Store(sound)
		}
	}
	if !sound {
		t.damaged.Store(true)
		return zeros[:min(size, len(zeros))]
	}
	return t.data[offset : offset+size]
}

// span reads a range of numbers that must end by limit.
func (t *Table) span(offset int, limit uint32) (first, end int) {
	b := t.bytes(offset, 8)
	if le.Uint32(b) > le.Uint32(b[4:]) || le.Uint32(b[4:]) > limit {
		t.damaged.Store(true)
		return 0, 0
	}
	return int(le.Uint32(b)), int(le.Uint32(b[4:]))
}

func (t *Table) find(hash uint64, flag uint32) (number uint32, ok bool) {
	first, end := t.span(t.buckets+bucketSize*hashsort.Bucket(hash, int(t.BucketBits)), t.Keys)
	keys := t.bytes(t.keys+keySize*first, keySize*(end-first))
	count := len(keys) / keySize
	i := sort.Search(count, func(i int) bool { return le.Uint64(keys[keySize*i:]) >= hash })
	for ; i < count && le.Uint64(keys[keySize*i:]) == hash; i++ {
		if target := le.Uint32(keys[keySize*i+8:]); target&folderFlag == flag {
			return target &^ folderFlag, true
		}
	}
	return 0, false
}

// FindFile returns the number of the file that has the given hash, or whose path has.
func (t *Table) FindFile(hash uint64) (int, bool) {
	number, ok := t.find(hash, 0)
	return int(number), ok
}

// FindFolder returns the folder whose path has the given hash.
func (t *Table) FindFolder(hash uint64) (Folder, bool) {
	if hash == 0 {
		return Root, true
	}
	number, ok := t.find(hash, folderFlag)
	return Folder(number), ok
}

// Len returns the number of files.
func (t *Table) Len() int { return int(t.Files) }

// Note returns what the builder's caller left in the table.
func (t *Table) Note() []byte { return slices.Clone(t.bytes(t.note, int(t.NoteSize))) }

// File returns a file by its number.
func (t *Table) File(number int) File {
	b := t.bytes(t.locations+locationSize*number, locationSize)
	return File{le.Uint64(b), int64(le.Uint64(b[8:])), int64(le.Uint64(b[16:])), le.Uint32(b[24:]), le.Uint32(b[28:])}
}

// FilesIn returns the range of the numbers of a folder's files.
func (t *Table) FilesIn(folder Folder) (first, end int) {
	return t.span(t.folderAt(folder)+8, t.Files)
}

// Subfolders returns the names of the folders in a folder.
func (t *Table) Subfolders(folder Folder) []string {
	first, end := t.span(t.folderAt(folder)+16, t.Folders)
	names := make([]string, 0, end-first)
	for i := first; i < end; i++ {
		_, name := t.named(t.folderAt(Folder(le.Uint32(t.bytes(t.children+childSize*i, childSize)))))
		names = append(names, string(name))
	}
	return names
}

// Name returns a file's folder and its name there. The bytes are valid until Close and must not be changed.
func (t *Table) Name(number int) (Folder, []byte) { return t.named(t.names + nameSize*number) }

// Path returns a file's path, or "" if it has none.
func (t *Table) Path(number int) string {
	folder, name := t.Name(number)
	if folder == Unnamed {
		return ""
	}
	return string(append(t.appendFolder(make([]byte, 0, 256), folder), name...))
}

// appendFolder appends a folder's path with a slash after each name.
func (t *Table) appendFolder(path []byte, folder Folder) []byte {
	const deepest = 256
	parts := make([][]byte, 0, 16)
	for folder != Root {
		if len(parts) == deepest {
			t.damaged.Store(true)
			return path
		}
		var name []byte
		folder, name = t.named(t.folderAt(folder))
		parts = append(parts, name)
	}
	for _, name := range slices.Backward(parts) {
		path = append(append(path, name...), '/')
	}
	return path
}

func (t *Table) folderAt(folder Folder) int { return t.folders + folderSize*int(folder) }

// named reads the parent and the name with which the rows of both files and folders start.
func (t *Table) named(offset int) (Folder, []byte) {
	parent, text := t.row(offset)
	return parent, t.textAt(text)
}

func (t *Table) row(offset int) (parent Folder, text int) {
	row := t.bytes(offset, nameSize)
	if le.Uint32(row) >= t.Folders {
		t.damaged.Store(true)
		return Root, 0
	}
	return Folder(le.Uint32(row)), int(le.Uint32(row[4:]))
}

func (t *Table) textAt(offset int) []byte {
	return t.bytes(t.text+offset+1, int(t.bytes(t.text+offset, 1)[0]))
}

type foundName struct {
	folder Folder // Unnamed if there is no name
	name   []byte
	next   int
}

// findNames does each step for all files before the next, so that their waits for memory overlap.
func (t *Table) findNames(found []foundName, files []File) {
	for i, f := range files {
		found[i] = foundName{folder: Unnamed}
		if number, ok := t.FindFile(f.Hash); ok {
			found[i].next = t.names + nameSize*number
		}
	}
	t.touch(found, 0)
	for i := range found {
		if found[i].next > 0 {
			found[i].folder, found[i].next = t.row(found[i].next)
		}
	}
	t.touch(found, t.text)
	for i := range found {
		found[i].name = t.textAt(found[i].next)
	}
}

// touch brings the bytes that are needed next into the processor's cache.
func (t *Table) touch(found []foundName, base int) {
	var sum byte
	for i := range found {
		sum += t.data[min(base+found[i].next, len(t.data)-1)]
	}
	runtime.KeepAlive(sum) // or the compiler drops the reads
}
