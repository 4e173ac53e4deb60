package jsonimport

import (
	"slices"
	"sync"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
)

// patcher applies the differences between a served document and the saved one
// to a resource, which others may have changed since.
type patcher struct {
	*builder
	ours *diff
	// theirs leads from the served document to the resource's own. It is nil if they are one.
	theirs *diff
	places map[node]place
	done   map[*delta]bool
	// claims holds the edits made so far, since JSON may show a value more than once.
	claims           map[claimKey]node
	edited, overlaps bool
}

type claimKey struct {
	owner *cr2w.Value
	key   string
}

func (im *importer) patcher(ours, theirs *diff, now version) *patcher {
	p := &patcher{builder: im.builder(ours.edited), ours: ours, theirs: theirs, done: map[*delta]bool{}, claims: map[claimKey]node{}}
	if theirs != nil || ours.relinks {
		l := locate(now.doc, now.file, nil)
		p.places, im.stored = l.places, func() *storedTypes { return l.stored }
	} else {
		// Most edits need only the values that they touch, and no types but theirs.
		p.places = locate(now.doc, now.file, ours.changed).places
		im.stored = sync.OnceValue(func() *storedTypes {
			unpatched, _ := cr2w.Parse(now.content) // it has been parsed before
			return locate(now.doc, unpatched, nil).stored
		})
	}
	p.existing = p.existingObject
	return p
}

// current returns the counterpart, in the resource's own JSON, of a body of the served document.
func (p *patcher) current(body node) node {
	if p.theirs == nil {
		return body
	}
	return p.theirs.counterparts[body]
}

// theirDelta returns what others changed in a body of the served document.
func (p *patcher) theirDelta(body node) *delta {
	if p.theirs == nil {
		return nil
	}
	return p.theirs.changed[body]
}

// existingObject returns the resource's object, with its edits, for the target of a saved handle.
func (p *patcher) existingObject(target node) *cr2w.Value {
	body := p.ours.base.shapeOf(p.ours.origins[target]).body
	at, ok := p.places[p.current(body)]
	if d := p.ours.changed[body]; !ok || d != nil && !p.patch(d) {
		return nil
	}
	return at.value
}

// patch applies a delta within the value that it concerns. It reports false if
// there is no such value, or if that must be replaced as a whole.
func (p *patcher) patch(d *delta) bool {
	at, ok := p.places[p.current(d.body)]
	if !ok || !d.body.Exists() || !p.canPatch(d, at) {
		return false
	}
	if p.done[d] || p.err != nil {
		return true
	}
	p.done[d] = true
	outer := p.scope
	if p.scope = at.scope; d.body.Kind() == jsontree.Array {
		p.patchArray(d, at)
	} else {
		p.patchObject(d, at)
	}
	p.scope = outer
	return true
}

func (p *patcher) canPatch(d *delta, at place) bool {
	switch at.value.Kind() {
	case cr2w.KindArray:
		// JSON fills up a fixed array that is stored short.
		return p.done[d] || at.value.Type().Bound == 0 || at.value.Len() == p.current(d.body).Len()
	case cr2w.KindVariant, cr2w.KindParameter:
		return at.value.Len() == 1 && !slices.ContainsFunc(d.parts, func(part *delta) bool {
			return !part.edited.Exists() || !part.base.Exists()
		})
	}
	root := d.member("RootChunk")
	return at.file == nil || root == nil || p.places[p.current(root.body)].value != nil
}

func (p *patcher) patchObject(d *delta, at place) {
	w := viewOf(at.value.Class())
	var roots []*cr2w.Value
	isPackage := at.value.Type() == cr2w.FormatPackage.Type()
	if isPackage {
		roots = at.value.Field("Chunks").Items()
	}
	shownWins := w != nil && p.settleCopies(w, d)
	for _, part := range d.parts {
		replacesBuffer := shownWins && part.key() == w.buffer && !p.isPlaced(part)
		if !w.shows(part.key()) && !replacesBuffer && !p.isWorkedOut(d, part, at.value.Class()) && !p.patch(part) {
			p.setMember(d, part, at)
		}
	}
	relayBuffers(d, at.value)
	p.checkTable(d, at.value.Class())
	switch {
	case p.err != nil:
	case shownWins:
		p.patchView(w, d, at)
	case at.file != nil:
		p.updateFile(at.file, at.value, d.edited)
	case isPackage && d.member(cruidsKey) == nil && !slices.Equal(roots, at.value.Field("Chunks").Items()):
		keepIdentifiers(at.value, roots)
	}
}

func (p *patcher) isPlaced(d *delta) bool {
	return d.body.Exists() && p.places[p.current(d.body)].value != nil
}

// editedBody returns the saved object that a delta of objects describes.
func (p *patcher) editedBody(d *delta) node {
	value, _ := unwrap(d.edited)
	s := p.doc.shapeOf(value)
	if s.form == handleForm {
		s = p.doc.shapeOf(s.body)
	}
	return s.body
}

