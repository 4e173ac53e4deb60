package frostbite

import (
	"bytes"
	"context"
	"errors"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"xfmount/internal/fb"
	"xfmount/internal/fb/fbtest"
	"xfmount/internal/fb/mod"
	"xfmount/internal/fb/stack"
	"xfmount/internal/target"
	"xfmount/vfs"
)

func pack(t testing.TB, tree *vfs.FS) vfs.Report {
	t.Helper()
	report, err := tree.Pack(context.Background(), nil)
	if err != nil || len(report.Failed) > 0 {
		t.Fatal(err, report.Failed)
	}
	return report
}

func wantSound(t testing.TB, b *Backend) {
	t.Helper()
	if bad, _ := faults(t, b); len(bad) > 0 {
		t.Errorf("not sound: %v", bad)
	}
}

func eachForm(t *testing.T, test func(t *testing.T, g sampleGame, out string)) {
	for name, adjust := range map[string]func(*fbtest.Layer){
		"skate":   func(*fbtest.Layer) {},
		"Unbound": func(l *fbtest.Layer) { l.Unbound = true },
		"inline":  func(l *fbtest.Layer) { l.Inline = true },
	} {
		t.Run(name, func(t *testing.T) { test(t, newGame(t, adjust), filepath.Join(t.TempDir(), "mod")) })
	}
}

func TestAnEditReachesEveryBundle(t *testing.T) {
	eachForm(t, func(t *testing.T, g sampleGame, out string) {
		onDisk := snapshot(t, os.DirFS(g.dir))
		_, tree := open(t, Options{Out: out}, g.dir)
		before := snapshot(t, tree)
		save(t, tree, boardPath, document("Edited"))
		save(t, tree, soundPath, nil)
		pack(t, tree)
		save(t, tree, scriptPath, bytes.Repeat(sound, 7))
		pack(t, tree)

		backend, modded := open(t, Options{}, out, g.dir)
		wantNames(t, differences(before, snapshot(t, modded)), soundPath, boardPath, boardPath+".json", scriptPath)
		wantNames(t, differences(snapshot(t, tree), snapshot(t, modded)))
		wantCopies(t, copiesOf(t, boardPath, out, g.dir), 3, document("Edited"))
		wantCopies(t, copiesOf(t, scriptPath, out, g.dir), 2, bytes.Repeat(sound, 7))
		wantSound(t, backend)
		wantNames(t, differences(onDisk, snapshot(t, os.DirFS(g.dir))))
		wantNames(t, differences(snapshot(t, os.DirFS(out)), nil),
			fbtest.CasFolder+"/cas_01.cas", "Win32/items.toc", "Win32/levels/city.toc", "layout.toc")
	})
}

func TestTheModHasSkatesForm(t *testing.T) {
	g, out := newGame(t), t.TempDir()
	_, tree := open(t, Options{Out: out}, g.dir)
	save(t, tree, "levels/city.ebx", document("Edited"))
	pack(t, tree)
	toc := must(fb.ParseTOC(must(os.ReadFile(filepath.Join(out, "Win32", "levels", "city.toc")))))
	region := must(fb.ParseRegion(toc.Bundles[0].Region))
	var inMod []bool
	for _, file := range region.Files {
		inMod = append(inMod, file.Patch)
	}
	if !toc.InheritBundles || !toc.InheritChunks || toc.HuffmanNames || len(toc.Chunks) > 0 ||
		!region.LongHeader || !region.LongIDs || !region.ModMark || !slices.Equal(inMod, []bool{true, false, true, false}) {
		t.Errorf("got %+v with %+v", toc, region)
	}
}

func encodePicture(width, height, n int) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, fbtest.Picture(width, height, n))
	return file.Bytes()
}

func wantFirstMip(t *testing.T, tree *vfs.FS, mip string) {
	t.Helper()
	for _, bundle := range []string{"boards", "shop"} {
		if text := string(must(tree.ReadFile("bundles/items/win32/" + bundle + ".bundle.json"))); !strings.Contains(text, `"firstMip": `+mip) {
			t.Errorf("the first mip is not %s in %s", mip, text)
		}
	}
}

