package index

import (
	"encoding/binary"

	"xfmount/internal/hashsort"
)

// Finish returns the table, with a note of the caller's own. The builder must not be used again.
func (b *Builder) Finish(key Key, note []byte) *Table {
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
	var numbers []uint32
	if len(b.locations) > 0 {
		numbers = b.writeFiles(t)
	} else {
		b.writeNames(t)
	}
	putUint32s(t.data[t.buckets:], keys.Starts...)
	for i, k := range keys.Items {
		if k.target&folderFlag == 0 && numbers != nil {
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

// writeNames leaves the files of a table of names only in the order in which they came.
func (b *Builder) writeNames(t *Table) {
	copy(t.data[t.text:], b.text)
	for i, f := range b.files {
		putUint32s(t.data[t.names+nameSize*i:], uint32(f.parent), f.name)
	}
}

// writeFiles puts the files of a folder and their names side by side, so that a listing touches few blocks.
func (b *Builder) writeFiles(t *Table) (numbers []uint32) {
	textOf := func(d draft) []byte { return b.text[d.name : d.name+1+uint32(b.text[d.name])] }
	nextText := make([]uint32, len(b.folders))
	for _, f := range b.files {
		if f.parent != Unnamed {
			nextText[f.parent] += uint32(len(textOf(f)))
		}
	}
	end := uint32(1)
	for i := int(Unnamed) + 1; i < len(b.folders); i++ {
		putUint32s(t.data[t.folderAt(Folder(i))+4:], end)
		end += uint32(copy(t.data[t.text+int(end):], textOf(b.folders[i])))
	}
	for folder, size := range nextText {
		nextText[folder], end = end, end+size
	}
	numbers = b.ranges(t, b.files, 8)
	for i, f := range b.files {
		var name uint32
		if f.parent != Unnamed {
			name = nextText[f.parent]
			nextText[f.parent] += uint32(copy(t.data[t.text+int(name):], textOf(f)))
		}
		putUint32s(t.data[t.names+nameSize*int(numbers[i]):], uint32(f.parent), name)
		b.locations[i].put(t.data[t.locations+locationSize*int(numbers[i]):])
	}
	return numbers
}

func (f File) put(row []byte) {
	le.PutUint64(row, f.Hash)
	le.PutUint64(row[8:], uint64(f.Size))
	le.PutUint64(row[16:], uint64(f.Time))
	putUint32s(row[24:], f.Source, f.Number)
}

func putUint32s(dst []byte, values ...uint32) {
	for i, v := range values {
		le.PutUint32(dst[4*i:], v)
	}
}
