package mesh

import (
	"xfmount/internal/cr2w"
	"xfmount/internal/schema"
)

// set puts a property in the place that its class declares. A nil value omits it.
func set(owner *cr2w.Value, name string, value *cr2w.Value) {
	var builtIn *schema.Set
	var declared []string
	if class := builtIn.Class(owner.Class()); class != nil {
		for _, property := range class.Properties {
			declared = append(declared, property.Name)
		}
	}
	owner.SetInOrder(name, value, declared)
}

// ensure returns a property, after setting it to initial if it was omitted or has another kind.
func ensure(owner *cr2w.Value, name string, initial *cr2w.Value) *cr2w.Value {
	if present := owner.Field(name); present.Kind() == initial.Kind() {
		return present
	}
	set(owner, name, initial)
	return initial
}

// setCount omits a number that is 0, as files do.
func setCount(owner *cr2w.Value, name string, value *cr2w.Value) {
	if value.Uint(0) == 0 {
		value = nil
	}
	set(owner, name, value)
}

func setBuffer(owner *cr2w.Value, name string, data []byte) {
	if len(data) == 0 {
		owner.Remove(name)
		return
	}
	ensure(owner, name, cr2w.DataBuffer(nil, 0)).SetBytes(data)
}

func number(n int) *cr2w.Value { return cr2w.Uint32(uint32(n)) }

func vector(v vec) *cr2w.Value {
	value := cr2w.Struct("Vector4")
	for k, name := range vectorFields {
		value.Set(name, cr2w.Float(v[k]))
	}
	return value
}

func point(v vec) *cr2w.Value { return vector(vec{v[0], v[1], v[2], 1}) }

func nameList(names []string) *cr2w.Value {
	list := cr2w.Array("CName")
	for _, name := range names {
		list.Append(cr2w.Name(name))
	}
	return list
}

func pad(data []byte, multiple int) []byte {
	return append(data, make([]byte, -len(data)&(multiple-1))...)
}
