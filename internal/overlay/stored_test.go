package overlay

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestFormat1StillOpens(t *testing.T) {
	sample, err := txtar.ParseFile("testdata/format1.txtar")
	check(t, err)
	dir := t.TempDir()
	check(t, txtar.Write(sample, dir))
	s := reopen(t, open(t, dir)) // closing removes the versions that no record was seen to need

	for name, text := range map[string]string{"Base/Con.png": "painted\n", "100%/a:b.": "odd\n"} {
		n := s.Lookup(name)
		if n == nil || n.Path() != name {
			t.Fatalf("%q is lost", name)
		}
		wantText(t, n, text)
	}
	if kept, err := os.ReadFile(filepath.Join(dir, "kept", "Base", "%43on.png")); string(kept) != "lost\n" {
		t.Errorf("the kept file holds %q, %v", kept, err)
	}

	records := s.Records()
	slices.SortFunc(records, func(a, b Record) int { return strings.Compare(a.Path, b.Path) })
	if len(records) != 2 || records[1].Path != "gone" || !records[1].Deleted || len(records[0].Imports) != 1 {
		t.Fatalf("the records are %+v", records)
	}
	r, saved := records[0], records[0].Imports[0]
	wantText(t, r.Origin, "origin\n")
	wantText(t, r.Companions["chunks/a"], "companion\n")
	wantText(t, saved.Saved, "painted\n")
	if r.Path != "Base/Con.xbm" || !r.Resource || !slices.Equal(r.Served[".json"], []*Blob{nil, r.Origin}) || r.Inert[".json"] != r.Origin.ID() {
		t.Errorf("the record is %+v", r)
	}
	if saved.Sibling != ".png" || !slices.Equal(saved.From, []*Blob{r.Origin}) || !saved.Time.Equal(time.Date(2026, 12, 30, 1, 2, 3, 4, time.UTC)) {
		t.Errorf("the save is %+v", saved)
	}
}
