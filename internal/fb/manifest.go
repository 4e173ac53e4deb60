package fb

import (
	"bytes"
	"encoding/binary"

	"xfmount/internal/fault"
)

// Kind is what a manifest's entry is. A manifest lists the kinds in this order.
type Kind uint8

// The kinds of entry.
const (
	EBX Kind = iota
	Resource
	ChunkEntry
)

// Entry is an asset in a manifest.
type Entry struct {
	Kind Kind
	// SHA1 is of the stored bytes, block headers included.
	SHA1 [20]byte
	// Size is the decoded size or, for a chunk, the logical size.
	Size uint32

	// Name is that of an EBX document or a resource. It is untrusted Latin-1 text.
	Name       string
	nameOffset uint32

	// Type, Meta and ID describe a resource. The words of Meta are always little-endian.
	Type ResourceType
	Meta [16]byte
	ID   uint64

	// GUID names a chunk. If LogicalOffset is not zero, the bundle holds only the chunk's tail.
	GUID          GUID
	LogicalOffset uint32
}

// DecodedSize is what the entry's range should decode to. A tail starts with the
// 64 KiB block that encloses its logical offset.
func (e *Entry) DecodedSize() uint32 { return e.LogicalOffset%(64<<10) + e.Size }

// Manifest is a bundle's list of assets.
type Manifest struct {
	// Entries is ordered by Kind.
	Entries []Entry
	// ChunkMeta is the stored DbObject about the chunks. It is empty if there is
	// none, which is not the same as a stored empty list.
	ChunkMeta []byte
	// BigEndian is Unbound's byte order. skate.'s is little-endian.
	BigEndian bool

	form *manifestForm // nil for a new manifest
}

// manifestForm is what writers differ in, kept so that a manifest is written as it was read.
type manifestForm struct {
	metaFirst bool
	// locatesNoMeta is set if the header gives an offset even for absent metadata.
	locatesNoMeta bool
	// strings is the string table, to which new names are added.
	strings []byte
	// aligned is set if zeros pad the end to a multiple of 16. trailer is any other end.
	aligned bool
	trailer []byte
}

const (
	manifestHeaderSize = 36
	// Offsets in a manifest count from after its first word.
	manifestOrigin = 4

	manifestSalt           = 0x7065636E
	manifestMagic          = 0xED1CEDB8 ^ manifestSalt
	encryptedManifestMagic = 0xC3E5D5C3 ^ manifestSalt
	kelvinManifestMagic    = 0xC3889333 ^ manifestSalt
)

// entrySizes is how many bytes of the tables an entry of each Kind takes.
var entrySizes = [...]uint64{EBX: 28, Resource: 56, ChunkEntry: 44}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func (m *Manifest) order() byteOrder {
	if m.BigEndian {
		return be
	}
	return le
}

func hasMagic(data []byte, magic uint32) bool {
	return len(data) >= 8 && (le.Uint32(data[4:]) == magic || be.Uint32(data[4:]) == magic)
}

// IsManifest reports whether data starts like a manifest, be it one that ParseManifest refuses.
func IsManifest(data []byte) bool {
	return hasMagic(data, manifestMagic) || hasMagic(data, encryptedManifestMagic) || hasMagic(data, kelvinManifestMagic)
}

