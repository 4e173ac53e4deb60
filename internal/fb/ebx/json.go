package ebx

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"xfmount/internal/fault"
)

// ToJSON returns a document as JSON: in full if it describes its types, else in outline.
func ToJSON(file []byte) ([]byte, error) {
	var text bytes.Buffer
	w := &writer{
		out:    jsontext.NewEncoder(&text, jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		budget: min(jsonAllowance+jsonRatio*int64(len(file)), maxJSON),
	}
	w.token(jsontext.BeginObject)
	if isOlder(file) {
		w.member("outline", "this is an older kind of EBX, of which xfmount reads nothing")
	} else {
		var err error
		if w.document, err = parse(file); err != nil {
			return nil, err
		}
		w.writeDocument()
	}
	w.token(jsontext.EndObject)
	if w.err != nil {
		return nil, w.err
	}
	return text.Bytes(), nil
}

// writer writes a document's JSON. After its first error it does nothing, and loops end early.
type writer struct {
	*document
	out *jsontext.Encoder
	err error
	// budget bounds the output together with the steps that give none.
	budget, steps int64
	depth         int

	instanceAt map[int64]int
	boxAt      map[int64]record
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// spend charges work to the budget and reports whether to go on.
func (w *writer) spend(steps int) bool {
	if w.steps += int64(steps); w.steps+w.out.OutputOffset() > w.budget {
		w.fail(fault.OverLimitf("the EBX's JSON would be larger than %d bytes", w.budget))
	}
	return w.err == nil
}

func (w *writer) token(token jsontext.Token) {
	if w.spend(0) {
		w.err = w.out.WriteToken(token)
	}
}

func (w *writer) text(text string) { w.token(jsontext.String(text)) }
func (w *writer) number(n int64)   { w.token(jsontext.Int(n)) }

func (w *writer) member(key, value string) {
	w.text(key)
	w.text(value)
}

// each writes a JSON array with whatever item writes for each index.
func (w *writer) each(count int, item func(i int)) {
	w.token(jsontext.BeginArray)
	for i := 0; i < count && w.spend(1); i++ {
		item(i)
	}
	w.token(jsontext.EndArray)
}

func (w *writer) object(members func()) {
	w.token(jsontext.BeginObject)
	members()
	w.token(jsontext.EndObject)
}

// bytesAt returns a range of the payload, or zeros if it lies outside.
func (w *writer) bytesAt(offset int64, size int) []byte {
	if offset < 0 || offset+int64(size) > int64(len(w.payload)) {
		w.fail(fault.Malformedf("the EBX has a value at %d, outside its %d bytes of data", offset, len(w.payload)))
		return make([]byte, size)
	}
	return w.payload[offset : offset+int64(size)]
}

// displacement is read as 32 bits: the upper half of its slot is zero even when it is negative.
func (w *writer) displacement(slot int64) int64 { return int64(int32(le.Uint32(w.bytesAt(slot, 4)))) }

func (w *writer) stringAt(offset int64) string {
	if w.bytesAt(offset, 1); w.err != nil {
		return ""
	}
	text, ended := cString(w.payload[offset:])
	if !ended {
		w.fail(fault.Malformedf("the EBX's string at %d has no end", offset))
	}
	return text
}

func (w *writer) writeDocument() {
	w.member("guid", w.guid.String())
	if w.types == nil {
		w.member("outline", "this document does not describe its types, so its fields cannot be named")
	}
	w.text("imports")
	w.each(len(w.imports), func(i int) {
		w.object(func() {
			w.member("file", w.imports[i].file.String())
			w.member("instance", w.imports[i].instance.String())
		})
	})
	w.instanceAt, w.boxAt = map[int64]int{}, map[int64]record{}
	for i, offset := range w.instances {
		w.instanceAt[int64(offset)] = i
	}
	for _, box := range w.boxes {
		w.boxAt[int64(box.offset)] = box
	}
	w.text("instances")
	w.each(len(w.instances), func(i int) { w.object(func() { w.writeInstance(i) }) })
	if w.types == nil {
		w.writeOutline()
	}
}

func (w *writer) writeInstance(i int) {
	offset := int64(w.instances[i])
	slot := int(le.Uint16(w.bytesAt(offset, 2)))
	w.member("$type", w.typeName(slot))
	if i < w.exported {
		w.member("$guid", guidOf(w.bytesAt(offset-16, 16)).String())
	}
	if described := w.described(slot); described != nil {
		w.writeFields(described, offset)
	}
}

// typeName returns the name of the type in a slot or, if it is not described, its GUID.
func (w *writer) typeName(slot int) string {
	if described := w.described(slot); described != nil {
		return described.name
	}
	return w.typeGUID(slot)
}

func (w *writer) typeGUID(slot int) string {
	if slot >= len(w.slots) {
		w.fail(fault.Malformedf("the EBX names type %d of %d", slot, len(w.slots)))
		return ""
	}
	return w.slots[slot].String()
}

// nameField is where the primary object has the asset's name.
const nameField = 24

// writeOutline writes what can be told of a document without its types.
func (w *writer) writeOutline() {
	var strings []int64
	for _, slot := range w.displacements {
		target := int64(slot) + w.displacement(int64(slot))
		if target < int64(w.stringsAt) || target >= int64(len(w.payload)) {
			continue
		}
		strings = append(strings, target)
		if len(w.instances) > 0 && slot == w.instances[0]+nameField && w.spend(1) {
			w.member("name", w.stringAt(target))
		}
	}
	w.text("strings")
	w.each(len(strings), func(i int) { w.text(w.stringAt(strings[i])) })
	w.text("resources")
	w.each(len(w.resources), func(i int) { w.text(resourceID(w.bytesAt(int64(w.resources[i]), 8))) })
	w.text("arrays")
	w.each(len(w.arrays), func(i int) {
		w.object(func() {
			w.member("type", codes[w.arrays[i].word.code()].name)
			w.text("count")
			w.number(int64(w.arrays[i].count))
		})
	})
}

func resourceID(data []byte) string { return fmt.Sprintf("%016x", le.Uint64(data)) }
