package cyberpunk

import (
	"bytes"
	"encoding/json"
	"image/png"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/vfs"
)

// TestSavingEverySiblingUnchangedLeavesTheArchiveAlone takes the small mods,
// or all if XFMOUNT_FULL_CORPUS is set.
func TestSavingEverySiblingUnchangedLeavesTheArchiveAlone(t *testing.T) {
	for _, mod := range corpus.Archives(t) {
		original, err := os.ReadFile(mod.File)
		check(t, err)
		if len(original) > 64<<10 && os.Getenv("XFMOUNT_FULL_CORPUS") == "" {
			continue
		}
		t.Run(mod.Name, func(t *testing.T) {
			var list strings.Builder
			for _, e := range mod.Entries {
				list.WriteString(e.Path + "\n")
			}
			dir := t.TempDir()
			file := writeFile(t, filepath.Join(dir, "mod.archive"), string(original))
			b := open(t, Options{Names: []string{writeFile(t, filepath.Join(dir, "names.txt"), list.String())}}, file)
			tree, err := vfs.New(b, vfs.Options{Overlay: filepath.Join(dir, "edits"), Show: []string{"json", "png", "dds", "glb"}})
			check(t, err)
			defer tree.Close()

			saveEverySibling(t, tree)
			report, err := tree.Pack(t.Context(), nil)
			check(t, err)
			after, err := os.ReadFile(file)
			check(t, err)
			if !bytes.Equal(after, original) || len(report.Failed) > 0 {
				t.Errorf("written %v, failed %v", report.Written, report.Failed)
			}
		})
	}
}

func saveEverySibling(t *testing.T, tree *vfs.FS) {
	check(t, fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasPrefix(name, ".xfmount") {
			return err
		}
		data, err := tree.ReadFile(name)
		if err != nil {
			t.Logf("not saved, since it does not open: %v", err)
			return nil
		}
		return tree.WriteFile(name, bytes.NewReader(asAnEditorSavesIt(t, name, data)))
	}))
}

// asAnEditorSavesIt returns other bytes for the same content.
func asAnEditorSavesIt(t *testing.T, name string, data []byte) []byte {
	var saved bytes.Buffer
	switch path.Ext(name) {
	case ".json":
		saved.WriteString("\ufeff")
		check(t, json.Compact(&saved, data))
		saved.WriteString("\r\n")
	case ".png":
		picture, err := png.Decode(bytes.NewReader(data))
		check(t, err)
		check(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&saved, picture))
	default:
		return data
	}
	return saved.Bytes()
}
