// Package jsontree parses JSON into a flat, read-only tree whose nodes know
// their place in the text, so that a complaint can name the path and the line.
//
// Numbers keep their spelling, and members their order. The package also quotes
// strings for those who write JSON.
package jsontree

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is the kind of a JSON value.
type Kind uint8

// The kinds. Missing is that of the zero Node.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "true or false", "a number", "a string", "an array", "an object"}[k]
}

type tree struct {
	text    string
	entries []entry // in the order of the text, so children follow their parent

	// model is the tree that this one was parsed like, and spans tells in order where the texts are the same.
	model *tree
	spans []span
}

type entry struct {
	start, end uint32 // of the value in the text
	after      uint32 // the first entry that is not part of this value
	parent     uint32
	keyStart   uint32
	keySize    uint16
	kind       Kind
	flags      uint8
}

const (
	// inKey and inValue tell where there are escapes.
	inKey = 1 << iota
	inValue
	// nests marks an array or object that holds another.
	nests
)

// initialOf fills the other flags from a key's first byte, so that Find seldom has to look at the text.
func initialOf(first byte) uint8 { return first << initialShift }

const (
	initialShift = 3
	ofKey        = inKey | 0xFF>>initialShift<<initialShift
)

// Node is a JSON value. The zero Node stands for a missing one. Nodes are comparable.
type Node struct {
	tree *tree
	at   uint32
}

func (n Node) entry() *entry { return &n.tree.entries[n.at] }

// Kind returns what the value is.
func (n Node) Kind() Kind {
	if n.tree == nil {
		return Missing
	}
	return n.entry().kind
}

// Exists reports whether the node is part of a document.
func (n Node) Exists() bool { return n.tree != nil }

// Key returns the name of a member of an object.
func (n Node) Key() string {
	e := n.entry()
	if e.flags&inKey != 0 {
		return n.escapedKey()
	}
	return n.tree.text[e.keyStart+1 : e.keyStart+uint32(e.keySize)-1]
}

func (n Node) escapedKey() string {
	e := n.entry()
	return unescape(n.tree.text[e.keyStart:][:e.keySize])
}

// Text returns the content of a string, the spelling of another scalar, and "" for the rest.
func (n Node) Text() string {
	kind := n.Kind()
	if kind == Missing || kind >= Array {
		return ""
	}
	e := n.entry()
	text := n.tree.text[e.start:e.end]
	switch {
	case kind != String:
		return text
	case e.flags&inValue != 0:
		return unescape(text)
	}
	return text[1 : len(text)-1]
}

func unescape(quoted string) string {
	// Escapes were checked in parsing. Half a surrogate pair becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return string(text)
}

// Len counts the elements or members.
func (n Node) Len() (count int) {
	if n.IsFlat() {
		return n.Count() - 1
	}
	for range n.Children() {
		count++
	}
	return count
}

// IsFlat reports whether the value is an array or object that holds no other.
func (n Node) IsFlat() bool { return n.Kind() >= Array && n.entry().flags&nests == 0 }

// Within returns the value at an index among all that this one holds, at any depth, in the order of the text.
func (n Node) Within(index int) Node { return Node{n.tree, n.at + 1 + uint32(index)} }

// Children yields the elements or members.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.tree == nil {
			return
		}
		entries := n.tree.entries
		for at, end := n.at+1, entries[n.at].after; at < end && yield(Node{n.tree, at}); {
			at = entries[at].after
		}
	}
}

// Find yields, in the order of the text, every member at any depth that has one of the keys, and its object.
func (n Node) Find(keys ...string) iter.Seq2[Node, Node] {
	return func(yield func(member, object Node) bool) {
		var sizes, initials uint64 // the sizes are those with quotes
		for _, key := range keys {
			sizes |= 1 << ((len(key) + 2) % 64)
			initials |= 1 << (initialOf(key[0]) >> initialShift)
		}
		entries := n.tree.entries[:n.entry().after]
		for next := n.at + 1; int(next) < len(entries); {
			e, member := &entries[next], Node{n.tree, next}
			if next++; e.kind == Array && e.flags&nests == 0 {
				next = e.after
			}
			mayMatch := sizes>>(e.keySize%64)&(initials>>(e.flags>>initialShift))&1 != 0 || e.flags&inKey != 0
			if mayMatch && e.keySize > 0 && slices.Contains(keys, member.Key()) && !yield(member, Node{n.tree, e.parent}) {
				return
			}
		}
	}
}

// Index numbers the values of a document from 0, for tables with an entry per value.
func (n Node) Index() int { return int(n.at) }

// Count returns the number of values in this one, itself included.
func (n Node) Count() int { return int(n.entry().after - n.at) }

// Source returns the value as the text spells it.
func (n Node) Source() string {
	e := n.entry()
	return n.tree.text[e.start:e.end]
}

// Spells is a quick test that the value is the JSON compact, laid out on lines or
// on one. It is false for some other layouts of that JSON.
func (n Node) Spells(compact string) bool {
	text := n.Source()
	if len(text) <= len(compact) {
		return text == compact
	}
	at := 0
	for i := 0; i < len(compact); i, at = i+1, at+1 {
		for i+8 < len(compact) && at+8 < len(text) {
			same := bits.TrailingZeros64(eightBytes(text[at:])^eightBytes(compact[i:])) / 8
			if i, at = i+same, at+same; same < 8 {
				break
			}
		}
		// Strings hold no line breaks, and a space in one does not follow the end of a key.
		if at < len(text) && text[at] != compact[i] && at >= 1 && (text[at] == '\n' || text[at] == '\r' || endsKey(text[:at])) {
			at = skipSpace(text, at)
		}
		if at >= len(text) || text[at] != compact[i] {
			return false
		}
	}
	return at == len(text)
}

// endsKey reports whether text ends in a colon after a quote that closes a string.
func endsKey(text string) bool {
	before, ok := strings.CutSuffix(text, `":`)
	return ok && before != "" && !strings.ContainsRune("\\{[,: \t\r\n", rune(before[len(before)-1]))
}

// Get returns the first member with the given key, or the zero Node.
func (n Node) Get(key string) Node {
	if n.Kind() == Object {
		for member := range n.Children() {
			if member.Key() == key {
				return member
			}
		}
	}
	return Node{}
}

// Line returns the number of the line on which the value starts.
func (n Node) Line() int { return lineAt(n.tree.text, int(n.entry().start)) }

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// Path returns the way from the root, such as Data.RootChunk.layers[2].
// The middle of a very long one is left out.
func (n Node) Path() string {
	var steps []string
	for n.at != 0 {
		parent := Node{n.tree, n.entry().parent}
		if parent.Kind() == Object {
			steps = append(steps, fmt.Sprintf(".%.100s", n.Key()))
		} else {
			steps = append(steps, "["+strconv.Itoa(slices.Index(slices.Collect(parent.Children()), n))+"]")
		}
		n = parent
	}
	slices.Reverse(steps)
	const shown = 16
	if len(steps) > 2*shown {
		steps = append(append(steps[:shown], ".…"), steps[len(steps)-shown:]...)
	}
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}
