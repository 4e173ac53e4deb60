package cyberpunk

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"xfmount/archive"
	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/names"
	"xfmount/vfs"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// files maps paths to contents. A path that starts with "?" is packed without its name.
type files map[string]string

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path, content string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// writeArchive puts an archive at path as a mod manager does: whole, by a rename.
func writeArchive(t testing.TB, path string, content files) string {
	t.Helper()
	w := archive.Writer{Level: compression.Fast}
	for name, data := range content {
		res := archive.Resource{Path: name, Content: strings.NewReader(data)}
		if name, nameless := strings.CutPrefix(name, "?"); nameless {
			res.Path, res.Hash = "", names.Hash(name)
		}
		w.Add(res)
	}
	return writeWith(t, path, &w)
}

func writeWith(t testing.TB, path string, w *archive.Writer) string {
	t.Helper()
	file, err := os.OpenFile(writeFile(t, path+".part", ""), os.O_RDWR, 0)
	check(t, err)
	check(t, w.Write(context.Background(), file))
	check(t, file.Close())
	check(t, eventually(func() error { return os.Rename(file.Name(), path) }))
	return path
}

// writeGame makes an installation from archives by their paths under archive/pc.
func writeGame(t testing.TB, archives map[string]files) (root string) {
	root = t.TempDir()
	for name, content := range archives {
		writeArchive(t, filepath.Join(root, "archive", "pc", name+".archive"), content)
	}
	return root
}

// referring returns a resource of a class that refers to others.
func referring(t testing.TB, class string, paths ...string) string {
	var references []*cr2w.Value
	for _, path := range paths {
		references = append(references, cr2w.Ref("CResource", names.Depot(path)))
	}
	data, err := cr2w.New(cr2w.Struct(class).Set("uses", cr2w.Array("rRef:CResource", references...))).Save(compression.Fast)
	check(t, err)
	return string(data)
}

// isolated keeps a test away from the user's own home and game.
func isolated(t testing.TB, options Options) Options {
	if options.Home == "" {
		options.Home = t.TempDir()
	}
	options.NoGame = options.NoGame || options.Game == ""
	return options
}

func open(t testing.TB, options Options, sources ...string) *Backend {
	t.Helper()
	b, err := Open(sources, isolated(t, options))
	check(t, err)
	t.Cleanup(func() { b.Close() })
	return b
}

func readContent(content vfs.Content) (string, error) {
	data, err := io.ReadAll(io.NewSectionReader(content, 0, content.Size()))
	return string(data), err
}

func read(t testing.TB, b *Backend, path string) string {
	t.Helper()
	content, err := b.Open(path)
	check(t, err)
	data, err := readContent(content)
	check(t, err)
	return data
}

// walk returns the listed files, after checking that Lookup agrees on each.
func walk(t testing.TB, b *Backend, dir string) (paths []string) {
	t.Helper()
	entries, err := b.List(dir)
	check(t, err)
	for _, entry := range entries {
		if found, _ := b.Lookup(entry.Path); found != entry {
			t.Errorf("listed %+v, but found %+v", entry, found)
		}
		if entry.IsDir {
			paths = append(paths, walk(t, b, entry.Path)...)
		} else {
			paths = append(paths, entry.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

func put(path, content string) vfs.Change {
	return vfs.Change{Path: path, Content: strings.NewReader(content)}
}

func pack(t testing.TB, b *Backend, changes ...vfs.Change) (notes []string) {
	t.Helper()
	notes, err := b.Pack(t.Context(), changes, nil)
	check(t, err)
	return notes
}

// eventually retries for a few seconds.
func eventually(try func() error) (err error) {
	for range 500 {
		if err = try(); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
