package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// words reads the notation of the built-in table.
type words struct{ rest string }

func (w *words) more() bool {
	w.rest = strings.TrimSpace(w.rest)
	return w.rest != ""
}

// next returns a word, a punctuation mark, or a quotation with its quotes.
func (w *words) next() string {
	if !w.more() {
		return ""
	}
	if w.rest[0] == '"' || w.rest[0] == '`' {
		return w.take(len(must(strconv.QuotedPrefix(w.rest))))
	}
	if end := strings.IndexAny(w.rest, " \t\n={}[]*>"); end >= 0 {
		return w.take(max(end, 1))
	}
	return w.take(len(w.rest))
}

func (w *words) take(length int) (word string) {
	word, w.rest = w.rest[:length], w.rest[length:]
	return word
}

func (w *words) untilSpace() (word string) {
	word, w.rest, _ = strings.Cut(strings.TrimSpace(w.rest), " ")
	return word
}

func (w *words) accept(word string) bool {
	ahead := *w
	if ahead.next() != word {
		return false
	}
	*w = ahead
	return true
}

// text returns a word, or what a quotation says.
func (w *words) text() string {
	word := w.next()
	if text, err := strconv.Unquote(word); err == nil {
		return text
	}
	return word
}

// literal reads a default of the given type and returns it as JSON.
func (t *table) literal(typeName string, in *words) string {
	switch {
	case in.accept("null"):
		return "null"
	case in.accept("empty"):
		return `{"BufferId":"0","Flags":0,"Bytes":""}`
	case in.more() && in.rest[0] == '`':
		return in.text()
	case in.accept("{"):
		d := t.declaration(typeName)
		for !in.accept("}") {
			t.setField(d, in)
		}
		return d.json(typeName)
	case in.accept("["):
		element, _ := elementOf(typeName)
		var items []string
		for !in.accept("]") {
			item, count := t.literal(element, in), 1
			if in.accept("*") {
				count = must(strconv.Atoi(in.next()))
			}
			items = append(items, slices.Repeat([]string{item}, count)...)
		}
		return arrayJSON(typeName, items)
	}
	return scalarJSON(typeName, in.text())
}

// zero returns, as JSON, the value of a property for which its class sets nothing.
func (t *table) zero(typeName string) string {
	switch typeName {
	case "String", "CByteArray":
		return `""`
	case "CName":
		return scalarJSON(typeName, "None")
	case "CDateTime":
		return `"1048576"`
	case "LocalizationString":
		return `{"unk1":"0","value":""}`
	case "NodeRef", "TweakDBID":
		return nameJSON(typeName, "uint64", "0")
	case "Bool", "Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32", "Float", "Double",
		"Int64", "Uint64", "CRUID", "gamedataLocKeyWrapper":
		return scalarJSON(typeName, "0")
	}
	if _, ok := elementOf(typeName); ok {
		return arrayJSON(typeName, nil)
	}
	if isReference(typeName) {
		return scalarJSON(typeName, "")
	}
	if d := t.declaration(typeName); d != nil {
		return d.json(typeName)
	}
	e := t.enum(typeName)
	switch {
	case e == nil:
		return "null"
	case e.Bitfield:
		return `"0"`
	}
	first := slices.IndexFunc(e.Members, func(m Member) bool { return m.Value == 0 })
	return quote(e.Members[max(first, 0)].JSON)
}

func (d *declaration) json(class string) string {
	slices.SortFunc(d.fields, func(a, b field) int { return CompareKeys(a.name, b.name) })
	members := []string{`"$type":` + quote(class)}
	for _, f := range d.fields {
		members = append(members, quote(f.name)+":"+f.value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func arrayJSON(typeName string, items []string) string {
	list := "[" + strings.Join(items, ",") + "]"
	if strings.HasPrefix(typeName, "array:") {
		return list
	}
	return `{"Elements":` + list + "}"
}

func scalarJSON(typeName, text string) string {
	switch typeName {
	case "Bool", "Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32", "Double":
		return text
	case "Float":
		if strings.HasSuffix(text, "inf") {
			return quote(text)
		}
		text = strings.Replace(text, "max", strconv.FormatFloat(math.MaxFloat32, 'g', -1, 32), 1)
		return formatFloat(must(strconv.ParseFloat(text, 32)))
	case "CName":
		return nameJSON(typeName, "string", text)
	}
	if !isReference(typeName) {
		return quote(text)
	}
	path, flags := nameJSON("ResourcePath", "uint64", "0"), "Default"
	if text != "" {
		path = nameJSON("ResourcePath", "string", text)
	}
	if strings.HasPrefix(typeName, "raRef:") {
		flags = "Soft"
	}
	return `{"DepotPath":` + path + `,"Flags":` + quote(flags) + "}"
}

func nameJSON(typeName, storage, value string) string {
	return `{"$type":` + quote(typeName) + `,"$storage":` + quote(storage) + `,"$value":` + quote(value) + "}"
}

func isReference(typeName string) bool {
	return strings.HasPrefix(typeName, "rRef:") || strings.HasPrefix(typeName, "raRef:")
}

// elementOf returns the T of array:T, static:N,T and [N]T.
func elementOf(typeName string) (element string, isArray bool) {
	switch {
	case strings.HasPrefix(typeName, "static:"):
		_, element, isArray = strings.Cut(typeName, ",")
	case strings.HasPrefix(typeName, "["):
		_, element, isArray = strings.Cut(typeName, "]")
	default:
		element, isArray = strings.CutPrefix(typeName, "array:")
	}
	return element, isArray
}
