package fb

import (
	"bytes"
	"encoding/binary"

	"xfmount/internal/fault"
)

// NodeType is the type of a Node.
type NodeType byte

// The types of Node.
const (
	List     NodeType = 1
	Object   NodeType = 2
	Bool     NodeType = 6
	String   NodeType = 7
	Int32    NodeType = 8
	Int64    NodeType = 9
	Float32  NodeType = 11
	Float64  NodeType = 12
	GUIDNode NodeType = 15
	SHA1Node NodeType = 16
	Blob     NodeType = 19
)

const (
	typeMask   = 0x1F
	unnamedBit = 0x80
)

// fixedSizes has the size of each type that carries no length.
var fixedSizes = [typeMask + 1]int{Bool: 1, Int32: 4, Int64: 8, Float32: 4, Float64: 8, GUIDNode: 16, SHA1Node: 20}

// Node is a value of a DbObject, the tagged tree in which layouts and chunk
// metadata are stored. The accessors accept a nil Node, so that look-ups chain.
type Node struct {
	Type NodeType
	Name string
	// Value is the stored form of all but lists and objects: little-endian, and with a string's final zero.
	Value    []byte
	Children []Node

	emptyName    bool // the name is present but empty
	unterminated bool
}

// NewString returns a String node.
func NewString(name, value string) Node {
	return Node{Type: String, Name: name, Value: append([]byte(value), 0)}
}

// NewInt32 returns an Int32 node.
func NewInt32(name string, value int32) Node {
	return Node{Type: Int32, Name: name, Value: le.AppendUint32(nil, uint32(value))}
}

// NewInt64 returns an Int64 node.
func NewInt64(name string, value int64) Node {
	return Node{Type: Int64, Name: name, Value: le.AppendUint64(nil, uint64(value))}
}

// Items returns the children of a list or an object.
func (n *Node) Items() []Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Get returns the first child of that name, or nil.
func (n *Node) Get(name string) *Node {
	items := n.Items()
	for i := range items {
		if items[i].Name == name {
			return &items[i]
		}
	}
	return nil
}

// Text returns a String's value, and "" for any other node.
func (n *Node) Text() string {
	if n == nil || n.Type != String {
		return ""
	}
	return string(bytes.TrimSuffix(n.Value, []byte{0}))
}

// Int returns the value of an Int32 or an Int64.
func (n *Node) Int() (value int64, ok bool) {
	switch {
	case n != nil && n.Type == Int32:
		return int64(int32(le.Uint32(n.Value))), true
	case n != nil && n.Type == Int64:
		return int64(le.Uint64(n.Value)), true
	}
	return 0, false
}

// parseNode reads the DbObject at the start of data, which it keeps referring to.
func parseNode(data []byte) (node Node, rest []byte, err error) {
	var parser nodeParser
	return parser.parse(data, 0)
}

type nodeParser struct{ count int }

var errNodeCutShort = fault.Malformedf("a DbObject is cut short")

func (p *nodeParser) parse(data []byte, depth int) (node Node, rest []byte, err error) {
	if p.count++; p.count > maxNodes || depth > maxDepth {
		return node, nil, fault.OverLimitf("a DbObject has more than %d values or %d levels", maxNodes, maxDepth)
	}
	if len(data) == 0 {
		return node, nil, errNodeCutShort
	}
	tag, data := data[0], data[1:]
	node.Type = NodeType(tag & typeMask)
	if tag&unnamedBit == 0 {
		name, after, found := bytes.Cut(data, []byte{0})
		if !found {
			return node, nil, errNodeCutShort
		}
		node.Name, node.emptyName, data = string(name), len(name) == 0, after
	}
	value, rest, err := cutValue(node.Type, data)
	if err != nil {
		return node, nil, err
	}
	if node.Type != List && node.Type != Object {
		node.Value = value
		return node, rest, nil
	}
	for len(value) > 0 && value[0]&typeMask != 0 {
		var child Node
		if child, value, err = p.parse(value, depth+1); err != nil {
			return node, nil, err
		}
		node.Children = append(node.Children, child)
	}
	node.unterminated = len(value) == 0
	return node, rest, nil
}

func cutValue(t NodeType, data []byte) (value, rest []byte, err error) {
	size := uint64(fixedSizes[t])
	if t == List || t == Object || t == String || t == Blob {
		var width int
		if size, width = binary.Uvarint(data); width <= 0 {
			return nil, nil, errNodeCutShort
		}
		data = data[width:]
	} else if size == 0 {
		return nil, nil, fault.Malformedf("a DbObject has a value of the unknown type %d", t)
	}
	if size > uint64(len(data)) {
		return nil, nil, errNodeCutShort
	}
	return data[:size:size], data[size:], nil
}

// Append appends the node's stored form to dst.
func (n *Node) Append(dst []byte) []byte {
	if n.Name == "" && !n.emptyName {
		dst = append(dst, byte(n.Type)|unnamedBit)
	} else {
		dst = append(append(append(dst, byte(n.Type)), n.Name...), 0)
	}
	value := n.Value
	if n.Type == List || n.Type == Object {
		for i := range n.Children {
			value = n.Children[i].Append(value)
		}
		if !n.unterminated {
			value = append(value, 0)
		}
	}
	if fixedSizes[n.Type] == 0 {
		dst = binary.AppendUvarint(dst, uint64(len(value)))
	}
	return append(dst, value...)
}
