package jsonimport

import (
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
)

// delta says how a value of an edited document differs from its counterpart in
// the base. It knows nothing of types, so a difference may be one of spelling.
type delta struct {
	// edited is missing for a member that was removed, and base for one that was added.
	edited, base node
	// index is the place of an element in the base's array.
	index int
	// body is the base's object or array, if the differences lie in its parts
	// or their order. Otherwise the value was replaced.
	body  node
	parts []*delta
	// order is set for an array whose elements were added, removed or moved.
	order []element
}

// element is an element of an edited array.
type element struct {
	edited node
	// from is the place in the base's array of the element that this one was made from, or added.
	from int
}

const added = -1

func (d *delta) key() string {
	if d.edited.Exists() {
		return d.edited.Key()
	}
	return d.base.Key()
}

// member returns the delta of an object's member, or nil. d may be nil.
func (d *delta) member(key string) *delta {
	if d != nil {
		for _, part := range d.parts {
			if part.key() == key {
				return part
			}
		}
	}
	return nil
}

// diff is the comparison of two documents.
type diff struct {
	edited, base *document
	// root is nil if they say the same.
	root *delta
	// size is the number of values that differ.
	size int
	// relinks is set if a new value holds a handle, which may lead to any object.
	relinks bool
	// origins holds, for the target of an edited handle, the object of the base that it was made from.
	origins map[node]node
	claimed map[node]bool
	depth   int // of handles
	// changed holds the deltas by their body.
	changed map[node]*delta
	// counterparts holds the edited body for each body of the base, if it is asked for.
	counterparts map[node]node
}

func newDiff(edited, base *document) *diff {
	return &diff{edited: edited, base: base, origins: map[node]node{}, claimed: map[node]bool{}, changed: map[node]*delta{}}
}

func (f *diff) run() *diff {
	f.origins, f.claimed = make(map[node]node, len(f.edited.handles)), make(map[node]bool, len(f.base.handles))
	f.root = f.compare(f.edited.data, f.base.data)
	return f
}

func (f *diff) replaced(edited, base node) *delta {
	f.count(edited)
	return &delta{edited: edited, base: base}
}

// count takes note of a value that is new, or of one that is missing.
func (f *diff) count(edited node) {
	if !edited.Exists() {
		f.size++
		return
	}
	f.size += edited.Count()
	f.relinks = f.relinks || f.edited.hasLinks(edited)
}

// compare returns nil for values that are the same.
func (f *diff) compare(edited, base node) *delta {
	if edited.Kind() < jsontree.Array && base.Kind() < jsontree.Array {
		if sameScalar(edited, base) {
			return nil
		}
		return f.replaced(edited, base)
	}
	if f.counterparts == nil && len(edited.Source()) == len(base.Source()) && !f.base.hasLinks(base) && base.SameSource(edited) {
		return nil
	}
	editedValue, editedType := unwrap(edited)
	baseValue, baseType := unwrap(base)
	if editedType != baseType && editedType != "" && baseType != "" {
		return f.replaced(edited, base)
	}
	d, alike := f.compareShapes(f.edited.shapeOf(editedValue), f.base.shapeOf(baseValue), baseValue)
	switch {
	case !alike:
		return f.replaced(edited, base)
	case d != nil:
		d.edited, d.base = edited, base
	}
	return d
}

func (f *diff) compareShapes(edited, base shape, baseValue node) (d *delta, alike bool) {
	switch {
	case edited.form == looseForm:
		// The definition was deleted, but this reference was left alone.
		return nil, edited.label == baseValue.Get("HandleRefId").Text()+baseValue.Get("BufferRefId").Text()
	case edited.isNull() || base.isNull():
		return nil, edited.isNull() && base.isNull()
	case edited.form != base.form || edited.label != base.label || edited.body.Kind() != base.body.Kind():
		return nil, false
	case edited.form == handleForm:
		return f.compareTargets(edited.body, base.body)
	case edited.body.Kind() < jsontree.Array:
		return nil, sameScalar(edited.body, base.body)
	}
	if f.counterparts != nil {
		f.counterparts[base.body] = edited.body
	}
	if edited.body.Kind() == jsontree.Array {
		d = f.compareArrays(edited.body, base.body)
	} else {
		d = f.compareObjects(edited.body, base.body)
	}
	if d != nil {
		f.changed[base.body] = d
	}
	return d, true
}

