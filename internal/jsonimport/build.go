package jsonimport

import (
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/jsontree"
)

// builder makes values from the JSON of one document. After a failure it returns nil and keeps the error.
type builder struct {
	*importer
	doc *document
	// objects holds the targets of handles by their index. existing, if set, finds those that the resource has already.
	objects  map[int]*cr2w.Value
	existing func(target node) *cr2w.Value
	scope    scope
	depth    int
	repeated int // bytes of text that BufferRefIds stood for
	fields   []builtField
	err      error
}

// scope is what a value's surroundings mean for it.
type scope struct {
	// inBuffer is set in a package or in records, where no object has an appendix.
	inBuffer bool
	// hashes is set where names or paths may be stored without their text.
	hashes bool
	// appearance is set in a file whose packages store paths as hashes.
	appearance bool
}

func fileScope(rootClass string) scope {
	return scope{appearance: rootClass == "appearanceAppearanceResource"}
}

func (s scope) within(format cr2w.Format, owner string) scope {
	s.inBuffer = true
	s.hashes = format != cr2w.FormatPackage || s.appearance || owner == "appearanceAppearanceDefinition"
	return s
}

func (im *importer) builder(doc *document) *builder {
	return &builder{importer: im, doc: doc, objects: map[int]*cr2w.Value{}}
}

func (b *builder) fail(err error) *cr2w.Value {
	if b.err == nil {
		b.err = err
	}
	return nil
}

func (b *builder) failf(n node, format string, args ...any) *cr2w.Value {
	if b.err != nil {
		return nil
	}
	return b.fail(errorAt(n, format, args...))
}

// expect reports whether n is of the given kind, and fails if it is not.
func (b *builder) expect(n node, kind jsontree.Kind, what string) bool {
	if n.Kind() != kind {
		b.failf(n, "this is %s, and must be %s", n.Kind(), what)
	}
	return b.err == nil
}

func (b *builder) expectKeys(object node, what string, valid ...string) bool {
	if b.expect(object, jsontree.Object, what) {
		b.fail(checkKeys(object, what, valid...))
	}
	return b.err == nil
}

// value makes a value of type t. Owner is the class that it is a property of, if any.
func (b *builder) value(n node, t *cr2w.Type, owner string) *cr2w.Value {
	switch {
	case b.err != nil:
		return nil
	case t.Kind >= cr2w.KindBool && t.Kind <= cr2w.KindBytes:
		return b.leaf(n, t)
	case b.depth >= cr2w.MaxDepth:
		return b.fail(fault.OverLimitf("line %d: objects nest more than %d deep", n.Line(), cr2w.MaxDepth))
	}
	b.depth++
	v := b.composite(n, t, owner)
	b.depth--
	if b.err != nil {
		return nil
	}
	return v
}

func (b *builder) composite(n node, t *cr2w.Type, owner string) *cr2w.Value {
	switch t.Kind {
	case cr2w.KindNamed:
		return b.named(n, t)
	case cr2w.KindArray:
		return b.array(n, t, owner)
	case cr2w.KindHandle:
		return b.handle(n, t)
	case cr2w.KindBuffer:
		return b.buffer(n, t, owner)
	case cr2w.KindStruct, cr2w.KindRecord:
		return b.record(n, t)
	case cr2w.KindVariant, cr2w.KindParameter:
		return b.typed(n, t)
	case cr2w.KindFile:
		if f := b.file(n); f != nil {
			return cr2w.Nested(f)
		}
		return nil
	}
	return b.fail(fault.Unsupportedf("%s: no way is known to store a %.100s", placeOf(n), t.Name))
}

func (b *builder) named(n node, t *cr2w.Type) *cr2w.Value {
	if k := b.known(t.Name); t.Name != anyClass && k.class == nil && (n.Kind() != jsontree.Object || k.enum != nil) {
		return b.enum(n, t, k.enum)
	}
	if n.Kind() == jsontree.Null && t.Name != anyClass {
		return t.New()
	}
	if n.Kind() != jsontree.Object {
		return b.failf(n, "this is %s, and must be an object of class %s", n.Kind(), t.Name)
	}
	s := b.doc.shapeOf(n)
	switch {
	case t.Name == anyClass || t.Name == anyMaterial:
		return b.object(n, t.Name)
	case s.label != t.Name && s.label != "":
		return b.failf(n, "this has the $type %.100s, and must be a %s", s.label, t.Name)
	}
	return b.fill(t.New(), s.body, false)
}

// The element types of the lists that hold whole objects rather than structs.
const (
	anyClass    = "ISerializable"
	anyMaterial = "IMaterial"
)

// object makes what a handle points at, or a root.
func (b *builder) object(n node, base string) *cr2w.Value {
	if !b.expect(n, jsontree.Object, "an object with a $type") {
		return nil
	}
	if v, ok := b.objects[n.Index()]; ok {
		return v
	}
	if b.existing != nil {
		if v := b.existing(n); v != nil {
			return v
		}
	}
	s := b.doc.shapeOf(n)
	k := b.known(s.label)
	if s.form != plainForm || s.label == "" || k.typ.Kind != cr2w.KindNamed {
		return b.failf(n, "this must be an object whose $type names its class")
	}
	if k.class == nil && b.Types.HasPack() && !n.Get("$className").Exists() && !b.stored().classes[k.name] {
		return b.failf(n, "there is no class %.100q%s", k.name, hint(k.name, b.Types.ClassNames()))
	}
	if base != anyClass && base != k.checkedBase {
		if extends, known := b.Types.Extends(k.name, base); known && !extends {
			b.warnf(n, "a %s is no %s, so the game may not load it", k.name, base)
		} else {
			k.checkedBase = base
		}
	}
	v := k.typ.New()
	b.objects[n.Index()] = v
	return b.fill(v, s.body, !b.scope.inBuffer)
}

