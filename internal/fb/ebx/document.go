// Package ebx turns Frostbite's documents of typed objects into JSON.
package ebx

import (
	"bytes"
	"encoding/binary"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
)

var le = binary.LittleEndian

// document is an EBX file. Offsets count from the start of the payload.
type document struct {
	guid    fb.GUID
	payload []byte
	// slots has the GUID of each type that the document names, and signatures that of the first few.
	slots      []fb.GUID
	signatures []uint32
	// instances has the offsets of the objects, the exported ones first.
	instances []uint32
	exported  int
	// displacements and resources have the offsets of the values of those kinds.
	displacements, resources []uint32
	imports                  []reference
	stringsAt                uint32
	arrays, boxes            []record
	// types is nil if the document does not describe its types.
	types *reflection
}

type reference struct{ file, instance fb.GUID }

// record describes an array or a boxed value.
type record struct {
	offset, count uint32
	word          typeWord
	slot          uint16
}

// cursor reads fields in order. Past the end it yields zeros and sets short.
type cursor struct {
	data  []byte
	short bool
}

func (c *cursor) take(size int) []byte {
	if size > len(c.data) {
		c.data, c.short = nil, true
		return make([]byte, size)
	}
	field := c.data[:size]
	c.data = c.data[size:]
	return field
}

func (c *cursor) u32() uint32 { return le.Uint32(c.take(4)) }

// list reads a count and then that many items.
func list[T any](c *cursor, size int, parse func([]byte) T) []T {
	return items(c, c.u32(), size, parse)
}

func items[T any](c *cursor, count uint32, size int, parse func([]byte) T) []T {
	if uint64(count)*uint64(size) > uint64(len(c.data)) {
		c.data, c.short = nil, true
		return nil
	}
	parsed := make([]T, count)
	for i := range parsed {
		parsed[i] = parse(c.take(size))
	}
	return parsed
}

func guidOf(data []byte) fb.GUID { return fb.GUID(data) }

// isOlder reports whether a file is an EBX from before the RIFF container.
func isOlder(file []byte) bool {
	return len(file) >= 4 && (le.Uint32(file) == 0x0FB2D1CE || le.Uint32(file) == 0x0FB4D1CE)
}

// IsDocument reports whether a file that starts with head is an EBX document of any age.
func IsDocument(head []byte) bool {
	return isOlder(head) || len(head) >= 12 && string(head[:4]) == "RIFF" &&
		(string(head[8:12]) == "EBX\x00" || string(head[8:12]) == "EBXS")
}

func parse(file []byte) (*document, error) {
	chunks, err := splitChunks(file)
	if err != nil {
		return nil, err
	}
	if chunks["EBXD"] == nil || chunks["EFIX"] == nil {
		return nil, fault.Malformedf("the EBX has no EBXD or no EFIX chunk")
	}
	d := &document{payload: chunks["EBXD"]}
	if err := d.parseFixups(chunks["EFIX"]); err != nil {
		return nil, err
	}
	if err := d.parseRecords(chunks["EBXX"]); err != nil {
		return nil, err
	}
	if keyed := chunks["RFL2"]; len(keyed) > 0 {
		d.types, err = parseReflection(keyed, true)
	} else if plain := chunks["REFL"]; len(plain) > 0 {
		d.types, err = parseReflection(plain, false)
	}
	return d, err
}

func splitChunks(file []byte) (map[string][]byte, error) {
	if !IsDocument(file) {
		return nil, fault.Malformedf("not an EBX document")
	}
	if size := int64(le.Uint32(file[4:])) + 8; size != int64(len(file)) {
		return nil, fault.Malformedf("the EBX has %d bytes where its header says %d", len(file), size)
	}
	chunks := map[string][]byte{}
	for at := 12; at+8 <= len(file); {
		tag, size := string(file[at:at+4]), le.Uint32(file[at+4:])
		start := at + 8
		if uint64(size) > uint64(len(file)-start) {
			return nil, fault.Malformedf("the EBX's %q chunk is cut short", tag)
		}
		end := start + int(size)
		switch tag {
		case "EBXD":
			chunks[tag] = file[min(end, (start+15)&^15):end]
		case "EFIX", "EBXX", "RFL2", "REFL":
			chunks[tag] = file[start:end]
		}
		at = end + end&1
	}
	return chunks, nil
}

func (d *document) parseFixups(data []byte) error {
	c := &cursor{data: data}
	d.guid = fb.GUID(c.take(16))
	d.slots = list(c, 16, guidOf)
	d.signatures = list(c, 4, le.Uint32)
	exported := c.u32()
	d.instances = list(c, 4, le.Uint32)
	d.displacements = list(c, 4, le.Uint32)
	d.resources = list(c, 4, le.Uint32)
	d.imports = list(c, 32, func(b []byte) reference { return reference{fb.GUID(b), fb.GUID(b[16:])} })
	list(c, 4, le.Uint32) // pointers to imports
	list(c, 4, le.Uint32) // type references
	c.take(8)             // where the arrays and the boxed values start
	d.stringsAt = c.u32()
	if len(c.data) > 0 {
		list(c, 4, le.Uint32) // offsets of unknown purpose
	}
	if c.short || len(c.data) > 0 || uint64(exported) > uint64(len(d.instances)) {
		return fault.Malformedf("the EBX's EFIX chunk is damaged")
	}
	d.exported = int(exported)
	return nil
}

func (d *document) parseRecords(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	c := &cursor{data: data}
	arrays, boxes := c.u32(), c.u32()
	parseRecord := func(b []byte) record {
		return record{le.Uint32(b), le.Uint32(b[4:]), typeWord(le.Uint16(b[12:])), le.Uint16(b[14:])}
	}
	d.arrays = items(c, arrays, 16, parseRecord)
	d.boxes = items(c, boxes, 16, parseRecord)
	if c.short {
		return fault.Malformedf("the EBX's EBXX chunk is cut short")
	}
	return nil
}

// cString returns the text up to the first zero, and whether there is one.
func cString(data []byte) (string, bool) {
	text, _, ended := bytes.Cut(data, []byte{0})
	return string(text), ended
}
