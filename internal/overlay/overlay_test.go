package overlay

import (
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xfmount/internal/fault"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir, "mod.archive")
	check(t, err)
	t.Cleanup(func() { _ = s.lock.Close() })
	return s
}

func reopen(t *testing.T, s *Store) *Store {
	t.Helper()
	check(t, s.Close())
	return open(t, s.Dir())
}

func write(t *testing.T, s *Store, name, text string) {
	t.Helper()
	n, err := s.NewFile(strings.NewReader(text))
	check(t, err)
	defer n.Release()
	check(t, s.Place(n, name))
}

func put(t *testing.T, s *Store, text string) *Blob {
	t.Helper()
	b, err := s.Put(strings.NewReader(text))
	check(t, err)
	return b
}

func wantText(t *testing.T, r io.ReaderAt, want string) {
	t.Helper()
	if got, err := io.ReadAll(io.NewSectionReader(r, 0, 1<<20)); err != nil || string(got) != want {
		t.Errorf("read %q, %v; want %q", got, err, want)
	}
}

func TestAwkwardNamesComeBackAndStayInside(t *testing.T) {
	names := []string{
		"con", "NUL.xbm", "aux/com1.tar.gz", "lpt² .png", "conin$", "dot.", "dot", "space /a ", "...", "c:/a", `..\..\a`,
		"a:stream", `<>|?*"`, "100%", "%41", "A", "bell\a", "ünï/códe", strings.Repeat("a long folder name/", 40) + strings.Repeat("x", 250),
	}
	parent := t.TempDir()
	s := open(t, filepath.Join(parent, "overlay"))
	for _, name := range names {
		write(t, s, name, "holds "+name)
		location, err := s.Keep(name, strings.NewReader("kept"))
		if check(t, err); !strings.HasPrefix(location, s.path(keptDir)+string(filepath.Separator)) {
			t.Errorf("%q is kept at %s", name, location)
		}
	}
	s = reopen(t, s)
	for _, name := range names {
		n := s.Lookup(name)
		if n == nil || n.Path() != name {
			t.Fatalf("%q did not come back", name)
		}
		wantText(t, n, "holds "+name)
	}
	if entries, _ := os.ReadDir(parent); len(entries) != 1 {
		t.Errorf("beside the overlay are %v", entries)
	}
}

