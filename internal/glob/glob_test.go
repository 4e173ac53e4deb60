package glob

import "testing"

func TestPatternsAsUsersTypeThem(t *testing.T) {
	const name = "base/Lamp/lamp_d.xbm"
	for typed, want := range map[string]bool{
		"*.xbm": true, "*.XBM": true, "lamp": true, "base/lamp": true, `BASE\lamp\`: true, "./base/*": true,
		"/base/**/*.xbm": true, "base/*/lamp_?.xbm": true, ".": true, name: true,
		"*.mesh": false, "base/*.xbm": false, "lam": false, "lamp/lamp_d.xbm": false,
	} {
		p, err := Parse(typed)
		if err != nil || p.Match(name) != want {
			t.Errorf("%q: matches is %v, want %v; %v", typed, p.Match(name), want, err)
		}
	}
	if _, err := Parse("base/[a"); err == nil {
		t.Error("an open bracket is accepted")
	}
}

func TestFolderHoldsEveryMatch(t *testing.T) {
	for typed, want := range map[string]string{"*.xbm": ".", `Base\lamp\*.xbm`: "base/lamp", "base/*/a": "base", "base/lamp": "base"} {
		if p, _ := Parse(typed); p.Folder() != want {
			t.Errorf("%q: got %q, want %q", typed, p.Folder(), want)
		}
	}
}
