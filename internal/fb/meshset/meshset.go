// Package meshset turns skate.'s MeshSet resources into GLB files. The layout
// changes from game to game, and those of other games are refused.
package meshset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/encoding/charmap"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
)

var le = binary.LittleEndian

const (
	headerSize  = 0xD0
	levelSize   = 0xB0
	sectionSize = 384
	// pointerOrigin is the offset from which pointers count.
	pointerOrigin = 16
	triangleList  = 3
	// drawnLists counts the lists of opaque, transparent and decal sections. The other lists are for shadows.
	drawnLists = 3
)

// Mesh is the finest level of detail of a MeshSet.
type Mesh struct {
	// Chunk holds the geometry. If it is zero, the resource's trailing bytes do.
	Chunk fb.GUID

	name                    string
	sections                []section
	indexSize               int
	vertexBytes, indexBytes uint32
}

type section struct {
	number                    int
	material                  string
	bones                     []uint16
	triangles, firstIndex     uint32
	vertexOffset, vertexCount uint32
	vertexSize                int
	elements                  []element
	low, high                 [3]float32
}

// element is one attribute of a vertex. Streams follow one another, each with all its vertices.
type element struct {
	usage, format byte
	// offset is within a vertex of the stream, and before is the stride of the earlier streams together.
	offset, stride, before int
}

// hasSkateLayout reports whether a MeshSet that starts with head has skate.'s layout.
func hasSkateLayout(head []byte) bool {
	return len(head) >= 12 && slices.Contains([]uint32{0xC0, 0xD0}, le.Uint32(head)) &&
		slices.Contains([]uint32{0xB0, 0xB8, 0xBC}, le.Uint32(head[4:])) && le.Uint32(head[8:]) == sectionSize
}

// TrailingBytes returns the end of a resource that its metadata sets aside for geometry.
func TrailingBytes(resource []byte, meta [16]byte) ([]byte, error) {
	size := le.Uint32(meta[8:])
	if uint64(size) > uint64(len(resource)) {
		return nil, fault.Malformedf("the MeshSet is too short for its %d bytes of geometry", size)
	}
	return resource[len(resource)-int(size):], nil
}

type resource []byte

// follow returns size bytes at the target of the pointer that field starts with.
func (r resource) follow(field []byte, size uint64, what string) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	pointer, room := le.Uint64(field), uint64(len(r)-pointerOrigin)
	if pointer == 0 || pointer > room || size > room-pointer {
		return nil, fault.Malformedf("the MeshSet's pointer to its %s is damaged", what)
	}
	return r[pointerOrigin+pointer:][:size], nil
}

// name returns the text that a pointer leads to, or "".
func (r resource) name(field []byte) string {
	if _, err := r.follow(field, 1, ""); err != nil {
		return ""
	}
	text := r[pointerOrigin+le.Uint64(field):]
	text, _, _ = bytes.Cut(text[:min(len(text), maxNameLength)], []byte{0})
	text, _ = charmap.ISO8859_1.NewDecoder().Bytes(text)
	return string(text)
}

// Parse reads a MeshSet resource.
func Parse(data []byte) (*Mesh, error) {
	if !hasSkateLayout(data) {
		return nil, fault.Unsupportedf("this MeshSet does not have the layout of skate., the only one that xfmount reads")
	}
	if len(data) < headerSize {
		return nil, fault.Malformedf("the MeshSet is cut short")
	}
	r := resource(data)
	mesh := &Mesh{name: r.name(r[0x70:])}
	if le.Uint16(r[0xB4:]) == 0 {
		return mesh, nil
	}
	level, err := r.follow(r[0x30:], levelSize, "first level")
	if err != nil {
		return nil, err
	}
	if mesh.sections, err = r.drawnSections(level); err != nil || mesh.sections == nil {
		return mesh, err
	}
	mesh.Chunk = fb.GUID(level[0x74:])
	mesh.indexBytes, mesh.vertexBytes = le.Uint32(level[0x58:]), le.Uint32(level[0x5C:])
	switch format := le.Uint32(level[0x54:]); format {
	case 0x21:
		mesh.indexSize = 2
	case 0x2E:
		mesh.indexSize = 4
	default:
		return nil, fault.Unsupportedf("the MeshSet has indices of the unknown format %#x", format)
	}
	return mesh, nil
}

