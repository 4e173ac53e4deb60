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

func TestJSON(t *testing.T) {
	text, want := "[\n  \"né\u009b\u202e\U000e0001\"\n]", `[`+"\n"+`  "né\u009b\u202e\udb40\udc01"`+"\n]"
	if got := JSON(text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
