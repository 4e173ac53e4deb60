package jsonimport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/jsontree"
	"xfmount/internal/schema"
)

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
		if f := b.property(&o, key, member, nil); f.value != nil {
			b.fields = append(b.fields, f)
		}
	}
	b.addAlwaysWritten(&o, first)
	fields := b.fields[first:]
	slices.SortStableFunc(fields, func(x, y builtField) int { return x.rank - y.rank })
	v.Grow(len(fields))
	for _, f := range fields {
		v.Add(f.name, f.value)
	}
	b.fields = b.fields[:first]
	if o.view != nil && b.err == nil {
		b.applyView(o.view, v, body)
	}
	return v
}

// addAlwaysWritten supplies the defaults of keys that were left out, where a missing property would not mean that.
func (b *builder) addAlwaysWritten(o *owner, first int) {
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
	*knownClass
	// appendix is empty unless the object is an export.
	appendix []cr2w.Field
	// unlisted is set if objects store nothing but the appendix.
	unlisted bool
	// bare is set for the classes that a package stores as all their fields, without names.
	bare bool
	// next is the rank of the property that follows the last one read, in the usual order of keys.
	next int
}

func (b *builder) ownerOf(class string, exported bool) owner {
	o := owner{knownClass: b.known(class)}
	o.bare = b.scope.inBuffer && (class == "worldCompiledEffectEventInfo" || class == "worldCompiledEffectPlacementInfo")
	if exported {
		o.appendix, o.unlisted = o.knownClass.appendix, o.knownClass.unlisted
	}
	return o
}

func (o *owner) property(key string) *schema.Property {
	if o.class == nil || o.next == len(o.class.Sorted) || o.class.Sorted[o.next].Name != key {
		return o.class.Property(key)
	}
	o.next++
	return o.class.Sorted[o.next-1]
}

func (o *owner) alwaysWrites(p *schema.Property) bool { return o.bare || p.AlwaysWritten }

func (o *owner) appendixField(key string) *cr2w.Field {
	for i, f := range o.appendix {
		if f.Name == key || o.name == "physicsMaterialLibraryResource" && key == fmt.Sprint("unk", i+1) {
			return &o.appendix[i]
		}
	}
	return nil
}

// property makes one property, whose value is nil if it is to be omitted.
// If the property is stored already, that is the value to be replaced.
func (b *builder) property(o *owner, key string, member node, stored *cr2w.Value) builtField {
	p := o.property(key)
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
		f.name, f.rank = p.Name, p.Index // the schema's copy of the name is likelier to be in the cache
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
	if omissible && t.Name == p.Type && equal(f.value, b.defaultOf(o.knownClass, p)) {
		f.value = nil
	}
	return f
}

// propertyType weighs the schema against what the resource stores, since mods outlive schemas.
// It returns nil for a property that is null, or else has failed.
func (b *builder) propertyType(o *owner, p *schema.Property, member node, wrapped string, stored *cr2w.Value) *cr2w.Type {
	switch {
	case wrapped != "":
		return b.typeOf(wrapped)
	case stored != nil && (p == nil || p.Type == stored.Type().Name || suits(member, stored.Type())):
		return stored.Type()
	case p != nil && o.class.Source != schema.Dump && suits(member, b.declaredType(o.knownClass, p)):
		return b.declaredType(o.knownClass, p)
	}
	key := member.Key()
	switch used := b.stored().properties[propertyKey{o.name, key}]; {
	case used != nil && (p == nil || suits(member, used)):
		return used
	case p != nil:
		return b.typeOf(p.Type)
	case o.class == nil && member.Kind() == jsontree.Null:
		return nil
	}
	valid := slices.Concat(b.stored().propertiesOf(o.name), fieldNames(o.appendix))
	if o.class == nil {
		b.fail(fault.Unsupportedf("%s: the type of %.100q is not known, since the resource does not store that property and %s%s",
			placeOf(member), key, b.howToLearn(o.name), cmp.Or(closeHint(key, valid), closeHint(o.name, b.Types.ClassNames()))))
		return nil
	}
	for _, p := range o.class.Sorted {
		valid = append(valid, p.Name)
	}
	b.fail(unknownKey(member, o.name, slices.Compact(slices.Sorted(slices.Values(valid)))))
	return nil
}

// howToLearn tells what to do about a class that no schema has.
func (b *builder) howToLearn(class string) string {
	const giveType = `give the type, as in {"$type": "Float", "$value": 1}`
	if b.Types.Fingerprint() != "" {
		return fmt.Sprintf("no loaded type file has the class %.100s; %s", class, giveType)
	}
	return fmt.Sprintf("the class %.100s is not built in; run `xfmount data fetch` to get the game's classes and start xfmount again, or %s", class, giveType)
}

// suits reports whether n could be a value of t, where a property has changed its type between game versions.
func suits(n node, t *cr2w.Type) bool {
	isNumber := t.Kind >= cr2w.KindBool && t.Kind <= cr2w.KindFloat
	switch n.Kind() {
	case jsontree.Bool, jsontree.Number:
		return isNumber
	case jsontree.String:
		return !isNumber || t.Kind == cr2w.KindFloat || isInteger(n.Text())
	}
	return !isNumber
}

// ignore passes over a property that JSON shows but nothing stores.
func (b *builder) ignore(o *owner, p *schema.Property, member node) {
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
