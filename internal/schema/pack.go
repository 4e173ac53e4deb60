package schema

import (
	"encoding/json"
	"errors"
	"log/slog"
	"math/bits"
	"sync"
)

// entries holds the unparsed JSON of classes or enums by name.
type entries map[string][]byte

// parse reports whether the entry exists and could be read into the value that into points at.
func (e entries) parse(name string, into any) bool {
	text, ok := e[name]
	if !ok {
		return false
	}
	if err := json.Unmarshal(text, into); err != nil {
		warnDamaged(name, err)
		return false
	}
	return true
}

func warnDamaged(name string, err error) {
	slog.Warn("ignoring a damaged entry of a type file", "type", name, "cause", err)
}

// pack is a type pack: WolvenKit's classes with their defaults.
type pack struct {
	classes, enums, bitfields entries
	defaults                  sync.Map // JSON → *Default; a few values make up most defaults
}

func indexPack(text []byte) (*pack, error) {
	p := &pack{classes: entries{}, enums: entries{}, bitfields: entries{}}
	sections := map[string]entries{"classes": p.classes, "enums": p.enums, "bitfields": p.bitfields}
	in := scanner{text: text}
	found := false
	err := in.members(func(key string) error {
		section, ok := sections[key]
		if !ok {
			_, err := in.skip()
			return err
		}
		found = true
		return in.members(func(name string) (err error) {
			section[name], err = in.skip()
			return err
		})
	})
	if err == nil && !found {
		err = errors.New(`it has no "classes", "enums" or "bitfields"`)
	}
	return p, err
}

func (p *pack) class(name string) *Class {
	var entry struct {
		Parent           string
		SerializeDefault bool
		Properties       []struct {
			Name, Type                string
			Default                   json.RawMessage
			Ignored, SerializeDefault bool
		}
	}
	if !p.classes.parse(name, &entry) {
		return nil
	}
	c := &Class{Name: name, Parent: entry.Parent, Source: Pack}
	for _, e := range entry.Properties {
		c.Properties = append(c.Properties, &Property{
			Name:          e.Name,
			Type:          e.Type,
			Default:       p.defaultOf(name, e.Default),
			Derived:       e.Ignored,
			AlwaysWritten: entry.SerializeDefault || e.SerializeDefault,
		})
	}
	return c.finish()
}

func (p *pack) defaultOf(class string, value []byte) *Default {
	if value == nil {
		return nil
	}
	return remember(&p.defaults, string(value), func() *Default {
		d, err := newDefault(value)
		if err != nil {
			warnDamaged(class, err)
		}
		return d
	})
}

func (p *pack) enum(name string) *Enum {
	var entry struct {
		Members []struct {
			Name, JSON string
			Value      json.Number
		}
	}
	bitfield := p.bitfields.parse(name, &entry)
	if !bitfield && !p.enums.parse(name, &entry) {
		return nil
	}
	e := &Enum{Name: name, Bitfield: bitfield}
	for _, m := range entry.Members {
		value := memberValue(m.Value)
		switch {
		case bitfield && value == 0:
			value = -1
		case bitfield:
			value = int64(bits.TrailingZeros64(uint64(value)))
		}
		e.Members = append(e.Members, Member{Name: m.Name, JSON: m.JSON, Value: value})
	}
	return e.finish()
}
