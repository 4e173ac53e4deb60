package jsonimport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
)

func saved(t testing.TB, f *cr2w.File) []byte {
	t.Helper()
	content, err := f.Save(compression.Fast)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func parsed(t testing.TB, content []byte) *cr2w.File {
	t.Helper()
	f, err := cr2w.Parse(content)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func textOf(t testing.TB, content []byte, o Options) string {
	t.Helper()
	text, err := export(parsed(t, content), o, 0)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func create(text string, o Options) ([]byte, error) {
	f, err := Create([]byte(text), o)
	if err != nil {
		return nil, err
	}
	return f.Save(compression.Fast)
}

// patch returns nil for no edit.
func patch(text string, current []byte, o Options, served ...[]byte) (content []byte, overlaps bool, err error) {
	f, overlaps, err := Patch([]byte(text), current, served, o)
	if f != nil {
		content, err = f.Save(compression.Fast)
	}
	return content, overlaps, err
}

// firstDifference describes where two texts part, or returns "".
func firstDifference(got, want string) string {
	if got == want {
		return ""
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	around := func(text string) string {
		return strings.Join(strings.Fields(text[max(at-200, 0):min(at+100, len(text))]), " ")
	}
	return fmt.Sprintf("line %d differs:\n got %s\nwant %s", 1+strings.Count(got[:at], "\n"), around(got), around(want))
}

// reformatted is what a script might make of a document: one line, keys in
// reverse, ids renumbered, raw UTF-8 and floats at their shortest.
func reformatted(t testing.TB, text string) string {
	t.Helper()
	root, err := jsontree.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	reformat(&out, root, "")
	return out.String()
}

func reformat(out *bytes.Buffer, n node, key string) {
	switch text := n.Text(); {
	case n.Kind() >= jsontree.Array:
		var parts []node
		for part := range n.Children() {
			parts = append(parts, part)
		}
		source := n.Source()
		out.WriteByte(source[0])
		for i, part := range parts {
			if i > 0 {
				out.WriteByte(',')
			}
			if key = ""; n.Kind() == jsontree.Object {
				part = parts[len(parts)-1-i]
				key = part.Key()
				out.WriteString(strconv.Quote(key) + ":")
			}
			reformat(out, part, key)
		}
		out.WriteByte(source[len(source)-1])
	case (key == "HandleId" || key == "HandleRefId" || key == "BufferId" || key == "BufferRefId") && text != nullHandle:
		out.WriteString(`"7` + text + `"`)
	case n.Kind() == jsontree.String && strings.Contains(n.Source(), `\u`):
		quoted, _ := json.Marshal(text)
		out.Write(quoted)
	case n.Kind() == jsontree.Number && !isInteger(text) && len(text) < len("-1.23456789E-100"):
		value, _ := strconv.ParseFloat(text, 32)
		out.WriteString(strconv.FormatFloat(value, 'g', -1, 32))
	default:
		out.WriteString(n.Source())
	}
}

func mustCreate(t testing.TB, text string, o Options) []byte {
	t.Helper()
	content, err := create(text, o)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// mustPatch returns current itself for no edit.
func mustPatch(t testing.TB, text string, current []byte, o Options) []byte {
	t.Helper()
	content, overlaps, err := patch(text, current, o)
	if err != nil || overlaps {
		t.Fatalf("overlaps: %t, error: %v", overlaps, err)
	}
	if content == nil {
		return current
	}
	return content
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// replaced replaces the first occurrence, which must exist.
func replaced(t testing.TB, text, from, to string) string {
	t.Helper()
	if !strings.Contains(text, from) {
		t.Fatalf("the text has no %s", from)
	}
	return strings.Replace(text, from, to, 1)
}

// replacedLast is replaced for the last occurrence.
func replacedLast(t testing.TB, text, from, to string) string {
	t.Helper()
	at := max(strings.LastIndex(text, from), 0)
	return text[:at] + replaced(t, text[at:], from, to)
}

type object = map[string]any

// edited returns a document after change has been at its root object.
func edited(t testing.TB, text string, change func(root object)) string {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var doc object
	if err := decoder.Decode(&doc); err != nil {
		t.Fatal(err)
	}
	change(at(doc, "Data", "RootChunk"))
	out, err := json.MarshalIndent(doc, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// at follows keys and indexes to an object.
func at(value any, steps ...any) object {
	for _, step := range steps {
		if index, ok := step.(int); ok {
			value = value.([]any)[index]
		} else {
			value = value.(object)[step.(string)]
		}
	}
	return value.(object)
}
