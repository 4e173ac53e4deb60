package cyberpunk

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"xfmount/internal/game"
	"xfmount/internal/target"
	"xfmount/vfs"
)

// keepsReplacedFiles is set where a file can always be replaced while it is open.
const keepsReplacedFiles = runtime.GOOS != "windows"

func wantNote(t *testing.T, notes []string, parts ...string) {
	t.Helper()
	if len(notes) != 1 {
		t.Fatalf("notes: %q", notes)
	}
	wantError(t, errors.New(notes[0]), parts...)
}

func wantAlone(t *testing.T, path string) {
	t.Helper()
	if beside, _ := os.ReadDir(filepath.Dir(path)); len(beside) != 1 {
		t.Errorf("the folder holds %v", beside)
	}
}

func TestPackAddsReplacesRenamesAndRemoves(t *testing.T) {
	mod := writeArchive(t, temp(t, "mod.archive"), files{
		"keep.wem": "keep", "change.wem": "old", "gone.wem": "gone", "from.wem": "moved", "?secret.wem": "old", "?found.wem": "found",
	})
	b := open(t, Options{}, mod)
	held, err := b.Open("change.wem")
	check(t, err)
	moved, err := b.Open("from.wem")
	check(t, err)
	when := time.Date(2077, 1, 2, 3, 4, 5, 0, time.UTC)
	var done, total int64
	notes, err := b.Pack(t.Context(), []vfs.Change{
		put("change.wem", "new"), put(unnamed("secret.wem", ".bin"), "new"), {Path: "gone.wem"},
		{Path: "from.wem"}, {Path: "New Folder/To.wem", Content: moved, ModTime: when},
		put("found.wem", "found"), {Path: unnamed("found.wem", ".bin")},
	}, func(d, t int64) { done, total = d, t })
	if err != nil || notes != nil || done != total || total != 20 {
		t.Fatalf("%v; notes %q; progress %d of %d", err, notes, done, total)
	}
	for _, b := range []*Backend{b, open(t, Options{}, mod)} {
		wantFiles(t, b, "keep.wem", "change.wem", "new folder/to.wem", "found.wem", unnamed("secret.wem", ".bin"))
		wantContent(t, b, files{"keep.wem": "keep", "change.wem": "new", "new folder/to.wem": "moved", "secret.wem": "new"})
		if entry, _ := b.Lookup("new folder/to.wem"); !entry.ModTime.Equal(when) {
			t.Errorf("the time is %v", entry.ModTime)
		}
	}
	if got, err := readContent(held); got != "old" && (keepsReplacedFiles || err == nil) {
		t.Errorf("a file opened before the pack gives %q, %v", got, err)
	}
	wantAlone(t, mod)
}

func TestOut(t *testing.T) {
	out := temp(t, "new folder/out.archive")
	b := open(t, Options{Out: out})
	if pack(t, b); !isBlank(out) {
		t.Error("no change made an archive")
	}
	pack(t, b, put("a.wem", "a"))
	check(t, b.Close())

	lower := writeArchive(t, temp(t, "lower.archive"), files{"a.wem": "lower", "b.wem": "lower"})
	b = open(t, Options{Out: out}, lower)
	wantContent(t, b, files{"a.wem": "a", "b.wem": "lower"})
	before := readFile(t, out)
	if wantNote(t, pack(t, b, vfs.Change{Path: "b.wem"}), lower, "b.wem"); readFile(t, out) != before {
		t.Error("removing another archive's file changed the target")
	}
	wantNote(t, pack(t, b, vfs.Change{Path: "a.wem"}, put("c.wem", "")), lower, "a.wem")
	check(t, b.Close())

	b = open(t, Options{Out: out, Replace: true})
	pack(t, b, put("d.wem", ""))
	pack(t, b, put("e.wem", ""))
	wantFiles(t, b, "d.wem", "e.wem")
	if b = open(t, Options{Out: out, ReadOnly: true}, lower); b.Target() != "" {
		t.Error("a read-only back end has a target")
	}
	wantFiles(t, b, "a.wem", "b.wem", "d.wem", "e.wem")
}

func TestOutInsideALooseSource(t *testing.T) {
	dir := filepath.Dir(writeFile(t, temp(t, "a.wem"), "loose"))
	b := open(t, Options{Out: filepath.Join(dir, "out.archive")}, dir)
	pack(t, b, put("b.wem", ""))
	wantFiles(t, b, "a.wem", "b.wem")
}

