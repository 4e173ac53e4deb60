package jsonimport

import (
	"cmp"
	"slices"

	"xfmount/internal/jsontree"
)

// alignment works out which element of the base each edited element was made
// from. A poor guess costs only the bits that JSON does not show: whatever is
// paired is compared afterwards.
type alignment struct {
	*diff
	items, before []node
	from          []int
	taken         []bool
	// open and unused list what is not paired yet, of items and of before.
	open, unused []int
}

func (f *diff) align(items, before []node) []int {
	from := make([]int, len(items))
	for i := range from {
		from[i] = i
	}
	isScalar := func(n node) bool { return n.Kind() < jsontree.Array }
	if len(items) == len(before) && (len(items) < 2 || isScalar(before[0])) {
		return from
	}
	start, end, baseEnd := 0, len(items), len(before)
	for start < min(end, baseEnd) && before[start].SameSource(items[start]) {
		start++
	}
	for start < min(end, baseEnd) && before[baseEnd-1].SameSource(items[end-1]) {
		end, baseEnd = end-1, baseEnd-1
		from[end] = baseEnd
	}
	if end == baseEnd && end-start < 2 {
		return from
	}
	a := alignment{diff: f, items: items, before: before, from: from, taken: make([]bool, len(before))}
	for i := start; i < end; i++ {
		from[i] = added
		a.open = append(a.open, i)
	}
	for i := start; i < baseEnd; i++ {
		a.unused = append(a.unused, i)
	}
	a.pairEqual(func(d *document, n node) uint64 { return d.hash(n, hashReach) })
	a.pairLoose()
	a.pairEqual(func(d *document, n node) uint64 { return d.hash(n, 1) })
	if len(a.open)*len(a.unused) <= maxLikenesses {
		a.pairAlike()
	}
	a.pairEqual(func(d *document, n node) uint64 { return hashText(d.classOf(n)) })
	return from
}

func (a *alignment) pair(item, base int) { a.from[item], a.taken[base] = base, true }

func (a *alignment) dropPaired() {
	a.open = slices.DeleteFunc(a.open, func(i int) bool { return a.from[i] != added })
	a.unused = slices.DeleteFunc(a.unused, func(i int) bool { return a.taken[i] })
}

// pairEqual pairs elements with equal keys: first those that kept their place, then in order.
func (a *alignment) pairEqual(key func(*document, node) uint64) {
	if len(a.open) == 0 || len(a.unused) == 0 {
		return
	}
	if len(a.items) == len(a.before) {
		for _, i := range a.open {
			if !a.taken[i] && key(a.edited, a.items[i]) == key(a.base, a.before[i]) {
				a.pair(i, i)
			}
		}
		a.dropPaired()
	}
	queues := map[uint64][]int{}
	for _, i := range a.unused {
		k := key(a.base, a.before[i])
		queues[k] = append(queues[k], i)
	}
	for _, i := range a.open {
		if k := key(a.edited, a.items[i]); len(queues[k]) > 0 {
			a.pair(i, queues[k][0])
			queues[k] = queues[k][1:]
		}
	}
	a.dropPaired()
}

// pairLoose pairs references whose definition was deleted by their id, which is all that they say.
func (a *alignment) pairLoose() {
	if slices.ContainsFunc(a.open, func(i int) bool { return a.edited.shapeOf(a.items[i]).form == looseForm }) {
		a.pairEqual(func(d *document, n node) uint64 {
			if id := n.Get("HandleRefId"); id.Exists() {
				return hashText(id.Text())
			}
			return d.hash(n, hashReach)
		})
	}
}

// pairAlike pairs objects of one class, those with the most members in common first.
func (a *alignment) pairAlike() {
	type candidate struct{ item, base, common, distance int }
	var candidates []candidate
	profiles := make([]profile, len(a.unused))
	for j, base := range a.unused {
		profiles[j] = a.base.profileOf(a.before[base])
	}
	for i, item := range a.open {
		edited := a.edited.profileOf(a.items[item])
		for j, base := range a.unused {
			if common := edited.common(profiles[j]); common > 0 {
				candidates = append(candidates, candidate{item, base, common, max(i-j, j-i)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int {
		return cmp.Or(y.common-x.common, x.distance-y.distance)
	})
	for _, c := range candidates {
		if a.from[c.item] == added && !a.taken[c.base] {
			a.pair(c.item, c.base)
		}
	}
	a.dropPaired()
}

// profile is an object's class and the sorted hashes of its members.
type profile struct {
	class   string
	members []uint64
}

func (d *document) profileOf(n node) profile {
	s := d.shapeOf(n)
	if s.form == handleForm {
		s = d.shapeOf(s.body)
	}
	p := profile{class: s.label}
	if s.body.Kind() == jsontree.Object {
		for member := range s.body.Children() {
			if !isLabel(member.Key()) {
				p.members = append(p.members, d.hashMember(member, 1))
			}
		}
	}
	slices.Sort(p.members)
	return p
}

func (p profile) common(other profile) (count int) {
	for x, y := p.members, other.members; p.class == other.class && len(x) > 0 && len(y) > 0; {
		switch {
		case x[0] < y[0]:
			x = x[1:]
		case x[0] > y[0]:
			y = y[1:]
		default:
			x, y, count = x[1:], y[1:], count+1
		}
	}
	return count
}
