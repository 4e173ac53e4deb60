package index

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"xfmount/internal/hashsort"
	"xfmount/names"
)

// refused stands for a folder whose path cannot be used.
const refused Folder = math.MaxUint32

// Builder collects the files of a table: either names only, or files only.
// No unsafe path gets in, and no file has the path of a folder: such files are left unnamed.
type Builder struct {
	// Taken, if set, tells whether the path with this hash is already a file elsewhere when it is
	// wanted for a folder, or a folder when it is wanted for a file. Such a path is not used.
	Taken func(hash uint64, forFolder bool) bool

	folders      []draft
	folderByPath map[string]Folder
	borrowed     map[*Table][]Folder // our number for each folder of another table; Root if not yet known
	files        []draft
	locations    []File
	text         []byte
}

// draft is a file or a folder. hash is that of its path, if it has one.
type draft struct {
	hash   uint64
	parent Folder
	name   uint32
}

// NewBuilder returns an empty builder, with room for that many calls of Add.
func NewBuilder(files int) *Builder {
	return &Builder{
		folders:      make([]draft, Unnamed+1),
		folderByPath: map[string]Folder{"": Root},
		borrowed:     map[*Table][]Folder{},
		files:        make([]draft, 0, files),
		locations:    make([]File, 0, files),
		text:         []byte{0},
	}
}

// AddName adds a clean path to a table of names only.
func (b *Builder) AddName(path string) {
	if dir, name := split(path); names.Safe(name) && path[0] != '/' {
		b.place(b.folder(dir), name)
	}
}

// Add adds a file under a clean path, or unnamed if the path is "". No two may have one hash.
func (b *Builder) Add(f File, path string) {
	before := len(b.files)
	if b.AddName(path); len(b.files) == before {
		b.files = append(b.files, draft{f.Hash, Unnamed, 0})
	}
	b.locations = append(b.locations, f)
}

// AddNamedBy adds a file under the path that another table has for it, and reports whether it could.
func (b *Builder) AddNamedBy(t *Table, f File) bool {
	number, ok := t.FindFile(f.Hash)
	if !ok {
		return false
	}
	theirs, name := t.Name(number)
	if theirs == Unnamed || !b.place(b.borrow(t, theirs), string(name)) {
		return false
	}
	b.locations = append(b.locations, f)
	return true
}

func (b *Builder) borrow(t *Table, theirs Folder) Folder {
	ours := b.borrowed[t]
	if ours == nil {
		ours = make([]Folder, t.Folders)
		b.borrowed[t] = ours
	}
	if ours[theirs] == Root {
		ours[theirs] = b.folder(strings.TrimSuffix(string(t.appendFolder(nil, theirs)), "/"))
	}
	return ours[theirs]
}

func split(path string) (dir, name string) {
	slash := strings.LastIndexByte(path, '/')
	return path[:max(slash, 0)], path[slash+1:]
}

func (b *Builder) place(folder Folder, name string) bool {
	if folder == refused {
		return false
	}
	hash := names.HashIn(b.folders[folder].hash, name)
	if b.Taken != nil && b.Taken(hash, false) {
		return false
	}
	b.files = append(grown(b.files, 1), draft{hash, folder, b.addText(name)})
	return true
}

// grown makes room by doubling, where append would copy a large slice many times over.
func grown[T any](s []T, n int) []T {
	if len(s)+n > cap(s) {
		return slices.Grow(s, max(n, len(s)))
	}
	return s
}

func (b *Builder) addText(name string) uint32 {
	offset := len(b.text)
	b.text = append(append(grown(b.text, len(name)+1), byte(len(name))), name...)
	return uint32(offset)
}

func (b *Builder) folder(path string) Folder {
	if folder, ok := b.folderByPath[path]; ok {
		return folder
	}
	if !names.Safe(path) {
		return refused
	}
	return b.safeFolder(strings.Clone(path))
}

func (b *Builder) safeFolder(path string) Folder {
	folder, ok := b.folderByPath[path]
	if ok {
		return folder
	}
	dir, name := split(path)
	folder = refused
	if parent := b.safeFolder(dir); parent != refused {
		if hash := names.HashIn(b.folders[parent].hash, name); b.Taken == nil || !b.Taken(hash, true) {
			folder = Folder(len(b.folders))
			b.folders = append(b.folders, draft{hash, parent, b.addText(name)})
		}
	}
	b.folderByPath[path] = folder
	return folder
}

