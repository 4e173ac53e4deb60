package vfs_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"

	"xfmount/vfs"
)

// snapshot returns every file below dir, by its path from there, in a random order.
func (f *fixture) snapshot(dir string, seed uint64) (names []string, texts map[string]string) {
	texts = map[string]string{}
	f.must(fs.WalkDir(f.FS, dir, func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			inside := strings.TrimPrefix(name, dir+"/")
			names, texts[inside] = append(names, inside), f.read(name)
		}
		return err
	}))
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names, texts
}

func TestFolderCopiesInAnyOrder(t *testing.T) {
	for seed := range uint64(25) {
		f := newFixture(t, vfs.Options{})
		names, texts := f.snapshot("base", seed)
		texts["a.glb"] = "GLB ball" // edited outside the mount
		for _, name := range names {
			if seed%2 == 0 { // as cp does; it makes every import that can be made so far
				_, _ = f.Stat(path.Join("copy", name))
				f.must(f.Import(t.Context()))
			}
			if name == "empty.toy" {
				continue // nothing tells that it is a resource
			}
			f.write(path.Join("copy", name), texts[name])
		}
		report := f.pack()
		same(t, report.Written, []string{"copy/a.toy", "copy/mask.toy", "copy/user.toy"})
		same(t, report.Failed, nil)
		same(t, report.Kept, nil)
		f.wantPacked("copy/a.toy", with("shape", "ball"))
		f.wantFile("copy/mask.toy", texts["mask.toy"])
		f.wantFile("copy/user.toy", texts["user.toy"])
	}
}

func TestEditedCopyOverAFolderByDeleteAndCreate(t *testing.T) {
	for seed := range uint64(12) {
		f := newFixture(t, vfs.Options{})
		names, texts := f.snapshot("Sound", seed)
		texts["bell.png"] = "PNG gold"
		for _, name := range names {
			f.must(f.Remove("Sound/" + name))
			f.write("Sound/"+name, texts[name])
		}
		same(t, f.pack().Written, []string{"Sound/bell.toy"})
		f.wantPacked("Sound/bell.toy", fields{"pixels": "gold"})
	}
}

func TestFolderDeletesInAnyOrder(t *testing.T) {
	for seed := range uint64(12) {
		f := newFixture(t, vfs.Options{})
		f.write("base/mask_layers/deep/1.png", "PNG grey")
		names, _ := f.snapshot("base", seed)
		f.wantError(f.Remove("base"), vfs.ErrNotEmpty)
		for _, name := range append(names, "mask_layers/deep", "mask_layers", ".") {
			f.must(f.Remove(path.Join("base", name)))
		}
		same(t, f.names("."), ".xfmount Sound")
		report := f.pack()
		same(t, len(report.Removed), 4)
		f.wantKept(report.Kept, "base/mask_layers/deep/1.png", "PNG grey")
	}
}

func TestVanishedSiblingIsAbsentButCanBeMoved(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	f.must(f.Rename("base/a.toy", "Sound/a.toy"))
	f.wantGone("base/a.png")
	if a, err := f.Peek("base/a.png"); err != nil || !a.Vanished {
		t.Fatalf("Peek gave %+v, %v", a, err)
	}
	f.must(f.Rename("base/a.png", "Sound/a.png"))
	f.wantError(f.Remove("base/a.png"), fs.ErrNotExist)
	report := f.pack()
	same(t, report.Removed, []string{"base/a.toy"})
	f.wantPacked("Sound/a.toy", original)
}

func TestFolderMovesWithItsSaves(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	stale := strings.Replace(f.read("base/a.toy.json"), "lamp", "torch", 1)
	f.write("base/a.png", "PNG blue")
	f.write("base/a.toy.json", stale)
	f.write("base/mask_layers/deep/1.png", "PNG grey")
	f.write("base/sub/new.png", "PNG green")
	f.write("base/user.glb", "broken")
	f.write("base/notes.txt", "to do")
	f.must(f.Import(t.Context()))
	_, before := f.snapshot("base", 0)

	f.must(f.Rename("base", "Sound/moved"))
	f.wantGone("base")
	f.must(f.Import(t.Context()))
	_, after := f.snapshot("Sound/moved", 0)
	before["user.info"] = "uses what is missing"
	same(t, after, before)

	report := f.pack()
	same(t, len(report.Removed), 4)
	f.wantKept(report.Failed, "Sound/moved/user.glb", "broken")
	same(t, report.Kept[0].Path, "Sound/moved/notes.txt")
	same(t, report.Kept[1:], []vfs.KeptFile{})
	f.wantPacked("Sound/moved/a.toy", with("pixels", "blue", "name", "torch"))
	f.wantPacked("Sound/moved/sub/new.toy", fields{"pixels": "green"})
}

func TestRefusedOperations(t *testing.T) {
	f := newFixture(t, vfs.Options{})
	open := func(name string, flag int) error { _, err := f.OpenFile(name, flag); return err }
	f.wantError(open("base/a.toy", os.O_WRONLY|os.O_CREATE|os.O_EXCL), fs.ErrExist)
	f.wantError(open("base/b.toy", os.O_WRONLY), fs.ErrNotExist)
	f.wantError(open("nowhere/b.toy", os.O_WRONLY|os.O_CREATE), fs.ErrNotExist)
	f.wantError(open("base/a.toy/b", os.O_WRONLY|os.O_CREATE), vfs.ErrNotDir)
	f.wantError(open("base", os.O_WRONLY), vfs.ErrIsDir)
	f.wantError(open("../x", os.O_WRONLY|os.O_CREATE), fs.ErrInvalid)
	f.wantError(open(`base\b.toy`, os.O_WRONLY|os.O_CREATE), fs.ErrInvalid)
	f.wantError(f.Mkdir("BASE"), fs.ErrExist)
	f.wantError(f.Rename("base", "base/inside"), fs.ErrInvalid)
	f.wantError(f.Rename("base", "Sound"), vfs.ErrNotEmpty)
	f.wantError(f.Rename("base/a.toy", "Sound"), vfs.ErrIsDir)
	f.wantError(f.Rename("base", "Sound/Horn.wem"), vfs.ErrNotDir)
}
