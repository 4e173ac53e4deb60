package textfile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestLinesAsPeopleSaveThem(t *testing.T) {
	for name, saved := range map[string]string{
		"LF":                "a b\né\n",
		"CRLF and BOM":      "\uFEFFa b\r\né\r\n",
		"CR":                "a b\ré",
		"blank and padded":  "\n \r\n\ta b \n\né\n\n",
		"UTF-16":            "\xFF\xFEa\x00 \x00b\x00\r\x00\n\x00\xE9\x00",
		"big-endian UTF-16": "\xFE\xFF\x00a\x00 \x00b\x00\n\x00\xE9",
	} {
		path := filepath.Join(t.TempDir(), "list.txt")
		if err := os.WriteFile(path, []byte(saved), 0o666); err != nil {
			t.Fatal(err)
		}
		text, err := Read(path)
		if got := slices.Collect(Lines(text)); err != nil || !slices.Equal(got, []string{"a b", "é"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