func TestASavedPNGReplacesHeaderAndChunk(t *testing.T) {
	eachForm(t, func(t *testing.T, g sampleGame, out string) {
		backend, tree := open(t, Options{Out: out}, g.dir)
		before := snapshot(t, tree)
		save(t, tree, "items/deck.png", []byte(before["items/deck.png"]))
		if report := pack(t, tree); len(report.Written) > 0 {
			t.Errorf("saving it unchanged wrote %v", report.Written)
		}
		spec := deck
		spec.HeaderSize, spec.FirstMip, spec.Width, spec.Height, spec.Mips = len(before[texturePath]), 0, 64, 32, 7
		header, pixels := spec.Build()
		save(t, tree, "items/deck.png", encodePicture(160, 128, 3))
		must(tree.ReadFile(texturePath))
		save(t, tree, "items/deck.png", encodePicture(64, 32, 0))
		pack(t, tree)
		wantNames(t, differences(before, snapshot(t, tree)), pixelsPath, "items/deck.png", texturePath)
		wantCopies(t, copiesOf(t, texturePath, out, g.dir), 2, header)
		wantCopies(t, copiesOf(t, pixelsPath, out, g.dir), 4, pixels)
		wantFirstMip(t, tree, "0")
		wantSound(t, backend)

		// An edit of the board keeps both bundles in the mod.
		save(t, tree, boardPath, document("Edited"))
		check(t, tree.Remove(texturePath))
		pack(t, tree)
		wantNames(t, differences(before, snapshot(t, tree)), boardPath, boardPath+".json")
		wantFirstMip(t, tree, "1")
		wantSound(t, backend)
	})
}

func TestANewChunkUpdatesItsTexture(t *testing.T) {
	eachForm(t, func(t *testing.T, g sampleGame, out string) {
		_, tree := open(t, Options{Out: out}, g.dir)
		before := snapshot(t, tree)
		spec := deck
		spec.HeaderSize, spec.FirstMip = len(before[texturePath]), 0
		header, pixels := spec.Build()
		pixels[0]++
		save(t, tree, pixelsPath, pixels)
		wantNames(t, pack(t, tree).Notes, texturePath+" was updated to match its new chunk.")
		wantFile(t, tree, texturePath, header)
		wantFirstMip(t, tree, "0")

		check(t, tree.Remove(pixelsPath))
		pack(t, tree)
		wantNames(t, differences(before, snapshot(t, tree)))
		wantNames(t, differences(snapshot(t, os.DirFS(out)), nil), "layout.toc")
	})
}

func TestAPackKeepsPatchAndLowerMods(t *testing.T) {
	g, lower, out := newGame(t), t.TempDir(), t.TempDir()
	patch := fbtest.NewPatch(g.path("Patch"))
	patch.WriteTOC("items", fb.TOC{InheritBundles: true, InheritChunks: true,
		Bundles: []fb.Bundle{patch.Bundle("win32/wheels", patch.EBX("items/wheel", document("Patched")), g.script)}})
	g.addMod(lower, "Lower")
	backend, tree := open(t, Options{Out: out}, lower, g.dir)
	before := snapshot(t, tree)
	save(t, tree, scriptPath, []byte("new"))
	pack(t, tree)
	wantNames(t, differences(before, snapshot(t, tree)), scriptPath)
	wantCopies(t, copiesOf(t, scriptPath, out, g.dir), 3, []byte("new"))
	wantSound(t, backend)
}

