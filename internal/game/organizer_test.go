package game

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// qtPath spells a path as Mod Organizer saves it, under Wine if need be.
func qtPath(path string) string {
	if runtime.GOOS != "windows" {
		path = "Z:" + path
	}
	return strings.NewReplacer("/", `\\`, `\`, `\\`, "é", `\xc3\xa9`).Replace(path)
}

func TestOrganizerViewIsRebuilt(t *testing.T) {
	const mod = "/" + modFolder
	dir := t.TempDir()
	create(t, dir,
		"mo2/ModOrganizer.ini=[General]\r\ngameName=Cyberpunk 2077\r\nselected_profile=@ByteArray(My Profile)\r\n"+
			`gamePath="@ByteArray(`+qtPath(filepath.Join(dir, "café"))+")\"\r\n"+
			"[Settings]\r\nbase_directory=../data\r\nmod_directory=%BASE_DIR%/my mods\r\nskip_file_suffixes=.mohidden, .off.archive\r\n",
		"data/profiles/My Profile/modlist.txt=\uFEFF# comment\r\n+High\r\n-Off\r\n*DLC\r\n+x_separator\r\n\r\n+low\r\n+Off\r\n+Gone\r\n",
		"café/"+base, "café"+mod+"/a.archive", "café"+mod+"/z.archive",
		"data/overwrite"+mod+"/b.archive",
		"data/my mods/High"+mod+"/B.archive", "data/my mods/High"+mod+"/c.archive", "data/my mods/High"+mod+"/h.off.archive",
		"data/my mods/Low"+mod+"/a.archive", "data/my mods/Low"+mod+"/c.archive", "data/my mods/Low/mods/r/archives/r.archive",
		"data/my mods/Low/red4ext/plugins/Codeware/Data/KnownHashes.txt",
		"data/my mods/Off"+mod+"/off.archive", "data/my mods/x_separator"+mod+"/s.archive", "data/my mods/DLC"+mod+"/d.archive",
	)
	layout := scan(t, filepath.Join(dir, "mo2"))
	wantOrder(t, dir, layout.Archives,
		"data/my mods/Low"+mod+"/a.archive", "data/overwrite"+mod+"/b.archive", "data/my mods/High"+mod+"/c.archive",
		"café"+mod+"/z.archive", "data/my mods/Low/mods/r/archives/r.archive", "café/"+base)
	if layout.Root != filepath.Join(dir, "café") || len(layout.NameLists) != 1 {
		t.Errorf("got %+v", layout)
	}

	create(t, dir, "data/overwrite"+mod+"/modlist.txt=z.archive")
	wantOrder(t, dir, scan(t, filepath.Join(dir, "mo2")).Archives[:1], "café"+mod+"/z.archive")
}

func TestOrganizerProblemsAreNamed(t *testing.T) {
	for settings, cause := range map[string]string{"gameName=Skyrim": "Skyrim", "selected_profile=Gone": `profile "Gone"`} {
		if _, err := Scan(create(t, t.TempDir(), "ModOrganizer.ini=[General]\n"+settings)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	dir := create(t, t.TempDir(), "ModOrganizer.ini=[General]\ngamePath=gone", "profiles/Default/modlist.txt=+a", "mods/a/archive/pc/mod/a.archive")
	if layout := scan(t, dir); len(layout.Archives) != 1 || layout.Root != "" || len(layout.Notes) != 1 {
		t.Errorf("with the game gone: %+v", layout)
	}
}

func TestOrganizerByARelativePathAndWithCRLineEnds(t *testing.T) {
	t.Chdir(create(t, t.TempDir(), "mo2/ModOrganizer.ini=[Settings]\rmod_directory=%BASE_DIR%/my mods\r",
		"mo2/profiles/Default/modlist.txt=# comment\r+a\r", "mo2/my mods/a/"+modFolder+"/a.archive"))
	wantOrder(t, "mo2", scan(t, "mo2").Archives, "my mods/a/"+modFolder+"/a.archive")
}
