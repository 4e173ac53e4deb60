package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// dump is the public class dump, which comes as a file each of classes, enums and bitfields.
type dump struct {
	classes, enums, bitfields entries
}

// add indexes one file of the dump. Entries that are there already win.
func (d *dump) add(fileName string, text []byte) error {
	classes, enums := entries{}, entries{}
	in := scanner{text: text}
	err := in.each('[', ']', func() error { return indexDumpEntry(&in, classes, enums) })
	if err != nil {
		return err
	}
	if len(classes)+len(enums) == 0 {
		return errors.New("it lists no types")
	}
	d.classes = merged(classes, d.classes)
	if holdsBitfields(fileName, enums) {
		d.bitfields = merged(enums, d.bitfields)
	} else {
		d.enums = merged(enums, d.enums)
	}
	return nil
}

func merged(lower, upper entries) entries {
	maps.Copy(lower, upper)
	return lower
}

// indexDumpEntry files one entry. An enum has a list of members where a class has its alias.
func indexDumpEntry(in *scanner, classes, enums entries) error {
	var a, b string
	var hasMembers bool
	in.peek()
	start := in.at
	err := in.members(func(key string) (err error) {
		switch {
		case key == "a" && in.peek() == '"':
			a, err = in.string()
		case key == "b" && in.peek() == '"':
			b, err = in.string()
		default:
			hasMembers = hasMembers || key == "c" && in.peek() == '['
			_, err = in.skip()
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case hasMembers || b == "" && a != "":
		enums[a] = in.text[start:in.at]
	case b != "":
		classes[b] = in.text[start:in.at]
	default:
		return errors.New("it lists something other than classes, enums or bitfields")
	}
	return nil
}

// holdsBitfields tells the file of bitfields from that of enums, which has the same shape.
func holdsBitfields(fileName string, enums entries) bool {
	const wellKnownBitfield = "EMeshChunkFlags"
	return enums[wellKnownBitfield] != nil || strings.Contains(strings.ToLower(fileName), "bitfield")
}

type dumpType struct {
	Code   int       `json:"a"`
	Name   string    `json:"b"`
	Inner  *dumpType `json:"c"`
	Length int       `json:"d"`
}

// dumpCodes holds the types, and the prefixes of types, by their number in the dump.
var dumpCodes = [...]string{
	1: "Bool", "Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32", "Int64", "Uint64", "Float", "Double",
	"String", "LocalizationString", "CName", "TweakDBID", "NodeRef",
	"DataBuffer", "serializationDeferredDataBuffer", "SharedDataBuffer",
	"CDateTime", "CGUID", "CRUID", "EditorObjectID", "MessageResourcePath", "Variant",
	"handle:", "whandle:", "script_ref:", "rRef:", "raRef:", "array:", "curveData:", "multiChannelCurve:",
}

// spell returns the type's name in a resource, or "" if it has an unknown part.
func (t *dumpType) spell() string {
	var name strings.Builder
	for ; t != nil && t.Code >= 0 && t.Code < len(dumpCodes); t = t.Inner {
		part := dumpCodes[t.Code]
		switch {
		case part == "" && t.Name == "":
			return ""
		case part == "":
			return name.String() + t.Name
		case !strings.HasSuffix(part, ":"):
			return name.String() + part
		case part == "array:" && t.Length > 0:
			part = fmt.Sprintf("[%d]", t.Length)
		}
		name.WriteString(part)
	}
	return ""
}

// dumpClass joins a class of the dump to its parent, which may come from another layer.
// Inherited properties lose their defaults, since the class may set others.
func (s *Set) dumpClass(name string, depth int) *Class {
	var entry struct {
		Parent     string `json:"a"`
		Properties []struct {
			Type *dumpType `json:"a"`
			Name string    `json:"b"`
		} `json:"e"`
	}
	if depth > maxAncestors || !s.dump.classes.parse(name, &entry) {
		return nil
	}
	c := &Class{Name: name, Parent: entry.Parent, Source: Dump}
	parent := s.class(entry.Parent, depth+1)
	if parent != nil {
		for _, p := range parent.Properties {
			c.Properties = append(c.Properties, &Property{Name: p.Name, Type: p.Type, Derived: p.Derived})
		}
	}
	for _, p := range entry.Properties {
		if typeName := p.Type.spell(); typeName != "" && parent.Property(p.Name) == nil {
			c.Properties = append(c.Properties, &Property{Name: p.Name, Type: typeName})
		}
	}
	return c.finish()
}

func (d *dump) enum(name string) *Enum {
	var entry struct {
		Members []map[string]json.Number `json:"c"`
	}
	bitfield := d.bitfields.parse(name, &entry)
	if !bitfield && !d.enums.parse(name, &entry) {
		return nil
	}
	e := &Enum{Name: name, Bitfield: bitfield}
	for _, m := range entry.Members {
		for _, member := range slices.Sorted(maps.Keys(m)) {
			e.Members = append(e.Members, Member{Name: member, Value: memberValue(m[member])})
		}
	}
	return e.finish()
}

// memberValue reads a signed or unsigned number. Values only order bits, so a bad one may count as 0.
func memberValue(number json.Number) int64 {
	if value, err := number.Int64(); err == nil {
		return value
	}
	value, _ := strconv.ParseUint(number.String(), 10, 64)
	return int64(value)
}
