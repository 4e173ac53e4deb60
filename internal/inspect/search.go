package inspect

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"xfmount/internal/cr2w"
)

// Hit is a place where a search found its text.
type Hit struct {
	// Path is the place in the resource's JSON.
	Path string
	// Text is the whole value there.
	Text string
}

// Query finds text in strings, names, paths, enum members and class names,
// whatever the letter case and the kind of slash. Where only a hash is stored,
// it finds the whole text, the hash as a decimal number, and any part of a path
// that Options.Names knows. It is safe for concurrent use.
type Query struct {
	Options
	text   string // folded
	hashes map[cr2w.Kind]uint64
	number uint64
	// nameHashes are the hashes that a name can match by.
	nameHashes []uint64
	// word is a part of text that a body must hold for it to match. It may be empty.
	word []byte
}

// folded maps ASCII to lower case, and the slash to the backslash.
var folded = func() (table [256]byte) {
	for c := range table {
		if table[c] = byte(c); 'A' <= c && c <= 'Z' {
			table[c] += 'a' - 'A'
		}
	}
	table['/'] = '\\'
	return table
}()

// NewQuery prepares a search for text.
func NewQuery(text string, o Options) *Query {
	q := &Query{Options: o, text: string(appendFolded(nil, text)), hashes: map[cr2w.Kind]uint64{}}
	for _, kind := range []cr2w.Kind{cr2w.KindName, cr2w.KindNodeRef, cr2w.KindTweakID, cr2w.KindPath, cr2w.KindRef} {
		q.hashes[kind] = cr2w.HashText(kind, text)
	}
	q.number, _ = strconv.ParseUint(text, 10, 64)
	q.nameHashes = slices.DeleteFunc([]uint64{q.hashes[cr2w.KindName], q.number}, func(hash uint64) bool { return hash == 0 })
	for _, word := range strings.FieldsFunc(q.text, func(r rune) bool { return r == '\\' || r == 0 || r >= utf8.RuneSelf }) {
		const unstored = "none" // that name is stored as no text
		if len(word) > len(q.word) && !strings.Contains(unstored, word) {
			q.word = []byte(word)
		}
	}
	return q
}

func appendFolded(b []byte, text string) []byte {
	start, all := len(b), byte(0)
	b = append(b, text...)
	for i, c := range b[start:] {
		b[start+i], all = folded[c], all|c
	}
	if all >= utf8.RuneSelf {
		b = append(b[:start], strings.Map(foldRune, string(b[start:]))...)
	}
	return b
}

// foldRune never makes ASCII of another letter, such as the Turkish İ, since the sieve looks for ASCII as it is stored.
func foldRune(r rune) rune {
	if lower := unicode.ToLower(unicode.ToUpper(r)); lower >= utf8.RuneSelf {
		return lower
	}
	return r
}

var scratchBuffers = sync.Pool{New: func() any { return new([]byte) }}

// mayBeIn is a quick look at stored bytes that rules most of them out.
func (q *Query) mayBeIn(stored []byte) bool {
	for _, hash := range []uint64{q.hashes[cr2w.KindTweakID], q.number} {
		if hash != 0 && bytes.Contains(stored, binary.LittleEndian.AppendUint64(nil, hash)) {
			return true
		}
	}
	return len(q.word) == 0 || holdsWord(stored, q.word)
}

// commonBytes lists what resources hold most of, in names and in floats, the most common last.
const commonBytes = "_kwvyfbghudpmcslnoirtae?@ "

// holdsWord reports whether body has a folded ASCII word in any letter case, in UTF-8 or UTF-16.
// It looks only where the word's rarest byte is, which the processor finds many bytes at a time.
func holdsWord(body, word []byte) bool {
	rarest := slices.MinFunc(word, func(a, b byte) int {
		return strings.IndexByte(commonBytes, a) - strings.IndexByte(commonBytes, b)
	})
	offset := bytes.IndexByte(word, rarest)
	for _, c := range slices.Compact([]byte{rarest, byte(unicode.ToUpper(rune(rarest)))}) {
		for at := 0; ; at++ {
			skipped := bytes.IndexByte(body[at:], c)
			if skipped < 0 {
				break
			}
			if at += skipped; spells(body, at-offset, 1, word) || spells(body, at-2*offset, 2, word) {
				return true
			}
		}
	}
	return false
}

