package jsontree

// ParseLike is Parse, but faster for a text that is an edit of another document's:
// values that are spelled the same in the same place are not read again.
func ParseLike(text string, other Node) (Node, error) {
	if other.tree == nil {
		return Parse(text)
	}
	count := len(other.tree.entries)
	p := parser{model: model{tree: other.tree}}
	return p.document(text, count+count/16, twins{0, 1})
}

// model is the document that a text resembles.
type model struct {
	tree *tree
	// From where they were last compared up to sameUntil, the text is the model's, moved by shift.
	// Comparing only goes forward, which keeps its time linear.
	shift, sameUntil int
}

// twins is a run of siblings among the model's entries, which may be empty.
type twins struct{ next, end uint32 }

// valueLike is value, for one that may be spelled as the model's next twin is.
func (p *parser) valueLike(at int, e entry, depth int, t *twins) (end int, err error) {
	m, index := &p.model, t.next
	twin := m.tree.entries[index]
	t.next = twin.after
	if twin.kind < String {
		return p.value(at, e, depth)
	}
	shift := at - int(twin.start)
	if at >= m.sameUntil {
		m.shift, m.sameUntil = shift, at+commonPrefix(p.text[at:], m.tree.text[twin.start:])
	}
	end = int(twin.end) + shift
	switch {
	case p.byteAt(at) != m.tree.text[twin.start] || len(p.entries)+int(twin.after-index) > maxValues:
	case shift == m.shift && end <= m.sameUntil:
		p.copyTwin(index, e)
		return end, nil
	case twin.kind != String:
		e.start, e.kind = uint32(at), twin.kind
		return p.container(e, m.tree.text[twin.end-1], depth, twins{index + 1, twin.after})
	}
	return p.value(at, e, depth)
}

// copyTwin adds a value of the model, with the key and parent that e holds.
func (p *parser) copyTwin(index uint32, e entry) {
	entries, first := p.model.tree.entries, len(p.entries)
	p.entries = append(p.entries, entries[index:entries[index].after]...)
	copied, shift, moved := p.entries[first:], uint32(p.model.shift), uint32(first)-index
	for i := range copied {
		c := &copied[i]
		c.start, c.end, c.after, c.parent = c.start+shift, c.end+shift, c.after+moved, c.parent+moved
		if c.keySize > 0 {
			c.keyStart += shift
		}
	}
	top := &copied[0]
	top.parent, top.keyStart, top.keySize = e.parent, e.keyStart, e.keySize
	top.flags = top.flags&^inKey | e.flags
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
