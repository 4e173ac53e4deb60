package jsonexport

import (
	"slices"

	"xfmount/internal/schema"
)

// Most of an entity's JSON is properties at their default. So all those of a class
// are printed once for each depth, and objects copy the runs that they omit.

type defaultText struct {
	text []byte
	// starts holds where each property begins, by its rank, and then the end.
	// It is nil if a default holds a buffer, whose id differs each time.
	starts []int32
}

func (l *Lister) defaultsAt(p *plan, depth int) *defaultText {
	for depth >= len(p.defaults) {
		p.defaults = append(p.defaults, nil)
	}
	if p.defaults[depth] == nil {
		p.defaults[depth] = printDefaults(p.class, depth)
		l.planned += cap(p.defaults[depth].text)
	}
	return p.defaults[depth]
}

func printDefaults(class *schema.Class, depth int) *defaultText {
	if slices.ContainsFunc(class.Sorted, func(p *schema.Property) bool { return p.Default != nil && p.Default.Buffers > 0 }) {
		return new(defaultText)
	}
	p, starts := printer{depth: depth}, make([]int32, 1, len(class.Sorted)+1)
	for _, property := range class.Sorted {
		p.printDefault(property, 0)
		starts = append(starts, int32(len(p.out)))
	}
	return &defaultText{p.out, starts}
}

// printDefault returns how many buffers it has numbered.
func (p *printer) printDefault(property *schema.Property, firstBuffer int) (buffers int) {
	if property.Default == nil {
		return 0
	}
	p.key(property.Name)
	p.out = property.Default.Append(p.out, p.depth, firstBuffer)
	return property.Default.Buffers
}

// omitted writes the defaults of a run of ranks, after some other member.
func (e *exporter) omitted(p *plan, from, until int) {
	if e.depth <= deepestDefaultText {
		if t := e.defaultsAt(p, e.depth); t.starts != nil {
			e.out = append(e.out, t.text[t.starts[from]:t.starts[until]]...)
			return
		}
	}
	for _, property := range p.class.Sorted[from:until] {
		e.bufferCount += e.printDefault(property, e.bufferCount)
	}
}
