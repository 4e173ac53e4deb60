package mount

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUnmountFromOutsideEndsTheMount(t *testing.T) {
	m := mountSample(t)
	m.write("base/hat.glb", []byte("GLB cube"))
	check(t, detach(m.Point))
	if written := m.wait().Written; len(written) != 1 {
		t.Errorf("the pack wrote %q", written)
	}
}

func TestRootNeedsNoHelperProgram(t *testing.T) {
	if !mayMount() {
		t.Skip("not root")
	}
	t.Setenv("PATH", "")
	mountSample(t).expectPacked(sample())
}

func TestInstallCommandSuitsTheDistribution(t *testing.T) {
	bin := t.TempDir()
	check(t, os.WriteFile(filepath.Join(bin, "pacman"), nil, 0o777))
	t.Setenv("PATH", bin)
	if got, want := installCommand("fuse3"), "sudo pacman -S fuse3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
