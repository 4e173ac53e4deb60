package schema

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed classes/*.txt
var tableFiles embed.FS

// table is the built-in layer. Its notation is described in classes/README.md.
// The text is part of the program, so a mistake in it panics.
type table struct {
	blocks         map[string]string
	classes, enums sync.Map
}

var builtIn = sync.OnceValue(func() *table {
	t := &table{blocks: map[string]string{}}
	for _, file := range must(fs.Glob(tableFiles, "classes/*.txt")) {
		text := strings.ReplaceAll(string(must(tableFiles.ReadFile(file))), "\r", "")
		for block := range strings.SplitSeq(text, "\n\n") {
			if header := (words{rest: block}); header.next() != "#" {
				t.blocks[header.next()] = block
			}
		}
	}
	return t
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("built-in classes: %v", err))
	}
	return value
}

// declaration is a class with its defaults still as JSON, since subclasses and owners build on them.
type declaration struct {
	parent          string
	whole, abstract bool
	fields          []field
}

type field struct {
	name, typeName, value string
	derived, last         bool
}

func (d *declaration) index(name string) int {
	return slices.IndexFunc(d.fields, func(f field) bool { return f.name == name })
}

func (t *table) class(name string) *Class {
	return remember(&t.classes, name, func() *Class {
		d := t.declaration(name)
		if d == nil {
			return nil
		}
		c := &Class{Name: name, Parent: d.parent, Source: BuiltIn}
		for _, f := range d.fields {
			p := &Property{Name: f.name, Type: f.typeName, Derived: f.derived, AlwaysWritten: d.whole}
			if !d.abstract {
				p.Default = must(newDefault([]byte(f.value)))
			}
			c.Properties = append(c.Properties, p)
		}
		return c.finish()
	})
}

func (t *table) declaration(name string) *declaration {
	header, body, _ := strings.Cut(t.blocks[name], "\n")
	in := words{rest: header}
	if in.next() != "class" {
		return nil
	}
	in.next()
	d := new(declaration)
	if in.accept(":") {
		d.parent = in.next()
		d.fields = t.declaration(d.parent).fields
	}
	d.abstract, d.whole = in.accept("abstract"), in.accept("whole")
	for line := range strings.Lines(body) {
		t.declare(d, &words{rest: line})
	}
	return d
}

// declare adds the properties of one line.
func (t *table) declare(d *declaration, in *words) {
	if in.accept("set") {
		for in.more() {
			t.setField(d, in)
		}
		return
	}
	f := field{derived: in.accept("derived"), last: in.accept("last")}
	at := len(d.fields)
	if in.accept("after") && in.accept("=") {
		at = d.index(in.next()) + 1
	} else {
		for !f.last && at > 0 && d.fields[at-1].last {
			at--
		}
	}
	for f.typeName = in.untilSpace(); in.more(); at++ {
		f.name = in.text()
		if in.accept("=") {
			f.value = t.literal(f.typeName, in)
		} else {
			f.value = t.zero(f.typeName)
		}
		d.fields = slices.Insert(d.fields, at, f)
	}
}

// setField reads name=value.
func (t *table) setField(d *declaration, in *words) {
	f := &d.fields[d.index(in.text())]
	in.accept("=")
	f.value = t.literal(f.typeName, in)
}

func (t *table) enum(name string) *Enum {
	return remember(&t.enums, name, func() *Enum {
		in := words{rest: t.blocks[name]}
		kind := in.next()
		if kind != "enum" && kind != "bitfield" {
			return nil
		}
		e := &Enum{Name: in.next(), Bitfield: kind == "bitfield"}
		for value := int64(0); in.more(); value++ {
			m := Member{Name: in.text()}
			if in.accept("=") {
				value = must(strconv.ParseInt(in.next(), 10, 64))
			}
			if in.accept(">") {
				m.JSON = in.text()
			}
			m.Value = value
			e.Members = append(e.Members, m)
		}
		return e.finish()
	})
}
