package jsonimport

import (
	"strings"

	"xfmount/internal/jsontree"
)

// shape is what a value is once the wrappers that JSON puts around it are taken
// off. They differ between versions, and none needs a type to be recognised.
type shape struct {
	form form
	// body holds the fields or elements. Of a handle it is the target, and missing if that is null.
	body node
	// label is the class of an object, the type of a variant, the flags of a buffer, or the id of a loose reference.
	label string
}

type form uint8

const (
	plainForm form = iota
	handleForm
	looseForm // a reference to an id that nothing defines
	bufferForm
)

// wrapperKeys holds the members by which an object's shape is told.
type wrapperKeys struct {
	class, className               node
	handleID, handleRef, data      node
	bufferID, bufferRef, flags     node
	oldClass, properties, elements node
	count, sizes                   int
}

func (k *wrapperKeys) read(object node) {
	for member := range object.Children() {
		k.count++
		key := member.Key()
		if key == "" || key[0] >= 'a' {
			continue
		}
		switch key {
		case "$type":
			k.class = member
		case "$className":
			k.className = member
		case "HandleId":
			k.handleID = member
		case "HandleRefId":
			k.handleRef = member
		case "Data":
			k.data = member
		case "BufferId":
			k.bufferID = member
		case "BufferRefId":
			k.bufferRef = member
		case "Flags":
			k.flags = member
		case "Type":
			k.oldClass = member
		case "Properties":
			k.properties = member
		case "Elements":
			k.elements = member
		case "Size", "MaxSize":
			k.sizes++
		}
	}
}

// only reports whether the object has no other members than these.
func (k *wrapperKeys) only(members ...node) bool {
	count := 0
	for _, member := range members {
		if member.Exists() {
			count++
		}
	}
	return count == k.count
}

// unwrap takes apart the form in which a property that the schema lacks carries its type.
func unwrap(n node) (value node, typeName string) {
	if n.Kind() != jsontree.Object {
		return n, ""
	}
	for member := range n.Children() {
		switch member.Key() {
		case "$type":
			typeName = member.Text()
		case "$value":
			value = member
		default:
			return n, ""
		}
	}
	if !value.Exists() || typeName == "" {
		return n, ""
	}
	return value, typeName
}

func (d *document) shapeOf(n node) shape {
	if n.Kind() != jsontree.Object {
		return shape{body: n}
	}
	for first := range n.Children() {
		if first.Key() == "$type" && !strings.HasPrefix(first.Text(), "Dynamic") {
			return shape{body: n, label: first.Text()} // the usual object, told without reading the rest
		}
		break
	}
	var k wrapperKeys
	k.read(n)
	switch {
	case k.className.Exists() && (!k.class.Exists() || strings.HasPrefix(k.class.Text(), "Dynamic")):
		return shape{body: n, label: k.className.Text()}
	case k.class.Exists():
		return shape{body: n, label: k.class.Text()}
	case k.handleRef.Exists() && k.count == 1:
		return d.handleShape(k.handleRef.Text())
	case k.handleID.Exists() && k.data.Exists() && k.count == 2:
		return shape{form: handleForm, body: k.data}
	case k.bufferRef.Exists() && k.count == 1:
		if buffer := d.buffers[k.bufferRef.Text()]; buffer.Exists() {
			return d.shapeOf(buffer)
		}
		return shape{form: looseForm, label: k.bufferRef.Text()}
	case k.data.Kind() >= jsontree.Array && k.only(k.data, k.bufferID, k.flags, k.oldClass):
		return shape{form: bufferForm, body: k.data, label: k.flags.Text()}
	case k.properties.Kind() == jsontree.Object && k.oldClass.Exists() && k.count == 2:
		return shape{body: k.properties, label: k.oldClass.Text()}
	case k.elements.Kind() == jsontree.Array && k.count == 1+k.sizes:
		return shape{body: k.elements}
	}
	return shape{body: n}
}

func (d *document) handleShape(id string) shape {
	if id == nullHandle {
		return shape{form: handleForm}
	}
	if target := d.handles[id].Get("Data"); target.Exists() {
		return shape{form: handleForm, body: target}
	}
	return shape{form: looseForm, label: id}
}

// isLabel reports whether a member is part of its object's shape, and so is no field.
func isLabel(key string) bool { return key == "$type" || key == "$className" || key == "BufferId" }

// classOf returns the class of a value, or of the object behind a handle.
func (d *document) classOf(n node) string {
	s := d.shapeOf(n)
	if s.form == handleForm {
		s = d.shapeOf(s.body)
	}
	return s.label
}
