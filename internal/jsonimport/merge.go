package jsonimport

import (
	"slices"

	"xfmount/internal/cr2w"
)

// arrayMerge joins our edit of an array to what others made of it. Elements are
// known by their place in the served document.
type arrayMerge struct {
	*patcher
	elem *cr2w.Type
	// kept holds the resource's element for each served one, or nil if others removed it.
	kept []*cr2w.Value
	// restored marks the elements that others removed and we edited.
	restored map[int]bool
}

// start is what additions before the first served element are filed under.
const start = -1

func (p *patcher) patchArray(d *delta, at place) {
	var replaced []*delta
	for _, part := range d.parts {
		if !p.patch(part) {
			replaced = append(replaced, part)
		}
	}
	if d.order == nil && replaced == nil || !p.claim(at.value, "", d) {
		return
	}
	if d.order != nil && !p.fits(p.editedBody(d), at.value.Type()) {
		return
	}
	theirs := p.theirDelta(d.body)
	if _, packed := at.value.Packed(); packed && d.order == nil && theirs == nil && at.value.Len() == d.body.Len() {
		p.patchNumbers(replaced, at.value)
		return
	}
	items := at.value.Items()
	m := arrayMerge{patcher: p, elem: at.value.Type().Elem, kept: make([]*cr2w.Value, d.body.Len()), restored: map[int]bool{}}
	theirOrder := orderOf(theirs, len(m.kept))
	if len(theirOrder) != len(items) {
		p.failf(d.edited, "the resource is damaged here, so this array cannot be edited; `xfmount verify` tells more")
		return
	}
	for i, e := range theirOrder {
		if e.from != added {
			m.kept[e.from] = items[i]
		}
	}
	theirParts := map[int]*delta{}
	if theirs != nil {
		for _, part := range theirs.parts {
			theirParts[part.index] = part
		}
	}
	for _, part := range replaced {
		m.replace(part, theirParts[part.index])
	}
	ourOrder := orderOf(d, len(m.kept))
	for _, e := range ourOrder {
		delete(theirParts, e.from)
	}
	merged := m.merge(ourOrder, theirOrder, items)
	if p.err == nil && !slices.Equal(merged, items) {
		at.value.SetItems(merged...)
		p.edited, p.overlaps = true, p.overlaps || len(theirParts) > 0 // we removed what they edited
	}
}

func (p *patcher) patchNumbers(replaced []*delta, array *cr2w.Value) {
	bits := map[int]uint64{}
	for _, part := range replaced {
		bits[part.index] = p.value(part.edited, array.Type().Elem, "").Bits()
	}
	if p.err == nil && array.SetNumbers(bits) {
		p.edited = true
	}
}

func orderOf(d *delta, served int) []element {
	if d != nil && d.order != nil {
		return d.order
	}
	order := make([]element, served)
	for i := range order {
		order[i].from = i
	}
	return order
}

func (m *arrayMerge) replace(ours, theirs *delta) {
	if theirs != nil && m.sameEdit(ours.edited, theirs.edited) {
		return
	}
	value, former := m.value(ours.edited, m.elem, ""), m.kept[ours.index]
	if m.err != nil || equal(value, former) {
		return
	}
	if theirs != nil || former == nil {
		served, ok := m.asServed(ours, func(b *builder) *cr2w.Value { return b.value(ours.base, m.elem, "") })
		if ok && equal(served, value) {
			return
		}
		m.overlaps = true
	}
	m.kept[ours.index], m.restored[ours.index] = value, former == nil
}

// merge keeps the elements that both sides kept, in the order of the side that
// moved any, and puts each side's additions after their neighbours.
func (m *arrayMerge) merge(ours, theirs []element, items []*cr2w.Value) []*cr2w.Value {
	shared := make([]bool, len(m.kept))
	for _, e := range ours {
		if e.from != added {
			shared[e.from] = m.kept[e.from] != nil && !m.restored[e.from]
		}
	}
	// What both sides added is added once, at our place and with the bits that it has.
	theirValues := map[uint64][]*cr2w.Value{}
	theirOrder, theirAdditions := split(theirs, shared, func(i int, e element) *cr2w.Value {
		if e.from != added {
			return nil
		}
		hash := m.theirs.edited.hash(e.edited, hashReach)
		theirValues[hash] = append(theirValues[hash], items[i])
		return items[i]
	})
	adopted := map[*cr2w.Value]bool{}
	order, ourAdditions := split(ours, shared, func(_ int, e element) *cr2w.Value {
		if e.from != added {
			return m.kept[e.from]
		}
		if len(theirValues) > 0 {
			if hash := m.doc.hash(e.edited, hashReach); len(theirValues[hash]) > 0 {
				value := theirValues[hash][0]
				theirValues[hash], adopted[value] = theirValues[hash][1:], true
				return value
			}
		}
		return m.value(e.edited, m.elem, "")
	})
	if slices.IsSorted(order) {
		order = theirOrder
	} else if !slices.IsSorted(theirOrder) && !slices.Equal(order, theirOrder) {
		m.overlaps = true
	}
	var merged []*cr2w.Value
	for _, from := range slices.Insert(order, 0, start) {
		if from != start {
			merged = append(merged, m.kept[from])
		}
		merged = append(merged, slices.DeleteFunc(theirAdditions[from], func(v *cr2w.Value) bool { return adopted[v] })...)
		merged = append(merged, ourAdditions[from]...)
	}
	return merged
}

// split parts one side's elements into the order of the shared ones and, filed
// under the shared one before them, the values that other gives for the rest.
func split(elements []element, shared []bool, other func(int, element) *cr2w.Value) (order []int, additions map[int][]*cr2w.Value) {
	additions, last := map[int][]*cr2w.Value{}, start
	for i, e := range elements {
		if e.from != added && shared[e.from] {
			order, last = append(order, e.from), e.from
		} else if value := other(i, e); value != nil {
			additions[last] = append(additions[last], value)
		}
	}
	return order, additions
}
