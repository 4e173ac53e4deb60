package cyberpunk

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"xfmount/internal/gltf/gltftest"
	"xfmount/vfs"
)

// The sample is a generated mod, and the overlay in which an earlier xfmount left a saved GLB, DDS and
// mask layer. It is never made again; a new format gets a new one. That of cmd/xfmount has JSON and PNG.
func TestSiblingsThatWaitInFormat1StillPack(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	b := open(t, Options{}, filepath.Join(dir, "Mod.archive"))
	resumed, err := vfs.New(b, vfs.Options{Overlay: filepath.Join(dir, "overlay")})
	check(t, err)
	report, err := resumed.Pack(t.Context(), nil)
	check(t, resumed.Close())
	if err != nil || len(report.Written) != 3 || len(report.Failed) > 0 {
		t.Fatalf("got %+v, %v", report, err)
	}

	tree, err := vfs.New(b, vfs.Options{})
	check(t, err)
	defer tree.Close()
	file := func(name string) []byte {
		data, err := tree.ReadFile("mod/" + name)
		check(t, err)
		return data
	}
	model := gltftest.Parse(t, file("sheets.glb"))
	positions := model.Values(model.Meshes[0].Primitives[0].Attributes["POSITION"])
	if !slices.ContainsFunc(positions, func(v float32) bool { return v > 0.749 && v < 0.751 }) {
		t.Errorf("no vertex has moved to 0.75: %v", positions)
	}
	if !bytes.Equal(file("plain.png"), file("blue.png")) {
		t.Error("the texture is not the one whose DDS was saved over it")
	}
	layer, err := png.Decode(bytes.NewReader(file("wear_layers/wear_1.png")))
	check(t, err)
	if grey, _, _, _ := layer.At(9, 9).RGBA(); grey>>8 != 128 {
		t.Errorf("the layer is %v", layer.At(9, 9))
	}
}
