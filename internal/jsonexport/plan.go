package jsonexport

import (
	"slices"
	"strings"
	"unsafe"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
	"xfmount/internal/schema"
)

// plan is what has been worked out about a class. It shares no memory with a file, so it can serve the next.
type plan struct {
	class *schema.Class
	// label is the "$type" member of an instance.
	label string
	// orderings holds the latest, since instances tend to store one of a few sets of fields.
	orderings []ordering
	defaults  []*defaultText // by depth
}

// ordering says how JSON shows an instance that stores certain fields.
type ordering struct {
	laidOut bool
	stored  []storedField
	slots   []slot
}

// slot is a member's place in JSON.
type slot struct {
	stored  int // the place among the stored members
	rank    int // in the sorted properties of the class, or unranked
	wrapped bool
	key     string // quoted, with its colon
	plan    *plan  // of the value's class, once it is needed
}

const unranked = 1 << 30

type storedField struct {
	name string
	// typ is the one last seen under its name, since comparing pointers is quick.
	typ *cr2w.Type
}

func (l *Lister) plan(class string) *plan {
	if l.plans == nil || l.planned > maxPlanned {
		l.plans, l.planned = map[string]*plan{}, 0
	}
	p := l.plans[class]
	if p == nil {
		p = &plan{class: l.Types.Class(class), label: string(jsontree.AppendQuoted([]byte(`"$type": `), class))}
		l.plans[strings.Clone(class)] = p
		l.planned += 2*len(class) + int(unsafe.Sizeof(*p))
	}
	return p
}

// slots tells which of an instance's members JSON shows, in its order.
func (l *Lister) slots(p *plan, members []Member, laidOut bool) []slot {
	for i := range p.orderings {
		if o := &p.orderings[i]; o.fits(members, laidOut) {
			return o.slots
		}
	}
	o := l.newOrdering(p.class, members, laidOut)
	p.orderings = slices.Insert(p.orderings[:min(len(p.orderings), maxOrderings-1)], 0, o)
	return o.slots
}

func (o *ordering) fits(members []Member, laidOut bool) bool {
	if len(members) != len(o.stored) || laidOut != o.laidOut {
		return false
	}
	for i := range members {
		stored, t := &o.stored[i], members[i].Value.Type()
		if members[i].Name != stored.name || t != stored.typ && t.Name != stored.typ.Name {
			return false
		}
		if t != stored.typ {
			stored.typ = t
		}
	}
	return true
}

func (l *Lister) newOrdering(class *schema.Class, members []Member, laidOut bool) ordering {
	o := ordering{laidOut: laidOut, stored: make([]storedField, len(members))}
	for i, m := range members {
		o.stored[i] = storedField{strings.Clone(m.Name), m.Value.Type()}
		l.planned += 2*len(m.Name) + len(m.Value.Type().Name) + int(unsafe.Sizeof(slot{})+unsafe.Sizeof(storedField{})+unsafe.Sizeof(cr2w.Type{}))
		if s, shown := l.place(m, class, laidOut); shown {
			s.stored, s.key = i, string(append(jsontree.AppendQuoted(nil, m.Name), ": "...))
			o.slots = append(o.slots, s)
		}
	}
	compare := func(a, b slot) int {
		if a.rank != b.rank || a.rank != unranked {
			return a.rank - b.rank
		}
		return schema.CompareKeys(members[a.stored].Name, members[b.stored].Name)
	}
	slices.SortStableFunc(o.slots, compare)
	o.slots = slices.CompactFunc(o.slots, func(a, b slot) bool { return compare(a, b) == 0 }) // the first of one name counts
	return o
}

// place ranks a member that its class declares, and wraps one that it should have declared.
func (l *Lister) place(m Member, class *schema.Class, laidOut bool) (s slot, shown bool) {
	// A dump has no defaults to merge, and lacks some properties.
	if class == nil && !l.Types.HasPack() || class != nil && class.Source == schema.Dump {
		return slot{rank: unranked}, true
	}
	namesItsType := !laidOut && !m.View
	if p := class.Property(m.Name); p != nil {
		return slot{rank: p.Rank, wrapped: namesItsType && !p.Derived && p.Type != m.Value.Type().Name}, true
	}
	dropped := namesItsType && l.Types.HasPack() && !l.knows(m.Value.Type()) // as WolvenKit does
	return slot{rank: unranked, wrapped: namesItsType}, !dropped
}

func (l *Lister) knows(t *cr2w.Type) bool {
	for t.Kind == cr2w.KindArray {
		t = t.Elem
	}
	return t.Kind != cr2w.KindNamed || l.Types.Class(t.Name) != nil || l.Types.Enum(t.Name) != nil
}
