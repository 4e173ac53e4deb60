package frostbite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/fb"
	"xfmount/internal/fb/cas"
	"xfmount/internal/fb/fbtest"
	"xfmount/internal/fb/stack"
	"xfmount/internal/gltf"
	"xfmount/names"
)

func TestTree(t *testing.T) {
	g := newGame(t)
	backend, tree := open(t, Options{}, g.dir)
	files := snapshot(t, tree)
	want := []string{
		"bundles/items/win32/boards.bundle", "bundles/items/win32/boards.bundle.json", "bundles/items/win32/shop.bundle",
		"bundles/items/win32/shop.bundle.json", "bundles/items/win32/wheels.bundle", "bundles/items/win32/wheels.bundle.json",
		"bundles/levels/city/win32/city.bundle", "bundles/levels/city/win32/city.bundle.json",
		pixelsPath, stack.ChunkPath(fbtest.GUID(2)), soundPath, boardPath, boardPath + ".json", "items/cube.glb", "items/cube.meshset.res",
		"items/deck.png", texturePath, "items/odd.00001234.res", "items/rider.glb", "items/rider.meshset.res", scriptPath,
		"items/wheel.ebx", "items/wheel.ebx.json", "levels/city.ebx", "levels/city.ebx.json",
	}
	wantNames(t, slices.Sorted(maps.Keys(files)), slices.Sorted(slices.Values(want))...)
	wantFile(t, tree, "ITEMS/Board.ebx", document("Items/Board"))
	wantFile(t, tree, soundPath, sound)
	if picture := must(png.Decode(strings.NewReader(files["items/deck.png"]))); picture.At(150, 9) != fbtest.Picture(160, 128, 0).At(150, 9) {
		t.Error("the PNG shows another picture")
	}
	for _, name := range []string{"items/cube.glb", "items/rider.glb"} {
		if model := must(gltf.Parse([]byte(files[name]))); len(model.Meshes[0].Primitives) != 2 {
			t.Errorf("%s has other primitives", name)
		}
	}
	if bad, hashed := faults(t, backend); len(bad) > 0 || hashed != 16 {
		t.Errorf("%d copies are sound, and these are not: %v", hashed, bad)
	}
	check(t, fstest.TestFS(must(fs.Sub(tree, "bundles")), "items/win32/shop.bundle.json"))
}

func TestChunkSizesAreMeasuredOnDemand(t *testing.T) {
	backend, tree := open(t, Options{}, newGame(t).dir)
	for _, entry := range must(backend.List("chunks")) {
		if entry.Path == soundPath && !entry.Estimated {
			t.Errorf("listing has measured %+v", entry)
		}
	}
	if info := must(tree.Stat(soundPath)); info.Size() != int64(len(sound)) {
		t.Errorf("it has %d bytes", info.Size())
	}
}

func TestManifestJSON(t *testing.T) {
	game := t.TempDir()
	data := fbtest.NewData(game)
	chunk := data.Tail(fbtest.GUID(1), make([]byte, 70_000), 65536, "a", 2)
	other := data.Chunk(fbtest.GUID(2), nil)
	other.Row.Children[1] = fbtest.Object("meta", fb.NewString("container", "c"), fbtest.List("metrics",
		fbtest.Object("", fb.NewInt32("resourceType", 7), fbtest.Object("value", fb.NewInt32("physicsSizes", 9)))))
	data.WriteTOC("a", fb.TOC{Bundles: []fb.Bundle{
		data.Bundle("full", data.Resource("caf\xE9", fb.Texture, []byte("x")), chunk, other), data.Bundle("empty"),
	}})
	_, tree := open(t, Options{}, game)
	for name, parts := range map[string][]string{
		"empty": {`"ebx":[]`, `"chunkMeta":null`},
		"full": {`"name":"café","path":"café.texture.res","size":1`, `"type":"Texture"`, `"logicalOffset":65536,"logicalSize":4464`,
			`{"h64":"000000000002b5c4","meta":{"firstMip":2}}`, `"container":"c","metrics":[{"resourceType":7,"value":{"physicsSizes":9}}]`},
	} {
		text := strings.Join(strings.Fields(string(must(tree.ReadFile("bundles/a/"+name+".bundle.json")))), "")
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%s lacks %s", text, part)
			}
		}
	}
	wantFile(t, tree, stack.TailPath(fbtest.GUID(1)), make([]byte, 4464))
}

