package jsonimport

import "xfmount/internal/cr2w"

// leafCache hands out the same value for a number or name that recurs, as most
// do. That is safe since saving changes no leaf, and spares most allocations.
type leafCache [512]*cr2w.Value

func (c *leafCache) number(t *cr2w.Type, bits uint64) *cr2w.Value {
	kept := &c[mix(bits, uint64(t.Kind)<<8|uint64(t.Size))%uint64(len(c))]
	if (*kept).Type() != t || (*kept).Bits() != bits {
		*kept = t.Number(bits)
	}
	return *kept
}

func (c *leafCache) text(t *cr2w.Type, text string) *cr2w.Value {
	kept := &c[hashText(text)%uint64(len(c))]
	if (*kept).Type() != t || (*kept).Text("") != text {
		*kept = t.Text(text)
	}
	return *kept
}
