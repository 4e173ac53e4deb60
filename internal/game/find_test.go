package game

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestEachLauncherIsAsked(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, filepath.FromSlash(name)) }
	const manifest = `/steamapps/appmanifest_1091500.acf="AppState" { "name" "x" "installdir" "Cyberpunk 2077" }`
	want := []Installation{
		{at("new/steamapps/common/Cyberpunk 2077"), "Steam"}, {at("old/steamapps/common/Cyberpunk 2077"), "Steam"},
		{at("epic"), "Epic"}, {at("gog"), "Heroic"}, {at("heroic"), "Heroic"}, {at("legendary"), "Legendary"}, {at("direct"), "GOG"},
	}
	for _, installation := range want {
		create(t, installation.Root, base)
	}
	create(t, dir,
		fmt.Sprintf(`steam/steamapps/libraryfolders.vdf="libraryfolders" { "0" { "path" %q "apps" { "1091500" "7" } } "1" { "path" %q } }`, at("empty"), at("new")),
		fmt.Sprintf(`steam2/steamapps/libraryfolders.vdf="LibraryFolders" { "TimeNextStatsReport" "1" "1" %q }`, at("old")),
		"new"+manifest, "old"+manifest,
		fmt.Sprintf(`manifests/1.item={"InstallLocation": %q}`, at("epic")), "manifests/2.item={broken",
		fmt.Sprintf(`config/heroic/gog_store/installed.json={"installed": [{"install_path": %q}]}`, at("gog")),
		fmt.Sprintf(`config/heroic/legendaryConfig/legendary/installed.json={"a": {"install_path": %q}}`, at("heroic")),
		fmt.Sprintf(`config/legendary/installed.json={"a": {"install_path": %q}, "b": {"install_path": %q}}`, at("another game"), at("legendary")),
	)
	got := places{
		steam: []string{at("steam"), at("steam2"), at("steam")}, epic: []string{at("manifests")}, config: []string{at("config")},
		direct: []Installation{{at("direct"), "GOG"}, {"", "unset"}},
	}.find()
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestProtonInstallationIsFound(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Proton runs on Linux")
	}
	const steamapps = ".var/app/com.valvesoftware.Steam/.local/share/Steam/steamapps/"
	t.Setenv("HOME", create(t, t.TempDir(), steamapps+`appmanifest_1091500.acf="installdir" "CP"`, steamapps+"common/CP/"+base))
	if found := Find(); len(found) == 0 || filepath.Base(found[0].Root) != "CP" {
		t.Errorf("got %v", found)
	}
}

func TestProtect(t *testing.T) {
	dir := create(t, t.TempDir(), "game/"+base, "game/archive/pc/mod/a.archive", "moved/ep1_1.archive", "dragon/Data/layout.toc", "other/Data/a")
	t.Chdir(dir)
	refused := []string{"game/" + base, "game/archive/pc/content/new/a.png", "x/Archive/PC/EP1/a", "game/archive/pc/mod/../content/a", "dragon/Data/sub/a"}
	link := func(create func(from, to string) error, from, to string, paths ...string) {
		if err := create(filepath.Join(dir, from), to); err != nil {
			t.Fatal(err)
		}
		refused = append(refused, paths...)
	}
	link(os.Link, "game/"+base, "hard.archive", "hard.archive")
	if runtime.GOOS != "windows" { // where symbolic links need a privilege
		link(os.Symlink, "game/"+base, "soft.archive", "soft.archive")
		link(os.Symlink, "game/archive/pc/content/new.archive", "dangling.archive", "dangling.archive")
		link(os.Symlink, "game/archive/pc/content", "door", "door/new.archive")
		link(os.Symlink, "moved", "game/archive/pc/ep1", "moved/ep1_1.archive", "moved/new.archive")
	}
	for _, path := range refused {
		if err := Protect(path, "game"); !errors.Is(err, ErrOwnFile) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if err := Protect("dragon/Data/a"); err == nil || strings.Contains(err.Error(), ".archive") {
		t.Errorf("a Frostbite game got the advice %v", err)
	}
	for _, path := range []string{"game/archive/pc/mod/a.archive", "game/archive/pc/contents/a", "content/a", "other/Data/b"} {
		if err := Protect(path, "game"); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