func TestPackingIntoAnotherToolsMod(t *testing.T) {
	g, out := newGame(t), t.TempDir()
	other := fbtest.NewPatch(out)
	other.WriteFile("manifest.json", []byte("{}"))
	other.WriteFile("Win32/Notes.txt", []byte("notes"))
	other.WriteTOC("extra", fb.TOC{Bundles: []fb.Bundle{other.Bundle("extra", g.board, other.EBX("added", document("Added")),
		other.Chunk(fbtest.GUID(8), sound), other.Chunk(fbtest.GUID(9), sound))}})
	other.WriteTOC("items", fb.TOC{InheritBundles: true, InheritChunks: true, Bundles: []fb.Bundle{{Name: "win32/wheels", Removed: true}}})
	backend, tree := open(t, Options{Out: out}, g.dir)
	before, held := snapshot(t, tree), must(backend.Open("added.ebx"))
	save(t, tree, boardPath, document("Edited"))
	check(t, tree.Remove(stack.ChunkPath(fbtest.GUID(8))))
	check(t, tree.Remove("levels/city.ebx"))
	wantNames(t, pack(t, tree).Notes, "levels/city.ebx is back: a mod cannot hide a file that it does not hold.")
	wantNames(t, differences(before, snapshot(t, tree)), stack.ChunkPath(fbtest.GUID(8)), boardPath, boardPath+".json")
	wantFile(t, os.DirFS(out), "manifest.json", []byte("{}"))
	wantFile(t, os.DirFS(out), "Win32/Notes.txt", []byte("notes"))
	wantSound(t, backend)
	if !bytes.Equal(must(stack.ReadAll(held, 1<<20)), document("Added")) {
		t.Error("a file that was open reads differently after the pack")
	}
}

func TestWhatIsNotAnAssetIsKept(t *testing.T) {
	g, out := newGame(t), filepath.Join(t.TempDir(), "mod")
	_, tree := open(t, Options{Out: out}, g.dir)
	for name, data := range map[string][]byte{"items/new.ebx": document("New"), "notes.txt": sound, "items/wheel.ebx": sound, "bundles/items/win32/shop.bundle": sound} {
		save(t, tree, name, data)
	}
	report := must(tree.Pack(context.Background(), nil))
	if _, err := os.Stat(out); len(report.Written) > 0 || len(report.Kept)+len(report.Failed) != 4 || err == nil {
		t.Errorf("got %+v", report)
	}
}

func TestTheGameIsNeverTheTarget(t *testing.T) {
	g, other, scratch := newGame(t), newGame(t), t.TempDir()
	check(t, os.Mkdir(g.path("Patch"), 0o777))
	targets := []string{g.dir, g.path("Data"), g.path("Data/Win32/new/mod"), g.path("Mods/../Data"), g.path("Patch"), other.path("Data/mod")}
	_ = os.Symlink(g.path("Data"), filepath.Join(scratch, "link")) // not every system can, and Wine only says that it did
	if _, err := os.Stat(filepath.Join(scratch, "link")); err == nil {
		// One folder's Win32 leads into the game, and the game's levels lie in another's.
		into, moved := filepath.Join(scratch, "into"), filepath.Join(scratch, "moved", "Win32")
		check(t, errors.Join(os.Mkdir(into, 0o777), os.Symlink(g.path("Data/Win32"), filepath.Join(into, "Win32")), os.MkdirAll(moved, 0o777),
			os.Rename(g.path("Data/Win32/levels"), filepath.Join(moved, "levels")), os.Symlink(filepath.Join(moved, "levels"), g.path("Data/Win32/levels"))))
		targets = append(targets, filepath.Join(scratch, "link"), filepath.Join(scratch, "link", "new"), into, filepath.Dir(moved), filepath.Join(moved, "levels", "x"))
	}
	for _, out := range targets {
		if _, err := Open([]string{g.dir}, Options{Out: out, Home: t.TempDir()}); !errors.Is(err, mod.ErrOwnFile) {
			t.Errorf("%s: got %v", out, err)
		}
	}
}