func TestIsResource(t *testing.T) {
	b := open(t, Options{}, writeArchive(t, temp(t, "mod.archive"), files{"dir/odd.txt": ""}))
	for file, want := range map[[2]string]bool{
		{"any.name", "CR2W...."}: true, {"a.WEM", "RIFF"}: true, {"a.bk2", ""}: true, {"dir/odd.txt", "text"}: true, {"_unnamed/5.bin", "?"}: true,
		{"a.xl", "text"}: false, {"a.json", "{"}: false, {"a.xbm", "\x89PNG"}: false, {"model.bin", "?"}: false, {"dir", ""}: false,
	} {
		if got := b.IsResource(file[0], []byte(file[1])); got != want {
			t.Errorf("%q: got %t", file, got)
		}
	}
}

func TestPackWarns(t *testing.T) {
	mod := writeArchive(t, temp(t, "mod.archive"), nil)
	staged := temp(t, "staged.archive")
	check(t, os.Link(mod, staged))
	b := open(t, Options{}, mod)
	wantNote(t, pack(t, b, put("a.wem", "")), "hard links")
	wantFiles(t, open(t, Options{}, staged))
	wantNote(t, pack(t, b, put("johnny's.wem", "")), "johnny's.wem", "apostrophe")
	wantNote(t, pack(t, b, put("a.xbm", "CR2W, broken")), "a.xbm", "may not load")
	later := put(unnamed("a.wem", ".wem"), "later")
	later.ModTime = time.Now()
	wantNote(t, pack(t, b, later, put("a.wem", "earlier")), "one resource")
	wantContent(t, b, files{"a.wem": "later"})
}

func TestNewModIsWarnedOfModsThatBeatIt(t *testing.T) {
	root := writeGame(t, map[string]files{"content/basegame_1": {"a.wem": "", "b.wem": ""}, "mod/Earlier": {"a.wem": ""}, "mod/later": {"b.wem": ""}})
	for _, out := range []string{temp(t, "Mine.archive"), filepath.Join(root, "archive/pc/mod/Mine.archive")} {
		b := open(t, Options{Out: out}, root)
		wantNote(t, pack(t, b, put("a.wem", "mine"), put("b.wem", "mine")), "Earlier.archive", "wins a.wem.")
		wantContent(t, b, files{"a.wem": "mine"})
		if layers, _, _ := b.Conflicts(t.Context()); len(layers) != 4 {
			t.Errorf("layers: %+v", layers)
		}
	}
}

func TestHotFolderGetsEachPack(t *testing.T) {
	root := writeGame(t, map[string]files{"content/basegame_1": nil, "mod/mine": nil})
	mod, hot := filepath.Join(root, "archive/pc/mod/mine.archive"), filepath.Join(root, "archive/pc/hot/mine.archive")
	b := open(t, Options{Hot: true}, mod)
	pack(t, b, put("a.wem", ""))
	check(t, eventually(func() error { return os.Rename(hot, mod) }))
	pack(t, b, put("b.wem", ""))
	if wantFiles(t, b, "a.wem", "b.wem"); readFile(t, hot) != readFile(t, mod) {
		t.Error("the delivered archive differs")
	}
	check(t, b.Close())
	wantNote(t, pack(t, open(t, Options{}, mod), put("c.wem", "")), "older version")
}

func TestGameIsNeverWritten(t *testing.T) {
	root := writeGame(t, map[string]files{"content/basegame_1": {"a.wem": ""}})
	own := filepath.Join(root, "archive/pc/content/basegame_1.archive")
	routes := []string{own, temp(t, "hard.archive"), filepath.Join(root, "archive/pc/hard.archive")}
	check(t, errors.Join(os.Link(own, routes[1]), os.Link(own, routes[2])))
	if runtime.GOOS != "windows" {
		routes = append(routes, temp(t, "soft.archive"))
		check(t, os.Symlink(own, routes[3]))
	}
	for _, path := range routes {
		if b := open(t, Options{Game: root}, path); b.Target() != "" {
			t.Errorf("%s is packed in place", path)
		}
		if _, err := Open([]string{root}, isolated(t, Options{Out: path})); !errors.Is(err, game.ErrOwnFile) {
			t.Errorf("%s as Out: %v", path, err)
		}
		if _, err := Restore(path, 0, isolated(t, Options{Game: root})); !errors.Is(err, game.ErrOwnFile) {
			t.Errorf("restoring %s: %v", path, err)
		}
	}
}

