package cr2w

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"xfmount/internal/fault"
)

// Magic starts every resource.
const Magic = "CR2W"

// The versions of the format that the game reads.
const (
	OldestVersion  = 163
	CurrentVersion = 195
)

const (
	headerSize = 160
	tablesAt   = 40
)

// The offsets of the header's fields.
const (
	versionAt    = 4
	buildAt      = 20
	objectsEndAt = 24
	buffersEndAt = 28
	headerCRCAt  = 32
	chunkCountAt = 36
)

const (
	poolTable = iota
	nameTable
	importTable
	propertyTable
	exportTable
	bufferTable
	embeddedTable
	tableCount
)

var (
	recordSizes = [tableCount]int{1, 8, 8, 16, 24, 24, 16}
	tableNames  = [tableCount]string{"string", "name", "import", "property", "export", "buffer", "embedded file"}
)

// File is a resource, or a file nested in one.
type File struct {
	Version      uint32
	BuildVersion uint32
	// Embedded lists the resources that this one carries. It may be changed.
	Embedded []Embedded

	root *Value
	src  *source // nil if the file was made

	content  io.ReaderAt // nil if body holds the whole file
	size     int64
	body     []byte
	tables   [tableCount][]byte
	buffers  []storedBuffer
	embedded []Embedded // as stored

	sharedTransforms map[*byte]Format // by the first byte of each worldSharedDataBuffer
}

// Embedded is a resource inside another.
type Embedded struct {
	Path string
	Root *Value
}

// PathType is the type of a path that stands alone, such as an embedded file's.
var PathType = &Type{Name: "ResourcePath", Kind: KindPath}

// New makes a file around a root object.
func New(root *Value) *File { return &File{Version: CurrentVersion, root: root} }

// HasMagic reports whether content starts as a resource does.
func HasMagic(content io.ReaderAt) (bool, error) {
	head := make([]byte, len(Magic))
	n, err := content.ReadAt(head, 0)
	if n == len(head) || errors.Is(err, io.EOF) {
		err = nil
	}
	return string(head[:n]) == Magic, err
}

// Open reads a resource's tables and objects. Buffers are read when they are asked for.
func Open(content io.ReaderAt, size int64) (*File, error) {
	header, err := readAt(content, 0, min(size, headerSize))
	if err != nil {
		return nil, err
	}
	if err := checkHeader(header); err != nil {
		return nil, err
	}
	end := min(max(int64(le.Uint32(header[objectsEndAt:])), headerSize), size)
	if end > maxBody {
		return nil, fault.OverLimitf("the resource's objects take %d MiB, and the limit is %d", end>>20, maxBody>>20)
	}
	body, err := readAt(content, 0, end)
	if err != nil {
		return nil, err
	}
	return load(&File{content: content, size: size, body: body}, nil)
}

// Parse is Open for a resource in memory. It keeps data, which must not change.
func Parse(data []byte) (*File, error) { return load(&File{size: int64(len(data)), body: data}, nil) }

func readAt(r io.ReaderAt, offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	n, err := r.ReadAt(data, offset)
	switch {
	case n == len(data):
		return data, nil
	case errors.Is(err, io.EOF):
		return nil, fault.Malformedf("the resource is cut short")
	}
	return nil, err
}

func checkHeader(header []byte) error {
	if !bytes.HasPrefix(header, []byte(Magic)) {
		return fault.Malformedf("not a CR2W resource")
	}
	if len(header) < headerSize {
		return fault.Malformedf("the resource is cut short in its header")
	}
	if version := le.Uint32(header[versionAt:]); version < OldestVersion || version > CurrentVersion {
		return fault.Unsupportedf("CR2W version %d is not supported; Cyberpunk 2077 uses %d to %d", version, OldestVersion, CurrentVersion)
	}
	return nil
}