// ParseManifest reads a manifest, whose bytes it keeps referring to.
func ParseManifest(data []byte) (*Manifest, error) {
	switch {
	case hasMagic(data, encryptedManifestMagic):
		return nil, fault.Unsupportedf("its manifest is encrypted, and xfmount decrypts nothing")
	case hasMagic(data, kelvinManifestMagic):
		return nil, fault.Unsupportedf("its manifest has an older Frostbite layout, which xfmount does not read")
	case len(data) < manifestHeaderSize || uint64(be.Uint32(data))+manifestOrigin > uint64(len(data)):
		return nil, fault.Malformedf("its manifest is cut short or damaged")
	case !hasMagic(data, manifestMagic) || be.Uint32(data) < manifestHeaderSize-manifestOrigin:
		return nil, fault.Malformedf("its manifest is damaged or of an older game: it starts with % X", data[:8])
	}
	data = data[:be.Uint32(data)+manifestOrigin]
	m := &Manifest{BigEndian: be.Uint32(data[4:]) == manifestMagic, form: &manifestForm{}}
	var counts [len(entrySizes)]int
	total, tablesEnd := uint64(0), uint64(manifestHeaderSize)
	for kind, size := range entrySizes {
		count := uint64(m.order().Uint32(data[12+4*kind:]))
		counts[kind], total, tablesEnd = int(count), total+count, tablesEnd+count*size
	}
	if total != uint64(m.order().Uint32(data[8:])) || tablesEnd > uint64(len(data)) {
		return nil, fault.Malformedf("the counts of its manifest are damaged")
	}
	m.Entries = make([]Entry, total)
	m.parseTables(data[manifestHeaderSize:tablesEnd], counts[EBX], counts[Resource])
	if err := m.parseSections(data, tablesEnd); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Manifest) parseTables(data []byte, ebxCount, resourceCount int) {
	order := m.order()
	next := func(size int) (field []byte) {
		field, data = data[:size], data[size:]
		return field
	}
	named, chunks := m.Entries[:ebxCount+resourceCount], m.Entries[ebxCount+resourceCount:]
	resources := named[ebxCount:]
	for i := range m.Entries {
		m.Entries[i].SHA1 = [20]byte(next(20))
	}
	for i := range named {
		named[i].nameOffset, named[i].Size = order.Uint32(next(4)), order.Uint32(next(4))
	}
	for i := range resources {
		resources[i].Kind, resources[i].Type = Resource, ResourceType(order.Uint32(next(4)))
	}
	for i := range resources {
		resources[i].Meta = [16]byte(next(16))
	}
	for i := range resources {
		resources[i].ID = order.Uint64(next(8))
	}
	for i := range chunks {
		chunks[i].Kind, chunks[i].GUID = ChunkEntry, m.storedGUID(GUID(next(16)))
		chunks[i].LogicalOffset, chunks[i].Size = order.Uint32(next(4)), order.Uint32(next(4))
	}
}

// storedGUID converts a GUID to or from its stored form.
func (m *Manifest) storedGUID(guid GUID) GUID {
	if m.BigEndian {
		return guid.swapped()
	}
	return guid
}

// parseSections reads the strings and the metadata, which come in either order.
func (m *Manifest) parseSections(data []byte, tablesEnd uint64) (err error) {
	order, form := m.order(), m.form
	stringsAt := uint64(order.Uint32(data[24:])) + manifestOrigin
	metaAt := uint64(order.Uint32(data[28:])) + manifestOrigin
	if m.ChunkMeta, err = table(data, metaAt, order.Uint32(data[32:]), 1, "chunk metadata"); err != nil {
		return err
	}
	form.locatesNoMeta = m.ChunkMeta == nil && metaAt != manifestOrigin
	form.metaFirst = metaAt+uint64(len(m.ChunkMeta)) <= stringsAt
	metaLast := m.ChunkMeta != nil && !form.metaFirst
	stringsEnd := uint64(len(data))
	if metaLast {
		stringsEnd = metaAt
	}
	if stringsAt < tablesEnd || stringsAt > stringsEnd {
		return fault.Malformedf("the names of its manifest are out of place")
	}
	used, err := m.parseNames(string(data[stringsAt:stringsEnd]))
	if err != nil {
		return err
	}
	end := metaAt + uint64(len(m.ChunkMeta))
	if !metaLast {
		stringsEnd = stringsAt + used
		end = stringsEnd
	}
	form.strings, form.trailer = data[stringsAt:stringsEnd], data[end:]
	isPadding := len(data)%16 == 0 && len(form.trailer) < 16 && len(bytes.Trim(form.trailer, "\x00")) == 0
	if isPadding && (m.BigEndian || len(form.trailer) > 0) {
		form.aligned, form.trailer = true, nil
	}
	return nil
}

// parseNames names the entries and returns where the last name ends.
func (m *Manifest) parseNames(text string) (used uint64, err error) {
	for i := range m.Entries {
		entry := &m.Entries[i]
		if entry.Kind == ChunkEntry {
			break
		}
		var ok bool
		if entry.Name, ok = NameAt(text, entry.nameOffset); !ok {
			return 0, fault.Malformedf("the name of entry %d of its manifest is damaged", i)
		}
		used = max(used, uint64(entry.nameOffset)+uint64(len(entry.Name))+1)
	}
	return used, nil
}
