package game

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const base = "archive/pc/content/basegame_1.archive"

// create makes files in dir. "name=text" gives one a content.
func create(t *testing.T, dir string, files ...string) string {
	t.Helper()
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func in(folder string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, folder+"/"+name+".archive")
	}
	return paths
}

func scan(t *testing.T, dir string) Layout {
	t.Helper()
	layout, err := Scan(dir)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func wantOrder(t *testing.T, dir string, archives []Archive, want ...string) {
	t.Helper()
	var got []string
	for _, a := range archives {
		got = append(got, filepath.ToSlash(strings.TrimPrefix(a.Path, dir))[1:])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestGroupsAndTheOrderInEach(t *testing.T) {
	want := slices.Concat(
		in(modFolder, "!a", "#a", "0", "B", "Z", "_a", "a b", "a", "a10", "a2", "a_b", "basegame_x", "~a"),
		in("mods/Zed/archives", "a"), in("mods/abe/archives", "B", "a"),
		in(bundleFolder, "a", "b"),
		in("archive/pc/ep1", "ep1_2_gamedata", "audio_1_general", "lang_en_text"),
		in("archive/pc/content", "memoryresident_1", "basegame_1", "basegame_4", "audio_1_general", "lang_en_text", "a_stranger"),
	)
	dir := create(t, t.TempDir(), append(want, modFolder+"/a.archive.xl", bundleFolder+"/sub/a.archive", "mods/abe/archives/sub/a.archive")...)
	layout := scan(t, dir)
	wantOrder(t, dir, layout.Archives, want...)
	if layout.Root != dir || layout.Notes != nil || layout.Archives[11].Own || !layout.Archives[18].Own {
		t.Errorf("got %+v", layout)
	}
	wantOrder(t, dir, ScanOwn(dir).Archives, want[18:]...)
}

func TestFoldersInAnyLetterCaseAndOnMac(t *testing.T) {
	want := []string{"Archive/PC/Mod/A.ARCHIVE", "Archive/Mac/content/basegame_1.archive"}
	dir := create(t, t.TempDir(), want...)
	wantOrder(t, dir, scan(t, dir).Archives, want...)
	if !IsRoot(dir) || HotFolder(dir) != filepath.Join(dir, "Archive", "PC", "hot") {
		t.Errorf("the hot folder is %s", HotFolder(dir))
	}
}

func TestArchivesThatAreNotLoadedAreReported(t *testing.T) {
	dir := create(t, t.TempDir(), base, modFolder+"/sub/deep/a.archive", "archive/pc/hot/b.archive", "archive/pc/patch/c.archive")
	layout := scan(t, dir)
	if wantOrder(t, dir, layout.Archives, base); len(layout.Notes) != 3 || !strings.Contains(layout.Notes[0], "subfolders") {
		t.Errorf("notes: %q", layout.Notes)
	}
}

func TestModListAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("z.archive\r\n#c.archive\r\n")
	for name, list := range map[string]string{
		"no final LF":    "z.archive\n#c.archive",
		"BOM and CRLF":   "\uFEFFz.archive\r\n#c.archive\r\n",
		"CR":             "z.archive\r#c.archive\r",
		"UTF-16":         utf16,
		"blank lines":    "\n \n z.archive \n\n\t#c.archive\n\n",
		"letter case":    "Z.Archive\n#C.ARCHIVE\n",
		"either slash":   "archive\\pc\\mod\\z.archive\n./#c.archive\n",
		"other lines":    "modlist.txt\ngone.archive\nz.archive\na.archive.xl\n#c.archive\n",
		"repeated lines": "z.archive\n#c.archive\nz.archive\n",
	} {
		t.Run(name, func(t *testing.T) {
			want := in(modFolder, "z", "#c", "B", "a")
			dir := create(t, t.TempDir(), append(want, modFolder+"/ModList.txt="+list)...)
			archives := scan(t, dir).Archives
			if wantOrder(t, dir, archives, want...); archives[1].Doubt != "" || archives[2].Doubt == "" {
				t.Errorf("only unlisted archives are in doubt: %+v", archives)
			}
			wantOrder(t, dir, scan(t, filepath.Join(dir, modFolder)).Archives, want...)
		})
	}
}

func TestREDmodsFollowTheirDeployment(t *testing.T) {
	dir := create(t, t.TempDir(), base, "mods/a/archives/a.archive", "mods/B/archives/b.archive", "mods/off/archives/c.archive",
		"mods/new/archives/d.archive", "mods/unknown/archives/e.archive")
	if first := scan(t, dir).Archives[0]; !strings.Contains(first.Doubt, "not been deployed") {
		t.Errorf("with no record: %+v", first)
	}
	create(t, dir, "r6/cache/modded/mods.json=\uFEFF"+`{"mods": [
		{"folder": "a", "enabled": true, "deployed": true}, {"folder": "off", "enabled": false, "deployed": true},
		{"folder": "new", "enabled": true, "deployed": false}, {"folder": "b", "enabled": true, "deployed": true},
		{"folder": "../mods/unknown", "enabled": true, "deployed": true}]}`)
	wantOrder(t, dir, scan(t, dir).Archives, "mods/a/archives/a.archive", "mods/B/archives/b.archive", base)
	create(t, dir, "r6/cache/modded/mods.json={")
	if layout := scan(t, dir); len(layout.Archives) != 6 || len(layout.Notes) != 1 {
		t.Errorf("with a broken record: %+v", layout)
	}
}

func TestAhead(t *testing.T) {
	dir := create(t, t.TempDir(), append(in(modFolder, "a", "m", "z"), base, "mods/r/archives/b.archive")...)
	layout := scan(t, dir)
	wantOrder(t, dir, layout.Ahead(filepath.Join(dir, modFolder, "m.archive")), in(modFolder, "a")...)
	wantOrder(t, dir, layout.Ahead(filepath.Join(dir, "mods/r/archives/b.archive")), in(modFolder, "a", "m", "z")...)
	wantOrder(t, dir, layout.Ahead("elsewhere/b.archive"), in(modFolder, "a")...)
	create(t, dir, modFolder+"/modlist.txt=z.archive")
	wantOrder(t, dir, scan(t, dir).Ahead("elsewhere/b.archive"), in(modFolder, "z", "a")...)
}

func TestNameListsOfInstalledMods(t *testing.T) {
	dir := create(t, t.TempDir(), base, "red4ext/plugins/RedHotTools/Resources.txt", "bin/x64/plugins/cyber_engine_tweaks/tweakdb/usedhashes.kark")
	if lists := ScanOwn(dir).NameLists; len(lists) != 2 || filepath.Base(lists[1]) != "Resources.txt" {
		t.Errorf("got %q", lists)
	}
	create(t, dir, "red4ext/plugins/Codeware/Data/KnownHashes.txt")
	if lists := ScanOwn(dir).NameLists; len(lists) != 2 || filepath.Base(lists[1]) != "KnownHashes.txt" {
		t.Errorf("got %q", lists)
	}
}
