package cr2w

import (
	"slices"

	"xfmount/internal/fault"
)

// Cursor steps through the fields or elements of a value without keeping them,
// for walks that must be fast and small. It sees edits, but changes to the values
// that it yields may be lost.
type Cursor struct {
	// Name is the name of the field that Next returned last.
	Name string

	of       Value
	at       int // the offset in of.raw
	index    int
	held     [2]int
	depth    int
	appendix *appendix
	mode     mode
	open     bool // of.raw may go on past the value's end
	failed   bool
}

type mode uint8

const (
	modeDone     mode = iota
	modeExpanded      // parts that are kept already
	modeListed        // a file's property list
	modePacked        // a package's field table
	modeElements
	modeLayout
	modeWrapped // the one field of a variant or parameter
)

// Reset points c before the first part of v. It does not follow a handle.
func (c *Cursor) Reset(v *Value) {
	if !v.Kind().HasParts() {
		*c = Cursor{}
		return
	}
	c.start(v, 0)
	if c.mode == modeElements && v.src.pkg != nil && v.typ.Elem.Kind == KindNamed {
		v.src.settleBitfields(v)
	}
}

// start is Reset at depth 0. Deeper down it serves to find where v ends.
func (c *Cursor) start(v *Value, depth int) {
	// Field by field is much faster than a literal while the collector runs.
	c.of, c.Name, c.appendix = *v, "", nil
	c.at, c.index, c.held, c.depth, c.open, c.failed = 0, 0, [2]int{}, depth, depth > 0, false
	switch {
	case v.is(isExpanded):
		c.mode = modeExpanded
	case v.kind == KindArray:
		c.mode = modeElements
		_, c.at = readCount(v.typ, v.raw, 0)
	case v.typ.parts != nil:
		c.mode = modeLayout
	case v.kind != KindStruct:
		c.mode = modeWrapped
	case v.src.pkg != nil:
		c.mode = modePacked
	default:
		c.mode, c.at = modeListed, 1
		if v.is(isObject) {
			c.appendix = appendices[v.typ.Name]
		}
		if c.appendix != nil && c.appendix.whole {
			c.mode, c.at = modeLayout, 0
		}
	}
}

// Next returns the next part, or nil at the end. It may use scratch to hold it.
func (c *Cursor) Next(scratch *Value) *Value {
	if c.mode == modeExpanded {
		if c.index == len(c.of.more.parts) {
			return nil
		}
		e := &c.of.more.parts[c.index]
		c.index++
		c.Name = e.name
		return e.value
	}
	if !c.step(scratch) {
		if c.failed {
			c.report(scratch)
		}
		return nil
	}
	if scratch.holdsBuffers() {
		c.bind(scratch)
	}
	return scratch
}

func (c *Cursor) bind(v *Value) {
	if c.mode == modeElements {
		v.inherit(&c.of)
	} else if formatOf(c.of.typ.Name, c.Name) != "" {
		owner := c.of
		v.bind(&owner, c.Name)
	}
}

func (c *Cursor) report(last *Value) {
	place := c.of.typ.Name
	if c.Name != "" {
		place += "." + c.Name
	}
	if last.typ != nil && last.typ.Kind == KindNone {
		c.of.src.fail(fault.Unsupportedf("%s has the type %q, whose encoding is unknown", place, last.typ.Name))
	}
	c.of.src.fail(fault.Malformedf("the resource is damaged at %s", place))
}

// step reads the next stored part into v.
func (c *Cursor) step(v *Value) bool {
	switch c.mode {
	case modeListed:
		return c.stepListed(v)
	case modeElements:
		return c.stepElement(v)
	case modeLayout:
		return c.stepLayout(v)
	case modePacked:
		return c.stepPacked(v)
	case modeWrapped:
		return c.stepWrapped(v)
	}
	return false
}

// skip returns the size of the whole value.
func (c *Cursor) skip() int {
	var v Value
	for c.step(&v) {
	}
	if c.failed {
		return invalid
	}
	return c.at
}

func (c *Cursor) fail() bool {
	c.mode, c.failed = modeDone, true
	return false
}

// finish ends a value. Only an object may have bytes to spare.
func (c *Cursor) finish() bool {
	if c.at != len(c.of.raw) && !c.open && !c.of.is(isObject) {
		return c.fail()
	}
	c.mode = modeDone
	return false
}

// tail returns what is left of an object after its last field.
func (c *Cursor) tail() []byte {
	if c.of.is(isExpanded) {
		return c.of.rare().tail
	}
	if c.failed || !c.of.is(isObject) {
		return nil
	}
	return c.of.raw[c.at:]
}

