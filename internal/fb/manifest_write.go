package fb

import (
	"slices"
	"strings"
)

// Marshal returns the manifest's stored form: for one that was read and not changed,
// the bytes that were read, and for a new one the form that is usual in its byte order.
func (m *Manifest) Marshal() []byte {
	order, form := m.order(), m.form
	if form == nil {
		form = &manifestForm{metaFirst: m.BigEndian, aligned: m.BigEndian}
	}
	text, nameOffsets := m.stringTable(form.strings)
	data := m.appendTables(make([]byte, manifestHeaderSize), nameOffsets)

	stringsAt, metaAt := len(data), len(data)+len(text)
	if form.metaFirst {
		stringsAt, metaAt = len(data)+len(m.ChunkMeta), len(data)
		data = slices.Concat(data, m.ChunkMeta, text, form.trailer)
	} else {
		data = slices.Concat(data, text, m.ChunkMeta, form.trailer)
	}
	if len(m.ChunkMeta) == 0 && !form.locatesNoMeta {
		metaAt = manifestOrigin
	}
	if form.aligned {
		data = pad(data, 16)
	}
	be.PutUint32(data, uint32(len(data)-manifestOrigin))
	order.PutUint32(data[4:], manifestMagic)
	for i, word := range []int{
		len(m.Entries), len(m.OfKind(EBX)), len(m.OfKind(Resource)), len(m.OfKind(ChunkEntry)),
		stringsAt - manifestOrigin, metaAt - manifestOrigin, len(m.ChunkMeta),
	} {
		order.PutUint32(data[8+4*i:], uint32(word))
	}
	return data
}

// OfKind returns the part of Entries that is of one kind.
func (m *Manifest) OfKind(kind Kind) []Entry {
	first := func(kind Kind) int {
		i, _ := slices.BinarySearchFunc(m.Entries, kind, func(e Entry, kind Kind) int { return int(e.Kind) - int(kind) })
		return i
	}
	return m.Entries[first(kind):first(kind+1)]
}

// NameAt returns the zero-terminated name at an offset of a string table.
func NameAt(text string, offset uint32) (name string, ok bool) {
	if uint64(offset) >= uint64(len(text)) {
		return "", false
	}
	text = text[offset:]
	name, _, ok = strings.Cut(text[:min(len(text), maxNameLength+1)], "\x00")
	return name, ok
}

// stringTable adds to the table that was read the names that it lacks.
// Big-endian manifests store a repeated name once.
func (m *Manifest) stringTable(read []byte) (text []byte, offsets []uint32) {
	known, added := string(read), map[string]uint32{}
	text = slices.Clone(read)
	for _, entry := range m.Entries[:len(m.Entries)-len(m.OfKind(ChunkEntry))] {
		offset := entry.nameOffset
		if name, ok := NameAt(known, offset); !ok || name != entry.Name {
			if offset, ok = added[entry.Name]; !ok {
				offset = uint32(len(text))
				text = append(append(text, entry.Name...), 0)
			}
			if m.BigEndian {
				added[entry.Name] = offset
			}
		}
		offsets = append(offsets, offset)
	}
	return text, offsets
}

func (m *Manifest) appendTables(data []byte, nameOffsets []uint32) []byte {
	order, resources := m.order(), m.OfKind(Resource)
	for _, entry := range m.Entries {
		data = append(data, entry.SHA1[:]...)
	}
	for i, offset := range nameOffsets {
		data = order.AppendUint32(order.AppendUint32(data, offset), m.Entries[i].Size)
	}
	for _, entry := range resources {
		data = order.AppendUint32(data, uint32(entry.Type))
	}
	for _, entry := range resources {
		data = append(data, entry.Meta[:]...)
	}
	for _, entry := range resources {
		data = order.AppendUint64(data, entry.ID)
	}
	for _, entry := range m.OfKind(ChunkEntry) {
		guid := m.storedGUID(entry.GUID)
		data = order.AppendUint32(order.AppendUint32(append(data, guid[:]...), entry.LogicalOffset), entry.Size)
	}
	return data
}
