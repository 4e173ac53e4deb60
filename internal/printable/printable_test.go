package printable

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		`base\née ü.mesh`:  `base\née ü.mesh`,
		"a\x1b[2Jb\r\nc":   `a\x1b[2Jb\r\nc`,
		"\u202eexe\u009b.": `\u202eexe\u009b.`,
		"\x9b":             "\ufffd",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
