package jsonimport

import (
	"bytes"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
	"xfmount/internal/schema"
)

// defaultDocument returns a property's default as JSON, or nil if it is unknown or null.
func defaultDocument(p *schema.Property) *document {
	if p == nil || p.Default == nil || p.Default.JSON == "null" {
		return nil
	}
	root, err := jsontree.Parse(p.Default.JSON)
	if err != nil {
		return nil
	}
	return &document{data: root, size: root.Count()}
}

// newDefault makes a property's default as a value of t. It returns nil if that is null or unknown.
func (b *builder) newDefault(p *schema.Property, t *cr2w.Type) *cr2w.Value {
	doc := defaultDocument(p)
	if doc == nil {
		return nil
	}
	b.quiet++
	defer func() { b.quiet-- }()
	inner := b.builder(doc)
	inner.depth = b.depth
	return inner.value(doc.data, t, "")
}

// defaultOf is newDefault for comparing: the value is shared.
func (b *builder) defaultOf(k *knownClass, p *schema.Property) *cr2w.Value {
	known := k.about(p)
	if !known.hasOmitted {
		known.hasOmitted = true // first, since a damaged schema may have a default that holds itself
		known.omitted = b.newDefault(p, b.declaredType(k, p))
	}
	return known.omitted
}

// isDefault reports whether n says the same as a property's default.
func (b *builder) isDefault(n node, p *schema.Property) bool {
	doc := defaultDocument(p)
	return doc != nil && newDiff(b.doc, doc).compare(n, doc.data) == nil
}

// equal reports whether two values mean the same. It does not look behind handles or into parsed buffers.
func equal(a, b *cr2w.Value) bool {
	switch kind := a.Kind(); {
	case a == nil || b == nil:
		return a == b
	case isEmptyEnum(a) && isEmptyEnum(b):
		return true
	case kind != b.Kind() || a.Type().Name != b.Type().Name:
		return false
	case kind <= cr2w.KindFloat:
		return a.Bits() == b.Bits()
	case kind == cr2w.KindRef:
		return a.Flags() == b.Flags() && a.Hash() == b.Hash()
	case kind == cr2w.KindBitfield:
		return slices.Equal(slices.Sorted(slices.Values(a.Members())), slices.Sorted(slices.Values(b.Members())))
	case kind <= cr2w.KindEnum && a.HasText() && b.HasText():
		return a.Text("") == b.Text("")
	case kind <= cr2w.KindEnum:
		return a.Hash() == b.Hash()
	case kind == cr2w.KindBytes || kind == cr2w.KindBuffer:
		return equalBytes(a, b)
	case kind == cr2w.KindHandle:
		return a.Target() == b.Target()
	case kind == cr2w.KindFile:
		return a.File() == b.File()
	}
	return equalParts(a, b)
}

// isEmptyEnum reports whether v is stored as a zero, which may be an enum's None or a bitfield with no bits.
func isEmptyEnum(v *cr2w.Value) bool {
	return v.Kind() == cr2w.KindEnum && v.Text("") == none || v.Kind() == cr2w.KindBitfield && len(v.Members()) == 0
}

// equalBytes takes a buffer that was made from parsed data, and has no bytes yet, to differ from any other.
func equalBytes(a, b *cr2w.Value) bool {
	if a.Flags() != b.Flags() || a.Size() == 0 && a.Format() != "" || b.Size() == 0 && b.Format() != "" {
		return false
	}
	x, errX := a.Bytes()
	y, errY := b.Bytes()
	return errX == nil && errY == nil && bytes.Equal(x, y)
}

func equalParts(a, b *cr2w.Value) bool {
	if a.Len() != b.Len() {
		return false
	}
	index := 0
	for name, part := range a.Fields() {
		other := b.Index(index)
		if index++; a.Kind() != cr2w.KindArray {
			other = b.Field(name)
		}
		if !equal(part, other) {
			return false
		}
	}
	return true
}
