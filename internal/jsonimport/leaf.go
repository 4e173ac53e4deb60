package jsonimport

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
	"xfmount/internal/schema"
	"xfmount/names"
)

const none = "None"

func (b *builder) leaf(n node, t *cr2w.Type) *cr2w.Value {
	switch t.Kind {
	case cr2w.KindBool, cr2w.KindInt, cr2w.KindUint, cr2w.KindFloat:
		return b.leaves.number(t, b.number(n, t))
	case cr2w.KindString:
		if n.Kind() != jsontree.Null {
			b.expect(n, jsontree.String, "a string")
		} else {
			n = node{}
		}
		return t.Text(n.Text())
	case cr2w.KindRef:
		return b.reference(n, t)
	case cr2w.KindEnum:
		return b.numberedEnum(n, t)
	case cr2w.KindBytes:
		return t.Bytes(b.bytes(n))
	}
	text, hash := b.name(n, t.Kind)
	if text != "" || hash == 0 {
		return b.leaves.text(t, text)
	}
	return t.Hash(hash)
}

func (b *builder) bytes(n node) []byte {
	if n.Kind() == jsontree.Null || !b.expect(n, jsontree.String, "a string of base64") {
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(n.Text())
	if err != nil {
		b.failf(n, "these bytes are not valid base64 (%v); copy the whole string again", err)
	}
	return data
}

var nameTypes = map[cr2w.Kind]string{
	cr2w.KindName: "CName", cr2w.KindNodeRef: "NodeRef", cr2w.KindTweakID: "TweakDBID",
	cr2w.KindPath: "ResourcePath", cr2w.KindRef: "ResourcePath",
}

// name reads a name or a path, which comes as its text or else as its hash.
func (b *builder) name(n node, kind cr2w.Kind) (text string, hash uint64) {
	value, mayBeHash := n, kind != cr2w.KindName || b.scope.hashes || n.Kind() == jsontree.Number || n.Text() == "0"
	if n.Kind() == jsontree.Object {
		value, mayBeHash = b.storedName(n, kind)
	}
	switch value.Kind() {
	case jsontree.Missing, jsontree.Null:
		return "", 0
	case jsontree.Number:
		hash = b.integer(value, b.typeOf("Uint64"))
	case jsontree.String:
		// People type a path over a hash and leave the $storage, so only digits count as a hash.
		if !mayBeHash || !isInteger(value.Text()) {
			return value.Text(), 0
		}
		hash = b.integer(value, b.typeOf("Uint64"))
	default:
		b.failf(value, "this is %s, and must be a %s", value.Kind(), nameTypes[kind])
	}
	if hash == 0 || b.scope.hashes || kind == cr2w.KindTweakID || kind == cr2w.KindPath {
		return "", hash
	}
	if text, ok := b.pathOf(hash); ok && kind == cr2w.KindRef {
		return text, 0
	}
	b.failf(value, "the resource stores text here, and the text of the hash %d is not known; write it out", hash)
	return "", 0
}

// storedName takes apart {"$type", "$storage", "$value"}.
func (b *builder) storedName(n node, kind cr2w.Kind) (value node, mayBeHash bool) {
	mayBeHash = true
	for member := range n.Children() {
		switch text := member.Text(); member.Key() {
		case "$value":
			value = member
		case "$storage":
			if mayBeHash = text == "uint64"; !mayBeHash && text != "string" {
				b.failf(member, `%s is no storage; the choices are "string" and "uint64"`, describe(member))
			}
		case "$type":
			if text != nameTypes[kind] {
				b.failf(member, "%s is the wrong type: a %s is stored here", describe(member), nameTypes[kind])
			}
		default:
			b.fail(unknownKey(member, "a "+nameTypes[kind], []string{"$type", "$storage", "$value"}))
		}
	}
	if !value.Exists() {
		b.failf(n, "this %s has no $value", nameTypes[kind])
	}
	return value, mayBeHash
}

// referenceFlags holds the names of the bits of a reference's flags, after the name for none.
var referenceFlags = append([]string{"Default"}, cr2w.RefFlagNames...)

func (b *builder) reference(n node, t *cr2w.Type) *cr2w.Value {
	path, flags := n, uint32(0)
	if strings.HasPrefix(t.Name, "raRef:") {
		flags = cr2w.RefSoft
	}
	if n.Kind() == jsontree.Object {
		if !b.expectKeys(n, "a reference", "DepotPath", "Flags") {
			return nil
		}
		if path = n.Get("DepotPath"); n.Get("Flags").Exists() {
			flags = b.referenceFlags(n.Get("Flags"))
		}
	}
	text, hash := b.name(path, cr2w.KindRef)
	if hash != 0 {
		return t.HashedRef(hash, flags)
	}
	text = names.Depot(text)
	switch {
	case strings.ContainsAny(text, "\b\f\n\r\t"):
		return b.failf(path, `this path holds a tab, a line break or the like; write each backslash as \\, or use /`)
	case len(text) > 2 && text[1:3] == `:\`:
		b.warnf(path, `this is a path on a disk; the game needs the one within the archive, as in "base\\lamp.mesh"`)
	}
	return t.Ref(text, flags)
}

func (b *builder) referenceFlags(n node) (flags uint32) {
	for name := range strings.SplitSeq(n.Text(), ",") {
		name = strings.TrimSpace(name)
		if index := slices.Index(referenceFlags, name); index >= 0 {
			flags |= 1 << index >> 1
		} else if number, err := strconv.ParseUint(name, 10, 16); err == nil {
			flags |= uint32(number)
		} else {
			b.failf(n, "%.100q is no flag of a reference%s", name, hint(name, referenceFlags))
		}
	}
	return flags
}

func (b *builder) numberedEnum(n node, t *cr2w.Type) *cr2w.Value {
	text := n.Text()
	if number, err := strconv.ParseUint(text, 10, 8*t.Size); err == nil && number < uint64(len(t.Members)) {
		text = t.Members[number]
	} else if err != nil && !slices.Contains(t.Members, text) {
		b.failf(n, "%s is not allowed here%s", describe(n), hint(text, t.Members))
	}
	return t.Text(text)
}

// enum makes a member of an enum, or a bitfield.
func (b *builder) enum(n node, t *cr2w.Type, e *schema.Enum) *cr2w.Value {
	text := n.Text()
	if n.Kind() != jsontree.String && text != "0" {
		return b.failf(n, "this is %s, and must name a member of %.100s%s", n.Kind(), t.Name, hint(text, memberNames(e)))
	}
	if e != nil && !e.Bitfield || e == nil && text != "0" && !strings.Contains(text, ",") && !b.stored().bitfields[t.Name] {
		return b.leaves.text(t, b.enumMember(n, t, e, text).Name)
	}
	var members []schema.Member
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name == "0" || name == none || name == "" {
			continue
		}
		if m := b.enumMember(n, t, e, name); !slices.Contains(members, m) {
			members = append(members, m)
		}
		if len(members) > maxBits {
			return b.failf(n, "a bitfield has at most %d members", maxBits)
		}
	}
	slices.SortStableFunc(members, func(x, y schema.Member) int { return cmp.Compare(x.Value, y.Value) })
	stored := make([]string, len(members))
	for i, m := range members {
		stored[i] = m.Name
	}
	return t.Bitfield(stored...)
}

// enumMember checks a member against the schema, and against what the resource uses.
func (b *builder) enumMember(n node, t *cr2w.Type, e *schema.Enum, name string) schema.Member {
	if m := e.Member(name); m != nil {
		return *m
	}
	switch {
	case b.stored().members[propertyKey{t.Name, name}]:
	case e != nil:
		b.failf(n, "%.100q is no member of %s%s", name, t.Name, hint(name, memberNames(e)))
	case name != none:
		b.warnf(n, "%.100q cannot be checked: the members of %.100s are not known", name, t.Name)
	}
	return schema.Member{Name: name, Value: maxBits}
}

func memberNames(e *schema.Enum) (list []string) {
	if e != nil {
		for _, m := range e.Members {
			list = append(list, m.JSON)
		}
	}
	return list
}