func (b *builder) handle(n node, t *cr2w.Type) *cr2w.Value {
	s := b.doc.shapeOf(n)
	switch {
	case s.isNull():
		return t.Handle(nil)
	case s.form == looseForm:
		return b.failf(n, "no object has the HandleId %.20q; name one that is in the document, or write null", s.label)
	case s.form == handleForm && s.body.Kind() != jsontree.Null:
		return t.Handle(b.object(s.body, t.Elem.Name))
	case s.form == handleForm:
		return t.Handle(nil)
	}
	if s.label == "" {
		b.expectKeys(n, "a handle", "HandleId", "Data", "HandleRefId")
	}
	return b.failf(n, `this must be a handle, as in {"HandleId": "1", "Data": {…}} or {"HandleRefId": "1"}`)
}

func (b *builder) array(n node, t *cr2w.Type, owner string) *cr2w.Value {
	list := b.doc.shapeOf(n).body
	switch {
	case n.Kind() == jsontree.Null:
		return t.New()
	case list.Kind() != jsontree.Array && t.Bound > 0 && !b.expectKeys(n, "an array", "Elements", "Size", "MaxSize"):
		return nil
	case !b.expect(list, jsontree.Array, "an array"):
		return nil
	case list != n && t.Bound == 0 && b.isFromDump(owner):
		return b.failf(n, `the class dump does not tell the size of this array; give its type, as in {"$type": "static:4,%s", "$value": {"Elements": […]}}`, t.Elem.Name)
	case !b.fits(list, t):
		return nil
	}
	var room [16]*cr2w.Value
	if t.CanPack() && list.IsFlat() && list.Len() > len(room) {
		return t.Pack(list.Len(), func(i int) uint64 { return b.number(list.Within(i), t.Elem) })
	}
	items := room[:0]
	if list.Count() > 1+len(room) {
		items = slices.Grow(items, list.Len())
	}
	for item := range list.Children() {
		if items = append(items, b.value(item, t.Elem, owner)); b.err != nil {
			return nil
		}
	}
	return t.New().Append(items...)
}

func (b *builder) fits(list node, t *cr2w.Type) bool {
	if t.Bound > 0 && list.Len() > t.Bound {
		b.failf(list, "there are %d elements, and there is room for %d", list.Len(), t.Bound)
	}
	return b.err == nil
}

// record makes a value with a fixed layout.
func (b *builder) record(n node, t *cr2w.Type) *cr2w.Value {
	v, s := t.New(), b.doc.shapeOf(n)
	if n.Kind() == jsontree.Null {
		return v
	}
	body := n
	if t.Kind == cr2w.KindStruct && s.label != "" {
		if body = s.body; s.label != t.Name {
			return b.failf(n, "this has the $type %.100s, and must be a %s", s.label, t.Name)
		}
	}
	if !b.expect(body, jsontree.Object, "an object") {
		return nil
	}
	v.Grow(len(t.Fields))
	for member := range body.Children() {
		if t.Kind != cr2w.KindStruct || member.Key() != "$type" {
			if key, field := b.recordField(member, t); field != nil {
				v.Set(key, field)
			}
		}
	}
	if t.Kind == cr2w.KindStruct && v.Len() < len(t.Fields) {
		for _, f := range t.Fields {
			if p := b.class(t.Name).Property(f.Name); v.Field(f.Name) == nil && p != nil && !f.Optional {
				v.Set(f.Name, b.newDefault(p, f.Type))
			}
		}
	}
	return v
}

func (b *builder) recordField(member node, t *cr2w.Type) (string, *cr2w.Value) {
	key := member.Key()
	if key == "RootCruids" {
		key = cruidsKey
	}
	field := t.Field(key)
	switch {
	case field == nil:
		what := t.Name
		if what == "" {
			what = "this record"
		}
		return key, b.fail(unknownKey(member, what, fieldNames(t.Fields)))
	case member.Kind() == jsontree.Null:
		return key, nil
	case key == cruidsKey && member.Kind() == jsontree.Object:
		return key, b.numbered(member, field)
	}
	return key, b.value(member, field, "")
}

func fieldNames(fields []cr2w.Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// typed makes a variant or a material's parameter: one value that names its own type.
func (b *builder) typed(n node, t *cr2w.Type) *cr2w.Value {
	v := t.New()
	if n.Kind() == jsontree.Null && t.Kind == cr2w.KindVariant {
		return v
	}
	if !b.expect(n, jsontree.Object, "an object with a $type and a value") {
		return nil
	}
	label := n.Get("$type")
	if !label.Exists() {
		label = n.Get("Type")
	}
	if label.Kind() != jsontree.String || n.Len() > 2 || n.Len() < 2 && t.Kind == cr2w.KindParameter {
		return b.failf(n, `this must have a $type and one value, as in {"$type": "Float", "Value": 1}`)
	}
	for member := range n.Children() {
		switch {
		case member == label:
		case t.Kind == cr2w.KindVariant && member.Key() != "Value":
			return b.fail(unknownKey(member, "a variant", []string{"Value"}))
		case t.Kind == cr2w.KindParameter || member.Kind() != jsontree.Null:
			v.Set(member.Key(), b.value(member, b.typeOf(label.Text()), ""))
		}
	}
	return v
}
