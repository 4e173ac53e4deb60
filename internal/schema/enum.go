package schema

// Enum is an enum or a bitfield.
type Enum struct {
	Name     string
	Bitfield bool
	// Members is in the order of declaration.
	Members []Member

	byName map[string]*Member
}

// Member is a value of an enum or a bit of a bitfield.
type Member struct {
	// Name is what a resource stores.
	Name string
	// JSON is what JSON prints. It differs from Name where that is no identifier or has a twin of equal value.
	JSON string
	// Value is the number of the bit in a bitfield, or -1 for a member that stands for no bits.
	Value int64
}

// Member finds a member by either spelling, and returns nil if there is none. The enum may be nil.
func (e *Enum) Member(name string) *Member {
	if e == nil {
		return nil
	}
	return e.byName[name]
}

// finish indexes the members. A stored name wins over another member's respelling.
func (e *Enum) finish() *Enum {
	e.byName = make(map[string]*Member, len(e.Members))
	for i := range e.Members {
		m := &e.Members[i]
		if m.JSON == "" {
			m.JSON = m.Name
		}
		if e.byName[m.JSON] == nil {
			e.byName[m.JSON] = m
		}
		e.byName[m.Name] = m
	}
	return e
}
