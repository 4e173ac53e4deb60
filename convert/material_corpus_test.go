package convert_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"xfmount/convert"
	"xfmount/internal/corpus"
	"xfmount/internal/gltf/gltftest"
)

type materialFile struct {
	Materials, MaterialTemplates []exportedMaterial
	Appearances                  map[string][]string
}

type exportedMaterial struct {
	Name, BaseMaterial, MaterialTemplate string
	EnableMask                           bool
	Data                                 map[string]any
}

func parseMaterials(t *testing.T, text []byte) (file materialFile) {
	t.Helper()
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestCorpusMaterialsMatchWolvenKit(t *testing.T) {
	meshes, _ := fs.Glob(os.DirFS(corpus.Path(t, "imports")), "material/*.mesh")
	compared := 0
	for _, name := range meshes {
		t.Run(path.Base(name), func(t *testing.T) {
			content, err := new(convert.Converter).ToMaterialJSON(convert.Resource{Content: bytes.NewReader(corpus.ReadFile(t, "imports/"+name))})
			got := parseMaterials(t, readWhole(t, content, err))
			want := parseMaterials(t, corpus.ReadFile(t, "imports/"+strings.TrimSuffix(name, ".mesh")+".Material.json"))
			if len(got.Appearances) != len(want.Appearances) {
				t.Skip("the mesh has gained or lost appearances since the export")
			}
			if compared++; !reflect.DeepEqual(got.Appearances, want.Appearances) {
				t.Errorf("the appearances are %v, want %v", got.Appearances, want.Appearances)
			}
			if !slices.EqualFunc(got.Materials, want.Materials, func(a, b exportedMaterial) bool { return a.Name == b.Name }) {
				t.Fatalf("got %d materials, want %d, or their names differ", len(got.Materials), len(want.Materials))
			}
			for i, m := range got.Materials {
				compareMaterial(t, m, want.Materials[i], want.MaterialTemplates[i].Data)
			}
		})
	}
	if compared < 4 {
		t.Errorf("only %d pairs were compared", compared)
	}
}

func compareMaterial(t *testing.T, got, want exportedMaterial, defaults map[string]any) {
	if got.BaseMaterial != want.BaseMaterial {
		t.Errorf("%s builds on %s, want %s", got.Name, got.BaseMaterial, want.BaseMaterial)
	}
	if strings.HasSuffix(want.BaseMaterial, ".mi") { // the rest depends on a file that is not here
		return
	}
	if got.MaterialTemplate != want.MaterialTemplate || got.EnableMask != want.EnableMask {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for key, value := range want.Data {
		if _, ok := got.Data[key]; !ok && !reflect.DeepEqual(value, defaults[key]) {
			t.Errorf("%s lacks %s, which is not at its default", got.Name, key)
		}
	}
	for key, value := range got.Data {
		if !reflect.DeepEqual(value, want.Data[key]) {
			t.Errorf("%s: %s is %v, want %v", got.Name, key, value, want.Data[key])
		}
	}
}

func TestCorpusTexturedGLBsAreValidAndRepeatable(t *testing.T) {
	validate := gltftest.Validator(t)
	eachModel(t, []string{".mesh"}, func(t *testing.T, e *corpus.Entry, c *convert.Converter) {
		export := func() (convert.Content, []byte) {
			content, err := c.ToTexturedGLB(convert.Resource{Path: e.Path, Content: e.Open(t)})
			return content, readWhole(t, content, err)
		}
		content, glb := export()
		validate(e.String(), glb)
		if model := gltftest.Parse(t, glb); len(model.Images) > 0 {
			if _, again := export(); !bytes.Equal(glb, again) {
				t.Error("a second conversion differs")
			}
			if held := content.(interface{ Memory() int64 }).Memory(); held < int64(model.BufferViews[model.Images[0].BufferView].ByteLength) {
				t.Errorf("Memory is %d, which leaves out the pictures", held)
			}
		}
		content, err := c.ToMaterialJSON(convert.Resource{Path: e.Path, Content: e.Open(t)})
		parseMaterials(t, readWhole(t, content, err))
	})
}
