package jsonimport

import "xfmount/internal/cr2w"

// leafCache hands out the same value for a number or name that recurs, as most
// do. That is safe since saving changes no leaf, and spares most allocations.
type leafCache [512]struct {
	typ   *cr2w.Type
	key   uint64 // a number's bits, or a text's hash
	value *cr2w.Value
}

func (c *leafCache) number(t *cr2w.Type, bits uint64) *cr2w.Value {
	kept := &c[mix(bits, uint64(t.Kind)<<8|uint64(t.Size))%uint64(len(c))]
	if kept.typ != t || kept.key != bits {
		kept.typ, kept.key, kept.value = t, bits, t.Number(bits)
	}
	return kept.value
}

func (c *leafCache) text(t *cr2w.Type, text string) *cr2w.Value {
	hash := hashText(text)
	kept := &c[hash%uint64(len(c))]
	if kept.typ != t || kept.key != hash || kept.value.Text("") != text {
		kept.typ, kept.key, kept.value = t, hash, t.Text(text)
	}
	return kept.value
}
