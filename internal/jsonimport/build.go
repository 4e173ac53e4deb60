package jsonimport

import (
	"fmt"
	"slices"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/jsontree"
	"xfmount/internal/schema"
)

// builder makes values from the JSON of one document. After a failure it returns nil and keeps the error.
type builder struct {
	*importer
	doc *document
	// objects holds the targets of handles. existing, if set, finds those that the resource has already.
	objects  map[node]*cr2w.Value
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
	return &builder{importer: im, doc: doc, objects: map[node]*cr2w.Value{}}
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
	if t.Name != anyClass && b.class(t.Name) == nil && (n.Kind() != jsontree.Object || b.Types.Enum(t.Name) != nil) {
		return b.enum(n, t)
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
	if v, ok := b.objects[n]; ok {
		return v
	}
	if b.existing != nil {
		if v := b.existing(n); v != nil {
			return v
		}
	}
	if !b.expect(n, jsontree.Object, "an object with a $type") {
		return nil
	}
	s := b.doc.shapeOf(n)
	t := b.typeOf(s.label)
	if s.form != plainForm || s.label == "" || t.Kind != cr2w.KindNamed {
		return b.failf(n, "this must be an object whose $type names its class")
	}
	if b.class(t.Name) == nil && b.Types.HasPack() && !n.Get("$className").Exists() && !b.stored().classes[t.Name] {
		return b.failf(n, "there is no class %.100q%s", t.Name, hint(t.Name, b.Types.ClassNames()))
	}
	if extends, known := b.Types.Extends(t.Name, base); known && !extends && base != anyClass {
		b.warnf(n, "a %s is no %s, so the game may not load it", t.Name, base)
	}
	v := t.New()
	b.objects[n] = v
	return b.fill(v, s.body, !b.scope.inBuffer)
}

func (b *builder) handle(n node, t *cr2w.Type) *cr2w.Value {
	s := b.doc.shapeOf(n)
	switch {
	case s.isNull():
		return t.Handle(nil)
	case s.form == looseForm:
		return b.failf(n, "no object has the HandleId %.20q", s.label)
	case s.form == handleForm && s.body.Kind() != jsontree.Null:
		return t.Handle(b.object(s.body, t.Elem.Name))
	case s.form == handleForm:
		return t.Handle(nil)
	}
	const handle = `a handle, as in {"HandleId": "1", "Data": {…}} or {"HandleRefId": "1"},`
	if s.label == "" {
		b.expectKeys(n, "a handle", "HandleId", "Data", "HandleRefId")
	}
	return b.failf(n, "%s must stand here", handle)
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
		return b.failf(n, "the class dump does not tell the size of this array; add a type pack with --types")
	case !b.fits(list, t):
		return nil
	}
	var room [16]*cr2w.Value
	items := room[:0]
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

// builtField is a property on its way into an object.
type builtField struct {
	name  string
	rank  int
	value *cr2w.Value
}

// fill gives v the properties that body lists, in the class's order and without those at their default.
func (b *builder) fill(v *cr2w.Value, body node, exported bool) *cr2w.Value {
	o := b.ownerOf(v.Class(), exported)
	first, count := len(b.fields), 0
	for member := range body.Children() {
		key := member.Key()
		if count++; count > maxProperties {
			return b.fail(fault.OverLimitf("%s: an object has more than %d keys", placeOf(body), maxProperties))
		}
		if key == "$type" || key == "$className" || o.view.shows(key) {
			continue
		}
		if f := b.property(o, member, nil); f.value != nil {
			b.fields = append(b.fields, f)
		}
	}
	b.addAlwaysWritten(o, first)
	fields := b.fields[first:]
	slices.SortStableFunc(fields, func(x, y builtField) int { return x.rank - y.rank })
	for _, f := range fields {
		v.Set(f.name, f.value)
	}
	b.fields = b.fields[:first]
	if o.view != nil && b.err == nil {
		b.applyView(o.view, v, body)
	}
	return v
}

// addAlwaysWritten supplies the defaults of keys that were left out, where a missing property would not mean that.
func (b *builder) addAlwaysWritten(o owner, first int) {
	if o.class == nil || len(b.fields)-first >= len(o.class.Properties) || !o.alwaysWrites(o.class.Properties[0]) {
		return
	}
	for _, p := range o.class.Properties {
		given := slices.ContainsFunc(b.fields[first:], func(f builtField) bool { return f.name == p.Name })
		if !given && o.alwaysWrites(p) {
			if value := b.newDefault(p, b.typeOf(p.Type)); value != nil {
				b.fields = append(b.fields, builtField{p.Name, p.Index, value})
			}
		}
	}
}

// owner is what is known about a class whose properties are being read.
type owner struct {
	name     string
	class    *schema.Class
	appendix []cr2w.Field
	// unlisted is set if objects store nothing but the appendix.
	unlisted bool
	// bare is set for the classes that a package stores as all their fields, without names.
	bare bool
	view *view
}

func (b *builder) ownerOf(class string, exported bool) owner {
	o := owner{name: class, class: b.class(class), view: viewOf(class)}
	o.bare = b.scope.inBuffer && (class == "worldCompiledEffectEventInfo" || class == "worldCompiledEffectPlacementInfo")
	if exported {
		o.appendix, o.unlisted = cr2w.Appendix(class)
	}
	return o
}

func (o owner) alwaysWrites(p *schema.Property) bool { return o.bare || p.AlwaysWritten }

func (o owner) appendixField(key string) *cr2w.Field {
	for i, f := range o.appendix {
		if f.Name == key || o.name == "physicsMaterialLibraryResource" && key == fmt.Sprint("unk", i+1) {
			return &o.appendix[i]
		}
	}
	return nil
}

// property makes one property, whose value is nil if it is to be omitted.
// If the property is stored already, that is the value to be replaced.
func (b *builder) property(o owner, member node, stored *cr2w.Value) builtField {
	key := member.Key()
	p := o.class.Property(key)
	f := builtField{name: key, rank: maxProperties}
	if field := o.appendixField(key); field != nil {
		if f.name = field.Name; member.Kind() != jsontree.Null {
			f.value = b.value(member, field.Type, o.name)
		}
		return f
	}
	omissible := p != nil && p.Default != nil && !o.alwaysWrites(p) && stored == nil
	if omissible && member.Spells(p.Default.JSON) {
		return f
	}
	if p != nil {
		f.rank = p.Index
	}
	n, typeName := unwrap(member)
	if p != nil && typeName == "" && stored == nil && (p.Derived || o.unlisted) {
		b.ignore(o, p, member)
		return f
	}
	t := b.propertyType(o, p, member, typeName, stored)
	if t == nil || n.Kind() == jsontree.Null && (t.Kind < cr2w.KindString || t.Kind > cr2w.KindRef) {
		return f
	}
	f.value = b.value(n, t, o.name)
	if omissible && t.Name == p.Type && equal(f.value, b.defaultOf(p)) {
		f.value = nil
	}
	return f
}

// propertyType prefers what the resource itself stores, since mods outlive schemas.
// It returns nil for a property that is null, or else has failed.
func (b *builder) propertyType(o owner, p *schema.Property, member node, wrapped string, stored *cr2w.Value) *cr2w.Type {
	key := member.Key()
	used := stored.Type()
	if stored == nil {
		used = b.stored().properties[propertyKey{o.name, key}]
	}
	switch {
	case wrapped != "":
		return b.typeOf(wrapped)
	case used != nil && (p == nil || p.Type == used.Name || o.class.Source == schema.Dump || suits(member, used)):
		return used
	case p != nil:
		return b.typeOf(p.Type)
	case o.class == nil && member.Kind() == jsontree.Null:
		return nil
	}
	valid := slices.Concat(b.stored().propertiesOf(o.name), fieldNames(o.appendix))
	if o.class == nil {
		b.fail(fault.Unsupportedf("%s: the type of %.100q is not known, since the class %.100s is not built in and the resource "+
			`does not store that property; add a type pack with --types, or give the type, as in {"$type": "Float", "$value": 1}%s`,
			placeOf(member), key, o.name, closeHint(key, valid)))
		return nil
	}
	for _, p := range o.class.Sorted {
		valid = append(valid, p.Name)
	}
	b.fail(unknownKey(member, o.name, slices.Compact(slices.Sorted(slices.Values(valid)))))
	return nil
}

// suits reports whether n could be a value of t, where a property has changed its type between game versions.
func suits(n node, t *cr2w.Type) bool {
	isNumber := t.Kind >= cr2w.KindBool && t.Kind <= cr2w.KindFloat
	switch n.Kind() {
	case jsontree.Bool, jsontree.Number:
		return isNumber
	case jsontree.String:
		return !isNumber || isInteger(n.Text())
	}
	return !isNumber
}

// ignore passes over a property that JSON shows but nothing stores.
func (b *builder) ignore(o owner, p *schema.Property, member node) {
	isCopy := o.name == "worldStreamingSector" || strings.HasPrefix(o.name, "animAnimationBuffer")
	if b.existing != nil || !isCopy && member.Kind() != jsontree.Null && !b.isDefault(member, p) {
		b.ignored = member
		b.warnf(member, "a %s does not store this, so it has no effect", o.name)
	}
}

func (b *builder) isFromDump(class string) bool {
	c := b.class(class)
	return c != nil && c.Source == schema.Dump
}
