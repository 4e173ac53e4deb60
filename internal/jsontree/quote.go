package jsontree

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// plainBytes marks the bytes that a string holds as they are.
var plainBytes = func() (plain [256]bool) {
	for c := ' '; c <= '~'; c++ {
		plain[c] = !strings.ContainsRune("\\\"&'+<>`", c)
	}
	return plain
}()

// IsPlain reports whether AppendQuoted escapes nothing in s.
func IsPlain(s string) bool { return plainPrefix(s) == len(s) }

func plainPrefix(s string) int {
	for i := range len(s) {
		if !plainBytes[s[i]] {
			return i
		}
	}
	return len(s)
}

// AppendQuoted quotes s as WolvenKit does, which leaves only ASCII.
func AppendQuoted(b []byte, s string) []byte {
	b = append(b, '"')
	for {
		i := plainPrefix(s)
		if b = append(b, s[:i]...); i == len(s) {
			return append(b, '"')
		}
		if s[i] == '\\' { // paths are full of them
			b, s = append(b, `\\`...), s[i+1:]
		} else {
			b, s = appendEscape(b, s[i:])
		}
	}
}

// appendEscape escapes the first character of s and returns the rest.
func appendEscape(b []byte, s string) ([]byte, string) {
	if short := strings.IndexByte("\b\t\n\f\r", s[0]); short >= 0 {
		return append(b, '\\', "btnfr"[short]), s[1:]
	}
	const hex = "0123456789ABCDEF"
	r, size := utf8.DecodeRuneInString(s)
	var units [2]uint16
	for _, u := range utf16.AppendRune(units[:0], r) {
		b = append(b, '\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15])
	}
	return b, s[size:]
}
