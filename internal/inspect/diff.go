package inspect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/jsonexport"
	"xfmount/internal/schema"
)

// Change says what became of a value.
type Change uint8

// The changes.
const (
	Changed Change = iota
	Added
	Removed
)

// Difference is a value that two resources do not share.
type Difference struct {
	Change Change
	// Path is a place in the JSON of the new resource. The last index of a removed element is its old one.
	Path string
	// Old and New describe the values briefly. One is empty if the value was added or removed.
	Old, New string
}

// side is one of the two resources.
type side struct {
	jsonexport.Lister
	file *cr2w.File
}

type differ struct {
	Options
	old, new    side
	differences []Difference
	pairs       map[*cr2w.Value]*cr2w.Value // the old object that each new one was compared with
	prints      fingerprints
	compared    int64
	err         error
}

// Diff compares two resources by what they say: compression, the order of
// tables and properties, and whether a known default is stored do not count.
func Diff(before, after *cr2w.File, o Options) ([]Difference, error) {
	d := differ{Options: o, pairs: map[*cr2w.Value]*cr2w.Value{}, prints: fingerprints{}}
	d.old.file, d.old.Types, d.new.file, d.new.Types = before, o.Types, after, o.Types
	d.compare(rootPath(), cr2w.Nested(before), cr2w.Nested(after))
	return d.differences, cmp.Or(d.err, before.Err(), after.Err())
}

func (d *differ) add(change Change, at path, before, after string) {
	if len(d.differences) == maxResults {
		d.err = fault.OverLimitf("there are more than %d differences", maxResults)
	} else {
		d.differences = append(d.differences, Difference{change, at.String(), before, after})
	}
}

func (d *differ) compare(at path, a, b *cr2w.Value) {
	switch {
	case d.err != nil:
	case len(at) > cr2w.MaxDepth:
		d.err = cr2w.ErrTooDeep
	case a == nil:
		d.add(Added, at, "", d.describe(b))
	case b == nil:
		d.add(Removed, at, d.describe(a), "")
	case a.Type().Name != b.Type().Name && a.Kind() != cr2w.KindHandle && a.Kind() != cr2w.KindStruct:
		d.add(Changed, at, d.describe(a)+" ("+a.Type().Name+")", d.describe(b)+" ("+b.Type().Name+")")
	case a.Kind() != b.Kind() || a.Class() != b.Class():
		d.add(Changed, at, d.describe(a), d.describe(b))
	default:
		d.compareAlike(at, a, b)
	}
}

func (d *differ) compareAlike(at path, a, b *cr2w.Value) {
	switch a.Kind() {
	case cr2w.KindFile:
		d.files(at, a.File(), b.File())
	case cr2w.KindHandle:
		d.targets(at, a.Target(), b.Target())
	case cr2w.KindBuffer, cr2w.KindBytes:
		d.buffers(at, a, b)
	case cr2w.KindArray:
		before, after := a.Clone().Items(), b.Clone().Items()
		d.prints.align(before, after, func(i, j int) {
			d.compare(at.elements(b).at(place(i, j)), element(before, i), element(after, j))
		})
	case cr2w.KindStruct, cr2w.KindRecord, cr2w.KindVariant, cr2w.KindParameter:
		d.objects(at, a, b)
	default:
		if leafPrint(a) != leafPrint(b) {
			d.add(Changed, at, d.describe(a), d.describe(b))
		}
		if a.Flags() != b.Flags() {
			d.add(Changed, at.key("Flags"), string(jsonexport.AppendFlags(nil, a.Flags())), string(jsonexport.AppendFlags(nil, b.Flags())))
		}
	}
}

// place returns the index in the new array, or in the old one for an element that is gone.
func place(before, after int) int {
	if after == absent {
		return before
	}
	return after
}

func element(items []*cr2w.Value, i int) *cr2w.Value {
	if i == absent {
		return nil
	}
	return items[i]
}

