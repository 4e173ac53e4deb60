// Package jsontree parses JSON into a flat, read-only tree whose nodes know
// their place in the text, so that a complaint can name the path and the line.
//
// Numbers keep their spelling, and members their order.
package jsontree

import (
	"fmt"
	"iter"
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
}

type entry struct {
	start, end uint32 // of the value in the text
	after      uint32 // the first entry that is not part of this value
	keyStart   uint32
	keySize    uint16
	kind       Kind
	hasEscapes uint8
}

const (
	inKey = 1 << iota
	inValue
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
	return unquote(n.tree.text[e.keyStart:e.keyStart+uint32(e.keySize)], e.hasEscapes&inKey != 0)
}

// Text returns the content of a string, the spelling of another scalar, and "" for the rest.
func (n Node) Text() string {
	kind := n.Kind()
	if kind == Missing || kind >= Array {
		return ""
	}
	e := n.entry()
	text := n.tree.text[e.start:e.end]
	if kind == String {
		return unquote(text, e.hasEscapes&inValue != 0)
	}
	return text
}

func unquote(quoted string, hasEscapes bool) string {
	if !hasEscapes {
		return quoted[1 : len(quoted)-1]
	}
	// Escapes were checked in parsing. Half a surrogate pair becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return string(text)
}

// Len counts the elements or members.
func (n Node) Len() (count int) {
	for range n.Children() {
		count++
	}
	return count
}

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

// All yields the value and every value inside it, in the order of the text.
func (n Node) All() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for at, end := n.at, n.entry().after; at < end && yield(Node{n.tree, at}); {
			at++
		}
	}
}

// Index numbers the values of a document from 0, for tables with an entry per value.
func (n Node) Index() int { return int(n.at) }

// Count returns the number of values that All yields.
func (n Node) Count() int { return int(n.entry().after - n.at) }

// Source returns the value as the text spells it.
func (n Node) Source() string {
	e := n.entry()
	return n.tree.text[e.start:e.end]
}

// Spells reports whether the value's text, but for white space between tokens, is compact.
func (n Node) Spells(compact string) bool {
	text := n.Source()
	if len(text) <= len(compact) {
		return text == compact
	}
	at, inString := 0, false
	for i := range len(compact) {
		b := compact[i]
		if at < len(text) && text[at] != b && !inString {
			at = skipSpace(text, at)
		}
		if at == len(text) || text[at] != b || b == '\\' && compact[i+1] == '"' {
			return false
		}
		inString = inString != (b == '"')
		at++
	}
	return at == len(text)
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
	for parent := (Node{n.tree, 0}); parent != n; {
		index := 0
		for child := range parent.Children() {
			if child.entry().after <= n.at {
				index++
				continue
			}
			if parent.Kind() == Array {
				steps = append(steps, "["+strconv.Itoa(index)+"]")
			} else {
				steps = append(steps, fmt.Sprintf(".%.100s", child.Key()))
			}
			parent = child
			break
		}
	}
	const shown = 16
	if len(steps) > 2*shown {
		steps = append(append(steps[:shown], ".…"), steps[len(steps)-shown:]...)
	}
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}
