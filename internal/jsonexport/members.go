package jsonexport

import (
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/schema"
)

// Member is a key of an object in JSON, with its value.
type Member struct {
	Name  string
	Value *cr2w.Value
	// Wrapped is set if the value is shown under "$value", beside its type.
	Wrapped bool
	// View is set if the value is not stored in the object, but repeats a part of one of its buffers.
	View bool
}

// Lister puts the fields of structs and records in the order of JSON. It reuses
// its memory, so what it returns for a depth lasts until the next call for that depth.
type Lister struct {
	// Types may be nil.
	Types *schema.Set

	frames []*frame
	plans  map[string]*plan
	// planned is about how many bytes the plans take.
	planned int
}

type frame struct {
	members, shown []Member
	scratch        []cr2w.Value
}

// forget drops all that keeps a file alive.
func (l *Lister) forget() {
	const keptFrames = 16
	l.frames = slices.Delete(l.frames, min(len(l.frames), keptFrames), len(l.frames))
	for _, f := range l.frames {
		clear(f.members[:cap(f.members)])
		clear(f.shown[:cap(f.shown)])
		clear(f.scratch)
	}
}

func (l *Lister) frame(depth int) *frame {
	for depth >= len(l.frames) {
		l.frames = append(l.frames, &frame{scratch: make([]cr2w.Value, 4)})
	}
	return l.frames[depth]
}

// scratch returns room for the elements of an array at a depth, one at a time.
func (l *Lister) scratch(depth int) *cr2w.Value { return &l.frame(depth).scratch[0] }

// gather returns the fields of v in stored order.
func (l *Lister) gather(v *cr2w.Value, depth int) *frame {
	f := l.frame(depth)
	f.members = f.members[:0]
	var c cr2w.Cursor
	c.Reset(v)
	for i := 0; ; i++ {
		if i == len(f.scratch) {
			// Members gathered so far keep the old array alive.
			f.scratch = make([]cr2w.Value, 2*i+4)
		}
		part := c.Next(&f.scratch[i])
		if part == nil {
			return f
		}
		f.members = append(f.members, Member{Name: c.Name, Value: part})
	}
}

// Members returns what JSON shows of a struct or record, apart from omitted properties.
func (l *Lister) Members(v *cr2w.Value, depth int) []Member {
	if v.Kind() != cr2w.KindStruct {
		return l.recordMembers(v, depth)
	}
	f := l.gather(v, depth)
	f.members, f.shown = appendViews(f.members, v.Type().Name), f.shown[:0]
	for _, s := range l.slots(l.plan(v.Type().Name), f.members, v.Type().Fields != nil) {
		m := f.members[s.stored]
		m.Wrapped = s.wrapped
		f.shown = append(f.shown, m)
	}
	return f.shown
}

func (l *Lister) recordMembers(v *cr2w.Value, depth int) []Member {
	members := l.gather(v, depth).members
	next := 0
	for _, field := range v.Type().Fields {
		for i := next; i < len(members); i++ {
			if members[i].Name == field.Name {
				members[next], members[i] = members[i], members[next]
				next++
				break
			}
		}
	}
	return members
}
