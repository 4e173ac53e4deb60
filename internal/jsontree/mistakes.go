package jsontree

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"xfmount/internal/fault"
)

func (p *parser) errorf(at int, format string, args ...any) error {
	column := 1 + utf8.RuneCountInString(p.text[strings.LastIndexByte(p.text[:at], '\n')+1:at])
	return fault.Malformedf("line %d, column %d: %s", lineAt(p.text, at), column, fmt.Sprintf(format, args...))
}

func (p *parser) unexpected(at int, want string) error {
	if at == len(p.text) {
		return p.errorf(at, "the JSON ends where %s should follow; a bracket is missing, or the file was cut short", want)
	}
	found, _, _ := strings.Cut(p.text[at:], "\n")
	return p.errorf(at, "the JSON has %#.20q where %s should be%s", strings.TrimSuffix(found, "\r"), want, advice(p.text[:at], found))
}

// advice ends a message with the cure for a common mistake in typing JSON, if this is one.
func advice(before, found string) string {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(found, prefix) })
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, " \t\r\n"))
	switch {
	case startsWith("//", "/*", "#"):
		return "; JSON allows no comments"
	case startsWith("'", "‘", "“", "„"):
		return `; put text between straight double quotes, as in "text"`
	case startsWith("NaN", "Infinity", "-Infinity"):
		return `; write "NaN", "+inf" or "-inf", with the quotes`
	case startsWith("True", "False", "None"):
		return "; write 1, 0 or null"
	case startsWith(".", "-.") || last == ',' && strings.IndexAny(found, "0123456789") == 0:
		return "; write a fraction as in 0.5"
	case startsWith(`"`, "{", "[") && !strings.ContainsRune("{[,:", last) && strings.HasSuffix(strings.TrimRight(before, " \t"), "\n"):
		return "; the line before may lack its comma"
	case strings.HasSuffix(before, `"`) && strings.Contains(found, `"`):
		return `; write a quote within text as \"`
	}
	return ""
}
