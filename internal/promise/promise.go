// Package promise lets tests hold the program to the listings in the folder api:
// lines may be added to them, but what a line describes must stay.
package promise

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Keep fails if a line of the listing is not among the entries, or an entry is not listed.
// With update, it adds the new entries to the listing instead. It never removes a line.
func Keep(t testing.TB, listing string, entries []string, update bool) {
	t.Helper()
	data, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range promised {
		if !slices.Contains(entries, line) {
			t.Errorf("promised in %s, but gone or changed: %s", listing, line)
		}
	}
	if update {
		lines := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, entries))))
		if err := os.WriteFile(listing, []byte(strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, entry := range entries {
		if !slices.Contains(promised, entry) {
			t.Errorf("not in %s; to promise it for good, run this test with -update: %s", listing, entry)
		}
	}
}
