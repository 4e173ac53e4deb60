package filetype

import (
	"strings"
	"testing"
)

func TestGuessExtension(t *testing.T) {
	resource := func(class string) string { return "CR2W" + strings.Repeat("\x00", 157) + class + "\x00more" }
	for head, want := range map[string]string{
		resource("CMesh"): ".mesh", resource("CBitmapTexture"): ".xbm", resource("newClass"): ".bin",
		"CR2W": ".bin", "RIFF....": ".wem", "KB2j": ".bk2", "BIKi": ".bk2", "BKHD": ".bnk", "SND ....": ".opusinfo", "": ".bin",
	} {
		if got := GuessExtension([]byte(head)); got != want {
			t.Errorf("GuessExtension(%q) = %q, want %q", head, got, want)
		}
	}
	for path, want := range map[string]Format{"a.XBM": CR2W, "a.w2mesh": CR2W, "a.wem": Media, "a.png": UnknownFormat, "xbm": UnknownFormat} {
		if got := FormatOf(path); got != want {
			t.Errorf("FormatOf(%q) = %d, want %d", path, got, want)
		}
	}
}
