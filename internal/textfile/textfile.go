// Package textfile reads text as editors save it: in UTF-8, or in UTF-16 with a
// byte-order mark, and with the line ends of any system.
package textfile

import (
	"io"
	"iter"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSize is how much of a file Read takes. A list of 10,000 mods has under 1 MiB.
const maxSize = 16 << 20

// Decoder returns a transformer to UTF-8 without a byte-order mark.
func Decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Read returns a small file of settings.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxSize), Decoder()))
	return string(text), err
}

// Lines yields the lines that are not blank, without the space around them.
func Lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if line = strings.TrimSpace(line); line != "" && !yield(line) {
				return
			}
		}
	}
}
