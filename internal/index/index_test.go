package index

import (
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"xfmount/names"
)

func tableOf(key Key, paths ...string) *Table {
	b := NewBuilder(len(paths))
	for i, path := range paths {
		b.Add(File{Hash: names.Hash(path), Number: uint32(i)}, path)
	}
	return b.Finish(key, []byte("note"))
}

// walk returns the number of each file by its path, as listing finds them.
func walk(t *Table, dir string, depth int) map[string]uint32 {
	files := map[string]uint32{}
	folder, ok := t.FindFolder(names.Hash(dir))
	if !ok || depth == 0 {
		return files
	}
	for number, end := t.FilesIn(folder); number < end; number++ {
		files[t.Path(number)] = t.File(number).Number
	}
	for _, name := range t.Subfolders(folder) {
		maps.Copy(files, walk(t, path.Join(dir, name), depth-1))
	}
	return files
}

func TestEveryFileIsFoundAndListedOnce(t *testing.T) {
	anyPath := rapid.StringMatching(`((a|b|con|\.\.)/){0,3}(a|b|c\.x|nul)`)
	rapid.Check(t, func(t *rapid.T) {
		paths := rapid.SliceOfDistinct(anyPath, rapid.ID).Draw(t, "paths")
		list := NewBuilder(0)
		list.AddNames(paths)
		var files []File
		for i, path := range paths {
			files = append(files, File{Hash: names.Hash(path), Number: uint32(i)})
		}
		borrowing := NewBuilder(0)
		for _, f := range borrowing.AddNamedBy(list.Finish(Key{}, nil), files) {
			borrowing.Add(f, "")
		}
		for _, table := range []*Table{tableOf(Key{}, paths...), borrowing.Finish(Key{}, nil)} {
			want := map[string]uint32{}
			for i, path := range paths {
				if _, isFolder := table.FindFolder(names.Hash(path)); names.Safe(path) && !isFolder {
					want[path] = uint32(i)
				}
				if number, ok := table.FindFile(names.Hash(path)); !ok || table.File(number).Number != uint32(i) {
					t.Fatalf("%s is not found", path)
				}
			}
			first, end := table.FilesIn(Unnamed)
			if got := walk(table, "", 9); !maps.Equal(got, want) || end-first != len(paths)-len(want) || table.Damaged() {
				t.Fatalf("listed %v and %d unnamed, want %v", got, end-first, want)
			}
		}
	})
}

func TestPathGoesToTheFileWithItsHash(t *testing.T) {
	b := NewBuilder(3)
	b.Add(File{Hash: 1}, "a.ent")
	b.Add(File{Hash: 2}, "b.ent")
	b.Add(File{Hash: names.Hash("b.ent")}, "b.ent")
	table := b.Finish(Key{}, nil)
	for hash, want := range map[uint64]string{1: "a.ent 1", names.Hash("a.ent"): "a.ent 1", 2: " 2", names.Hash("b.ent"): fmt.Sprint("b.ent ", names.Hash("b.ent"))} {
		if number, _ := table.FindFile(hash); fmt.Sprint(table.Path(number), " ", table.File(number).Hash) != want {
			t.Errorf("hash %d finds %q, want %q", hash, table.Path(number), want)
		}
	}
}

func manyPaths() (paths []string) {
	for i := range 1000 {
		paths = append(paths, fmt.Sprintf("base/%d/file_%d.mesh", i%30, i))
	}
	return paths
}

func saved(t *testing.T) (Store, string) {
	store := Store(t.TempDir())
	if err := store.Save(Key{1}, tableOf(Key{2}, manyPaths()...)); err != nil {
		t.Fatal(err)
	}
	return store, store.path(Key{1}, Key{2})
}

func TestSavedTableIsTheSameUntilReplaced(t *testing.T) {
	store, _ := saved(t)
	table, err := store.Open(Key{1}, Key{2})
	if err != nil {
		t.Fatal(err)
	}
	if len(walk(table, "", 9)) != 1000 || string(table.Note()) != "note" || table.Damaged() {
		t.Error("the saved table differs")
	}
	table.Close()
	if _, err := store.Open(Key{1}, Key{2, 31: 1}); err == nil {
		t.Error("it opens under another key")
	}
	if err := store.Save(Key{1}, tableOf(Key{3})); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(string(store)); len(files) != 1 {
		t.Errorf("the store holds %v", files)
	}
}

func TestDamageIsNoticedOrHarmless(t *testing.T) {
	sound := tableOf(Key{}, manyPaths()...)
	file, want := slices.Concat(sound.data, sound.blockChecksums()), walk(sound, "", 9)
	for at := 0; at < len(file); at += 499 {
		file[at] ^= 0x10
		if table, err := parse(file, Key{}); err == nil && !maps.Equal(walk(table, "", 3), want) && !table.Damaged() {
			t.Errorf("a change at %d gave wrong answers", at)
		}
		file[at] ^= 0x10
	}
	for _, size := range []int{0, 1, blockSize + 4, len(file) - 1, len(file) - blockSize - 4} {
		if _, err := parse(file[:size], Key{}); err == nil {
			t.Errorf("cut to %d bytes, it opens", size)
		}
	}
}

func TestFileCutShortWhileMapped(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a mapped file be cut short")
	}
	store, path := saved(t)
	table, err := store.Open(Key{1}, Key{2})
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	if Guard(func() { walk(table, "", 9) }) {
		t.Error("the fault went unnoticed")
	}
}

// FuzzTable gives its input sound checksums, to reach what lies behind them.
func FuzzTable(f *testing.F) {
	seed := tableOf(Key{}, "a/b/c.x", "a/d.x", "e.x", "../f")
	f.Add(seed.data[:seed.end])
	f.Fuzz(func(_ *testing.T, data []byte) {
		padded := &Table{data: make([]byte, blockSize)}
		copy(padded.data, data)
		table, err := parse(slices.Concat(padded.data, padded.blockChecksums()), Key{})
		if err != nil {
			return
		}
		walk(table, "", 2)
		table.Note()
		files := []File{{Hash: names.Hash("a/b/c.x")}, {Hash: names.Hash("e.x")}}
		if number, ok := table.FindFile(files[0].Hash); ok {
			table.Path(number)
			table.File(number)
		}
		b := NewBuilder(0)
		b.AddNamedBy(table, files)
		b.Finish(Key{}, nil)
	})
}
