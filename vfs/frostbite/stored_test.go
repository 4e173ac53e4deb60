package frostbite

import (
	"bytes"
	"errors"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"xfmount/internal/fault"
	"xfmount/vfs"
)

// copySample returns what an earlier xfmount left: a generated game, a mod that it packed with a
// new board and sound, and an overlay in which a painted deck and a script wait.
// The sample is never made again; a new format gets a new one.
func copySample(t *testing.T) (game, mod, overlay string) {
	dir := lingeringTempDir(t)
	check(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	return filepath.Join(dir, "skate"), filepath.Join(dir, "mod"), filepath.Join(dir, "overlay")
}

func TestFormat1StillOpens(t *testing.T) {
	game, mod, overlay := copySample(t)
	// As if a pack was killed between its two renames.
	check(t, os.Rename(filepath.Join(mod, "Win32"), filepath.Join(mod, ".xfmount-old")))
	backend := must(Open([]string{game}, Options{Out: mod, Home: t.TempDir()}))
	defer backend.Close()
	wantSound(t, backend)
	resumed := must(vfs.New(backend, vfs.Options{Overlay: overlay}))
	defer resumed.Close()
	pack(t, resumed)

	packed, tree := open(t, Options{}, mod, game)
	wantSound(t, packed)
	wantFile(t, tree, soundPath, sound)
	wantFile(t, tree, scriptPath, []byte("print(2)"))
	if text := must(tree.ReadFile(boardPath + ".json")); !bytes.Contains(text, []byte(`"Packed"`)) {
		t.Errorf("the board is %s", text)
	}
	picture := must(png.Decode(bytes.NewReader(must(tree.ReadFile("items/deck.png")))))
	if _, _, blue, _ := picture.At(7, 7).RGBA(); blue>>8 != 120 {
		t.Errorf("the deck's corner is %v", picture.At(7, 7))
	}
}

func TestModOfAnUnknownFormatIsNotPackedOver(t *testing.T) {
	game, mod, _ := copySample(t)
	toc := filepath.Join(mod, "Win32", "items.toc")
	data := must(os.ReadFile(toc))
	data[3] = 3
	check(t, os.WriteFile(toc, data, 0o666))
	before := snapshot(t, os.DirFS(mod))
	_, tree := open(t, Options{Out: mod}, game)
	save(t, tree, scriptPath, []byte("print(3)"))
	if _, err := tree.Pack(t.Context(), nil); !errors.Is(err, fault.Unsupported) {
		t.Errorf("got %v", err)
	}
	wantNames(t, differences(before, snapshot(t, os.DirFS(mod))))
}