// load reads f's tables. Parent is the source around a nested file.
func load(f *File, parent *source) (*File, error) {
	if err := checkHeader(f.body); err != nil {
		return nil, err
	}
	f.Version, f.BuildVersion = le.Uint32(f.body[versionAt:]), le.Uint32(f.body[buildAt:])
	if parent == nil {
		f.src = &source{shared: new(shared)}
	} else {
		f.src = parent.child()
	}
	f.src.file = f
	for _, step := range []func() error{f.findTables, f.loadTexts, f.loadExports, f.loadBuffers, f.loadEmbedded} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (s *source) child() *source { return &source{shared: s.shared, nesting: s.nesting + 1} }

func (f *File) findTables() error {
	for i, size := range recordSizes {
		header := f.body[tablesAt+12*i:]
		start := int64(le.Uint32(header))
		end := start + int64(le.Uint32(header[4:]))*int64(size)
		if start == end {
			continue
		}
		if end > int64(len(f.body)) {
			return fault.Malformedf("the %s table lies outside the resource", tableNames[i])
		}
		f.tables[i] = f.body[start:end]
	}
	if max(f.count(nameTable)-1, f.count(importTable), f.count(bufferTable)) > maxIndexes {
		return fault.OverLimitf("the resource has more than %d names, imports or buffers", maxIndexes)
	}
	const perRecord = int(unsafe.Sizeof(Value{}))
	records := f.count(nameTable) + f.count(importTable) + f.count(exportTable) + f.count(bufferTable) + f.count(embeddedTable)
	return f.src.shared.spend(int(unsafe.Sizeof(*f)) + records*perRecord)
}

func (f *File) count(table int) int { return len(f.tables[table]) / recordSizes[table] }

func (f *File) record(table, i int) []byte {
	return f.tables[table][i*recordSizes[table]:][:recordSizes[table]]
}

// poolText reads the string that a record starts by pointing at, even from the middle of another.
func (f *File) poolText(record []byte) (string, error) {
	pool := unsafe.String(unsafe.SliceData(f.tables[poolTable]), len(f.tables[poolTable]))
	offset := int64(le.Uint32(record))
	if offset >= int64(len(pool)) {
		return "", fault.Malformedf("a name or path lies outside the string table")
	}
	rest := pool[offset:]
	text, _, _ := strings.Cut(rest[:min(len(rest), maxText+1)], "\x00")
	if len(text) > maxText {
		return "", fault.OverLimitf("a name or path is longer than %d bytes", maxText)
	}
	return text, nil
}

func (f *File) loadTexts() error {
	f.src.names = make([]symbol, f.count(nameTable))
	for i := range f.src.names {
		text, err := f.poolText(f.record(nameTable, i))
		if err != nil {
			return err
		}
		if text == "" || i == 0 { // index 0 ends a list of properties, so no real name may be written as it
			text = none
		}
		f.src.names[i].text = text
	}
	f.src.imports = make([]Import, f.count(importTable))
	for i := range f.src.imports {
		record := f.record(importTable, i)
		path, err := f.poolText(record)
		if err != nil {
			return err
		}
		f.src.imports[i] = Import{Path: path, class: le.Uint16(record[4:]), Flags: le.Uint16(record[6:])}
	}
	return nil
}

func (f *File) loadExports() error {
	s := f.src
	if s.objects = make([]Value, f.count(exportTable)); len(s.objects) == 0 {
		return fault.Malformedf("the resource holds no object")
	}
	// Exports that share bytes would multiply the work of any walk.
	room := int64(len(f.body))
	for i := range s.objects {
		record := f.record(exportTable, i)
		class := s.typeAt(le.Uint16(record))
		size, start := int64(le.Uint32(record[8:])), int64(le.Uint32(record[12:]))
		if room -= size; class == nil || class.Kind != KindNamed || start+size > int64(len(f.body)) || room < 0 {
			return fault.Malformedf("object %d of the resource is damaged or cut short", i)
		}
		s.objects[i] = Value{typ: class, src: s, raw: f.body[start : start+size], kind: KindStruct, flag: isObject}
	}
	f.root = &s.objects[0]
	return nil
}

func (f *File) loadBuffers() error {
	f.buffers = make([]storedBuffer, f.count(bufferTable))
	for i := range f.buffers {
		r := f.record(bufferTable, i)
		f.buffers[i] = storedBuffer{
			file: f, flags: le.Uint32(r), offset: le.Uint32(r[8:]),
			diskSize: le.Uint32(r[12:]), memSize: le.Uint32(r[16:]), crc: le.Uint32(r[20:]),
		}
	}
	return nil
}

func (f *File) loadEmbedded() error {
	for i := range f.count(embeddedTable) {
		record := f.record(embeddedTable, i)
		path, root := int64(le.Uint32(record)), int64(le.Uint32(record[4:]))
		if path > int64(len(f.src.imports)) || root >= int64(len(f.src.objects)) || i+1 >= len(f.src.objects) {
			return fault.Malformedf("embedded file %d of the resource is damaged", i)
		}
		e := Embedded{Root: &f.src.objects[root]}
		if path > 0 {
			e.Path = f.src.imports[path-1].Path
		}
		f.embedded = append(f.embedded, e)
	}
	f.Embedded = slices.Clone(f.embedded)
	return nil
}

// Root returns the root object.
func (f *File) Root() *Value {
	if f == nil {
		return nil
	}
	return f.root
}

// Err returns the first damage that reading values has met, in nested files and
// packages too. What is damaged reads as omitted, so check it after reading.
func (f *File) Err() error {
	if f.src == nil {
		return nil
	}
	return f.src.shared.err
}

// Imports returns the stored table of references, which may hold unused ones. Do not change it.
func (f *File) Imports() []Import {
	if f.src == nil {
		return nil
	}
	return f.src.imports
}

// Memory estimates how many bytes the file holds: its objects, its tables and the buffers parsed so far.
func (f *File) Memory() int64 {
	if f.src == nil {
		return 0
	}
	return int64(len(f.body) + f.src.shared.spent)
}

// read returns a stretch of the stored file.
func (f *File) read(offset, size int64) ([]byte, error) {
	switch end := offset + size; {
	case end > f.size:
		return nil, fault.Malformedf("the resource is cut short: it has %d bytes and needs %d", f.size, end)
	case end <= int64(len(f.body)):
		return f.body[offset:end:end], nil
	}
	return readAt(f.content, offset, size)
}