func TestHardLinksIntoTheGameAreNotWrittenThrough(t *testing.T) {
	g, out := newGame(t), t.TempDir()
	name := filepath.FromSlash(fbtest.CasFolder + "/cas_01.cas")
	check(t, errors.Join(os.MkdirAll(filepath.Join(out, filepath.Dir(name)), 0o777), os.Link(filepath.Join(g.dir, "Data", name), filepath.Join(out, name))))
	onDisk := snapshot(t, os.DirFS(g.dir))
	_, tree := open(t, Options{Out: out}, g.dir)
	save(t, tree, boardPath, document("Edited"))
	pack(t, tree)
	wantNames(t, differences(onDisk, snapshot(t, os.DirFS(g.dir))))
}

func TestALayoutCannotLeadAPackOutOfTheMod(t *testing.T) {
	g, out := newGame(t, func(l *fbtest.Layer) { l.Inline = true }), filepath.Join(t.TempDir(), "a", "b", "mod")
	g.data.WriteFile("layout.toc", fbtest.Layout("Win32/../../../escaped").Marshal())
	_, tree := open(t, Options{Out: out}, g.dir)
	save(t, tree, boardPath, document("Edited"))
	_, err := tree.Pack(context.Background(), nil)
	wantError(t, err, "not a safe place")
}

func TestOneWriterAndChangesFromOutside(t *testing.T) {
	g, options := newGame(t), Options{Out: t.TempDir(), Home: t.TempDir()}
	_, tree := open(t, options, g.dir)
	if _, err := Open([]string{g.dir}, options); !errors.Is(err, target.ErrBusy) {
		t.Errorf("a second writer gets %v", err)
	}
	save(t, tree, scriptPath, []byte("new"))
	g.addMod(options.Out, "Outside")
	if _, err := tree.Pack(context.Background(), nil); !errors.Is(err, target.ErrChanged) {
		t.Errorf("got %v", err)
	}
	pack(t, tree)
	wantFile(t, tree, boardPath, document("Outside"))
	wantCopies(t, copiesOf(t, scriptPath, options.Out, g.dir), 2, []byte("new"))
}

func TestAStoppedPackLeavesAWholeMod(t *testing.T) {
	for _, twoSteps := range []bool{false, true} {
		g, out := newGame(t), t.TempDir()
		backend, tree := open(t, Options{Out: out}, g.dir)
		save(t, tree, boardPath, document("Old"))
		pack(t, tree)
		// What is on disk at each step is what a killed process would leave.
		left := map[string]string{}
		backend.packer.NoExchange = twoSteps
		backend.packer.Step = func(step string) {
			left[step] = t.TempDir()
			check(t, os.CopyFS(left[step], os.DirFS(out)))
		}
		save(t, tree, boardPath, document("New"))
		pack(t, tree)
		if twoSteps && len(left) != 4 {
			t.Errorf("the steps were %v", left)
		}
		for step, dir := range left {
			want := map[bool]string{false: "Old", true: "New"}[step == "installed"]
			_, resumed := open(t, Options{Out: dir}, g.dir)
			wantCopies(t, copiesOf(t, boardPath, dir, g.dir), 3, document(want))
			save(t, resumed, scriptPath, []byte("next"))
			pack(t, resumed)
			if entries := must(os.ReadDir(dir)); len(entries) != 2 {
				t.Errorf("after %q the mod has %v", step, entries)
			}
		}
	}
}

func TestADamagedStagingIsNotInstalled(t *testing.T) {
	g, out := newGame(t), t.TempDir()
	backend, tree := open(t, Options{Out: out}, g.dir)
	backend.packer.Step = func(string) {
		path := filepath.Join(out, ".xfmount-new", fbtest.CasFolder, "cas_01.cas")
		stored := must(os.ReadFile(path))
		stored[len(stored)/2] ^= 1
		check(t, os.WriteFile(path, stored, 0o666))
	}
	save(t, tree, boardPath, document("Edited"))
	_, err := tree.Pack(context.Background(), nil)
	wantError(t, err, "does not read back")
	wantNames(t, differences(snapshot(t, os.DirFS(out)), nil))
	wantFile(t, tree, boardPath, document("Edited"))
}
