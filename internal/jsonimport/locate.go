package jsonimport

import (
	"maps"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
)

// place is the value that an object or array of a resource's own JSON shows.
type place struct {
	value *cr2w.Value
	scope scope
	// exported is set for an object that may have an appendix.
	exported bool
	// file is set if value is the record of one. shown holds the keys of a view.
	file  *cr2w.File
	shown *cr2w.Value
}

type propertyKey struct{ owner, name string }

// storedTypes is what a resource tells about its classes and enums.
type storedTypes struct {
	classes, bitfields map[string]bool
	properties         map[propertyKey]*cr2w.Type
	members            map[propertyKey]bool
	paths              map[uint64]string
}

func (s *storedTypes) propertiesOf(class string) (list []string) {
	for key := range maps.Keys(s.properties) {
		if key.owner == class {
			list = append(list, key.name)
		}
	}
	slices.Sort(list)
	return list
}

// locator walks a resource and its JSON side by side. What JSON shows but the
// resource omits has no place.
type locator struct {
	doc *document
	// only, if set, limits the walk to these bodies.
	only   map[node]*delta
	places map[node]place
	stored *storedTypes
}

func locate(doc *document, f *cr2w.File, only map[node]*delta) *locator {
	l := &locator{doc, only, map[node]place{}, &storedTypes{
		map[string]bool{}, map[string]bool{}, map[propertyKey]*cr2w.Type{}, map[propertyKey]bool{}, map[uint64]string{},
	}}
	l.visit(doc.data, cr2w.Nested(f), place{}, "")
	return l
}

func (l *locator) visit(n node, v *cr2w.Value, at place, owner string) {
	if l.learn(v); n.Kind() < jsontree.Array || v.Kind() < cr2w.KindBuffer {
		return
	}
	n, _ = unwrap(n)
	s := l.doc.shapeOf(n)
	if _, seen := l.places[s.body]; seen || s.body.Kind() < jsontree.Array || l.only != nil && l.only[s.body] == nil {
		return
	}
	switch v.Kind() {
	case cr2w.KindHandle:
		l.visit(s.body, v.Target(), place{scope: at.scope, exported: !at.scope.inBuffer}, "")
	case cr2w.KindBuffer:
		if s.form == bufferForm {
			data, _ := v.DataErr()
			l.visit(s.body, data, place{scope: at.scope.within(v.Format(), owner)}, "")
		}
	case cr2w.KindFile:
		f := v.File()
		l.visitObject(s.body, place{value: recordOf(f), scope: fileScope(f.Root().Class()), file: f})
	case cr2w.KindArray:
		l.visitArray(s.body, place{value: v, scope: at.scope}, owner)
	default:
		exported := at.exported || l.isRoot(at, v)
		l.visitObject(s.body, place{value: v, scope: at.scope, exported: exported})
	}
}

// isRoot reports whether v, a part of the value at parent, is the root of a file.
func (l *locator) isRoot(parent place, v *cr2w.Value) bool {
	t := parent.value.Type()
	return v.Kind() == cr2w.KindStruct && (t == fileType || t == embeddedType || t == materialView.shown.Field("materials"))
}

func (l *locator) visitArray(body node, at place, owner string) {
	if body.Kind() != jsontree.Array {
		return
	}
	l.places[body] = at
	if kind := at.value.Type().Elem.Kind; kind >= cr2w.KindBool && kind <= cr2w.KindTweakID {
		return
	}
	index := 0
	for item := range body.Children() {
		l.visit(item, at.value.Index(index), at, owner)
		index++
	}
}

func (l *locator) visitObject(body node, at place) {
	if body.Kind() != jsontree.Object {
		return
	}
	class := at.value.Class()
	w := viewOf(class)
	if w != nil {
		at.shown = w.show(w.roots(at.value))
	}
	l.places[body] = at
	if at.value.Kind() == cr2w.KindStruct && at.value.Type().Fields == nil {
		l.learnProperties(at)
	}
	if at.value.Len() > maxProperties {
		return
	}
	for member := range body.Children() {
		if key := member.Key(); w.shows(key) {
			l.visit(member, at.shown.Field(key), place{scope: at.scope.viewScope(w, class)}, class)
		} else if v := at.value.Field(key); v != nil {
			l.visit(member, v, place{value: at.value, scope: at.scope}, class)
		}
	}
}

func (l *locator) learnProperties(at place) {
	class := at.value.Class()
	l.stored.classes[class] = true
	appendix, _ := cr2w.Appendix(class)
	for name, v := range at.value.Fields() {
		key := propertyKey{class, name}
		if l.stored.properties[key] == nil && !slices.ContainsFunc(appendix, func(f cr2w.Field) bool { return f.Name == name }) {
			l.stored.properties[key] = cr2w.TypeOf(v.Type().Name)
		}
	}
}

func (l *locator) learn(v *cr2w.Value) {
	switch name := v.Type().Name; v.Kind() {
	case cr2w.KindEnum:
		l.stored.members[propertyKey{name, v.Text("")}] = true
	case cr2w.KindBitfield:
		l.stored.bitfields[name] = true
		for _, member := range v.Members() {
			l.stored.members[propertyKey{name, member}] = true
		}
	case cr2w.KindRef:
		if v.HasText() {
			l.stored.paths[v.Hash()] = v.Text("")
		}
	}
}