func TestAnyNameIsSpelledAsWindowsAllows(t *testing.T) {
	piece := rapid.SampledFrom([]string{"con", "NUL", "com", "1", "¹", ".", " ", "%", "2E", ":", `\`, "\n", "a", "é"})
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(piece, 1, 5).Draw(t, "name"), "")
		disk := escape(name)
		back, ok := treeName(disk)
		if !ok || back != name || !filepath.IsLocal(disk) || deviceName.MatchString(disk) ||
			strings.ContainsAny(disk, ":\\\n") || strings.TrimRight(disk, ". ") != disk {
			t.Fatalf("%q is stored as %q, which is read as %q", name, disk, back)
		}
	})
}

func TestNamesThatDifferInCaseAreOneFile(t *testing.T) {
	s := open(t, t.TempDir())
	write(t, s, "Base/A.png", "first")
	write(t, s, "base/a.PNG", "second")
	s = reopen(t, s)
	n := s.Lookup("BASE/A.PNG")
	wantText(t, n, "second")
	if stored, _ := filepath.Glob(s.path(filesDir, "*", "*")); len(stored) != 1 || n.Path() != "Base/"+renamedInCase(t, "A.png", "a.PNG") {
		t.Errorf("%s is stored as %q", n.Path(), stored)
	}
}

// renamedInCase returns what a rename that changes only letter case gives here. Wine 8 ignores one.
func renamedInCase(t *testing.T, from, to string) string {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(dir, from), nil, 0o666), os.Rename(filepath.Join(dir, from), filepath.Join(dir, to))); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	return entries[0].Name()
}

func TestRefusedFoldersAreLeftAsTheyAre(t *testing.T) {
	other := filepath.Join(t.TempDir(), "other.archive")
	check(t, os.WriteFile(other, nil, 0o666))
	for words, marker := range map[string]string{
		"holds other files": "",
		"a newer xfmount":   `{"target": ["a", "b"], "format": 2}`,
		"is damaged":        `{"form`,
		"holds edits for":   string(markerFor(other)),
	} {
		dir := t.TempDir()
		work := []string{filepath.Join(dir, filesDir, "work.psd")}
		if words != "holds edits for" {
			work = append(work, filepath.Join(dir, tmpDir, "work.psd"))
		}
		for _, file := range work {
			check(t, errors.Join(os.Mkdir(filepath.Dir(file), 0o777), os.WriteFile(file, nil, 0o666)))
		}
		if marker != "" {
			check(t, os.WriteFile(filepath.Join(dir, markerName), []byte(marker), 0o666))
		}
		_, err := Open(dir, "mod.archive")
		if err == nil || !strings.Contains(err.Error(), words) || errors.Is(err, fault.Unsupported) != (words == "a newer xfmount") {
			t.Errorf("got %v, want %q", err, words)
		}
		for _, file := range work {
			if !exists(file) {
				t.Errorf("%s: %s is gone", words, file)
			}
		}
	}
}

func TestDamagedRecordGoesAloneAndItsSavesAreKept(t *testing.T) {
	for damage, spoil := range map[string]func(record string, from *Blob) error{
		"empty record":    func(record string, _ *Blob) error { return os.Truncate(record, 0) },
		"another's":       func(record string, _ *Blob) error { return os.WriteFile(record, []byte(`{"path": "../a"}`), 0o666) },
		"short version":   func(_ string, from *Blob) error { return os.Truncate(from.disk, 2) },
		"missing version": func(_ string, from *Blob) error { return os.Remove(from.disk) },
	} {
		t.Run(damage, func(t *testing.T) {
			s := open(t, t.TempDir())
			from := put(t, s, "original")
			check(t, s.Save(Record{Path: "a.xbm", Imports: []Import{{Sibling: ".png", Saved: put(t, s, "painted"), From: []*Blob{from}}}}))
			check(t, s.Save(Record{Path: "b.xbm", Deleted: true}))
			check(t, s.Close())
			check(t, spoil(s.path(recordsDir, recordName("a.xbm")), from))

			s = open(t, s.Dir())
			if records := s.Records(); len(records) != 1 || records[0].Path != "b.xbm" {
				t.Errorf("the records are %v", records)
			}
			if kept, _ := os.ReadFile(s.path(keptDir, "a.xbm.png")); strings.HasSuffix(damage, "version") && string(kept) != "painted" {
				t.Errorf("the save was not kept: %q", kept)
			}
		})
	}
}

func TestUnreadableVersionIsNoDamage(t *testing.T) {
	s := open(t, t.TempDir())
	origin := put(t, s, "original")
	check(t, errors.Join(s.Save(Record{Path: "a.xbm", Origin: origin}), s.Close()))
	check(t, errors.Join(os.Remove(origin.disk), os.Mkdir(origin.disk, 0o777)))
	if _, err := Open(s.Dir(), "mod.archive"); err == nil || !exists(s.path(recordsDir, recordName("a.xbm"))) {
		t.Errorf("Open gave %v, or dropped the record", err)
	}
}

func TestVersionThatCouldNotBeStoredIsStoredNextTime(t *testing.T) {
	s := open(t, t.TempDir())
	Step = func(op, _ string) error {
		if op == "rename" {
			return fs.ErrPermission
		}
		return nil
	}
	_, err := s.Put(strings.NewReader("painted"))
	if Step = nil; err == nil {
		t.Fatal("Put did not fail")
	}
	wantText(t, put(t, s, "painted"), "painted")
}