// Finish returns the table, with a note of the caller's own. The builder must not be used again.
func (b *Builder) Finish(key Key, note []byte) *Table {
	b.folderByPath, b.borrowed = nil, nil
	keys := b.sortKeys()
	if len(b.locations) > 0 {
		b.settleClaims(keys.Items)
	}
	t := &Table{header: header{
		[8]byte([]byte(magic)), version, key, uint32(keys.Bits), uint32(len(keys.Items)),
		uint32(len(b.folders)), uint32(len(b.files)), uint32(len(b.text)), uint32(len(note)), uint32(len(b.locations)),
	}}
	t.layout = t.header.layout()
	t.data = make([]byte, (t.end+blockSize-1)/blockSize*blockSize)
	_, _ = binary.Encode(t.data, le, t.header) // there is room for it
	b.writeFolders(t)
	numbers := b.writeFiles(t)
	putUint32s(t.data[t.buckets:], keys.Starts...)
	for i, k := range keys.Items {
		if k.target&folderFlag == 0 {
			k.target = numbers[k.target]
		}
		putUint32s(t.data[t.keys+keySize*i:], uint32(k.hash), uint32(k.hash>>32), k.target)
	}
	copy(t.data[t.note:], note)
	return t
}

type lookupKey struct {
	hash   uint64
	target uint32
}

// sortKeys orders the claims on one hash: a folder, then the file that has
// the hash, then files that are stored under another but have it by their path.
func (b *Builder) sortKeys() hashsort.Sorted[lookupKey] {
	all := func(yield func(lookupKey) bool) {
		more := true
		for i := int(Unnamed) + 1; more && i < len(b.folders); i++ {
			more = yield(lookupKey{b.folders[i].hash, folderFlag | uint32(i)})
		}
		for i := 0; more && i < len(b.locations); i++ {
			more = yield(lookupKey{b.locations[i].Hash, uint32(i)})
		}
		for i := 0; more && i < len(b.files); i++ {
			if i >= len(b.locations) || b.files[i].hash != b.locations[i].Hash {
				more = yield(lookupKey{b.files[i].hash, uint32(i)})
			}
		}
	}
	count := 0
	for range all {
		count++
	}
	return hashsort.Sort(count, all, func(k lookupKey) uint64 { return k.hash })
}

// settleClaims leaves a path to the first that claims it.
func (b *Builder) settleClaims(keys []lookupKey) {
	for i := 1; i < len(keys); i++ {
		if k := keys[i]; k.hash == keys[i-1].hash && k.target&folderFlag == 0 {
			b.files[k.target].parent, b.files[k.target].name = Unnamed, 0
		}
	}
}

// ranges numbers drafts by parent. It writes each parent's range at the given offset
// of its row, and returns the number of each draft.
func (b *Builder) ranges(t *Table, drafts []draft, offset int) []uint32 {
	next := make([]uint32, len(b.folders))
	for _, d := range drafts {
		next[d.parent]++
	}
	var first uint32
	for folder, count := range next {
		putUint32s(t.data[t.folderAt(Folder(folder))+offset:], first, first+count)
		next[folder], first = first, first+count
	}
	numbers := make([]uint32, len(drafts))
	for i, d := range drafts {
		numbers[i] = next[d.parent]
		next[d.parent]++
	}
	return numbers
}

func (b *Builder) writeFolders(t *Table) {
	for i, f := range b.folders {
		putUint32s(t.data[t.folderAt(Folder(i)):], uint32(f.parent), f.name)
	}
	const firstChild = Unnamed + 1
	for i, number := range b.ranges(t, b.folders[firstChild:], 16) {
		putUint32s(t.data[t.children+childSize*int(number):], uint32(i)+uint32(firstChild))
	}
}

// writeFiles puts the files of a folder and their names side by side, so that a listing touches few blocks.
func (b *Builder) writeFiles(t *Table) (numbers []uint32) {
	numbers = b.ranges(t, b.files, 8)
	for i, f := range b.files {
		putUint32s(t.data[t.names+nameSize*int(numbers[i]):], uint32(f.parent), f.name)
	}
	for i, f := range b.locations {
		row := t.data[t.locations+locationSize*int(numbers[i]):]
		le.PutUint64(row, f.Hash)
		le.PutUint64(row[8:], uint64(f.Size))
		le.PutUint64(row[16:], uint64(f.Time))
		putUint32s(row[24:], f.Source, f.Number)
	}
	end := t.text + 1
	moveText := func(row int) {
		if from := le.Uint32(t.data[row+4:]); from != 0 {
			le.PutUint32(t.data[row+4:], uint32(end-t.text))
			end += copy(t.data[end:], b.text[from:from+1+uint32(b.text[from])])
		}
	}
	for i := range b.folders {
		moveText(t.folderAt(Folder(i)))
	}
	for i := range b.files {
		moveText(t.names + nameSize*i)
	}
	return numbers
}

func putUint32s(dst []byte, values ...uint32) {
	for i, v := range values {
		le.PutUint32(dst[4*i:], v)
	}
}
