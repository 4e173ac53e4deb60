package jsontree

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"xfmount/internal/fault"
)

const sample = "{\r\n\t\"a\\u002Bb\": [1, -0, 2.5E-05, true, null],\n          \"né\": {\"deep\": [{}, {\"x\": \"\\ud83d\\ude00\\\\\"}]}}"

func TestNodesKnowTheirPlace(t *testing.T) {
	root, err := Parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	var x Node
	for member := range root.Find("x") {
		x = member
	}
	if x.Path() != "né.deep[1].x" || x.Line() != 3 || x.Text() != `😀\` {
		t.Errorf("%s on line %d is %q", x.Path(), x.Line(), x.Text())
	}
}

func TestSpellsIgnoresOnlySpaceBetweenTokens(t *testing.T) {
	root, err := Parse("{\n  \"a\": [1,\n \"x y\"]\n}")
	if err != nil {
		t.Fatal(err)
	}
	for compact, want := range map[string]bool{`{"a":[1,"x y"]}`: true, `{"a":[1,"xy"]}`: false, `{"a":[1]}`: false, `{"a":[1,"x y"]`: false} {
		if root.Spells(compact) != want {
			t.Errorf("%s: want %t", compact, want)
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "ends where a value",
		"{\n\"a\": 1,\n}":      "line 2, column 7: JSON allows no comma",
		`{"a": 1 "b": 2}`:      "a comma or }",
		`{a: 1}`:               "double quotes",
		`["base\meshes"]`:      `write a backslash as \\`,
		"[\"caf\xe9\"]":        "not UTF-8",
		"[\"one\ntwo\"]":       "no closing quote",
		`[01]`:                 "has `01]`",
		`[1.]`:                 "has `1.]`",
		`[True]`:               "has `True]`",
		`{"a":1,"\u0061":2}`:   "twice",
		`{} {}`:                "the end of the file",
		`{"a": [1, 2`:          "ends where a comma or ]",
		"{// a note\n\"a\":1}": "has `// a note`",
	} {
		if _, err := Parse(text); !errors.Is(err, fault.Malformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
	if _, err := Parse(strings.Repeat("[", maxDepth+1)); !errors.Is(err, fault.OverLimit) {
		t.Errorf("deep nesting gives %v", err)
	}
}

func plainValue(n Node) any {
	switch n.Kind() {
	case Object:
		members := map[string]any{}
		for member := range n.Children() {
			members[member.Key()] = plainValue(member)
		}
		return members
	case Array:
		items := make([]any, 0, n.Len())
		for item := range n.Children() {
			items = append(items, plainValue(item))
		}
		return items
	case String:
		return n.Text()
	case Number:
		return json.Number(n.Text())
	case Bool:
		return n.Text() == "true"
	}
	return nil
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{sample, "[]", `"\ud800"`, "-1e+5", `{"a":1,"a":2}`, "[1,]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse(text)
		if err != nil && strings.Contains(err.Error(), "is there twice") {
			return
		}
		if valid := json.Valid([]byte(text)) && utf8.ValidString(text); valid != (err == nil) && len(text) < 10_000 {
			t.Fatalf("valid is %t, but the error is %v", valid, err)
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var want any
		if err == nil && decoder.Decode(&want) == nil {
			if diff := cmp.Diff(want, plainValue(root)); diff != "" {
				t.Error(diff)
			}
		}
	})
}
