package promise

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// recorder notes a failure in place of failing.
type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Errorf(string, ...any) { r.failed = true }

func TestKeep(t *testing.T) {
	const before = "a\nc\n"
	for _, c := range []struct {
		name, entries string
		update, fails bool
		after         string
	}{
		{"same", "c a", false, false, before},
		{"gone", "a", false, true, before},
		{"gone, updated", "a", true, true, before},
		{"changed, updated", "a d", true, true, "a\nc\nd\n"},
		{"new", "a b c", false, true, before},
		{"new, updated", "a b c", true, false, "a\nb\nc\n"},
	} {
		listing := filepath.Join(t.TempDir(), "listing.txt")
		if err := os.WriteFile(listing, []byte(before), 0o666); err != nil {
			t.Fatal(err)
		}
		r := &recorder{TB: t}
		Keep(r, listing, strings.Fields(c.entries), c.update)
		if after, _ := os.ReadFile(listing); r.failed != c.fails || string(after) != c.after {
			t.Errorf("%s: failed = %v, and the listing is %q", c.name, r.failed, after)
		}
	}
}
