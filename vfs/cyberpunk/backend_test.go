package cyberpunk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"xfmount/archive"
	"xfmount/internal/datapack"
	"xfmount/internal/fault"
	"xfmount/internal/pathhash"
	"xfmount/names"
	"xfmount/vfs"
)

func wantFiles(t *testing.T, b *Backend, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got := walk(t, b, "."); !slices.Equal(got, want) || b.Describe().Resources != len(want) {
		t.Errorf("counts %d and lists %q\nwant %q", b.Describe().Resources, got, want)
	}
}

func wantContent(t *testing.T, b *Backend, want files) {
	t.Helper()
	for path, content := range want {
		if got := read(t, b, path); got != content {
			t.Errorf("%s holds %q, want %q", path, got, content)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q in it", err, part)
		}
	}
}

func unnamed(path, extension string) string { return names.Unnamed(names.Hash(path), extension) }

func temp(t testing.TB, name string) string { return filepath.Join(t.TempDir(), name) }

func TestFirstSourceWins(t *testing.T) {
	loose := t.TempDir()
	writeFile(t, filepath.Join(loose, "Base", "B.wem"), "loose")
	writeFile(t, filepath.Join(loose, "base", "b.wem.json"), "{}")
	writeFile(t, filepath.Join(loose, "notes.txt"), "no resource")
	writeFile(t, filepath.Join(loose, "12345678901.bin"), "by hash")
	folder := t.TempDir()
	writeArchive(t, filepath.Join(folder, "a.archive"), files{"base/c.wem": "a", "base/d.wem": "a"})
	writeArchive(t, filepath.Join(folder, "B.archive"), files{"base/a.wem": "B", "base/b.wem": "B", "base/c.wem": "B"})
	b := open(t, Options{}, writeArchive(t, temp(t, "top.archive"), files{"?base/a.wem": "top"}), loose, folder)
	wantFiles(t, b, "base/a.wem", "base/b.wem", "base/c.wem", "base/d.wem", "_unnamed/12345678901.bin")
	wantContent(t, b, files{"BASE/A.wem": "top", "base/b.wem": "loose", "base/c.wem": "B", "base/d.wem": "a", "_unnamed/12345678901.bin": "by hash"})
	if _, err := b.List("base/a.wem"); b.Target() != "" || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("target %q; listing a file gave %v", b.Target(), err)
	}
}

func TestWhereNamesComeFrom(t *testing.T) {
	root := writeGame(t, map[string]files{"content/basegame_1": {"?base/x.wem": ""}})
	writeFile(t, filepath.Join(root, "red4ext/plugins/Codeware/Data/KnownHashes.txt"), `base\installed.wem`)
	home, list := t.TempDir(), datapack.Packs()[0]
	writeFile(t, filepath.Join(home, "data", "names-"+list.Commit[:8], "usedhashes.kark"), `base\fetched.wem`)
	mod := writeArchive(t, temp(t, "mod.archive"), files{
		"mod/own.ent": referring(t, "entEntityTemplate", "mod/mentioned.xbm"), "?mod/mentioned.xbm": "",
		"?base/given.wem": "", "?base/installed.wem": "", "?base/fetched.wem": "", "?secret.mesh": referring(t, "CMesh"),
	})
	b := open(t, Options{Game: root, Home: home, Names: []string{writeFile(t, temp(t, "list.txt"), "\uFEFFBase/Given.wem\r\n\r\nbase/other.ent")}}, mod)
	wantFiles(t, b, "mod/own.ent", "mod/mentioned.xbm", "base/given.wem", "base/installed.wem", "base/fetched.wem", unnamed("secret.mesh", ".mesh"))
	if path, _ := b.converter.Names(names.Hash("base/other.ent")); path != `base\other.ent` {
		t.Errorf("a converter is told %q", path)
	}
	if setup := b.Setup(); len(setup.NameLists) != 3 || setup.Names != 4 || setup.Unnamed != 2 || setup.Game == "" {
		t.Errorf("got %+v", setup)
	}
}

func TestEntryOpensByHashAndByPath(t *testing.T) {
	b := open(t, Options{}, writeArchive(t, temp(t, "mod.archive"), files{"a/named.wem": "RIFF", "?a/secret.mesh": referring(t, "CMesh")}))
	for asked, want := range map[string]vfs.Entry{
		unnamed("a/named.wem", ".wem"):    {Path: "a/named.wem"},
		unnamed("a/secret.mesh", ".bin"):  {Path: unnamed("a/secret.mesh", ".mesh")},
		"A/Secret.mesh":                   {Path: "a/secret.mesh", Unlisted: true},
		unnamed("a/secret.mesh", ".glb"):  {},
		unnamed("a/secret.mesh", ".xbm"):  {},
		unnamed("a/missing.mesh", ".bin"): {},
	} {
		if got, _ := b.Lookup(asked); got.Path != want.Path || got.Unlisted != want.Unlisted {
			t.Errorf("%s gives %+v", asked, got)
		}
	}
}

