package cr2w

// stored returns the file as it was read.
func (f *File) stored() *File {
	// It has loaded once, so it loads again.
	original, _ := load(&File{content: f.content, size: f.size, body: f.body}, nil)
	return original
}

// usage marks the entries of a file's stored tables that its values use.
type usage struct {
	objects, imports, buffers []bool
	opaque                    bool // some bytes are not understood

	src     *source
	indexes map[importKey]int
	seen    map[*Value]bool
	queue   []*Value
}

func unused(before, after []bool) (indexes []int) {
	for i := range before {
		if before[i] && !after[i] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (f *File) usage(e *encoder) *usage {
	s := f.src
	u := &usage{
		imports: make([]bool, len(s.imports)), buffers: make([]bool, len(f.buffers)),
		src: s, indexes: e.importIndex, seen: map[*Value]bool{},
	}
	damage := s.shared.err
	s.shared.err = nil
	defer func() { s.shared.err = damage }()
	u.reach(f.root)
	for _, embedded := range f.Embedded {
		u.reach(embedded.Root)
		u.markPath(embedded.Path, RefEmbedded)
	}
	u.drain()
	for i := range s.objects {
		u.objects = append(u.objects, u.seen[&s.objects[i]])
	}
	// Damage in what no edit touched must not stop the save, but hides what is used.
	if s.shared.err != nil {
		u.opaque = true
		for i := range u.buffers {
			u.buffers[i] = true
		}
	}
	return u
}

func (u *usage) reach(object *Value) {
	if object != nil && !u.seen[object] {
		u.seen[object] = true
		u.queue = append(u.queue, object)
	}
}

func (u *usage) drain() {
	for len(u.queue) > 0 {
		object := u.queue[0]
		u.queue = u.queue[1:]
		u.opaque = u.opaque || appendices[object.Class()] == opaque
		u.visit(object, 0)
	}
}

func (u *usage) markPath(path string, flags uint32) {
	if index, ok := u.indexes[keyOf(path, flags)]; ok && index < len(u.imports) {
		u.imports[index] = true
	}
}

func (u *usage) visit(v *Value, depth int) {
	switch {
	case v.typ.IsNumeric() || v.isPathHash():
	case v.kind == KindHandle:
		u.reach(v.Target())
	case v.kind == KindRef && v.src != u.src:
		u.markPath(v.Text(""), v.Flags())
	case v.kind == KindRef && v.num > 0:
		u.imports[v.num-1] = true
	case v.kind == KindBuffer && v.src == u.src && v.num > 0:
		u.buffers[v.num-1] = true
	case depth > MaxDepth:
		u.src.fail(ErrTooDeep)
	case v.kind.HasParts():
		var (
			c       Cursor
			scratch Value
		)
		c.Reset(v)
		for part := c.Next(&scratch); part != nil; part = c.Next(&scratch) {
			u.visit(part, depth+1)
		}
		u.opaque = u.opaque || len(c.tail()) > 0
	}
}