func (s shape) isNull() bool {
	return s.body.Kind() == jsontree.Null || s.form == handleForm && !s.body.Exists()
}

// compareTargets pairs objects by where handles lead, so ids do not matter.
// An object is compared where it is first reached.
func (f *diff) compareTargets(edited, base node) (d *delta, alike bool) {
	if origin, ok := f.origins[edited]; ok {
		return nil, origin == base
	}
	editedShape, baseShape := f.edited.shapeOf(edited), f.base.shapeOf(base)
	if f.claimed[base] || f.depth > cr2w.MaxDepth || editedShape.form != plainForm || editedShape.label != baseShape.label {
		return nil, false
	}
	f.origins[edited], f.claimed[base] = base, true
	f.depth++
	defer func() { f.depth-- }()
	return f.compareShapes(editedShape, baseShape, base)
}

func (f *diff) compareObjects(edited, base node) *delta {
	var room [32]node
	left := slices.AppendSeq(room[:0], base.Children())
	var parts []*delta
	var places map[string]int // made once a key is out of order
	next := 0
	for member := range edited.Children() {
		key := member.Key()
		at, found := next, next < len(left) && left[next].Exists() && left[next].Key() == key
		if !found {
			if places == nil {
				places = placesByKey(left)
			}
			at, found = places[key]
		}
		var before node
		if found {
			before, left[at], next = left[at], node{}, at+1
		}
		switch {
		case isLabel(key):
		case !before.Exists():
			parts = append(parts, f.replaced(member, before))
		default:
			if d := f.compare(member, before); d != nil {
				parts = append(parts, d)
			}
		}
	}
	for _, member := range left {
		if member.Exists() && !isLabel(member.Key()) {
			parts = append(parts, f.replaced(node{}, member))
		}
	}
	if parts == nil {
		return nil
	}
	return &delta{body: base, parts: parts}
}

func placesByKey(members []node) map[string]int {
	places := make(map[string]int, len(members))
	for at, member := range members {
		if member.Exists() {
			places[member.Key()] = at
		}
	}
	return places
}

func elementsOf(array node) []node {
	return slices.AppendSeq(make([]node, 0, array.Len()), array.Children())
}

// compareScalars is compareArrays for flat arrays of one length, whose elements stay in place.
func (f *diff) compareScalars(edited, base node) *delta {
	var parts []*delta
	for i := range base.Count() - 1 {
		if item, before := edited.Within(i), base.Within(i); item.Source() != before.Source() {
			if part := f.compare(item, before); part != nil {
				part.index, parts = i, append(parts, part)
			}
		}
	}
	if parts == nil {
		return nil
	}
	return &delta{body: base, parts: parts}
}

func (f *diff) compareArrays(edited, base node) *delta {
	if edited.Count() == base.Count() && edited.IsFlat() && base.IsFlat() {
		return f.compareScalars(edited, base)
	}
	items, before := elementsOf(edited), elementsOf(base)
	from := f.align(items, before)
	d := delta{body: base}
	inPlace := len(items) == len(before)
	for i, item := range items {
		inPlace = inPlace && from[i] == i
		if from[i] == added {
			f.count(item)
		} else if part := f.compare(item, before[from[i]]); part != nil {
			part.index = from[i]
			d.parts = append(d.parts, part)
		}
	}
	if !inPlace {
		f.size += 1 + max(len(before)-len(items), 0)
		d.order = make([]element, len(items))
		for i, item := range items {
			d.order[i] = element{item, from[i]}
		}
	}
	if inPlace && d.parts == nil {
		return nil
	}
	return &d
}
