package home

import (
	"path/filepath"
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
