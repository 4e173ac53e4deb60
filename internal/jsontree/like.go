package jsontree

import "sort"

// ParseLike is Parse, but faster for a text that is an edit of another document's:
// values that are spelled the same in the same place are not read again.
func ParseLike(text string, other Node) (Node, error) {
	if other.tree == nil {
		return Parse(text)
	}
	count := len(other.tree.entries)
	p := parser{tree: tree{model: other.tree}}
	return p.document(text, count+count/16, twins{0, 1})
}

// span is a stretch of a text that is its model's, moved by shift.
type span struct{ start, end, shift int }

// shortestSpan is the length below which comparing again costs less than remembering.
const shortestSpan = 256

// SameSource reports whether two values are spelled the same. It is quick if n was parsed like the other's document.
func (n Node) SameSource(other Node) bool {
	e, o, spans := n.entry(), other.entry(), n.tree.spans
	if e.end-e.start != o.end-o.start {
		return false
	}
	if n.tree.model == other.tree {
		i := sort.Search(len(spans), func(i int) bool { return spans[i].end >= int(e.end) })
		if i < len(spans) && spans[i].start <= int(e.start) && spans[i].shift == int(e.start)-int(o.start) {
			return true
		}
	}
	return n.Source() == other.Source()
}

// twins is a run of siblings among the model's entries, which may be empty.
type twins struct{ next, end uint32 }

// valueLike is value, for one that may be spelled as the model's next twin is.
func (p *parser) valueLike(at, depth int, t *twins) (end int, err error) {
	model, index := p.model, t.next
	twin := model.entries[index]
	t.next = twin.after
	if twin.kind < String {
		return p.value(at, depth)
	}
	shift := at - int(twin.start)
	if at >= p.same.end { // comparing only goes forward, which keeps its time linear
		p.same = span{at, at + commonPrefix(p.text[at:], model.text[twin.start:]), shift}
		if p.same.end-at >= shortestSpan {
			p.spans = append(p.spans, p.same)
		}
	}
	end = int(twin.end) + shift
	switch {
	case p.byteAt(at) != model.text[twin.start] || len(p.entries)+int(twin.after-index) > maxValues:
	case shift == p.same.shift && end <= p.same.end:
		p.copyTwin(index)
		return end, nil
	case twin.kind != String:
		return p.container(at, twin.kind, depth, twins{index + 1, twin.after})
	}
	return p.value(at, depth)
}

// copyTwin puts a value of the model in place of the last entry, whose key and parent it gets.
func (p *parser) copyTwin(index uint32) {
	entries, e, first := p.model.entries, *p.last(), len(p.entries)-1
	p.entries = append(p.entries[:first], entries[index:entries[index].after]...)
	copied, shift, moved := p.entries[first:], uint32(p.same.shift), uint32(first)-index
	for i := range copied {
		c := &copied[i]
		c.start, c.end, c.after, c.parent = c.start+shift, c.end+shift, c.after+moved, c.parent+moved
		if c.keySize > 0 {
			c.keyStart += shift
		}
	}
	top := &copied[0]
	top.parent, top.keyStart, top.keySize = e.parent, e.keyStart, e.keySize
	top.flags = top.flags&^ofKey | e.flags
}

func commonPrefix(a, b string) (n int) {
	limit := min(len(a), len(b))
	for _, step := range [...]int{1024, 32} {
		for n+step <= limit && a[n:n+step] == b[n:n+step] {
			n += step
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
