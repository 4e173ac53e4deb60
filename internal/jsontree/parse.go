package jsontree

import (
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"xfmount/internal/fault"
)

// Parse reads one JSON value in UTF-8. It refuses an object that has a key twice.
func Parse(text string) (Node, error) {
	// Most values follow a comma. The others come first in their object or array.
	return new(parser).document(text, strings.Count(text, ",")*3/2+16, twins{})
}

func (p *parser) document(text string, expected int, t twins) (Node, error) {
	if len(text) > MaxSize {
		return Node{}, fault.OverLimitf("the JSON is over %d MiB long", MaxSize>>20)
	}
	p.text, p.entries = text, newEntries(min(expected, len(text), maxValues))
	p.entries = append(p.entries, entry{})
	at, err := skipSpace(text, 0), error(nil)
	if t.next < t.end {
		at, err = p.valueLike(at, 0, &t)
	} else {
		at, err = p.value(at, 0)
	}
	if err != nil {
		return Node{}, err
	}
	if at = skipSpace(text, at); at < len(text) {
		return Node{}, p.unexpected(at, "the end of the file")
	}
	return Node{tree: &p.tree}, nil
}

// spareEntries holds the memory of released trees, which is about as large as their text.
var spareEntries sync.Pool

// worthReusing keeps small trees out of the pool, where they would stand in the way of large ones.
const worthReusing = 1 << 10

func newEntries(capacity int) []entry {
	if capacity >= worthReusing {
		if spare, ok := spareEntries.Get().(*[]entry); ok && cap(*spare) >= capacity {
			return *spare
		}
	}
	return make([]entry, 0, capacity)
}

// Release lets other documents use the memory of n's. Its nodes must not be used
// afterwards, but the strings that they gave stay valid.
func (n Node) Release() {
	if spare := n.tree.entries[:0]; cap(spare) >= worthReusing {
		spareEntries.Put(&spare)
	}
	n.tree.entries = nil
}

type parser struct {
	tree
	same span     // where the text was last compared with the model's
	keys []uint64 // digests of the keys of the objects that are open
}

// Text is scanned eight bytes at a time. everyByte times a byte repeats that.
const everyByte = 0x0101010101010101

