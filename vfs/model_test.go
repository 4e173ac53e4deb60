package vfs_test

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xfmount/vfs"
)

// model does to a plain folder whatever is done to the tree.
type model struct {
	*fixture
	plain *os.Root
}

// TestTreeBehavesLikeAPlainFolder runs random operations on both, with packs and restarts in between.
func TestTreeBehavesLikeAPlainFolder(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "2077", "rapid.checks": "40"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		dir := t.TempDir()
		files := map[string][]byte{"a/x.wem": []byte("one"), "a/b/y.wem": []byte("two"), "x.wem": []byte("three")}
		m := model{fixture: fixtureIn(r, dir, files, vfs.Options{})}
		m.must(os.MkdirAll(filepath.Join(dir, "plain/a/b"), 0o777))
		var err error
		m.plain, err = os.OpenRoot(filepath.Join(dir, "plain"))
		m.must(err)
		defer m.plain.Close()
		for name, data := range files {
			m.must(m.plain.WriteFile(name, data, 0o666))
		}
		r.Repeat(map[string]func(*rapid.T){
			"write": m.randomWrite, "mkdir": m.randomMkdir, "remove": m.randomRemove, "rename": m.randomRename,
			"pack":    func(*rapid.T) { m.pack(); m.restart() },
			"restart": func(*rapid.T) { m.restart() },
			"":        func(*rapid.T) { same(r, m.contents(m.FS), m.contents(m.plain.FS())) },
		})
		m.pack()
		want := m.contents(m.plain.FS())
		maps.DeleteFunc(want, func(name, _ string) bool { return path.Ext(name) != ".wem" })
		got := map[string]string{}
		for name, data := range m.game.Files() {
			got[name] = string(data)
		}
		same(r, got, want)
	})
}

var (
	folderNames = rapid.SampledFrom([]string{"a", "b", "a/b", "b/a", "a/b/a"})
	fileNames   = rapid.Custom(func(t *rapid.T) string {
		return path.Join(rapid.OneOf(rapid.Just("."), folderNames).Draw(t, "folder"),
			rapid.SampledFrom([]string{"x.wem", "y.wem", "z.wem", "x.txt"}).Draw(t, "file"))
	})
)

func (m model) agree(ours, theirs error) bool {
	m.t.Helper()
	if (ours == nil) != (theirs == nil) {
		m.t.Fatalf("the tree says %v, the folder %v", ours, theirs)
	}
	return ours == nil
}

func (m model) randomWrite(t *rapid.T) {
	name := fileNames.Draw(t, "name")
	flags := os.O_RDWR | rapid.SampledFrom([]int{0, os.O_CREATE, os.O_CREATE | os.O_EXCL, os.O_CREATE | os.O_TRUNC, os.O_TRUNC}).Draw(t, "flags")
	ours, err := m.OpenFile(name, flags)
	theirs, theirErr := m.plain.OpenFile(name, flags, 0o666)
	if !m.agree(err, theirErr) {
		return
	}
	for range rapid.IntRange(0, 3).Draw(t, "steps") {
		offset := rapid.Int64Range(0, 12).Draw(t, "offset")
		if text := rapid.StringMatching(`[a-z]{0,4}`).Draw(t, "text"); text == "" {
			m.agree(ours.Truncate(offset), theirs.Truncate(offset))
		} else {
			m.writeAt(ours, text, offset)
			_, err := theirs.WriteAt([]byte(text), offset)
			m.must(err)
		}
	}
	m.must(errors.Join(ours.Close(), theirs.Close()))
}

func (m model) randomMkdir(t *rapid.T) {
	name := folderNames.Draw(t, "name")
	m.agree(m.Mkdir(name), m.plain.Mkdir(name, 0o777))
}

func (m model) randomRemove(t *rapid.T) {
	name := rapid.OneOf(fileNames, folderNames).Draw(t, "name")
	m.agree(m.Remove(name), m.plain.Remove(name))
}

func (m model) randomRename(t *rapid.T) {
	names := rapid.SampledFrom([]*rapid.Generator[string]{fileNames, fileNames, folderNames}).Draw(t, "kind")
	from, to := names.Draw(t, "from"), names.Draw(t, "to")
	if info, err := m.plain.Stat(to); err == nil && info.IsDir() {
		t.Skip("package os never renames onto a folder")
	}
	m.agree(m.Rename(from, to), m.plain.Rename(from, to))
}

// restart also levels the empty folders, which an archive cannot hold and an overlay may not.
func (m model) restart() {
	m.reopen()
	m.pruneEmpty(".")
}

func (m model) pruneEmpty(dir string) {
	entries, err := fs.ReadDir(m.plain.FS(), dir)
	m.must(err)
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); e.IsDir() {
			m.pruneEmpty(name)
			if m.plain.Remove(name) == nil {
				_ = m.Remove(name)
			}
		}
	}
}

func (m model) contents(tree fs.FS) map[string]string {
	all := map[string]string{}
	m.must(fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || strings.HasPrefix(name, ".xfmount") {
			return err
		}
		if all[name] = "folder"; !d.IsDir() {
			data, err := fs.ReadFile(tree, name)
			all[name] = string(data)
			return err
		}
		return nil
	}))
	return all
}
