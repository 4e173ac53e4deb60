package home

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestVariableHoldsEverything(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(Variable, dir)
	h, err := Find("")
	for _, folder := range []string{h.Indexes(), h.Sizes(), h.Data(), h.Overlay("../x: y.archive")} {
		if err != nil || !strings.HasPrefix(folder, dir) {
			t.Errorf("%s is outside %s (%v)", folder, dir, err)
		}
	}
}

func TestEditsAreNotKeptInTheCache(t *testing.T) {
	t.Setenv(Variable, "")
	for _, variable := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "LocalAppData", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	if h, err := Find(""); err != nil || strings.HasPrefix(h.Overlay("a.archive"), h.Cache) {
		t.Errorf("got %+v, %v", h, err)
	}
}

func TestEachTargetHasOneFolder(t *testing.T) {
	dir, h := t.TempDir(), Home{Config: "home"}
	t.Chdir(dir)
	if h.Target("a.archive") != h.Target(filepath.Join(dir, "a.archive")) || h.Target("a.archive") == h.Target("sub/a.archive") {
		t.Errorf("got %s and %s", h.Target("a.archive"), h.Target("sub/a.archive"))
	}
}

// A later version finds waiting edits and backups only if it gives their folders the same names.
func TestFoldersKeepTheirNames(t *testing.T) {
	h, mod, folder := Home{Config: "home"}, "/No Such Folder/Judy's Thirty-Two-Letter Long Jacket é.archive", "f87c21092929"
	switch runtime.GOOS {
	case "windows":
		mod, folder = "C:"+mod, "925418dd8ba2"
	case "darwin":
		folder = "d96b0a9bc7bb"
	}
	if got, want := filepath.ToSlash(h.Overlay(mod)), "home/targets/judy_s_thirty_two_letter_long_ja-"+folder+"/overlay"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := filepath.ToSlash(h.Data()); got != "home/data" {
		t.Errorf("fetched data is in %s", got)
	}
}