func TestRegionsInSBFilesAndManifestsInBlocks(t *testing.T) {
	game := t.TempDir()
	data := fbtest.NewData(game)
	asset := data.EBX("a", document("A"))
	manifest := fb.Manifest{Entries: []fb.Entry{asset.Entry}}
	region := must((&fb.Region{Files: []fb.Location{data.Raw(cas.Encode(nil, manifest.Marshal(), compression.Fast)), asset.At}}).Marshal())
	data.WriteFile("Win32/a.sb", append([]byte("pad"), region...))
	data.WriteTOC("a", fb.TOC{Bundles: []fb.Bundle{{Name: "b", InSB: true, SBOffset: 3, SBSize: uint32(len(region))}}})
	_, tree := open(t, Options{}, game)
	wantFile(t, tree, "a.ebx", document("A"))
	wantFile(t, tree, "bundles/a/b.bundle", manifest.Marshal())
}

func TestPatchLayering(t *testing.T) {
	for _, inherit := range [][2]bool{{true, true}, {true, false}, {false, true}} {
		g := newGame(t)
		patch := fbtest.NewPatch(g.path("Patch"))
		// Two bundles of Data keep the old board. Of the two with the wheel, one is removed and one replaced.
		patch.WriteTOC("items", fb.TOC{InheritBundles: inherit[0], InheritChunks: inherit[1],
			Bundles: []fb.Bundle{patch.Bundle("Win32/Wheels", patch.EBX("items/board", document("Patched")), g.script), {Name: "win32/boards", Removed: true}},
			Chunks:  []fb.Chunk{{GUID: deck.Chunk, Removed: true}},
		})
		backend, tree := open(t, Options{}, g.dir)
		wantFile(t, tree, boardPath, document("Patched"))
		wantFile(t, tree, ".xfmount/archives/data/"+boardPath, document("Items/Board"))
		for name, want := range map[string]bool{"items/wheel.ebx": false, texturePath: inherit[0], soundPath: inherit[1], "levels/city.ebx": true} {
			if _, got := backend.Lookup(name); got != want {
				t.Errorf("inheriting %v, %s is there: %v", inherit, name, got)
			}
		}
	}
}

func (g sampleGame) addMod(dir, board string) {
	mod := fbtest.NewPatch(dir)
	mod.WriteTOC("levels/city", fb.TOC{InheritBundles: true, InheritChunks: true,
		Bundles: []fb.Bundle{mod.Bundle("win32/city", mod.EBX("items/board", document(board)), g.script)}})
}

func TestModsAndTheirConflicts(t *testing.T) {
	g := newGame(t)
	for _, name := range []string{"a", "B", "c", "d", ".e"} {
		g.addMod(g.path("Mods/"+name), name)
	}
	list := "\xEF\xBB\xBF" + `{"schema":1,"mods":[{"name":"C","enabled":true},{"name":"d","enabled":false},{"name":"gone"}]}`
	check(t, os.WriteFile(g.path("Mods/mods.json"), []byte(list), 0o666))
	outside := filepath.Join(t.TempDir(), "a")
	g.addMod(outside, "outside")
	backend, tree := open(t, Options{}, g.dir, outside)
	wantFile(t, tree, boardPath, document("outside"))

	layers, conflicts, err := backend.Conflicts(context.Background())
	check(t, err)
	var got []string
	for _, conflict := range conflicts {
		got = append(got, conflict.Path)
		for _, c := range conflict.Copies {
			got = append(got, layers[c.Layer].Name)
			wantFile(t, tree, ".xfmount/archives/"+layers[c.Layer].Name+"/"+conflict.Path, must(stack.ReadAll(must(c.Open()), c.Size)))
		}
	}
	order := []string{"a", "c", "a (2)", "B", "Data"}
	wantNames(t, got, slices.Concat([]string{"bundles/levels/city/win32/city.bundle"}, order, []string{boardPath}, order)...)
	if views := must(tree.ReadDir(".xfmount/archives")); len(views) != len(order) {
		t.Errorf("the views are %v", views)
	}
}