// settleCopies reports whether the edits of a view are to be applied, besides those of its buffer.
func (p *patcher) settleCopies(w *view, d *delta) bool {
	first, list := d.member(w.first), d.member(w.list)
	body := p.editedBody(d)
	if first == nil && list == nil || !body.Get(w.list).Exists() && !body.Get(w.first).Exists() {
		return false
	}
	if d.member(w.buffer) == nil {
		return true
	}
	if w.agrees(p.doc, body) {
		return false
	}
	restructures := func(d *delta) bool {
		isReplaced := func(part *delta) bool { return !part.body.Exists() }
		return d != nil && (isReplaced(d) || d.order != nil || d.body.Kind() == jsontree.Array && slices.ContainsFunc(d.parts, isReplaced))
	}
	stored := p.ours.changed[w.storedList(p.ours.base, d.body)]
	replaced := !d.member(w.buffer).body.Exists() && len(w.storedNodes(p.doc, body)) > 0
	if replaced || restructures(stored) && (restructures(first) || restructures(list)) {
		p.failf(body, "%q and its copy in %q were both edited, and differ; edit one of them, or both alike", w.list, w.buffer)
	}
	return true
}

func (p *patcher) patchView(w *view, d *delta, owner place) {
	first, roots := owner.shown.Field(w.first).Target(), owner.shown.Field(w.list).Items()
	at := place{value: owner.shown, scope: owner.scope.viewScope(w, owner.value.Class())}
	p.scope = at.scope
	for _, part := range d.parts {
		if w.shows(part.key()) && part.edited.Exists() && !p.patch(part) {
			p.setMember(d, part, at)
		}
	}
	if first != at.value.Field(w.first).Target() || !slices.Equal(roots, at.value.Field(w.list).Items()) {
		p.store(w, owner.value, at.value, d.edited)
	}
}

// setMember replaces, adds or removes a member of the object that d describes.
func (p *patcher) setMember(d, part *delta, at place) {
	key := part.key()
	stored, theirs := at.value.Field(key), p.theirDelta(d.body).member(key)
	if theirs != nil && p.sameEdit(part.edited, theirs.edited) {
		return
	}
	key, value := p.member(at, key, part.edited, stored)
	if p.err != nil || equal(value, at.value.Field(key)) {
		return
	}
	if theirs != nil || !part.edited.Exists() || stored == nil {
		// It may be another spelling of what was served, or its default left out.
		if served, ok := p.asServed(part, func(b *builder) *cr2w.Value { return b.memberOrDefault(at, key, part.base, stored) }); ok {
			if equal(served, value) || value == nil && equal(served, p.memberOrDefault(at, key, node{}, stored)) {
				return
			}
		}
	}
	if !p.claim(at.value, key, part) {
		return
	}
	p.edited, p.overlaps = true, p.overlaps || theirs != nil
	if stored.Kind() == cr2w.KindBuffer && value.Kind() == cr2w.KindBuffer && value.Size() > 0 && value.Flags() == stored.Flags() {
		content, _ := value.Bytes()
		stored.SetBytes(content)
		return
	}
	at.value.SetInOrder(key, value, p.declaredOrder(at.value.Class()))
}

// member makes the value that a member of the object at a place is to have, or nil if it is to be omitted.
func (b *builder) member(at place, key string, n node, stored *cr2w.Value) (string, *cr2w.Value) {
	t, class := at.value.Type(), b.class(at.value.Class())
	p := class.Property(key)
	switch {
	case !n.Exists() && stored != nil && p != nil && (p.AlwaysWritten || t.Fields != nil):
		return key, b.newDefault(p, stored.Type())
	case !n.Exists():
		return key, nil
	case t.Fields != nil:
		return b.recordField(n, t)
	case t.Kind == cr2w.KindVariant || t.Kind == cr2w.KindParameter:
		return key, b.value(n, stored.Type(), "")
	}
	o := b.ownerOf(t.Name, at.exported)
	f := b.property(&o, n.Key(), n, stored)
	return f.name, f.value
}

// memberOrDefault is member, but spells out the default of a property that is left out.
func (b *builder) memberOrDefault(at place, key string, n node, stored *cr2w.Value) *cr2w.Value {
	_, value := b.member(at, key, n, stored)
	if p := b.class(at.value.Class()).Property(key); value == nil && p != nil && stored != nil {
		return b.newDefault(p, stored.Type())
	}
	return value
}

// asServed makes a value as the served document has it.
func (p *patcher) asServed(d *delta, build func(*builder) *cr2w.Value) (*cr2w.Value, bool) {
	if !d.base.Exists() {
		return nil, false
	}
	b := p.importer.builder(p.ours.base)
	b.scope = p.scope
	p.quiet++
	value := build(b)
	p.quiet--
	return value, b.err == nil
}

func (p *patcher) sameEdit(ours, theirs node) bool {
	return ours.Exists() == theirs.Exists() && p.doc.hash(ours, hashReach) == p.theirs.edited.hash(theirs, hashReach)
}

// claim reports whether an edit is the first of its place, and fails if an earlier one differs.
func (p *patcher) claim(owner *cr2w.Value, key string, d *delta) bool {
	earlier, taken := p.claims[claimKey{owner, key}]
	switch {
	case !taken:
		p.claims[claimKey{owner, key}] = d.edited
	case !earlier.Exists() && !d.edited.Exists():
	case !earlier.Exists() || !d.edited.Exists():
		p.failf(slices.MaxFunc([]node{earlier, d.edited}, func(a, b node) int { return a.Index() - b.Index() }),
			"this was edited, but removed from the other copy of the same object; edit one of them, or both alike")
	case !p.doc.same(earlier, d.edited):
		p.failf(d.edited, "this is a copy of %s; both were edited, and differ; edit one of them, or both alike", placeOf(earlier))
	}
	return !taken
}