func TestNameHashedWithItsCapitals(t *testing.T) {
	const path = `base\mapLight.ent`
	var w archive.Writer
	w.Add(archive.Resource{Path: path, Hash: pathhash.Of(path), Content: strings.NewReader("old")})
	mod := writeWith(t, temp(t, "mod.archive"), &w)
	b := open(t, Options{}, mod)
	pack(t, b, put("base/maplight.ent", "new"))
	wantFiles(t, b, "base/maplight.ent")
	wantContent(t, b, files{"base/maplight.ent": "new", names.Unnamed(pathhash.Of(path), ".bin"): "new"})

	b = open(t, Options{}, mod, writeGame(t, map[string]files{"content/basegame_1": {"base/maplight.ent": "game"}}))
	wantFiles(t, b, "base/maplight.ent", names.Unnamed(pathhash.Of(path), ".bin"))
	wantContent(t, b, files{"base/maplight.ent": "game"})
}

func TestHostileNamesStayReachableByHashAlone(t *testing.T) {
	hostile := []string{
		"../../evil.wem", "a/../b.wem", "c:/windows/a.wem", "a\x1b[2j.wem", "con.wem", "a/nul/b.wem", "dot./a.wem", "space /a.wem",
		".xfmount/status.json", "_unnamed/x/1.wem", "_unnamed", "both", "base", "base/game.wem/inside.wem", strings.Repeat("x", 300),
	}
	content, want := files{"both/file.wem": ""}, []string{"both/file.wem", "base/game.wem", "new.wem"}
	for _, path := range hostile {
		content[path], want = "holds "+path, append(want, unnamed(path, ".bin"))
	}
	mod := writeArchive(t, temp(t, "mod.archive"), content)
	b := open(t, Options{Out: mod}, writeGame(t, map[string]files{"content/basegame_1": {"base/game.wem": ""}}))
	pack(t, b, put("new.wem", ""))
	wantFiles(t, b, want...)
	for _, path := range hostile {
		wantContent(t, b, files{unnamed(path, ".bin"): "holds " + path})
		if entry, ok := b.Lookup(path); ok && !entry.IsDir && !names.Safe(entry.Path) && entry.Path != unnamed(path, ".bin") {
			t.Errorf("%q is found as %q", path, entry.Path)
		}
	}
}

func TestGameLiesBehindAMod(t *testing.T) {
	root := writeGame(t, map[string]files{
		"content/basegame_1": {"base/a.wem": "base", "base/sub/b.wem": "base", "?c": ""}, "ep1/ep1_1": {"base/sub/b.wem": "ep1"}, "mod/other": {"other.wem": ""},
	})
	mod := writeArchive(t, filepath.Join(root, "archive/pc/mod/mine.archive"), files{"?base/a.wem": "mod"})
	b, err := Open([]string{mod}, Options{Home: t.TempDir()})
	check(t, err)
	defer b.Close()
	wantFiles(t, b, "base/a.wem")
	wantContent(t, b, files{"base/a.wem": "mod", "base/sub/b.wem": "ep1"})
	for _, path := range []string{"base/sub", "base/sub/b.wem", "_unnamed"} {
		if entry, _ := b.Lookup(path); !entry.Unlisted {
			t.Errorf("%s gives %+v", path, entry)
		}
	}
	if notes := pack(t, b, put("base/sub/b.wem", "override"), vfs.Change{Path: "base/a.wem"}); notes != nil {
		t.Errorf("notes: %q", notes)
	}
	wantFiles(t, b, "base/sub/b.wem")
	if _, ok := open(t, Options{NoGame: true}, mod).Lookup("base/a.wem"); ok {
		t.Error("the game is there in spite of NoGame")
	}
	wantContent(t, open(t, Options{Game: root}, "game"), files{"base/a.wem": "base", "base/sub/b.wem": "override", "other.wem": ""})
}

func TestBadArchiveIsSkippedUnlessNamed(t *testing.T) {
	root := writeGame(t, map[string]files{"content/basegame_1": numbered(worthSaving)})
	bad := writeFile(t, filepath.Join(root, "archive/pc/content/basegame_2.archive"), "RDAR cut short")
	options := Options{Home: t.TempDir()}
	for range 2 { // the second time from the saved index
		d := open(t, options, root).Describe()
		if d.Resources != worthSaving || len(d.Problems) != 1 || !errors.Is(d.Problems[0], fault.Malformed) {
			t.Fatalf("got %+v", d)
		}
		wantError(t, d.Problems[0], bad, "cut short", "skipped")
	}
	for cause, try := range map[string]struct {
		source  string
		options Options
	}{
		"cut short":         {bad, Options{}},
		"is empty":          {writeFile(t, temp(t, "empty.archive"), ""), Options{}},
		"does not exist":    {bad + "x", Options{}},
		"holds no archives": {t.TempDir(), Options{}},
		"not a name list":   {root, Options{Names: []string{writeArchive(t, temp(t, "a.archive"), nil)}}},
		"not the folder of": {root, Options{Game: t.TempDir()}},
		"not a Cyberpunk":   {root, Options{Out: writeFile(t, temp(t, "thesis.txt"), "precious")}},
		"is a folder":       {root, Options{Out: t.TempDir()}},
		"matches no":        {root, Options{Only: []string{"base/*.nothing"}}},
		"--out":             {root, Options{Hot: true}},
	} {
		_, err := Open([]string{try.source}, isolated(t, try.options))
		wantError(t, err, cause)
	}
}