func TestAModAloneListsOnlyItsOwn(t *testing.T) {
	g := newGame(t)
	inside, outside := g.path("ModData/Default/Mods/a"), t.TempDir()
	g.addMod(inside, "mod")
	g.addMod(outside, "mod")
	for mod, options := range map[string]Options{inside: {}, outside: {Game: g.dir}} {
		backend, tree := open(t, options, mod)
		wantNames(t, differences(snapshot(t, tree), nil), boardPath, boardPath+".json")
		wantFile(t, tree, scriptPath, []byte("print(1)"))
		if bad, hashed := faults(t, backend); len(bad) > 0 || hashed != 1 || len(backend.Describe().Sources) != 1 {
			t.Errorf("%d copies are sound, and these are not: %v", hashed, bad)
		}
	}
	_, err := Open([]string{outside}, Options{Home: t.TempDir()})
	wantError(t, err, "name the game's folder")
}

func TestAMissingCasFileFailsOnlyItsOwn(t *testing.T) {
	game := t.TempDir()
	data := fbtest.NewData(game)
	header, pixels := deck.Build()
	lost, row := data.EBX("lost", document("Lost")), data.ChunkRow(data.Chunk(deck.Chunk, pixels))
	data.WriteTOC("a", fb.TOC{Bundles: []fb.Bundle{data.Bundle("a", lost)}, Chunks: []fb.Chunk{row}})
	data.WriteTOC("b", fb.TOC{Bundles: []fb.Bundle{data.Bundle("b", lost, data.EBX("kept", document("Kept")),
		data.Resource(deck.Name, fb.Texture, header), data.Tail(deck.Chunk, pixels, 65536, deck.Name, 1))}})
	check(t, os.Remove(filepath.Join(game, "Data", fbtest.CasFolder, "cas_01.cas")))
	backend, tree := open(t, Options{}, game)
	wantFile(t, tree, "kept.ebx", document("Kept"))
	for _, name := range []string{"lost.ebx", pixelsPath} {
		_, err := tree.ReadFile(name)
		wantError(t, err, "cas_01.cas")
	}
	wantError(t, errors.Join(backend.Describe().Problems...), "1 bundles are not listed")
	if config := must(png.DecodeConfig(bytes.NewReader(must(tree.ReadFile("items/deck.png"))))); config.Width != deck.Width/2 {
		t.Errorf("the tail shows a picture %d wide", config.Width)
	}
	if bad, _ := faults(t, backend); len(bad) != 3 || slices.ContainsFunc(bad, func(v Verdict) bool { return !v.Missing }) {
		t.Errorf("got %v", bad)
	}
}

func TestHostileNamesStayText(t *testing.T) {
	hostile := []string{"../up", "/root", "a//b", `a\b`, "a/b", "c:/x", "nul", "a/con/x", "", "a/", "dot./x", "\x1b[2J", ".xfmount/status",
		"x", "x.ebx/y", "_renamed/z", "\xC9", "\xE9", strings.Repeat("n", 1000)}
	game := t.TempDir()
	data := fbtest.NewData(game)
	var toc fb.TOC
	for _, name := range hostile {
		toc.Bundles = append(toc.Bundles, data.Bundle(name, data.EBX(name, document(name))))
	}
	data.WriteTOC("a", toc)
	out := filepath.Join(t.TempDir(), "mod")
	_, tree := open(t, Options{Out: out}, game)
	files := snapshot(t, tree)
	for name := range files {
		if !names.Safe(name) {
			t.Errorf("%q is not safe", name)
		}
	}
	if len(files) != 4*len(hostile) {
		t.Errorf("%d names give %d files", len(hostile), len(files))
	}
	renamed := stack.PathOf(&fb.Entry{Name: `a\b`})
	save(t, tree, renamed, document("new"))
	pack(t, tree)
	wantNames(t, differences(files, snapshot(t, tree)), renamed, renamed+".json")
}

