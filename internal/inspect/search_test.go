package inspect

import "testing"

func TestHoldsWord(t *testing.T) {
	for body, want := range map[string]bool{
		"axe": true, "..AXE": true, "xxaXe..": true, "a\x00X\x00e\x00": true, "x.A\x00x\x00e": true,
		"": false, "x": false, "xe": false, "ax": false, "a.xe": false, "x\x00e\x00": false,
	} {
		if got := holdsWord([]byte(body), []byte("axe")); got != want {
			t.Errorf("%q: got %t", body, got)
		}
	}
}
