package cr2w

import (
	"fmt"
	"hash/crc32"
	"slices"
)

// Check reads the whole stored file. It returns a sentence for each checksum or
// size that is wrong, which the game tolerates, and an error for each buffer that
// cannot be read. It does not look into nested files.
func (f *File) Check() (oddities []string, damage []error) {
	if f.src == nil {
		return nil, nil
	}
	notef := func(format string, args ...any) { oddities = append(oddities, fmt.Sprintf(format, args...)) }
	header := slices.Clone(f.body[:headerSize])
	le.PutUint32(header[headerCRCAt:], headerCRCStandIn)
	if crc32.ChecksumIEEE(header) != le.Uint32(f.body[headerCRCAt:]) {
		notef("the header's checksum is wrong")
	}
	if end := le.Uint32(header[buffersEndAt:]); int64(end) != f.size {
		notef("the header gives a length of %d bytes, but there are %d", end, f.size)
	}
	for i, table := range f.tables {
		if crc32.ChecksumIEEE(table) != le.Uint32(header[tablesAt+12*i+8:]) {
			notef("the %s table's checksum is wrong", tableNames[i])
		}
	}
	if stale := f.staleNames(); len(stale) > 0 {
		notef("%d names have a wrong hash, such as %q", len(stale), stale[0])
	}
	var total int64
	for i := range f.buffers {
		b := &f.buffers[i]
		// Entries may overlap, so the file's size does not bound this.
		if total += int64(max(b.memSize, b.diskSize)); total > maxAllBuffers {
			return oddities, append(damage, errAllBuffers)
		}
		stored, err := b.stored()
		if err == nil {
			if crc32.ChecksumIEEE(stored) != b.crc {
				notef("buffer %d's checksum is wrong", i)
			}
			err = b.check(stored)
		}
		if err != nil {
			damage = append(damage, fmt.Errorf("buffer %d: %w", i, err))
		}
	}
	return oddities, damage
}

func (f *File) staleNames() (stale []string) {
	old := f.hasOldHashes()
	for i, name := range f.src.names {
		// Tools disagree on how to hash other characters.
		ascii := !slices.ContainsFunc([]byte(name.text), func(c byte) bool { return c > '~' })
		if ascii && le.Uint32(f.record(nameTable, i)[4:]) != nameHash32(name.text, old) {
			stale = append(stale, name.text)
		}
	}
	return stale
}

// Surplus returns how many elements a stored array has beyond its count, or how
// many bytes an object has after its last field. Hex editing leaves both.
func (v *Value) Surplus() int {
	switch {
	case v == nil || v.src == nil || v.is(isDirty):
		return 0
	case v.kind == KindArray && v.typ.form == formUsual:
		return max(v.count()-int(v.num), 0)
	case !v.is(isObject):
		return 0
	}
	var c Cursor
	c.Reset(v)
	c.skip()
	return len(c.tail())
}
