package game

import (
	"strings"
	"testing"
)

func TestPathTrouble(t *testing.T) {
	for path, cause := range map[string]string{
		"johnny's.xbm": "apostrophe", strings.Repeat("a", 216): "215", "é.xbm": "ASCII", "con.xbm": "_unnamed",
	} {
		if got := PathTrouble(path); !strings.Contains(got, cause) {
			t.Errorf("PathTrouble(%q) = %q", path, got)
		}
	}
	if got := PathTrouble("my mod/a.xbm"); got != "" {
		t.Errorf("an ordinary path: %q", got)
	}
}
