// Package printable makes text from untrusted files safe to show on a terminal.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Line escapes whatever could move the cursor, recolour or reorder the text, or start a new line.
func Line(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
