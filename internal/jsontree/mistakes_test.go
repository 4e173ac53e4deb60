package jsontree

import (
	"strings"
	"testing"
)

func TestCommonMistakesGetAdvice(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": 1, // note` + "\n}": "no comments",
		`{"a": “b”}`:               "straight double quotes",
		`{'a': 1}`:                 "straight double quotes",
		`{"a": NaN}`:               `"NaN"`,
		`{"a": True}`:              "1, 0 or null",
		`{"a": 0,5}`:               "0.5",
		`{"a": .5}`:                "0.5",
		"{\"a\": 1\r\n  \"b\": 2}": "lack its comma",
		`{"a": "say "hi" now"}`:    `as \"`,
		`{"a": 1`:                  "cut short",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want one with %q", text, err, want)
		}
	}
}
