// Package schema describes the game's classes, enums and bitfields.
//
// Resources carry their own types, so nothing here is needed to read one. A
// schema adds what a file leaves out: omitted properties, their defaults, and
// the types of new ones. It comes in three layers. A type pack wins over the
// built-in table, which wins over the public class dump.
package schema

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Source is the layer that a class comes from.
type Source uint8

// The layers.
const (
	// BuiltIn classes have exact types and every default.
	BuiltIn Source = iota
	// Dump classes have no defaults, lack a few properties that real files
	// hold, and spell static:N,T as array:T.
	Dump
	// Pack classes are the ones that WolvenKit knows.
	Pack
)

// Set is a stack of layers. It is safe for concurrent use, and what it returns
// must not be changed. A nil Set is the built-in table alone.
type Set struct {
	packs       []*pack
	dump        dump
	fingerprint string

	classes sync.Map // name → *Class
	enums   sync.Map // name → *Enum
}

// Class is a class or a struct.
type Class struct {
	Name   string
	Parent string
	Source Source
	// Properties is in the order of writing, inherited ones first.
	Properties []*Property
	// Sorted holds the same properties in the order of JSON.
	Sorted []*Property

	byName map[string]*Property
}

// Property is a property of one class. Subclasses have their own, since they may change its default.
type Property struct {
	Name string
	// Type is spelled as in a resource, such as "array:handle:entEntity".
	Type string
	// Index and Rank are the places in the class's Properties and Sorted.
	Index, Rank int
	// Default is the value in a fresh instance of the class, or nil if that is not known.
	Default *Default
	// Derived marks what JSON shows but no property list stores: appendix fields and views.
	Derived bool
	// AlwaysWritten marks a property that is stored even when it equals its default.
	AlwaysWritten bool
}

// Property returns the named property, or nil. The class may be nil.
func (c *Class) Property(name string) *Property {
	if c == nil {
		return nil
	}
	return c.byName[name]
}

// finish numbers and sorts the properties.
func (c *Class) finish() *Class {
	for i, p := range c.Properties {
		p.Index = i
	}
	c.Sorted = slices.SortedFunc(slices.Values(c.Properties), func(a, b *Property) int {
		return CompareKeys(a.Name, b.Name)
	})
	var names strings.Builder
	for _, p := range c.Sorted {
		names.WriteString(p.Name)
	}
	// JSON is read in this order, which is faster if the memory has it too.
	packed, rest := make([]Property, len(c.Sorted)), names.String()
	c.byName = make(map[string]*Property, len(packed))
	for rank, scattered := range c.Sorted {
		p := &packed[rank]
		*p = *scattered
		p.Rank, p.Name, rest = rank, rest[:len(p.Name)], rest[len(p.Name):]
		c.Sorted[rank], c.Properties[p.Index], c.byName[p.Name] = p, p, p
	}
	return c
}

// HasPack reports whether a type pack is loaded. Only then is a class that the
// Set lacks known not to be one of the game's.
func (s *Set) HasPack() bool { return s != nil && len(s.packs) > 0 }

// Fingerprint is a short text that differs between Sets that were loaded from different content.
func (s *Set) Fingerprint() string {
	if s == nil {
		return ""
	}
	return s.fingerprint
}

// Class returns the named class, or nil if no layer has it.
func (s *Set) Class(name string) *Class { return s.class(name, 0) }

func (s *Set) class(name string, depth int) *Class {
	if s == nil {
		return builtIn().class(name)
	}
	return remember(&s.classes, name, func() *Class {
		for _, p := range s.packs {
			if c := p.class(name); c != nil {
				return c
			}
		}
		if c := builtIn().class(name); c != nil {
			return c
		}
		return s.dumpClass(name, depth)
	})
}

// ClassNames lists the classes of all layers, in order.
func (s *Set) ClassNames() []string {
	names := slices.Collect(maps.Keys(builtIn().blocks))
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(builtIn().blocks[name], "class") })
	if s != nil {
		names = slices.AppendSeq(names, maps.Keys(s.dump.classes))
		for _, p := range s.packs {
			names = slices.AppendSeq(names, maps.Keys(p.classes))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Enum returns the named enum or bitfield, or nil if no layer has it.
func (s *Set) Enum(name string) *Enum {
	if s == nil {
		return builtIn().enum(name)
	}
	return remember(&s.enums, name, func() *Enum {
		for _, p := range s.packs {
			if e := p.enum(name); e != nil {
				return e
			}
		}
		if e := builtIn().enum(name); e != nil {
			return e
		}
		return s.dump.enum(name)
	})
}

// Extends reports whether class is ancestor or descends from it. The answer is
// not known if the line of parents leads to a class that the Set lacks.
func (s *Set) Extends(class, ancestor string) (extends, known bool) {
	for range maxAncestors {
		if class == ancestor || class == "" {
			return class != "", true
		}
		c := s.Class(class)
		if c == nil {
			break
		}
		class = c.Parent
	}
	return false, false
}

// remember keeps only what was found, so that names from resources cannot grow the cache.
func remember[T any](cache *sync.Map, name string, find func() *T) *T {
	if kept, ok := cache.Load(name); ok {
		return kept.(*T)
	}
	found := find()
	if found == nil {
		return nil
	}
	kept, _ := cache.LoadOrStore(strings.Clone(name), found)
	return kept.(*T)
}
