package names

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe reports whether a clean path can be a file's path on every system,
// inside any folder, and be printed as it is. Names in archives can be anything:
// one that is not safe should be treated as unknown.
func Safe(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	if len(path) > maxPathSize || first == UnnamedFolder || first == ".xfmount" || strings.Count(path, "/") >= maxDepth {
		return false
	}
	for name := range strings.SplitSeq(path, "/") {
		if !safeName(name) {
			return false
		}
	}
	return true
}

func safeName(name string) bool {
	if name == "" || len(name) > maxNameSize {
		return false
	}
	if last := name[len(name)-1]; last == '.' || last == ' ' { // Windows drops them; this also covers ".."
		return false
	}
	var classes byte
	for i := range len(name) {
		classes |= byteClass[name[i]]
	}
	if classes&forbidden != 0 || classes&nonASCII != 0 && !printable(name) {
		return false
	}
	return !isDevice(name)
}

const (
	forbidden = 1 << iota
	nonASCII
)

var byteClass = func() (table [256]byte) {
	for c := range table {
		switch {
		case c >= utf8.RuneSelf:
			table[c] = nonASCII
		case unicode.IsControl(rune(c)) || strings.ContainsRune(`<>:"\|?*`, rune(c)):
			table[c] = forbidden
		}
	}
	return table
}()

func printable(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) })
}

// isDevice reports whether Windows takes a name for a device, as it does whatever the extension.
func isDevice(name string) bool {
	if c := name[0]; c != 'a' && c != 'c' && c != 'l' && c != 'n' && c != 'p' {
		return false
	}
	stem, _, _ := strings.Cut(name, ".")
	switch stem = strings.TrimRight(stem, " "); stem {
	case "con", "prn", "aux", "nul", "conin$", "conout$":
		return true
	}
	numbered := strings.HasPrefix(stem, "com") || strings.HasPrefix(stem, "lpt")
	return numbered && utf8.RuneCountInString(stem) == 4 && strings.ContainsAny(stem[3:], "0123456789¹²³")
}