func eightBytes(text string) uint64 {
	_ = text[7]
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

func skipSpace(text string, at int) int {
	if at < len(text) && text[at] > ' ' {
		return at
	}
	return skipIndentation(text, at)
}

func skipIndentation(text string, at int) int {
	for at < len(text) && (text[at] == '\n' || text[at] == ' ' || text[at] == '\r' || text[at] == '\t') {
		for at++; at+8 <= len(text); at += 8 {
			if others := eightBytes(text[at:]) ^ everyByte*' '; others != 0 {
				at += bits.TrailingZeros64(others) / 8
				break
			}
		}
	}
	return at
}

func (p *parser) byteAt(at int) byte {
	if at < len(p.text) {
		return p.text[at]
	}
	return 0
}

// last returns the entry of the value that is being read. It is filled in place, which is much faster than passing it on.
func (p *parser) last() *entry { return &p.entries[len(p.entries)-1] }

// value reads the value that starts at the offset into the last entry, and returns its end.
func (p *parser) value(at, depth int) (end int, err error) {
	if len(p.entries) > maxValues {
		return 0, fault.OverLimitf("the JSON has over %d million values", maxValues>>20)
	}
	e := p.last()
	e.start = uint32(at)
	switch p.byteAt(at) {
	case '{':
		return p.container(at, Object, depth, twins{})
	case '[':
		return p.container(at, Array, depth, twins{})
	case '"':
		var escapes bool
		if end, escapes, err = p.string(at); escapes {
			e.flags |= inValue
		}
		e.kind = String
	case 'n':
		e.kind = Null
		end, err = p.word(at, "null")
	case 't':
		e.kind = Bool
		end, err = p.word(at, "true")
	case 'f':
		e.kind = Bool
		end, err = p.word(at, "false")
	default:
		e.kind = Number
		end, err = p.number(at)
	}
	e.end, e.after = uint32(end), uint32(len(p.entries))
	return end, err
}

func (p *parser) container(start int, kind Kind, depth int, t twins) (end int, err error) {
	if depth >= maxDepth {
		return 0, fault.OverLimitf("line %d: the JSON nests over %d levels deep", lineAt(p.text, start), maxDepth)
	}
	index, firstKey, closing, flags := len(p.entries)-1, len(p.keys), byte(']'), uint8(0)
	if kind == Object {
		closing = '}'
	}
	at := skipSpace(p.text, start+1)
	for p.byteAt(at) != closing {
		if len(p.entries) > index+1 {
			if at, err = p.comma(at, closing); err != nil {
				return 0, err
			}
		}
		p.entries = append(p.entries, entry{})
		if p.last().parent = uint32(index); kind == Object {
			if at, err = p.key(at, p.last()); err != nil {
				return 0, err
			}
		}
		if p.byteAt(at)|0x20 == '{' { // either kind of bracket
			flags = nests
		}
		if t.next < t.end {
			at, err = p.valueLike(at, depth+1, &t)
		} else {
			at, err = p.value(at, depth+1)
		}
		if err != nil {
			return 0, err
		}
		at = skipSpace(p.text, at)
	}
	e := &p.entries[index]
	e.start, e.end, e.after, e.kind, e.flags = uint32(start), uint32(at+1), uint32(len(p.entries)), kind, e.flags|flags
	keys := p.keys[firstKey:]
	if p.keys = p.keys[:firstKey]; len(keys) > 1 && mayRepeat(keys) {
		err = checkKeys(Node{&p.tree, uint32(index)})
	}
	return at + 1, err
}

// digest is equal for equal keys, and seldom for others. The key comes with its quotes.
func digest(key string) uint64 {
	if len(key) >= 8 {
		return eightBytes(key)*31 + eightBytes(key[len(key)/2-4:])*961 + eightBytes(key[len(key)-8:])
	}
	var d uint64
	for i := range len(key) {
		d = d<<8 | uint64(key[i])
	}
	return d
}

func mayRepeat(digests []uint64) bool {
	const fewKeys = 64
	if len(digests) > fewKeys {
		slices.Sort(digests)
		return len(slices.Compact(digests)) < len(digests)
	}
	var seen [8]uint64
	for i, d := range digests {
		bit := d * 0x9E3779B97F4A7C15 >> 55
		if seen[bit/64]&(1<<(bit%64)) != 0 && slices.Contains(digests[:i], d) {
			return true
		}
		seen[bit/64] |= 1 << (bit % 64)
	}
	return false
}

func checkKeys(object Node) error {
	seen := map[string]Node{}
	for member := range object.Children() {
		if first, ok := seen[member.Key()]; ok {
			return fault.Malformedf("line %d: the key %.100q is there twice, also on line %d", member.Line(), member.Key(), first.Line())
		}
		seen[member.Key()] = member
	}
	return nil
}

func (p *parser) comma(at int, closing byte) (int, error) {
	if p.byteAt(at) != ',' {
		return 0, p.unexpected(at, "a comma or "+string(rune(closing)))
	}
	next := skipSpace(p.text, at+1)
	if p.byteAt(next) == closing {
		return 0, p.errorf(at, "JSON allows no comma before %c; remove it", closing)
	}
	return next, nil
}

func (p *parser) key(at int, e *entry) (int, error) {
	if p.byteAt(at) != '"' {
		return 0, p.unexpected(at, "a key in double quotes")
	}
	end, escapes, err := p.string(at)
	if err != nil {
		return 0, err
	}
	if end-at > maxKeySize {
		return 0, fault.OverLimitf("line %d: a key is over %d bytes long", lineAt(p.text, at), maxKeySize)
	}
	e.keyStart, e.keySize = uint32(at), uint16(end-at)
	key := p.text[at:end]
	if e.flags = initialOf(key[1]); escapes {
		e.flags, key = inKey, `"`+unescape(key)+`"`
	}
	p.keys = append(p.keys, digest(key))
	if end+2 < len(p.text) && p.text[end:end+2] == ": " && p.text[end+2] > ' ' {
		return end + 2, nil
	}
	if at = skipSpace(p.text, end); p.byteAt(at) != ':' {
		return 0, p.unexpected(at, "a colon")
	}
	return skipSpace(p.text, at+1), nil
}

// special sets the top bit of the first of eight bytes that skipPlain stops at, and perhaps of later ones.
func special(x uint64) uint64 {
	// Each difference sets the top bit of the first byte that it borrows from.
	return (x | (x - everyByte*' ') | ((x ^ everyByte*'"') - everyByte) | ((x ^ everyByte*'\\') - everyByte)) & (everyByte * 0x80)
}

// skipPlain passes over ASCII that is no quote, backslash or control character.
func skipPlain(text string, at int) int {
	const long = 256 // as base64 is
	for start := at; at+8 <= len(text); at += 8 {
		if found := special(eightBytes(text[at:])); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
		if at-start == long {
			at += plainBlocks(text[at+8:])
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] < utf8.RuneSelf && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// plainBlocks returns how much of text is whole blocks of 32 bytes in which nothing is special.
func plainBlocks(text string) int {
	rest := text
	for len(rest) >= 32 && special(eightBytes(rest))|special(eightBytes(rest[8:]))|special(eightBytes(rest[16:]))|special(eightBytes(rest[24:])) == 0 {
		rest = rest[32:]
	}
	return len(text) - len(rest)
}

func (p *parser) string(start int) (end int, escapes bool, err error) {
	text := p.text
	for at := start + 1; ; {
		at = skipPlain(text, at)
		switch b := p.byteAt(at); {
		case b == '"':
			return at + 1, escapes, nil
		case b == '\\':
			size := escapeSize(text[at:])
			if size == 0 {
				return 0, false, p.errorf(at, `%.2s is no JSON escape; write a backslash as \\`, text[at:])
			}
			at, escapes = at+size, true
		case b >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[at:])
			if r == utf8.RuneError && size == 1 {
				return 0, false, p.errorf(at, "the text is not UTF-8; save the file with that encoding")
			}
			at += size
		case at == len(text) || b == '\n' || b == '\r':
			return 0, false, p.errorf(start, `a string has no closing quote on its line; write a line break as \n`)
		default:
			return 0, false, p.errorf(at, `a string holds a control character; write it as \u%04X`, b)
		}
	}
}

// escapeSize returns the length of the escape that text starts with, or 0 if it is none.
func escapeSize(text string) int {
	switch {
	case len(text) >= 2 && strings.IndexByte(`"\/bfnrt`, text[1]) >= 0:
		return 2
	case len(text) >= 6 && text[1] == 'u' && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == "":
		return 6
	}
	return 0
}

func (p *parser) word(at int, word string) (int, error) {
	if !strings.HasPrefix(p.text[at:], word) {
		return 0, p.unexpected(at, "a value")
	}
	return at + len(word), nil
}

func (p *parser) number(start int) (int, error) {
	at := start
	if p.byteAt(at) == '-' {
		at++
	}
	end := p.digits(at)
	sound := end > at && (p.text[at] != '0' || end == at+1)
	if sound && p.byteAt(end) == '.' {
		at, end = end+1, p.digits(end+1)
		sound = end > at
	}
	if sound && p.byteAt(end)|0x20 == 'e' {
		if at = end + 1; p.byteAt(at) == '+' || p.byteAt(at) == '-' {
			at++
		}
		end = p.digits(at)
		sound = end > at
	}
	if !sound {
		return 0, p.unexpected(start, "a value")
	}
	return end, nil
}

func (p *parser) digits(at int) int {
	for p.byteAt(at)-'0' <= 9 {
		at++
	}
	return at
}