func TestOnlyListsMatchesAndWhatTheyUse(t *testing.T) {
	root := writeGame(t, map[string]files{"content/basegame_1": {"base/skin.xbm": "", "base/other.xbm": ""}})
	mod := writeArchive(t, temp(t, "mod.archive"), files{
		"mod/a.ent":     referring(t, "entEntityTemplate", "mod/m/a.mesh", "gone.mesh"),
		"mod/m/a.mesh":  referring(t, "CMesh", "base/skin.xbm", "mod/a.ent"),
		"mod/b.ent":     referring(t, "entEntityTemplate"),
		"sound/x/a.wem": "",
	})
	chain := []string{"mod/a.ent", "mod/m/a.mesh", "base/skin.xbm"}
	for pattern, want := range map[string][]string{
		`MOD\a.ent`: chain, "*.mesh": chain, "mod/*.ent": append(chain, "mod/b.ent"), "sound/": {"sound/x/a.wem"}, "base/other.xbm": {"base/other.xbm"},
	} {
		wantFiles(t, open(t, Options{Game: root, Only: []string{pattern}}, mod), want...)
	}
	b := open(t, Options{Only: []string{"sound"}}, mod)
	pack(t, b, put("new.wem", ""))
	if wantFiles(t, b, "sound/x/a.wem", "new.wem"); read(t, b, "mod/b.ent") == "" {
		t.Error("what is not listed does not open")
	}
}

func conflicting(t *testing.T) *Backend {
	return open(t, Options{}, writeGame(t, map[string]files{
		"mod/My Mod": {"a/x.wem": "mod", "only.wem": ""}, "ep1/audio_1": {"?a/x.wem": "ep1", "?y": "ep1"}, "content/audio_1": {"?a/x.wem": "content", "?y": "content"},
	}))
}

func TestEachArchiveHasAView(t *testing.T) {
	const views = vfs.LayersFolder + "/"
	b := conflicting(t)
	want := []string{
		views + "My Mod.archive/a/x.wem", views + "My Mod.archive/only.wem",
		views + "content+audio_1.archive/" + unnamed("y", ".bin"), views + "content+audio_1.archive/a/x.wem",
		views + "ep1+audio_1.archive/" + unnamed("y", ".bin"), views + "ep1+audio_1.archive/a/x.wem",
	}
	if got := walk(t, b, vfs.LayersFolder); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	wantContent(t, b, files{strings.ToUpper(want[0]): "mod", want[3]: "content", want[5]: "ep1"})
	if _, ok := b.Lookup(views + "ep1+audio_1.archive/only.wem"); ok {
		t.Error("a view shows another archive's file")
	}
}

func TestConflicts(t *testing.T) {
	layers, conflicts, err := conflicting(t).Conflicts(t.Context())
	check(t, err)
	var got []string
	for _, conflict := range conflicts {
		for _, c := range conflict.Copies {
			content, err := c.Open()
			check(t, err)
			data, _ := readContent(content)
			got = append(got, fmt.Sprintf("%s %s %t %s", conflict.Path, layers[c.Layer].Name, layers[c.Layer].Base, data))
		}
	}
	y := unnamed("y", ".bin")
	if want := []string{
		y + " ep1+audio_1.archive true ep1", y + " content+audio_1.archive true content",
		"a/x.wem My Mod.archive false mod", "a/x.wem ep1+audio_1.archive true ep1", "a/x.wem content+audio_1.archive true content",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestVerifyJudgesEachEntry(t *testing.T) {
	mod := writeArchive(t, temp(t, "mod.archive"), files{"good.wem": "sound", "bad.wem": "will rot"})
	writeFile(t, mod, strings.Replace(readFile(t, mod), "will rot", "has gone", 1))
	var verdicts sync.Map
	check(t, open(t, Options{}, mod).Verify(t.Context(), func(v Verdict) { verdicts.Store(v.Path, fmt.Sprint(v.Err, v.HasSHA1, v.Content != nil)) }))
	for path, want := range map[string]string{
		"": "<nil> false false", "good.wem": "<nil> true true", "bad.wem": "the resource does not match its SHA-1 true false",
	} {
		if got, _ := verdicts.Load(path); got != want {
			t.Errorf("%q: got %v, want %s", path, got, want)
		}
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func numbered(count int) files {
	content := files{}
	for i := range count {
		content[fmt.Sprintf("base/%d/%d.dat", i%10, i)] = fmt.Sprint(i)
	}
	return content
}
