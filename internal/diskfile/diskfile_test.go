package diskfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, path, content string) *File {
	check(t, os.WriteFile(path, []byte(content), 0o644))
	f, err := Open(path)
	check(t, err)
	t.Cleanup(f.Release)
	return f
}

func read(f *File) (string, error) {
	data := make([]byte, f.Size())
	n, err := f.ReadAt(data, 0)
	return string(data[:n]), err
}

func (f *File) isOpen() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.handle != nil
}

func TestAnotherVersionIsNeverRead(t *testing.T) {
	for name, change := range map[string]func(f *File) error{
		"overwritten": func(f *File) error { return os.WriteFile(f.path, []byte("longer"), 0o644) },
		"removed":     func(f *File) error { f.Release(); return os.Remove(f.path) },
		"replaced by one of the same size and time": func(f *File) error {
			f.Release()
			create(t, f.path+".new", "new")
			return errors.Join(os.Chtimes(f.path+".new", time.Time{}, f.info.ModTime()), os.Rename(f.path+".new", f.path))
		},
	} {
		f := create(t, filepath.Join(t.TempDir(), "a"), "old")
		if got, err := read(f); got != "old" {
			t.Fatalf("got %q, %v", got, err)
		}
		check(t, change(f))
		if got, err := read(f); got != "" || !errors.Is(err, ErrChanged) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestOpenFileCanBeMovedAndStaysReadableIfPinned(t *testing.T) {
	f := create(t, filepath.Join(t.TempDir(), "a"), "old")
	check(t, f.Pin())
	check(t, os.Rename(f.path, f.path+".disabled"))
	create(t, f.path, "newer")
	if got, err := read(f); got != "old" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHandlesAreFewAndShortLived(t *testing.T) {
	dir := t.TempDir()
	var files []*File
	open := func() (count int) {
		for _, f := range files {
			if f.isOpen() {
				count++
			}
		}
		return count
	}
	for i := range 3 * maxLingering {
		files = append(files, create(t, filepath.Join(dir, fmt.Sprint(i)), "x"))
		_, err := read(files[i])
		check(t, err)
	}
	if count := open(); count > maxLingering {
		t.Errorf("%d files are open", count)
	}
	for deadline := time.Now().Add(10 * time.Second); open() > 0; time.Sleep(linger) {
		if time.Now().After(deadline) {
			t.Fatalf("%d files stay open", open())
		}
	}
}

func TestResolve(t *testing.T) {
	dir := Resolve(t.TempDir())
	t.Chdir(dir)
	check(t, os.MkdirAll(filepath.Join("real", "sub"), 0o755))
	cases := map[string]string{"real/new/a": "real/new/a", "new": "new", "real/sub/": "real/sub"}
	if runtime.GOOS != "windows" { // where links need a privilege
		check(t, errors.Join(os.Symlink("real/sub", "link"), os.Symlink("link/missing", "dangling"), os.Symlink("loop", "loop")))
		cases["link/a"], cases["link/../a"], cases["dangling"], cases["dangling/a"], cases["loop"] = "real/sub/a", "real/a", "real/sub/missing", "real/sub/missing/a", "loop"
	}
	for path, want := range cases {
		if got := Resolve(path); got != filepath.Join(dir, want) {
			t.Errorf("Resolve(%q) = %q, want %q in %s", path, got, want, dir)
		}
	}
}

func TestWriteFileLeavesOnlyTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "a")
	check(t, errors.Join(WriteFile(path, []byte("first")), WriteFile(path, []byte("2nd"))))
	data, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); string(data) != "2nd" || len(files) != 1 {
		t.Errorf("it holds %q, and its folder %v", data, files)
	}
}

func BenchmarkReadAt(b *testing.B) {
	path := filepath.Join(b.TempDir(), "a")
	if err := os.WriteFile(path, make([]byte, 128<<10), 0o644); err != nil {
		b.Fatal(err)
	}
	plain, err := os.Open(path)
	checked, checkedErr := Open(path)
	if err := errors.Join(err, checkedErr); err != nil {
		b.Fatal(err)
	}
	defer plain.Close()
	defer checked.Release()
	for _, size := range []int{256, 128 << 10} {
		for _, file := range []io.ReaderAt{plain, checked} {
			b.Run(fmt.Sprintf("%d/%T", size, file), func(b *testing.B) {
				for buffer := make([]byte, size); b.Loop(); {
					if _, err := file.ReadAt(buffer, 0); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