func (d *differ) files(at path, a, b *cr2w.File) {
	d.compare(at.key("Version"), cr2w.Uint32(a.Version), cr2w.Uint32(b.Version))
	d.compare(at.key("RootChunk"), a.Root(), b.Root())
	paths := func(f *cr2w.File) (all []*cr2w.Value) {
		for _, embedded := range f.Embedded {
			all = append(all, cr2w.PathType.Text(embedded.Path))
		}
		return all
	}
	before, after := paths(a), paths(b)
	d.prints.align(before, after, func(i, j int) {
		embedded := at.key("EmbeddedFiles").at(place(i, j))
		if d.compare(embedded.key("FileName"), element(before, i), element(after, j)); i != absent && j != absent {
			d.compare(embedded.key("Content"), a.Embedded[i].Root, b.Embedded[j].Root)
		}
	})
}

// targets compares objects where they are first reached. Later handles need only agree with that.
func (d *differ) targets(at path, a, b *cr2w.Value) {
	switch paired, ok := d.pairs[b]; {
	case b == nil:
	case !ok:
		d.pairs[b] = a
		d.compare(at.key("Data"), a, b)
	case paired != a && d.prints.of(a, reach, 0) != d.prints.of(b, reach, 0):
		d.add(Changed, at, d.describe(a), "another "+d.describe(b))
	}
}

func (d *differ) buffers(at path, a, b *cr2w.Value) {
	d.compare(at.key("Flags"), cr2w.Uint32(a.Flags()), cr2w.Uint32(b.Flags()))
	if a.Format() != "" && a.Format() == b.Format() {
		d.compare(at.key("Data"), a.Data(), b.Data())
		return
	}
	if d.compared += int64(a.Size() + b.Size()); d.compared > maxDecoded {
		d.err = errDecoded
		return
	}
	before, errBefore := a.Bytes()
	after, errAfter := b.Bytes()
	if d.err = errors.Join(errBefore, errAfter); d.err == nil && !bytes.Equal(before, after) {
		d.add(Changed, at, fmt.Sprintf("%d bytes", len(before)), fmt.Sprintf("%d other bytes", len(after)))
	}
}

func (d *differ) objects(at path, a, b *cr2w.Value) {
	before, after := membersOnce(&d.old.Lister, a, len(at)), membersOnce(&d.new.Lister, b, len(at))
	var class *schema.Class
	if b.Kind() == cr2w.KindStruct {
		class = d.Types.Class(b.Class())
	}
	left := map[string]*cr2w.Value{}
	for _, m := range before {
		left[m.Name] = m.Value
	}
	for _, m := range after {
		if counterpart, ok := left[m.Name]; ok {
			delete(left, m.Name)
			d.compare(at.member(m), counterpart, m.Value)
		} else {
			d.omitted(at.member(m), class.Property(m.Name), m.Value, Added)
		}
	}
	for _, m := range before {
		if left[m.Name] != nil {
			d.omitted(at.key(m.Name), class.Property(m.Name), m.Value, Removed)
		}
	}
}

// omitted reports a property that only one side stores.
func (d *differ) omitted(at path, p *schema.Property, stored *cr2w.Value, change Change) {
	file := d.new.file
	if change == Removed {
		file = d.old.file
	}
	if d.err != nil || jsonexport.IsDefault(file, stored, p, d.Types) {
		return
	}
	texts := []string{"", d.summarize(stored)}
	if p != nil && p.Default != nil {
		texts[0] = "default"
		if !strings.Contains(p.Default.JSON, "{") {
			texts[0] = strings.Trim(p.Default.JSON, `"`)
		}
	}
	if change == Removed {
		slices.Reverse(texts)
	}
	if p != nil && p.Default != nil {
		change = Changed
	}
	d.add(change, at, texts[0], texts[1])
}

// summarize is describe, but lists the first fields of a struct.
func (d *differ) summarize(v *cr2w.Value) string {
	const most = 6
	if v.Kind() != cr2w.KindStruct {
		return d.describe(v)
	}
	var fields []string
	for name, field := range v.Fields() {
		if len(fields) == most {
			fields = append(fields, "…")
			break
		}
		fields = append(fields, name+": "+d.describe(field))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
