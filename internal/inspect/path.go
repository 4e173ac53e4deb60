package inspect

import (
	"fmt"
	"regexp"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsonexport"
)

// path leads from the top of a JSON document to a value.
type path []step

// step is a key or, with none, an index.
type step struct {
	key   string
	index int
}

func rootPath() path { return append(make(path, 0, 256), step{key: "Data"}) }

// key and at may reuse p's memory, so a path is good only until its parent goes on.
func (p path) key(name string) path { return append(p, step{key: name}) }
func (p path) at(index int) path    { return append(p, step{index: index}) }

var plainKey = regexp.MustCompile(`^[\w$]+$`)

// String gives, for example, Data.RootChunk.appearances[0].Data.name.
func (p path) String() string {
	var text strings.Builder
	for i, s := range p {
		switch {
		case i == maxPathSteps/2 && len(p) > maxPathSteps:
			text.WriteString(".…")
		case i > maxPathSteps/2 && i < len(p)-maxPathSteps/2:
		case s.key == "":
			fmt.Fprintf(&text, "[%d]", s.index)
		case plainKey.MatchString(s.key):
			text.WriteString("." + s.key)
		default:
			fmt.Fprintf(&text, "[%q]", s.key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func (p path) member(m jsonexport.Member) path {
	if p = p.key(m.Name); m.Wrapped {
		return p.key("$value")
	}
	return p
}

// elements returns the path of the brackets of an array.
func (p path) elements(array *cr2w.Value) path {
	if array.Type().Bound > 0 {
		return p.key("Elements")
	}
	return p
}
