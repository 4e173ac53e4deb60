package cyberpunk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"xfmount/internal/diskfile"
	"xfmount/vfs"
)

// savedGame returns a game and a name list that are large enough for their indexes to be saved.
func savedGame(t *testing.T) (root string, options Options, paths []string) {
	content, nameless := numbered(worthSaving), files{}
	for path, data := range content {
		nameless["?"+path] = data
	}
	paths = slices.Sorted(maps.Keys(content))
	options = Options{Home: t.TempDir(), Names: []string{writeFile(t, temp(t, "names.txt"), strings.Join(paths, "\n"))}}
	root = writeGame(t, map[string]files{"content/basegame_1": nameless})
	check(t, open(t, options, root).Close())
	return root, options, paths
}

func savedIndexes(t *testing.T, options Options) []string {
	saved, err := filepath.Glob(filepath.Join(options.Home, "cache", "index", "*"))
	if check(t, err); len(saved) != 2 {
		t.Fatalf("saved are %q, want the list's index and the game's", saved)
	}
	return saved
}

func TestSavedIndexSparesTheArchivesUntilOneChanges(t *testing.T) {
	root, options, paths := savedGame(t)
	b := open(t, options, root)
	wantFiles(t, b, paths...)
	if b.state.tiers[0].layers[0].container.(*packed).opened.Load() != nil {
		t.Error("the archive was opened")
	}
	stamp := b.Stamp()
	check(t, b.Close())
	if b = open(t, options, root); b.Stamp() != stamp {
		t.Error("the same inputs give another stamp")
	}
	check(t, b.Close())

	writeFile(t, options.Names[0], strings.Join(paths[1:], "\n")+"\nanother.dat")
	b = open(t, options, root)
	if wantFiles(t, b, append(slices.Clone(paths[1:]), unnamed(paths[0], ".bin"))...); b.Stamp() == stamp {
		t.Error("another list gives the same stamp")
	}
	savedIndexes(t, options)
	writeArchive(t, filepath.Join(root, "archive/pc/content/basegame_1.archive"), files{"?" + paths[1]: ""})
	wantFiles(t, open(t, options, root), paths[1])
}

func TestDamagedIndexIsBuiltAgain(t *testing.T) {
	root, options, paths := savedGame(t)
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"cut short": func(data []byte) []byte { return data[:len(data)/2] },
		"header":    func(data []byte) []byte { data[50]++; return data },
		"zeroed":    func(data []byte) []byte { clear(data[len(data)/2:][:8192]); return data },
		"one name":  func(data []byte) []byte { return []byte(strings.Replace(string(data), "4242.dat", "4242.bad", 1)) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, file := range savedIndexes(t, options) {
				writeFile(t, file, string(damage([]byte(readFile(t, file)))))
			}
			b := open(t, options, root)
			wantFiles(t, b, paths...)
			wantContent(t, b, files{"base/2/4242.dat": "4242"})
		})
	}
}

func TestCacheThatCannotBeWrittenCostsOnlyTime(t *testing.T) {
	root, options, paths := savedGame(t)
	options.Home = writeFile(t, temp(t, "home"), "a file")
	wantFiles(t, open(t, options, root), paths...)
}

// watch returns a function that waits until the back end has reported a change and done holds.
func watch(t *testing.T, b *Backend) (await func(done func() bool)) {
	ctx, stop := context.WithCancel(t.Context())
	changes := make(chan struct{}, 100)
	var watching sync.WaitGroup
	watching.Go(func() { b.Watch(ctx, func() { changes <- struct{}{} }) })
	t.Cleanup(func() { stop(); watching.Wait() })
	return func(done func() bool) {
		t.Helper()
		for {
			select {
			case <-changes:
				if done() {
					return
				}
			case <-time.After(30 * time.Second):
				t.Fatal("the change was not reported")
			}
		}
	}
}

func TestSourcesChangeWhileInUse(t *testing.T) {
	root := writeGame(t, map[string]files{"content/basegame_1": {"a.wem": "game"}, "mod/m": {"a.wem": "first"}})
	mods := filepath.Join(root, "archive/pc/mod")
	b := open(t, Options{}, root)
	await := watch(t, b)
	seen := map[uint64]bool{}
	shows := func(want string) {
		t.Helper()
		await(func() bool { return read(t, b, "a.wem") == want })
		if entry, _ := b.Lookup("a.wem"); seen[entry.Version] || seen[b.Stamp()] {
			t.Errorf("%q has an earlier version or stamp", want)
		} else {
			seen[entry.Version], seen[b.Stamp()] = true, true
		}
	}
	old, err := b.Open("a.wem")
	check(t, err)
	writeArchive(t, filepath.Join(mods, "m.archive"), files{"a.wem": "other"})
	shows("other")
	if got, err := readContent(old); got != "first" && !errors.Is(err, diskfile.ErrChanged) {
		t.Errorf("a file opened earlier gives %q, %v", got, err)
	}
	writeArchive(t, filepath.Join(mods, "!added.archive"), files{"a.wem": "added"})
	shows("added")
	writeArchive(t, filepath.Join(mods, "z.archive"), files{"a.wem": "listed"})
	writeFile(t, filepath.Join(mods, "modlist.txt"), "z.archive")
	shows("listed")
	check(t, eventually(func() error { return os.Rename(mods, mods+" off") }))
	shows("game")
}

func TestVanishedSourceIsReportedAndComesBack(t *testing.T) {
	mod := writeArchive(t, temp(t, "mod.archive"), files{"a.wem": "a"})
	b := open(t, Options{ReadOnly: true}, mod)
	await := watch(t, b)
	check(t, os.Rename(mod, mod+".off"))
	await(func() bool { return len(b.Describe().Problems) == 1 })
	wantFiles(t, b)
	check(t, os.Rename(mod+".off", mod))
	await(func() bool { return len(b.Describe().Problems) == 0 })
	wantContent(t, b, files{"a.wem": "a"})
}

func TestReadingWhilePacking(t *testing.T) {
	b := open(t, Options{}, writeArchive(t, temp(t, "mod.archive"), numbered(50)))
	watch(t, b)
	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := 0; ctx.Err() == nil; i = (i + 7) % 50 {
				var got string
				content, err := b.Open(fmt.Sprintf("base/%d/%d.dat", i%10, i))
				if err == nil {
					got, err = readContent(content)
				}
				if got != fmt.Sprint(i) && (keepsReplacedFiles || !errors.Is(err, diskfile.ErrChanged)) {
					t.Errorf("file %d gave %q, %v", i, got, err)
					return
				}
				_, _ = b.List(vfs.LayersFolder + "/mod.archive/base")
			}
		})
	}
	for i := range 10 {
		pack(t, b, put("new.dat", fmt.Sprint(i)))
	}
	stop()
	readers.Wait()
}
