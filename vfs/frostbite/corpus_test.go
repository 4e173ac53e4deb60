package frostbite

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/corpus"
	"xfmount/internal/fault"
	"xfmount/internal/fb/fbtest"
	"xfmount/internal/fb/stack"
	"xfmount/internal/gltf/gltftest"
	"xfmount/internal/mount"
	"xfmount/vfs"
)

func unbound(t testing.TB) string { return corpus.Path(t, "frostbite/unbound") }

func pathOfRow(row fbtest.Row) string {
	return map[string]string{"ebx": row["name"] + ".ebx", "res": row["name"] + ".rimettffontfile.res", "chunk": "chunks/" + row["name"] + ".chunk"}[row["kind"]]
}

func checkRealAssets(t *testing.T, files fs.FS) {
	for _, row := range fbtest.Expected(t, "unbound-assets.tsv") {
		name := pathOfRow(row)
		if info, err := fs.Stat(files, name); err != nil || info.Size() != int64(row.Int("decoded_size")) {
			t.Fatalf("%s has another size: %v", name, err)
		}
		if data, err := fs.ReadFile(files, name); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != row["decoded_sha256"] {
			t.Errorf("%s has other bytes: %v", name, err)
		}
	}
	for _, row := range fbtest.Expected(t, "unbound-manifests.tsv") {
		name := "bundles/" + strings.TrimSuffix(path.Base(row["toc"]), ".toc") + "/" + row["bundle"] + ".bundle.json"
		text, err := fs.ReadFile(files, name)
		if entries := strings.Count(string(text), `"sha1"`); err != nil || entries != row.Int("ebx")+row.Int("res")+row.Int("chunks") {
			t.Errorf("%s shows %d entries: %v", name, entries, err)
		}
	}
	if text, err := fs.ReadFile(files, "localization/textdbs/en_us.ebx.json"); !strings.Contains(strings.ToLower(string(text)), `"localization/textdbs/en_us"`) {
		t.Errorf("the outline is %s: %v", text, err)
	}
}

func TestRealAssets(t *testing.T) {
	backend, tree := open(t, Options{}, unbound(t))
	checkRealAssets(t, tree)
	bad, hashed := faults(t, backend)
	if bad = slices.DeleteFunc(bad, func(v Verdict) bool { return v.Missing }); len(bad) > 0 || hashed != 53 {
		t.Errorf("%d copies are sound, and these are not: %v", hashed, bad)
	}
}

func mounted(t *testing.T, tree *vfs.FS) (point string) {
	if err := mount.Available(); err != nil {
		gltftest.Missing(t, fmt.Sprintf("a mount driver (%v)", err))
	}
	m, err := mount.Start(tree, filepath.Join(t.TempDir(), "mount"), mount.Options{Name: "frostbite"})
	check(t, err)
	t.Cleanup(func() { check(t, m.Unmount()) })
	return m.Point()
}

func TestRealAssetsThroughAMount(t *testing.T) {
	_, tree := open(t, Options{}, unbound(t))
	checkRealAssets(t, os.DirFS(mounted(t, tree)))
}

func TestEditingThroughAMount(t *testing.T) {
	g, out := newGame(t), t.TempDir()
	_, tree := open(t, Options{Out: out}, g.dir)
	point := mounted(t, tree)
	before := snapshot(t, os.DirFS(point))
	wantNames(t, differences(before, snapshot(t, tree)))
	check(t, os.WriteFile(filepath.Join(point, boardPath), document("Edited"), 0o666))
	check(t, os.WriteFile(filepath.Join(point, "items/deck.png"), encodePicture(160, 128, 3), 0o666))
	pack(t, tree)
	_, modded := open(t, Options{}, out, g.dir)
	after := snapshot(t, os.DirFS(mounted(t, modded)))
	wantNames(t, differences(before, after), pixelsPath, boardPath, boardPath+".json", "items/deck.png", texturePath)
	wantFile(t, os.DirFS(point), pixelsPath, []byte(after[pixelsPath]))
}

