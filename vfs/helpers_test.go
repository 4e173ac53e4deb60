package vfs_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"xfmount/internal/toygame"
	"xfmount/vfs"
)

type fields = toygame.Fields

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// failer is what the fixture needs of testing.T, so that property tests can use it too.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// fixture is a writable tree over a toy archive.
type fixture struct {
	*vfs.FS
	t       failer
	game    *toygame.Game
	options vfs.Options
}

var original = fields{"pixels": "red", "shape": "cube", "name": "lamp"}

func sampleFiles() map[string][]byte {
	return map[string][]byte{
		"base/a.toy":      original.Resource(),
		"base/user.toy":   fields{"uses": `base\a.toy`}.Resource(),
		"base/mask.toy":   fields{"layer:0": "white", "layer:deep/1": "black"}.Resource(),
		"base/empty.toy":  {},
		"Sound/Horn.wem":  []byte("honk"),
		"Sound/bell.toy":  fields{"pixels": "brass"}.Resource(),
		"Sound/bell.info": []byte("a real entry"),
	}
}

func newFixture(t *testing.T, options vfs.Options) *fixture {
	return fixtureIn(t, t.TempDir(), sampleFiles(), options)
}

func fixtureIn(t failer, dir string, files map[string][]byte, options vfs.Options) *fixture {
	t.Helper()
	options.Overlay = filepath.Join(dir, "overlay")
	f := &fixture{t: t, options: options}
	var err error
	f.game, err = toygame.Create(filepath.Join(dir, "mod.toys"), files)
	f.must(err)
	f.FS, err = vfs.New(f.game, options)
	f.must(err)
	t.Cleanup(func() { f.must(f.Close()) })
	return f
}

// reopen ends the tree without packing and starts another.
func (f *fixture) reopen() { f.reopenOn(f.game) }

func (f *fixture) reopenOn(backend vfs.Backend) {
	f.t.Helper()
	f.must(f.Close())
	var err error
	f.FS, err = vfs.New(backend, f.options)
	f.must(err)
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatalf("%v", err)
	}
}

func (f *fixture) read(name string) string {
	f.t.Helper()
	data, err := f.ReadFile(name)
	f.must(err)
	return string(data)
}

func (f *fixture) write(name, text string) {
	f.t.Helper()
	f.must(f.WriteFile(name, strings.NewReader(text)))
}

// edit saves a file with one word changed.
func (f *fixture) edit(name, old, replacement string) {
	f.t.Helper()
	f.write(name, strings.Replace(f.read(name), old, replacement, 1))
}

func (f *fixture) pack() vfs.Report {
	f.t.Helper()
	report, err := f.Pack(context.Background(), nil)
	f.must(err)
	return report
}

func (f *fixture) names(dir string) string {
	f.t.Helper()
	entries, err := f.ReadDir(dir)
	f.must(err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return strings.Join(names, " ")
}

func same[T any](t failer, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func (f *fixture) wantFile(name, text string) {
	f.t.Helper()
	same(f.t, f.read(name), text)
}

func (f *fixture) wantResource(name string, want fields) {
	f.t.Helper()
	f.wantFile(name, string(want.Resource()))
}

func (f *fixture) wantPacked(name string, want fields) {
	f.t.Helper()
	same(f.t, string(f.game.Files()[name]), string(want.Resource()))
}

func (f *fixture) wantGone(name string) {
	f.t.Helper()
	_, err := f.Stat(name)
	f.wantError(err, fs.ErrNotExist)
}

func (f *fixture) wantError(err, want error) {
	f.t.Helper()
	if _, ok := errors.AsType[*fs.PathError](err); !ok || !errors.Is(err, want) {
		f.t.Fatalf("got error %v, want a path error with %v", err, want)
	}
}

// wantKept checks that files hold a copy of name with the given text.
func (f *fixture) wantKept(files []vfs.KeptFile, name, text string) {
	f.t.Helper()
	for _, kept := range files {
		if data, _ := os.ReadFile(kept.Location); kept.Path == name && string(data) == text {
			return
		}
	}
	f.t.Fatalf("%s with %q is not among %v", name, text, files)
}

func (f *fixture) wantTrouble(words string) {
	f.t.Helper()
	if text := f.read(".xfmount/errors.txt"); !strings.Contains(text, words) || words == "" && text != "" {
		f.t.Fatalf("errors.txt holds %q, want %q", text, words)
	}
}

func (f *fixture) openFile(name string, flag int) *vfs.File {
	f.t.Helper()
	file, err := f.OpenFile(name, flag)
	f.must(err)
	return file
}

func (f *fixture) writeAt(file *vfs.File, text string, offset int64) {
	f.t.Helper()
	_, err := file.WriteAt([]byte(text), offset)
	f.must(err)
}

func (f *fixture) wantContent(file *vfs.File, text string) {
	f.t.Helper()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<20))
	f.must(err)
	same(f.t, string(data), text)
}

// with returns the original's fields with some changed.
func with(pairs ...string) fields {
	changed := fields{}
	for key, value := range original {
		changed[key] = value
	}
	for i := 0; i < len(pairs); i += 2 {
		changed[pairs[i]] = pairs[i+1]
	}
	return changed
}