func (r resource) drawnSections(level []byte) (sections []section, err error) {
	count := uint64(le.Uint32(level[0x08:]))
	records, err := r.follow(level[0x0C:], count*sectionSize, "sections")
	if err != nil {
		return nil, err
	}
	var drawn [256]bool
	for list := range drawnLists {
		field := level[0x14+12*list:]
		numbers, err := r.follow(field[4:], uint64(le.Uint32(field)), "section lists")
		if err != nil {
			return nil, err
		}
		for _, number := range numbers {
			if uint64(number) >= count {
				return nil, fault.Malformedf("the MeshSet lists section %d of %d", number, count)
			}
			drawn[number] = le.Uint32(records[int(number)*sectionSize+0x20:]) > 0
		}
	}
	for number, isDrawn := range drawn {
		if !isDrawn {
			continue
		}
		s := section{number: number}
		if err := s.parse(r, records[number*sectionSize:]); err != nil {
			return nil, fmt.Errorf("section %d: %w", number, err)
		}
		sections = append(sections, s)
	}
	return sections, nil
}

func (s *section) parse(r resource, record []byte) error {
	s.material, s.vertexSize = r.name(record[0x08:]), int(record[0x1E])
	s.triangles, s.firstIndex = le.Uint32(record[0x20:]), le.Uint32(record[0x24:])
	s.vertexOffset, s.vertexCount = le.Uint32(record[0x28:]), le.Uint32(record[0x2C:])
	if record[0x1F] != triangleList {
		return fault.Unsupportedf("it is no triangle list, but primitive %d", record[0x1F])
	}
	if s.firstIndex != le.Uint32(record[0x140:]) || s.vertexOffset != le.Uint32(record[0x54:]) {
		return fault.Malformedf("it gives two different places for its geometry")
	}
	for axis := range 3 {
		s.low[axis] = math.Float32frombits(le.Uint32(record[0x150+4*axis:]))
		s.high[axis] = math.Float32frombits(le.Uint32(record[0x160+4*axis:]))
	}
	bones, err := r.follow(record[0x10:], 2*uint64(le.Uint16(record[0x18:])), "bones")
	if err != nil {
		return err
	}
	for bone := range slices.Chunk(bones, 2) {
		s.bones = append(s.bones, le.Uint16(bone))
	}
	return s.parseDeclaration(record[0x70:])
}

func (s *section) parseDeclaration(declaration []byte) error {
	const capacity = 16
	elementCount, streamCount := int(declaration[96]), int(declaration[97])
	if elementCount > capacity || streamCount > capacity {
		return fault.Malformedf("its vertices have %d elements in %d streams", elementCount, streamCount)
	}
	var before [capacity + 1]int
	for stream := range streamCount {
		before[stream+1] = before[stream] + int(declaration[64+2*stream])
	}
	if before[streamCount] != s.vertexSize {
		return fault.Malformedf("its streams take %d bytes of a vertex of %d", before[streamCount], s.vertexSize)
	}
	for stored := range slices.Chunk(declaration[:4*elementCount], 4) {
		format, known := formats[stored[1]]
		if !known {
			continue
		}
		offset, stream := int(stored[2]), int(stored[3])
		if stream >= streamCount || offset+format.width*format.size > before[stream+1]-before[stream] {
			return fault.Malformedf("its vertex element of usage %d does not fit its stream", stored[0])
		}
		s.elements = append(s.elements, element{stored[0], stored[1], offset, before[stream+1] - before[stream], before[stream]})
	}
	return nil
}
