package jsonimport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
	"xfmount/internal/kark"
)

func saved(t testing.TB, f *cr2w.File) []byte {
	t.Helper()
	content, err := f.Save(kark.Fast)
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
	text, err := export(parsed(t, content), o)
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
	return f.Save(kark.Fast)
}

// patch returns nil for no edit.
func patch(text string, current []byte, o Options, served ...[]byte) (content []byte, overlaps bool, err error) {
	f, overlaps, err := Patch([]byte(text), current, served, o)
	if f != nil {
		content, err = f.Save(kark.Fast)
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