func (c *Cursor) stepListed(v *Value) bool {
	s, data := c.of.src, c.of.raw
	if c.at+2 > len(data) {
		return c.fail()
	}
	data = data[c.at:]
	name := int(le.Uint16(data))
	if name == 0 {
		if c.at += 2; c.appendix == nil {
			return c.finish()
		}
		c.mode = modeLayout
		return c.stepLayout(v)
	}
	if len(data) < 8 || name >= len(s.names) {
		return c.fail()
	}
	c.Name = s.names[name].text
	t, end := s.typeAt(le.Uint16(data[2:])), 4+int64(le.Uint32(data[4:]))
	if t == nil || end < 8 || end > int64(len(data)) || !s.read(v, t, data[8:end], extent{exact: true}) {
		return c.fail()
	}
	c.at += int(end)
	if c.appendix != nil && c.Name == c.appendix.watch {
		c.held[0] = c.appendix.watched(v)
	}
	return true
}

// watched returns what the watched property puts into slot 1.
func (a *appendix) watched(v *Value) int {
	switch {
	case v.Kind() == KindArray:
		return v.count()
	case slices.Contains(a.watchFor, v.Text("")):
		return 1
	}
	return 0
}

// count is Len without keeping the parts.
func (v *Value) count() int {
	if v.Kind().HasParts() && v.is(isExpanded) {
		return len(v.more.parts)
	}
	var (
		c       Cursor
		scratch Value
	)
	n := 0
	for c.Reset(v); c.Next(&scratch) != nil; {
		n++
	}
	return n
}

func (c *Cursor) stepElement(v *Value) bool {
	t, data := c.of.typ, c.of.raw[c.at:]
	if uint64(c.index) >= c.of.num {
		// Hex-edited arrays hold more than their count says.
		goesOn := t.form == formToEnd || t.form == formUsual && !c.open
		if !goesOn || len(data) == 0 {
			return c.finish()
		}
	}
	x := extent{depth: c.depth}
	if c.of.is(hasEnums) {
		data, x.exact = data[:2], true
	}
	if !c.of.src.read(v, t.Elem, data, x) || len(v.raw) == 0 {
		return c.fail()
	}
	c.at += len(v.raw)
	c.index++
	return true
}

func (c *Cursor) stepLayout(v *Value) bool {
	parts := c.of.typ.parts
	if c.appendix != nil {
		parts = c.appendix.layout.parts
	}
	for c.index < len(parts) {
		p, data := &parts[c.index], c.of.raw[c.at:]
		c.index++
		if p.optional && len(data) == 0 || p.when != nil && !p.when(c.held[0]) {
			continue
		}
		c.Name = p.name
		if p.role == roleZero {
			*v = Value{typ: p.typ, kind: p.typ.Kind, src: c.of.src}
			return true
		}
		x := extent{depth: c.depth}
		if p.typ.form == formHeld {
			x.held = c.held[p.typ.count-1]
		}
		if !c.of.src.read(v, p.typ, data, x) {
			return c.fail()
		}
		if p.advances() {
			c.at += len(v.raw)
		}
		if p.width > 0 {
			v.num = v.num >> p.shift & (1<<p.width - 1)
		}
		if p.hold > 0 {
			c.held[p.hold-1] = int(v.num)
		}
		if p.role == roleField {
			return true
		}
	}
	return c.finish()
}

// variantField is the name of a variant's content.
const variantField = "Value"

func (c *Cursor) stepWrapped(v *Value) bool {
	s, data := c.of.src, c.of.raw
	if c.at > 0 {
		return c.finish()
	}
	var t *Type
	x := extent{depth: c.depth}
	if c.of.kind == KindVariant {
		if len(data) < 6 || le.Uint32(data[2:]) < 4 || int64(le.Uint32(data[2:])) > int64(len(data)-2) {
			return c.fail()
		}
		c.Name, c.at, t, x.exact = variantField, 6, s.typeAt(le.Uint16(data)), true
		if data = data[:2+le.Uint32(data[2:])]; len(data) == 6 {
			return c.finish()
		}
	} else {
		// The size before a parameter's name is wrong in real files.
		if len(data) < 8 || int(le.Uint16(data[4:])) >= len(s.names) {
			return c.fail()
		}
		c.Name, c.at, t = s.names[le.Uint16(data[4:])].text, 8, s.typeAt(le.Uint16(data[6:]))
	}
	if t == nil || !s.read(v, t, data[c.at:], x) {
		return c.fail()
	}
	c.at += len(v.raw)
	return true
}