func TestTargetHasOneWriterAndIsNotOverwrittenBlindly(t *testing.T) {
	mod := writeArchive(t, temp(t, "mod.archive"), files{"a.wem": ""})
	options := isolated(t, Options{})
	b := open(t, options, mod)
	if _, err := Open([]string{mod}, options); !errors.Is(err, target.ErrBusy) {
		t.Errorf("a second writer: %v", err)
	}
	if _, err := Restore(mod, 0, options); !errors.Is(err, target.ErrBusy) {
		t.Errorf("restoring meanwhile: %v", err)
	}
	writeArchive(t, mod, files{"update.wem": ""})
	_, err := b.Pack(t.Context(), []vfs.Change{put("b.wem", "")}, nil)
	wantError(t, err, "another program has changed it", "the next pack")
	check(t, b.Close())
	b = open(t, options, mod)
	pack(t, b, put("b.wem", ""))
	wantFiles(t, b, "update.wem", "b.wem")
}

func TestSourceThatVanishesDuringAPackCostsNothing(t *testing.T) {
	mod, lower := writeArchive(t, temp(t, "mod.archive"), nil), writeArchive(t, temp(t, "lower.archive"), files{"a.wem": "a"})
	b, before := open(t, Options{Out: mod}, lower), readFile(t, mod)
	content, err := b.Open("a.wem")
	check(t, err)
	check(t, os.Truncate(lower, 0))
	_, err = b.Pack(t.Context(), []vfs.Change{{Path: "copy.wem", Content: content}}, nil)
	if wantError(t, err, "copy.wem", lower, "is as it was"); readFile(t, mod) != before {
		t.Error("the target changed")
	}
	wantAlone(t, mod)
}

func TestRestore(t *testing.T) {
	mod := writeArchive(t, temp(t, "mod.archive"), files{"a.wem": "0"})
	options := isolated(t, Options{})
	_, err := Restore(mod, 0, options)
	wantError(t, err, "no earlier version")
	for _, content := range []string{"1", "2"} {
		b := open(t, options, mod)
		pack(t, b, put("a.wem", content))
		check(t, b.Close())
	}
	for _, step := range []struct {
		number int
		want   string
	}{{0, "1"}, {0, "2"}, {1, "0"}} {
		_, err := Restore(mod, step.number, options)
		check(t, err)
		b := open(t, Options{}, mod)
		wantContent(t, b, files{"a.wem": step.want})
		check(t, b.Close())
	}
	_, err = Restore(mod, 9, options)
	wantError(t, err, "no version 9")
	check(t, os.Remove(mod))
	_, err = Restore(mod, 1, options)
	if backups, _ := Backups(mod, options); err != nil || len(backups) != 5 || readFile(t, mod) != readFile(t, backups[0].File) {
		t.Errorf("restoring a deleted archive: %v, %+v", err, backups)
	}
}

// inChild runs the calling test again in a process of its own, which gets args from childArgs.
func inChild(t *testing.T, args ...string) (output string, err error) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "XFMOUNT_TEST_CHILD="+strings.Join(args, "\n"))
	text, err := child.CombinedOutput()
	return string(text), err
}

func childArgs() []string {
	return strings.FieldsFunc(os.Getenv("XFMOUNT_TEST_CHILD"), func(r rune) bool { return r == '\n' })
}

func TestKillAtAnyStepLeavesAWholeArchive(t *testing.T) {
	large := strings.Repeat("x", 1<<20) // so that part of the new archive is on disk by the next entry
	if args := childArgs(); len(args) > 0 {
		b := open(t, Options{Home: args[1]}, args[0])
		b.target.Step = func(step string) {
			if self, _ := os.FindProcess(os.Getpid()); step == args[2] {
				fmt.Println("killed")
				check(t, self.Kill())
				select {}
			}
		}
		_, err := b.Pack(t.Context(), []vfs.Change{put("a.wem", "new")}, func(done, _ int64) {
			if done >= int64(len(large)) {
				b.target.Step("writing")
			}
		})
		check(t, err)
		return
	}
	for step, want := range map[string]string{"created": "old", "writing": "old", "written": "old", "synced": "old", "backed up": "old", "renamed": "new"} {
		mod, options := writeArchive(t, temp(t, "mod.archive"), files{"a.wem": "old", "b.wem": large}), Options{Home: t.TempDir()}
		original := readFile(t, mod)
		if output, err := inChild(t, mod, options.Home, step); err == nil || !strings.Contains(output, "killed") {
			t.Fatalf("%s: the pack was not killed: %s", step, output)
		}
		b := open(t, options, mod)
		wantContent(t, b, files{"a.wem": want, "b.wem": large})
		wantAlone(t, mod)
		pack(t, b, put("a.wem", "again"))
		if backups, _ := Backups(mod, options); readFile(t, backups[0].File) != original {
			t.Errorf("%s: the first version is lost", step)
		}
	}
}