func TestEditingARealGame(t *testing.T) {
	const font, credits = "ui/fonts/versus-ultra/versus-ultra.rimettffontfile.res", "ui/creditsexc/creditsfinal.ebx"
	game, out := unbound(t), t.TempDir()
	_, tree := open(t, Options{Out: out, Level: compression.Fast}, game)
	edits := map[string][]byte{font: sound, credits: document("Credits"), "chunks/a403cbcf-8214-aeb7-47f4-facae42b0cb9.chunk": []byte("text")}
	for name, data := range edits {
		save(t, tree, name, data)
	}
	pack(t, tree)
	_, modded := open(t, Options{}, out, game)
	holders := map[string]int{}
	for _, row := range fbtest.Expected(t, "unbound-assets.tsv") {
		name := pathOfRow(row)
		if holders[name]++; edits[name] == nil && fmt.Sprintf("%x", sha256.Sum256(must(modded.ReadFile(name)))) != row["decoded_sha256"] {
			t.Errorf("%s has changed", name)
		}
	}
	for name, data := range edits {
		wantCopies(t, copiesOf(t, name, out, game), holders[name], data)
	}
}

func TestRealPatchOverData(t *testing.T) {
	game := t.TempDir()
	fbtest.NewData(game).WriteFile("Win32/globalsfull.toc", fbtest.Real(t, "fc24/Data/globalsfull.toc"))
	fbtest.NewPatch(filepath.Join(game, "Patch")).WriteFile("Win32/globalsfull.toc", fbtest.Real(t, "fc24/Patch/globalsfull.toc"))
	s := must(stack.Open(stack.Sources{Folders: []string{game}}))
	top := s.Superbundles()[0]
	want := map[string]*stack.Layer{}
	for _, row := range slices.Concat(top.Below().Chunks, top.Alone().Chunks) {
		want[row.GUID.String()] = row.TOC.Layer
	}
	merged := top.Merged()
	if top.Layer != s.Patch || len(merged.Bundles) != 115 || len(merged.Chunks) != len(want) ||
		slices.ContainsFunc(merged.Chunks, func(row stack.ChunkRow) bool { return want[row.GUID.String()] != row.TOC.Layer }) {
		t.Errorf("%d bundles and %d of %d chunks", len(merged.Bundles), len(merged.Chunks), len(want))
	}
}

// useAll opens a game and reads what it can, which may fail but must not meet a bug.
func useAll(t *testing.T, game string, files []string) (failures int) {
	note := func(err error) {
		if fault.KindOf(err) == fault.Bug {
			t.Fatal(err)
		} else if err != nil {
			failures++
		}
	}
	backend, err := Open([]string{game}, Options{Home: t.TempDir()})
	if note(err); err != nil {
		return failures
	}
	defer backend.Close()
	tree := must(vfs.New(backend, vfs.Options{}))
	defer tree.Close()
	for _, name := range files {
		_, err := tree.ReadFile(name)
		note(err)
	}
	bad, _ := faults(t, backend)
	for _, verdict := range bad {
		if !verdict.Missing {
			note(verdict.Err)
		}
	}
	return failures
}

func TestDamagedRealGame(t *testing.T) {
	game, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	check(t, os.CopyFS(game, os.DirFS(unbound(t))))
	var files []string
	for _, row := range fbtest.Expected(t, "unbound-assets.tsv") {
		files = append(files, pathOfRow(row))
	}
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	originals := snapshot(t, os.DirFS(game))
	for _, name := range differences(originals, nil) {
		data, place := []byte(originals[name]), filepath.Join(game, name)
		check(t, os.WriteFile(place, data[:len(data)/2], 0o666))
		if useAll(t, game, files) == 0 {
			t.Errorf("%s is cut short unnoticed", name)
		}
		for range 2 {
			check(t, os.WriteFile(place, fbtest.Damage(random, data), 0o666))
			useAll(t, game, files)
		}
		check(t, os.WriteFile(place, data, 0o666))
	}
}

func FuzzGame(f *testing.F) {
	g := newGame(f)
	toc, stored := g.path("Data/Win32/items.toc"), g.path("Data/"+fbtest.CasFolder+"/cas_01.cas")
	_, tree := open(f, Options{}, g.dir)
	files := differences(snapshot(f, tree), nil)
	f.Add(must(os.ReadFile(toc)), must(os.ReadFile(stored)))
	f.Fuzz(func(t *testing.T, tocBytes, storedBytes []byte) {
		check(t, os.WriteFile(toc, tocBytes, 0o666))
		check(t, os.WriteFile(stored, storedBytes, 0o666))
		useAll(t, g.dir, append(files, "bundles/items/win32/boards.bundle.json"))
	})
}
