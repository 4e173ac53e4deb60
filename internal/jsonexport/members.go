package jsonexport

import (
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/schema"
)

// Member is a key of an object in JSON, with its value.
type Member struct {
	Name  string
	Value *cr2w.Value
	// Wrapped is set if the value is shown under "$value", beside its type.
	Wrapped bool
	// View is set if the value is not stored in the object, but repeats a part of one of its buffers.
	View bool

	plain  bool // Name needs no escaping
	rank   int  // in the sorted properties of the class, or unranked
	stored int  // the place among the stored fields
}

const unranked = 1 << 30

// Lister puts the fields of structs and records in the order of JSON. It reuses
// its memory, so what it returns for a depth lasts until the next call for that depth.
type Lister struct {
	// Types may be nil.
	Types *schema.Set

	frames []*frame
	plans  map[string]*plan
}

type frame struct {
	members, sorted []Member
	scratch         []cr2w.Value
}

// plan remembers how the last instance of a class was put in order, since the next tends to store the same fields.
type plan struct {
	class  *schema.Class
	stored []storedField
	order  []Member // with no values
}

type storedField struct{ name, typeName string }

func (l *Lister) plan(class string) *plan {
	p := l.plans[class]
	if p == nil {
		if l.plans == nil {
			l.plans = map[string]*plan{}
		}
		p = &plan{class: l.Types.Class(class)}
		l.plans[class] = p
	}
	return p
}

func (p *plan) fits(members []Member) bool {
	if len(members) != len(p.stored) {
		return false
	}
	for i := range members {
		if members[i].Name != p.stored[i].name || members[i].Value.Type().Name != p.stored[i].typeName {
			return false
		}
	}
	return true
}

func (l *Lister) frame(depth int) *frame {
	for depth >= len(l.frames) {
		l.frames = append(l.frames, &frame{scratch: make([]cr2w.Value, 4)})
	}
	return l.frames[depth]
}

// scratch returns room for the elements of an array at a depth, one at a time.
func (l *Lister) scratch(depth int) *cr2w.Value { return &l.frame(depth).scratch[0] }

// gather returns the fields of v in stored order.
func (l *Lister) gather(v *cr2w.Value, depth int) *frame {
	f := l.frame(depth)
	f.members = f.members[:0]
	var c cr2w.Cursor
	c.Reset(v)
	for i := 0; ; i++ {
		if i == len(f.scratch) {
			// Members gathered so far keep the old array alive.
			f.scratch = make([]cr2w.Value, 2*i+4)
		}
		part := c.Next(&f.scratch[i])
		if part == nil {
			return f
		}
		f.members = append(f.members, Member{Name: c.Name, Value: part, rank: unranked})
	}
}

// Members returns what JSON shows of a struct or record, apart from omitted properties.
func (l *Lister) Members(v *cr2w.Value, depth int) []Member {
	if v.Kind() != cr2w.KindStruct {
		return l.recordMembers(v, depth)
	}
	return l.structMembers(v, l.plan(v.Type().Name), depth)
}

func (l *Lister) recordMembers(v *cr2w.Value, depth int) []Member {
	members := l.gather(v, depth).members
	next := 0
	for _, field := range v.Type().Fields {
		for i := next; i < len(members); i++ {
			if members[i].Name == field.Name {
				members[next], members[i] = members[i], members[next]
				next++
				break
			}
		}
	}
	return members
}

func (l *Lister) structMembers(v *cr2w.Value, p *plan, depth int) []Member {
	f := l.gather(v, depth)
	f.members = appendViews(f.members, v.Type().Name)
	if !p.fits(f.members) {
		l.replan(p, f.members, v.Type().Fields != nil)
	}
	f.sorted = append(f.sorted[:0], p.order...)
	for i := range f.sorted {
		f.sorted[i].Value = f.members[f.sorted[i].stored].Value
	}
	return f.sorted
}

func (l *Lister) replan(p *plan, members []Member, laidOut bool) {
	p.stored, p.order = p.stored[:0], append(p.order[:0], members...)
	for i, m := range members {
		p.stored, p.order[i].stored = append(p.stored, storedField{m.Name, m.Value.Type().Name}), i
	}
	if p.class != nil || !laidOut && l.Types.HasPack() {
		p.order = l.check(p.order, p.class, laidOut)
	}
	p.order = sortMembers(p.order)
	for i := range p.order {
		p.order[i].Value, p.order[i].plain = nil, isPlainText(p.order[i].Name)
	}
}

// check ranks the members that a class declares, and wraps the others.
func (l *Lister) check(members []Member, class *schema.Class, laidOut bool) []Member {
	exact := !laidOut && (class == nil || class.Source != schema.Dump)
	kept, next := members[:0], 0
	for _, m := range members {
		p := findProperty(class, m.Name, next)
		switch {
		case p != nil:
			m.rank, next = p.Rank, p.Index+1
			m.Wrapped = exact && !p.Derived && !m.View && p.Type != m.Value.Type().Name
		case !exact || m.View:
		case l.Types.HasPack() && !l.knows(m.Value.Type()):
			continue // as WolvenKit drops it
		default:
			m.Wrapped = true
		}
		kept = append(kept, m)
	}
	if class != nil && class.Source == schema.Dump { // it has no defaults to merge, and lacks some properties
		for i := range kept {
			kept[i].rank = unranked
		}
	}
	return kept
}

// findProperty looks first where a file in the usual order has its next property.
func findProperty(class *schema.Class, name string, next int) *schema.Property {
	if class == nil {
		return nil
	}
	for _, p := range class.Properties[next:min(next+8, len(class.Properties))] {
		if p.Name == name {
			return p
		}
	}
	return class.Property(name)
}

func (l *Lister) knows(t *cr2w.Type) bool {
	for t.Kind == cr2w.KindArray {
		t = t.Elem
	}
	return t.Kind != cr2w.KindNamed || l.Types.Class(t.Name) != nil || l.Types.Enum(t.Name) != nil
}

// sortMembers also drops all but the first of those with one name.
func sortMembers(members []Member) []Member {
	slices.SortStableFunc(members, func(a, b Member) int {
		if a.rank != b.rank || a.rank != unranked {
			return a.rank - b.rank
		}
		return schema.CompareKeys(a.Name, b.Name)
	})
	return slices.CompactFunc(members, func(a, b Member) bool { return a.rank == b.rank && a.Name == b.Name })
}
