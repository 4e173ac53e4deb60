package names

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kark"
	"xfmount/internal/pathhash"
)

func TestHashIgnoresSpelling(t *testing.T) {
	for _, path := range []string{
		`base\anim_cooked.cookedanims`, `BASE/Anim_Cooked.cookedanims`, `"\\base//\anim_cooked.cookedanims" ` + "\r\n",
	} {
		if got := Hash(path); got != 0xEDD8299FA2647D1C {
			t.Errorf("Hash(%q) = %#x", path, got)
		}
	}
	if Hash(" / ") != 0 {
		t.Error("the empty path has a hash")
	}
	if Hash("a/../b") == Hash("b") {
		t.Error("dots are resolved")
	}
}

func TestHashesCoverWhatPackersDid(t *testing.T) {
	if got := Hashes(`a\b.ent`); len(got) != 1 {
		t.Errorf("an ordinary path has hashes %v", got)
	}
	if got, want := Hashes(`a\Bé.ent`), []uint64{Hash("a/bé.ent"), pathhash.Of(`a\Bé.ent`), Hash("a/b?.ent")}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSafe(t *testing.T) {
	for _, path := range []string{"a", "base/new folder/a.b.xbm", "console.ent", "com10/é.ent", "a/_unnamed/b", ".a/..b"} {
		if !Safe(path) {
			t.Errorf("%q is refused", path)
		}
	}
	for _, path := range []string{
		"", "/a", "a//b", "..", "a/../b", "./a", "c:/a", "a:stream", `a\b`, "a\x00", "a\x1b[2j", "a\u202e.xbm", "a\u0085", "\xff",
		"con", "a/nul.xbm", "aux .ent/b", "com1.x", "lpt²", "conin$", "a./b", "a /b", "a?", "a*", "a|b", `a"b`,
		".xfmount/status.json", "_unnamed/1.xbm", "_unnamed", strings.Repeat("a", 256), strings.Repeat("a/", 70) + "b",
	} {
		if Safe(path) {
			t.Errorf("%q is accepted", path)
		}
	}
}

func TestParseUnnamed(t *testing.T) {
	for path, want := range map[string]uint64{
		"_unnamed/7.xbm": 7, "_UNNAMED/18446744073709551615.bin": 1<<64 - 1, "12345678901.mesh": 12345678901,
		"7.xbm": 0, "_unnamed/7": 0, "_unnamed/7.xbm.json": 0, "_unnamed/x.xbm": 0, "a/12345678901.xbm": 0, "_unnamed/18446744073709551616.bin": 0,
	} {
		if got, ok := ParseUnnamed(path); ok != (want != 0) || ok && got != want {
			t.Errorf("ParseUnnamed(%q) = %d, %t", path, got, ok)
		}
	}
}

func readAll(list []byte) (paths []string, err error) {
	err = ReadList(bytes.NewReader(list), func(path string) { paths = append(paths, path) })
	return paths, err
}

func savedLists() map[string][]byte {
	const plain = "base\\a b.xbm\r\nep1\\c.ent\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(plain))
	return map[string][]byte{
		"CRLF":          []byte(plain),
		"no final LF":   []byte("base\\a b.xbm\nep1\\c.ent"),
		"BOM":           []byte("\uFEFF" + plain),
		"UTF-16":        utf16,
		"blank lines":   []byte("\n  \r\n\tbase\\a b.xbm \n\n\nep1\\c.ent\n\n"),
		"case, slashes": []byte("/Base//A B.XBM\n\"EP1/c.ent\"\n"),
		"with hashes":   []byte("base\\a b.xbm,123\r\n\"ep1\\c.ent\",4567\r\n"),
		"CR":            []byte("base\\a b.xbm\rep1\\c.ent\r"),
		"other columns": []byte("base\\a b.xbm\t123\n\"ep1\\c.ent\", \"4567\",\n"),
		"spreadsheet":   []byte("base\\a b.xbm;1,23E+19\r\n;\r\nep1\\c.ent;4.5E+18\r\n"),
		"compressed":    kark.Frame([]byte(plain), compression.Fast),
	}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	for name, list := range savedLists() {
		if got, err := readAll(list); err != nil || !slices.Equal(got, []string{"base/a b.xbm", "ep1/c.ent"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestPathThatLooksLikeColumnsStaysWhole(t *testing.T) {
	want := []string{"a,1.scene", "v1.2, final;2.xbm", "a 1/2.bk2"}
	for _, end := range []string{"\n", ",12\n"} {
		if got, err := readAll([]byte(strings.Join(want, end) + end)); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestLongListLosesNoLine(t *testing.T) {
	var want []string
	for i := range 50_000 {
		want = append(want, fmt.Sprintf("base/folder_%d/file_%d.mesh", i%97, i))
	}
	for _, end := range []string{"\n", "\r\n", "\r"} {
		if got, err := readAll([]byte(Depot(strings.Join(want, end)))); err != nil || !slices.Equal(got, want) {
			t.Errorf("with %q: got %d paths, %v", end, len(got), err)
		}
	}
}

func TestOtherFilesAreNoLists(t *testing.T) {
	for name, list := range map[string]string{
		"binary": "RDAR\x0c\x00\x00\x00", "one endless line": strings.Repeat("a", 1<<20), "cut short": "KARK\x00\x10\x00\x00\x8c\x06",
	} {
		if _, err := readAll([]byte(list)); !errors.Is(err, fault.Malformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := readAll([]byte("KARK\xff\xff\xff\xff\x8c\x06")); !errors.Is(err, fault.OverLimit) {
		t.Errorf("a claim of 4 GiB: got %v", err)
	}
}

func FuzzReadList(f *testing.F) {
	for _, list := range savedLists() {
		f.Add(list)
	}
	f.Add([]byte("..\\..\\a\nC:\\É\xff\ncon.txt"))
	f.Fuzz(func(t *testing.T, list []byte) {
		if size, err := kark.Size(list); err == nil && size > 1<<20 {
			return
		}
		paths, err := readAll(list)
		if errors.Is(err, fault.Bug) {
			t.Fatal(err)
		}
		for _, path := range paths {
			if Clean(path) != path {
				t.Errorf("%q is not clean", path)
			}
			if Safe(path) && (!fs.ValidPath(path) || !filepath.IsLocal(path)) {
				t.Errorf("%q is called safe", path)
			}
		}
	})
}