func TestWhatOpenRefuses(t *testing.T) {
	g, kelvin, plain := newGame(t), newGame(t), t.TempDir()
	kelvin.data.WriteFile("kelvin.toc", nil)
	old := newGame(t)
	old.data.WriteFile("layout.toc", (&fb.Layout{Root: fbtest.Object("")}).Marshal())
	for want, sources := range map[string][]string{"Kelvin": {kelvin.dir}, "cas.cat": {old.dir}, "both games": {g.dir, old.dir}, "no Frostbite game": {plain}} {
		_, err := Open(sources, Options{Home: plain})
		wantError(t, err, want)
	}
	if got := fmt.Sprint(Detect(g.dir), Detect(g.path("Data")), Detect(kelvin.dir), Detect(plain), Detect(g.path("none"))); got != "true true true false false" {
		t.Error(got)
	}
}

func TestTheSavedIndex(t *testing.T) {
	g, options := newGame(t), Options{Home: t.TempDir()}
	read := func() map[string]string {
		backend, tree := open(t, options, g.dir)
		defer backend.Close()
		return snapshot(t, tree)
	}
	saved := func() string {
		files := must(filepath.Glob(filepath.Join(options.Home, "*", "index", "*")))
		if len(files) != 1 {
			t.Fatalf("the saved indexes are %v", files)
		}
		return files[0]
	}
	want := read()
	first := must(os.Stat(saved()))
	if wantNames(t, differences(want, read())); !os.SameFile(first, must(os.Stat(saved()))) {
		t.Error("the index was made again")
	}
	check(t, os.WriteFile(saved(), bytes.Repeat([]byte{7}, int(first.Size())), 0o666))
	wantNames(t, differences(want, read()))
	g.data.WriteTOC("new", fb.TOC{Bundles: []fb.Bundle{g.data.Bundle("new", g.data.EBX("new", document("New")))}})
	wantNames(t, differences(want, read()), "new.ebx", "new.ebx.json")
	saved()
}

func TestVerifyFindsDamage(t *testing.T) {
	g := newGame(t)
	path := filepath.Join(g.dir, "Data", fbtest.CasFolder, "cas_01.cas")
	stored := must(os.ReadFile(path))
	stored[g.script.At.Offset+9] ^= 1
	check(t, os.WriteFile(path, stored, 0o666))
	backend, _ := open(t, Options{}, g.dir)
	bad, _ := faults(t, backend)
	if len(bad) != 2 || bad[0].Path != scriptPath || !errors.Is(bad[0].Err, fault.Malformed) || bad[1].Bundle != "win32/city" {
		t.Errorf("got %v", bad)
	}
}

func TestClaimedSizeIsNotAllocated(t *testing.T) {
	const claim = 1 << 30
	game := lingeringTempDir(t)
	data := fbtest.NewData(game)
	script := data.Resource("items/script", luaType, []byte("print(1)"))
	script.Size = claim
	data.WriteTOC("items", fb.TOC{Bundles: []fb.Bundle{data.Bundle("win32/boards", script)}})
	_, tree := open(t, Options{}, game)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := tree.ReadFile(scriptPath)
	runtime.ReadMemStats(&after)
	wantError(t, err, "where its manifest says")
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > claim/16 {
		t.Errorf("reading 8 bytes allocated %d", allocated)
	}
}
