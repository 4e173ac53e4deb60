package cr2w

// Touch marks everything in a file as edited, so that saving encodes all of it anew.
func Touch(f *File) {
	seen := map[*Value]bool{}
	touch(f.Root(), seen, 0)
	for _, e := range f.Embedded {
		touch(e.Root, seen, 0)
	}
}

func touch(v *Value, seen map[*Value]bool, depth int) {
	if v == nil || seen[v] || depth > MaxDepth {
		return
	}
	seen[v] = true
	touch(v.Target(), seen, depth+1)
	touch(v.Data(), seen, depth+1)
	if f := v.File(); f != nil {
		Touch(f)
	}
	for _, p := range v.expand() {
		touch(p.value, seen, depth+1)
	}
	// An edited array gets its true count, and a position loses its low bits.
	if v.kind != KindArray && v.typ.form != formFixed {
		v.flag |= isDirty
	}
}

// WithObject returns a file whose only object has the given bytes. Name 1 is its class.
func WithObject(object string, names ...string) []byte {
	e := newEncoder(options{}, nil)
	for _, name := range append([]string{none}, names...) {
		e.name(name)
	}
	e.objects = append(e.objects, outObject{class: 1, data: []byte(object)})
	data, err := e.assemble(New(nil))
	if err != nil {
		panic(err)
	}
	return data
}

// Parents returns the parent of each stored object.
func (f *File) Parents() (parents []uint32) {
	for i := range f.count(exportTable) {
		parents = append(parents, le.Uint32(f.record(exportTable, i)[4:]))
	}
	return parents
}

// BufferCount returns the length of the buffer table.
func (f *File) BufferCount() int { return len(f.buffers) }
