package mount

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// under returns the sample's resources as they would be if the folder base had other names.
func under(dirs ...string) files {
	all := files{}
	for name, data := range sample() {
		for _, dir := range dirs {
			all[dir+strings.TrimPrefix(name, "base")] = data
		}
	}
	return all
}

func TestFoldersCopyMoveAndDeleteAsAWhole(t *testing.T) {
	withoutHat := sample()
	delete(withoutHat, "base/hat.toy")
	hatMoved := maps.Clone(withoutHat)
	hatMoved["other/hat.toy"] = hat.Resource()
	// $1 is a folder on the local disk that holds what base shows.
	for name, c := range map[string]struct {
		script string
		want   files
	}{
		"cp within":       {`cp -r base other`, under("base", "other")},
		"cp in":           {`cp -a "$1" other`, under("base", "other")},
		"cp over":         {`cp -r "$1/." base`, sample()},
		"cp after rm":     {`rm -r base; cp -r "$1" base`, sample()},
		"tar in":          {`mkdir other; tar -C "$1" -cf - . | tar -C other -xf -`, under("base", "other")},
		"tar over":        {`tar -C "$1" -cf - . | tar -C base -xf -`, sample()},
		"rsync in":        {`rsync -a "$1/" other`, under("base", "other")},
		"mv within":       {`mv base other`, under("other")},
		"mv and back":     {`mv base other; mv other base`, sample()},
		"mv in":           {`mv "$1" other`, under("base", "other")},
		"mv in after rm":  {`rm -r base; mv "$1" base`, sample()},
		"mv out":          {`mv base "$1/out"; diff -r -x out "$1" "$1/out"`, files{}},
		"mv a.*":          {`mkdir other; mv base/hat.* other`, hatMoved},
		"mv a.* out":      {`mkdir "$1/out"; mv base/hat.* "$1/out"; cmp "$1/hat.toy.json" "$1/out/hat.toy.json"`, withoutHat},
		"rm -r":           {`rm -r base; test ! -e base`, files{}},
		"rm a.*":          {`rm base/hat.*; test "$(ls base)" = deep`, withoutHat},
		"rm one by one":   {`for f in toy png glb info toy.json; do rm base/hat.$f; done`, withoutHat},
		"rm the resource": {`rm base/hat.toy; test ! -e base/hat.png; test "$(ls base)" = deep`, withoutHat},
		"rm a sibling":    {`rm base/hat.png; test ! -e base/hat.png; test -e base/hat.glb`, sample()},
		"rm, then cp":     {`rm base/hat.toy; cp "$1"/hat.* base`, sample()},
		"find -delete":    {`find base -delete`, files{}},
	} {
		t.Run(name, func(t *testing.T) {
			need(t, strings.Trim(strings.Fields(name)[0], ","))
			m := mountSample(t)
			m.shell(c.script, writeTree(t, sampleTree()))
			if kept := m.expectPacked(c.want).Kept; len(kept) > 0 {
				t.Errorf("the pack kept %v", kept)
			}
		})
	}
}

func TestExclusiveCopyWorksInAnyOrder(t *testing.T) {
	for seed := range uint64(6) {
		m, tree := mountSample(t), sampleTree()
		tree["hat.png"] = []byte("PNG gold") // edited since it was copied out
		names := slices.Sorted(maps.Keys(tree))
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(names), reflect.Swapper(names))
		for _, name := range names {
			check(t, os.MkdirAll(filepath.Dir(m.path("other/"+name)), 0o777))
			file := m.open("other/"+name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
			writeAll(t, file, tree[name])
			check(t, file.Close())
		}
		want := under("base", "other")
		want["other/hat.toy"] = with(hat, "pixels", "gold").Resource()
		if m.expectPacked(want); t.Failed() {
			t.Fatalf("the order was %q", names)
		}
	}
}

func TestGoCopiesRemovesAndRenamesFolders(t *testing.T) {
	m := mountSample(t)
	check(t, os.CopyFS(m.path("other"), os.DirFS(m.path("base"))))
	expectFiles(t, readTree(t, m.path("other")), sampleTree())
	check(t, os.RemoveAll(m.path("base")))
	m.expectGone("base")
	check(t, os.CopyFS(m.path("base"), os.DirFS(m.path("other"))))
	check(t, os.Rename(m.path("other"), m.path("third")))
	expectFiles(t, readTree(t, m.path("third")), sampleTree())
	m.expectPacked(under("base", "third"))
}

func TestSiblingsOfARemovedResourceCanBeRemoved(t *testing.T) {
	m := mountSample(t)
	for _, name := range []string{"hat.toy", "hat.toy.json", "hat.png"} {
		check(t, os.Remove(m.path("base/"+name)))
	}
	if got := m.list("base"); !slices.Equal(got, []string{"deep"}) {
		t.Errorf("the folder holds %q", got)
	}
	m.write("base/hat.glb", []byte("mine"))
	m.expect("base/hat.glb", []byte("mine"))
}

func TestOnlyTheCopierWaitsForDerivedNames(t *testing.T) {
	m := mountSample(t)
	file := m.open("cap.toy", os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	writeAll(t, file, hat.Resource())
	check(t, file.Close())
	if runtime.GOOS != "windows" {
		if got := m.shell("cat cap.glb"); got != "GLB cone" {
			t.Errorf("another process read %q", got)
		}
	}
	eventually(t, "the copier sees the sibling", func() bool {
		_, err := os.Stat(m.path("cap.glb"))
		return err == nil
	})
	for _, name := range []string{"cap.glb", "cap.toy", "base/hat.png"} {
		if _, err := os.OpenFile(m.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); !errors.Is(err, fs.ErrExist) {
			t.Errorf("creating %s exclusively gave %v", name, err)
		}
	}
}

func TestFullFolderIsNotRemoved(t *testing.T) {
	m := mountSample(t)
	if err := os.Remove(m.path("base/deep")); err == nil {
		t.Error("it was removed")
	}
	m.expectPacked(sample())
}

func TestTrashFoldersAreRefused(t *testing.T) {
	m := mountSample(t)
	for _, name := range []string{"$RECYCLE.BIN", "System Volume Information", ".Trash-1000"} {
		if err := os.Mkdir(m.path(name), 0o777); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("making %s gave %v", name, err)
		}
	}
}
