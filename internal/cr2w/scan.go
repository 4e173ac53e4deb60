package cr2w

// Scan calls visit with every stored value that is not merely numeric, in no
// useful order, until it returns false. It goes through packages, nested files
// and parsed buffers, and includes unreachable objects. A value is valid only
// during the call. Scan returns File.Err.
func (f *File) Scan(visit func(v *Value) bool) error {
	s := scanner{visit: visit}
	s.source(f.src)
	return f.Err()
}

type scanner struct {
	sieve *Sieve // nil to see all
	visit func(v *Value) bool
	// table, if set, is called with each file and package.
	table func(s *source)
	// keep makes changes to the visited values last.
	keep    bool
	scratch []*Value // by depth
	depth   int
	stopped bool
}

func (s *scanner) source(src *source) {
	if src == nil || s.stopped {
		return
	}
	if s.table != nil {
		s.table(src)
	}
	wanted := func(*Value) bool { return true }
	if s.sieve != nil && !s.sieve.passes(src) {
		wanted = src.hiders()
	}
	for i := range src.objects {
		if object := &src.objects[i]; wanted(object) {
			s.value(object)
		}
	}
}

func (s *scanner) value(v *Value) {
	if s.stopped || v.typ.IsNumeric() || s.sieve != nil && s.sieve.RulesOut(v) {
		return
	}
	switch s.stopped = !s.visit(v); {
	case v.kind.HasParts():
		s.parts(v)
	case v.kind == KindFile:
		s.source(v.rare().file.src)
	case v.kind != KindBuffer || s.stopped || !v.Format().hasText() || v.Data() == nil:
	case v.Format() == FormatPackage:
		s.source(v.Data().src)
	default:
		s.value(v.Data())
	}
}

func (s *scanner) parts(v *Value) {
	if s.depth == MaxDepth {
		if s.stopped = true; v.src != nil {
			v.src.fail(ErrTooDeep)
		}
		return
	}
	if s.depth == len(s.scratch) {
		s.scratch = append(s.scratch, new(Value))
	}
	if s.keep {
		v.expand()
	}
	scratch := s.scratch[s.depth]
	s.depth++
	var c Cursor
	c.Reset(v)
	for part := c.Next(scratch); part != nil && !s.stopped; part = c.Next(scratch) {
		s.value(part)
	}
	s.depth--
}
