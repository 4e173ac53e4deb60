package jsonimport

import (
	"xfmount/internal/cr2w"
	"xfmount/internal/schema"
)

func (im *importer) typeOf(name string) *cr2w.Type {
	t, ok := im.types[name]
	if !ok {
		t = cr2w.TypeOf(name)
		im.types[name] = t
	}
	return t
}

// knownClass holds what each instance of a class would otherwise have to look up.
type knownClass struct {
	name string
	// class is nil if no schema has it.
	class *schema.Class
	view  *view
	typ   *cr2w.Type
	// enum is set instead of class if the name is that of an enum or a bitfield.
	enum *schema.Enum
	// appendix and unlisted are what cr2w.Appendix tells.
	appendix []cr2w.Field
	unlisted bool
	// checkedBase is the class of the last handle that an instance was found to suit.
	checkedBase string
	// properties is filled in as its entries are needed.
	properties []knownProperty
}

type knownProperty struct {
	declared *cr2w.Type
	// omitted is the default, once hasOmitted is set.
	omitted    *cr2w.Value
	hasOmitted bool
}

func (k *knownClass) about(p *schema.Property) *knownProperty {
	if k.properties == nil {
		k.properties = make([]knownProperty, len(k.class.Properties))
	}
	return &k.properties[p.Index]
}

func (im *importer) known(name string) *knownClass {
	if im.lastClass != nil && im.lastClass.name == name {
		return im.lastClass
	}
	k := im.classes[name]
	if k == nil {
		k = &knownClass{name: name, class: im.Types.Class(name), view: viewOf(name), typ: im.typeOf(name)}
		if k.class == nil {
			k.enum = im.Types.Enum(name)
		}
		k.appendix, k.unlisted = cr2w.Appendix(name)
		im.classes[name] = k
	}
	im.lastClass = k
	return k
}

func (im *importer) class(name string) *schema.Class { return im.known(name).class }

func (im *importer) declaredType(k *knownClass, p *schema.Property) *cr2w.Type {
	known := k.about(p)
	if known.declared == nil {
		known.declared = im.typeOf(p.Type)
	}
	return known.declared
}

// declaredOrder lists a class's properties in the order of writing.
func (im *importer) declaredOrder(class string) (order []string) {
	if c := im.class(class); c != nil {
		for _, p := range c.Properties {
			order = append(order, p.Name)
		}
	}
	return order
}
