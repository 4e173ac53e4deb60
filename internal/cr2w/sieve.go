package cr2w

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Sieve tells which parts of a stored file a scan can leave out.
type Sieve struct {
	// Stored reports whether the bytes of a file's body or of a package may hold what is sought.
	Stored func(data []byte) bool
	// Hash reports whether a value of which only the hash is stored is sought.
	Hash func(kind Kind, hash uint64) bool
	// NameHashes are all the hashes of names for which Hash is true.
	NameHashes []uint64
}

// ScanFor is Scan without most of the values that the sieve rules out.
func (f *File) ScanFor(sieve Sieve, visit func(v *Value) bool) error {
	s := scanner{visit: visit, sieve: &sieve}
	s.source(f.src)
	return f.Err()
}

func (s *Sieve) passes(src *source) bool {
	if src.pkg == nil {
		return s.Stored(src.file.body)
	}
	return s.Stored(src.pkg.stored) || src.pkg.hashedRefs && slices.ContainsFunc(src.imports, func(i Import) bool { return s.Hash(KindRef, i.hash) })
}

// RulesOut reports whether v is stored numbers and hashes, of which none is sought.
// A sector has millions, and this is far quicker than to visit them.
func (s *Sieve) RulesOut(v *Value) bool {
	return v.kind == KindRecord && s.rulesOutRecord(v) || v.kind == KindBuffer && v.Format() == FormatCollision && s.rulesOutCollision(v)
}

// rulesOutCollision counts on its only hashes being those of names.
func (s *Sieve) rulesOutCollision(v *Value) bool {
	if len(s.NameHashes) == 0 {
		return true
	}
	data, err := v.Bytes()
	return err == nil && !slices.ContainsFunc(s.NameHashes, func(hash uint64) bool { return bytes.Contains(data, le.AppendUint64(nil, hash)) })
}

func (s *Sieve) rulesOutRecord(v *Value) bool {
	t := v.typ
	if !t.plain || t.stored == 0 || len(v.raw) != t.stored || v.is(isExpanded|isDirty) {
		return false
	}
	rest := v.raw
	for i := range t.parts {
		p := &t.parts[i]
		if p.typ.hashes && (p.typ.form != formHash || !p.advances() || le.Uint64(rest) != 0 && s.Hash(p.typ.Kind, le.Uint64(rest))) {
			return false
		}
		if p.advances() {
			rest = rest[p.typ.stored:]
		}
	}
	return true
}

// hidingClasses have text that their stored bytes do not show: in buffers, or as hashes.
var hidingClasses = sync.OnceValue(func() map[string]bool {
	classes := map[string]bool{}
	for class, byProperty := range formats {
		classes[class] = slices.ContainsFunc(slices.Collect(maps.Values(byProperty)), Format.hasText)
	}
	for class, a := range appendices {
		classes[class] = classes[class] || a.layout.hashes
	}
	return classes
})

// hiders returns a test for the objects that may be or hold a value whose class hides text.
// A property names its type by a number, so an object that lacks those two bytes has none.
func (s *source) hiders() func(object *Value) bool {
	var numbers [][]byte
	hiding := hidingClasses()
	for i, name := range s.names {
		class := name.text
		if strings.HasPrefix(class, "array:") || strings.HasPrefix(class, "static:") || strings.HasPrefix(class, "[") {
			class = class[strings.LastIndexAny(class, ":],")+1:] // the elements have no name of their own
		}
		if hiding[class] {
			numbers = append(numbers, le.AppendUint16(nil, uint16(i)))
		}
	}
	return func(object *Value) bool {
		return len(numbers) > 0 && (hiding[object.Class()] || slices.ContainsFunc(numbers, func(n []byte) bool { return bytes.Contains(object.raw, n) }))
	}
}