// spells reports whether word starts at an offset in body, with its bytes a stride apart.
func spells(body []byte, at, stride int, word []byte) bool {
	for _, c := range word {
		if at < 0 || at >= len(body) || folded[body[at]] != c {
			return false
		}
		at += stride
	}
	return true
}

// matcher holds the state of one search.
type matcher struct {
	*Query
	scratch *[]byte
}

func (m matcher) contains(text string) bool {
	if len(text) < len(m.word) {
		return false
	}
	*m.scratch = appendFolded((*m.scratch)[:0], text)
	return bytes.Contains(*m.scratch, []byte(m.text))
}

func (m matcher) matches(v *cr2w.Value) bool {
	switch kind := v.Kind(); {
	case kind == cr2w.KindStruct:
		return v.Type().Fields == nil && m.contains(v.Type().Name)
	case kind == cr2w.KindParameter:
		var (
			c       cr2w.Cursor
			scratch cr2w.Value
		)
		c.Reset(v)
		return c.Next(&scratch) != nil && m.contains(c.Name)
	case kind == cr2w.KindBitfield:
		return slices.ContainsFunc(v.Members(), m.contains)
	case v.HasText():
		return v.Type().Members == nil && m.contains(v.Text(""))
	case kind < cr2w.KindName || kind > cr2w.KindRef || v.Hash() == 0:
		return false
	}
	return m.matchesHash(v.Kind(), v.Hash())
}

func (m matcher) matchesEmbedded(f *cr2w.File) bool {
	return slices.ContainsFunc(f.Embedded, func(e cr2w.Embedded) bool { return m.contains(e.Path) })
}

func (m matcher) matchesHash(kind cr2w.Kind, hash uint64) bool {
	return hash == m.hashes[kind] || hash == m.number ||
		m.Names != nil && kind >= cr2w.KindPath && m.contains(m.describe(cr2w.PathType.Hash(hash)))
}

// Search returns the hits in a stored file in the order of its JSON. For a
// damaged file it returns an error along with the hits in the rest.
func (q *Query) Search(f *cr2w.File) ([]Hit, error) {
	m := matcher{q, scratchBuffers.Get().(*[]byte)}
	defer scratchBuffers.Put(m.scratch)
	// Finding the places takes sorting, so first see whether there are any.
	found := m.matchesEmbedded(f)
	sieve := cr2w.Sieve{Stored: q.mayBeIn, Hash: m.matchesHash, NameHashes: q.nameHashes}
	err := f.ScanFor(sieve, func(v *cr2w.Value) bool {
		found = found || m.matches(v) || v.Kind() == cr2w.KindFile && m.matchesEmbedded(v.File())
		return !found
	})
	if !found {
		return nil, err
	}
	var hits []Hit
	err = walk(f, q.Types, func(at path, v *cr2w.Value) bool {
		if len(hits) < maxResults && m.matches(v) {
			hits = append(hits, q.hit(at, v))
		}
		return !v.Type().IsNumeric() && !sieve.RulesOut(v)
	})
	return hits, err
}

func (q *Query) hit(at path, v *cr2w.Value) Hit {
	if v.Kind() == cr2w.KindParameter {
		for name := range v.Fields() {
			return Hit{at.key(name).String(), name}
		}
	}
	return Hit{at.String(), q.describe(v)}
}

// Uses returns the places at which a file refers to the resource with a hash.
// File.References tells more cheaply whether there are any.
func Uses(f *cr2w.File, hash uint64, o Options) ([]Hit, error) {
	var hits []Hit
	err := walk(f, o.Types, func(at path, v *cr2w.Value) bool {
		if (v.Kind() == cr2w.KindRef || v.Kind() == cr2w.KindPath) && v.Hash() == hash && len(hits) < maxResults {
			hits = append(hits, Hit{at.String(), o.describe(v)})
		}
		return !v.Type().IsNumeric()
	})
	return hits, err
}
