package cr2w

import (
	"bytes"
	"hash/crc32"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kark"
)

const (
	// largestRawBuffer is the size up to which buffers are not compressed.
	largestRawBuffer = 256
	// headerCRCStandIn fills the header's CRC field while the CRC is computed.
	headerCRCStandIn = 0xDEADBEEF
	// chunkCount is a header field that counts nothing.
	chunkCount = 6
)

// frame wraps the content of a buffer that must hold a KARK frame, whatever its size.
func frame(content []byte, level compression.Level) []byte {
	if level == Uncompressed {
		level = compression.Default
	}
	if len(content) > largestRawBuffer {
		return kark.Frame(content, level)
	}
	const storedBlock = "\xCC\x06"
	return append(append(le.AppendUint32([]byte("KARK"), uint32(len(content))), storedBlock...), content...)
}

// packed returns a buffer as the file stores it, and its size in memory.
func (b *outBuffer) packed(level compression.Level) (stored []byte, memSize int, err error) {
	switch {
	case b.stored != nil:
		stored, err = b.stored.stored()
		return stored, int(b.stored.memSize), err
	case b.framed:
		stored = frame(b.content, level)
		return stored, len(stored), nil
	case len(b.content) > largestRawBuffer && level != Uncompressed:
		return kark.Encode(b.content, level), len(b.content), nil
	}
	return b.content, len(b.content), nil
}

// nameHash32 folds a name's hash. Files from before game 1.2 cut it instead.
func nameHash32(name string, old bool) uint32 {
	h := HashText(KindName, name)
	if old {
		return uint32(h)
	}
	return uint32(h>>32) ^ uint32(h)
}

func (f *File) hasOldHashes() bool {
	return f.count(nameTable) > 1 && le.Uint32(f.record(nameTable, 1)[4:]) == nameHash32(f.src.names[1].text, true)
}

// assemble lays out the header, the tables, the objects and the buffers.
func (e *encoder) assemble(f *File) ([]byte, error) {
	var tables [tableCount][]byte
	tables[embeddedTable] = e.embeddedRecords(f)
	if e.err != nil {
		return nil, e.err
	}
	tables[poolTable], tables[nameTable], tables[importTable] = e.textRecords(f)
	tables[propertyTable] = make([]byte, recordSizes[propertyTable])
	if e.keep != nil {
		tables[propertyTable] = f.tables[propertyTable]
	}

	offset := headerSize + len(e.objects)*recordSizes[exportTable] + len(e.buffers)*recordSizes[bufferTable]
	for _, table := range tables {
		offset += len(table)
	}
	tables[exportTable] = make([]byte, len(e.objects)*recordSizes[exportTable])
	chunks := make([][]byte, len(e.objects))
	for i, o := range e.objects {
		e.putExportRecord(tables[exportTable][i*recordSizes[exportTable]:], f, i, offset)
		chunks[i], offset = o.data, offset+len(o.data)
	}
	objectsEnd := offset
	stored, memSizes, err := e.packBuffers()
	if err != nil {
		return nil, err
	}
	for i, data := range stored {
		tables[bufferTable] = appendUint32s(tables[bufferTable],
			e.buffers[i].flags, 0, uint32(offset), uint32(len(data)), uint32(memSizes[i]), crc32.ChecksumIEEE(data))
		offset += len(data)
	}
	if int64(offset) > math.MaxUint32 {
		return nil, fault.OverLimitf("a resource cannot be larger than 4 GiB")
	}
	return bytes.Join(slices.Concat([][]byte{f.header(tables, objectsEnd, offset)}, tables[:], chunks, stored), nil), nil
}

func appendUint32s(b []byte, numbers ...uint32) []byte {
	for _, n := range numbers {
		b = le.AppendUint32(b, n)
	}
	return b
}

func (e *encoder) packBuffers() (stored [][]byte, memSizes []int, err error) {
	stored, memSizes = make([][]byte, len(e.buffers)), make([]int, len(e.buffers))
	var total int64
	for _, b := range e.buffers {
		if b.stored != nil {
			total += int64(b.stored.diskSize)
		}
	}
	if total > maxAllBuffers { // entries may overlap, so the file's size does not bound this
		return nil, nil, errAllBuffers
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range e.buffers {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			stored[i], memSizes[i], err = e.buffers[i].packed(e.level)
			return err
		})
	}
	return stored, memSizes, group.Wait()
}

func (e *encoder) textRecords(f *File) (pool, nameRecords, importRecords []byte) {
	size := 0
	for _, name := range e.names {
		size += len(name) + 1
	}
	pool, nameRecords = make([]byte, 0, size), make([]byte, 0, len(e.names)*recordSizes[nameTable])
	intern := func(text string) uint32 {
		pool = append(append(pool, text...), 0)
		return uint32(len(pool) - len(text) - 1)
	}
	old := f.hasOldHashes()
	for i, name := range e.names {
		hash := nameHash32(name, old)
		if e.keep != nil && i < len(e.keep.names) {
			name, _ = f.poolText(f.record(nameTable, i))
			hash = le.Uint32(f.record(nameTable, i)[4:])
		} else if name == none {
			name = ""
		}
		nameRecords = appendUint32s(nameRecords, intern(name), hash)
	}
	for _, imported := range e.imports {
		importRecords = appendUint32s(importRecords, intern(imported.Path), uint32(imported.class)|uint32(imported.Flags)<<16)
	}
	return pool, nameRecords, importRecords
}

func (e *encoder) putExportRecord(record []byte, f *File, i, offset int) {
	o := e.objects[i]
	if e.keep != nil && i < len(e.keep.objects) {
		copy(record, f.record(exportTable, i))
	} else if o.parent != nil {
		le.PutUint32(record[4:], uint32(e.objectIndex[o.parent]+1))
	}
	le.PutUint16(record, o.class)
	le.PutUint32(record[8:], uint32(len(o.data)))
	le.PutUint32(record[12:], uint32(offset))
}

func (e *encoder) embeddedRecords(f *File) (records []byte) {
	if len(f.Embedded) >= max(len(e.objects), 1) {
		e.failf("each embedded file needs an object of its own")
	}
	for i, index := range e.embeddedImports(f) {
		records = appendUint32s(records, uint32(index+1), uint32(e.objectIndex[f.Embedded[i].Root]), 0, 0)
	}
	return records
}

func (f *File) header(tables [tableCount][]byte, objectsEnd, buffersEnd int) []byte {
	header := make([]byte, headerSize)
	copy(header[:tablesAt], f.body)
	copy(header, Magic)
	for at, n := range map[int]uint32{
		versionAt: f.Version, buildAt: f.BuildVersion, objectsEndAt: uint32(objectsEnd), buffersEndAt: uint32(buffersEnd),
		headerCRCAt: headerCRCStandIn, chunkCountAt: chunkCount,
	} {
		le.PutUint32(header[at:], n)
	}
	offset := headerSize
	for i, table := range tables {
		if len(table) > 0 {
			appendUint32s(header[:tablesAt+12*i], uint32(offset), uint32(len(table)/recordSizes[i]), crc32.ChecksumIEEE(table))
		}
		offset += len(table)
	}
	le.PutUint32(header[headerCRCAt:], crc32.ChecksumIEEE(header))
	return header
}
