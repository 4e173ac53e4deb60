//go:build unix

package cyberpunk

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"xfmount/vfs"
)

// restricted runs a test in a process of its own, in which it may lower its limits.
func restricted(t *testing.T, test func()) {
	if len(childArgs()) > 0 {
		test()
	} else if output, err := inChild(t, "restricted"); err != nil {
		t.Fatal(output)
	}
}

// limit lowers a limit, and returns what puts it back.
func limit(t *testing.T, resource int, value uint64) (lift func()) {
	var was syscall.Rlimit
	check(t, syscall.Getrlimit(resource, &was))
	check(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: value, Max: was.Max}))
	return func() { check(t, syscall.Setrlimit(resource, &was)) }
}

// packAfterFault expects a pack to fail and change nothing, and to succeed once the fault is gone.
func packAfterFault(t *testing.T, cause string, fault func(mod string) (cure func())) {
	mod := writeArchive(t, temp(t, "mod.archive"), files{"a.wem": "old"})
	b, before := open(t, Options{}, mod), readFile(t, mod)
	change := put("a.wem", strings.Repeat("x", 1<<20))
	cure := fault(mod)
	_, err := b.Pack(t.Context(), []vfs.Change{change}, nil)
	cure()
	if wantError(t, err, mod, cause, "is as it was"); readFile(t, mod) != before {
		t.Error("the target changed")
	}
	wantAlone(t, mod)
	wantContent(t, b, files{"a.wem": "old"})
	pack(t, b, change)
}

func TestNoRoomForTheNewArchive(t *testing.T) {
	restricted(t, func() {
		packAfterFault(t, "too large", func(string) func() { return limit(t, syscall.RLIMIT_FSIZE, 100_000) })
	})
}

func TestReadOnlyFolder(t *testing.T) {
	restricted(t, func() {
		const nobody = 65534
		if os.Geteuid() == 0 && syscall.Seteuid(nobody) != nil { // root may write anywhere
			t.Skip("cannot become an ordinary user")
		}
		packAfterFault(t, "permission denied", func(mod string) func() {
			check(t, os.Chmod(filepath.Dir(mod), 0o555))
			return func() { check(t, os.Chmod(filepath.Dir(mod), 0o755)) }
		})
	})
}

func TestMoreArchivesThanOpenFiles(t *testing.T) {
	restricted(t, func() {
		dir, want := t.TempDir(), files{}
		for i := range 400 {
			name := fmt.Sprint(i, ".dat")
			want[name] = name
			writeArchive(t, filepath.Join(dir, name+".archive"), files{name: name})
		}
		defer limit(t, syscall.RLIMIT_NOFILE, 256)()
		wantContent(t, open(t, Options{}, dir), want)
	})
}
