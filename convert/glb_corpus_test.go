package convert_test

import (
	"bytes"
	"io"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/convert"
	"xfmount/internal/corpus"
	"xfmount/internal/cr2w"
	"xfmount/internal/gltf/gltftest"
	"xfmount/names"
)

// modDepot finds resources in one mod of the corpus.
type modDepot struct {
	t   testing.TB
	mod *corpus.Archive
}

func (d modDepot) Open(name string) (convert.Resource, error) {
	hash := names.Hash(name)
	for _, e := range d.mod.Entries {
		if e.Hash == hash {
			return convert.Resource{Path: e.Path, Content: e.Open(d.t)}, nil
		}
	}
	return convert.Resource{}, fs.ErrNotExist
}

func modConverter(t testing.TB, e *corpus.Entry) *convert.Converter {
	return &convert.Converter{Depot: modDepot{t, e.Archive}, Level: compression.Fast}
}

func glbOf(t testing.TB, c *convert.Converter, resource convert.Content) []byte {
	t.Helper()
	content, err := c.ToGLB(convert.Resource{Content: resource})
	return readWhole(t, content, err)
}

func readWhole(t testing.TB, content convert.Content, err error) []byte {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	glb := make([]byte, content.Size())
	if _, err := io.ReadFull(io.NewSectionReader(content, 0, content.Size()), glb); err != nil {
		t.Fatal(err)
	}
	return glb
}

var (
	meshExtensions = []string{".mesh", ".w2mesh", ".morphtarget"}
	glbExtensions  = append([]string{".rig", ".anims"}, meshExtensions...)
)

// eachModel runs a subtest for every resource of the corpus with one of the extensions.
func eachModel(t *testing.T, extensions []string, test func(t *testing.T, e *corpus.Entry, c *convert.Converter)) {
	for _, e := range corpus.Entries(t, extensions...) {
		t.Run(path.Base(e.Path), func(t *testing.T) { test(t, e, modConverter(t, e)) })
	}
}

func TestCorpusGLBsMatchWolvenKit(t *testing.T) {
	eachModel(t, glbExtensions, func(t *testing.T, e *corpus.Entry, c *convert.Converter) {
		if e.Model == nil {
			return
		}
		got := gltftest.Parse(t, glbOf(t, c, e.Open(t))).Contents()
		if err := got.Match(e.Model); err != nil {
			t.Error(err)
		}
		reference := e.Reference(t, ".glb")
		if reference == nil {
			return
		}
		sameBits := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) || a == 0 && b-b != 0 }
		for key, want := range gltftest.Parse(t, reference).Contents().Numbers {
			if strings.HasPrefix(key, "submesh") && !slices.EqualFunc(got.Numbers[key], want, sameBits) {
				t.Errorf("%s differs in some bits", key)
			}
		}
	})
}

func TestCorpusGLBsAreValid(t *testing.T) {
	entries := corpus.Entries(t, glbExtensions...)
	validate := gltftest.Validator(t)
	for _, e := range entries {
		if path.Ext(e.Path) == ".anims" && e.Size > 100<<10 && !gltftest.ToolsRequired() {
			continue // the validator takes seconds for each, so they are left to CI
		}
		validate(e.String(), glbOf(t, modConverter(t, e), e.Open(t)))
	}
}

func TestCorpusGLBSavedUnchangedIsNoEdit(t *testing.T) {
	eachModel(t, meshExtensions, func(t *testing.T, e *corpus.Entry, c *convert.Converter) {
		c.AllLODs = e.Hash%2 == 0
		result, err := c.FromGLB(convert.Edit{Current: e.Bytes(t), Saved: glbOf(t, c, e.Open(t))})
		if err != nil || result.Resource != nil {
			t.Errorf("got a resource of %d bytes (%v), want no edit", len(result.Resource), err)
		}
	})
}

// enlarge scales all positions in place, and leaves the accessors' bounds stale.
func enlarge(t testing.TB, glb []byte, factor float32) {
	for _, mesh := range gltftest.Parse(t, glb).Meshes {
		gltftest.Rewrite(t, glb, mesh.Primitives[0].Attributes["POSITION"], func(_ int, v float32) float32 { return v * factor })
	}
}

func TestCorpusMeshesSurviveEnlarging(t *testing.T) {
	eachModel(t, meshExtensions, func(t *testing.T, e *corpus.Entry, c *convert.Converter) {
		if e.Model == nil {
			return
		}
		glb := glbOf(t, c, e.Open(t))
		enlarge(t, glb, 1.25)
		result, err := c.FromGLB(convert.Edit{Current: e.Bytes(t), Saved: glb})
		if err != nil || result.Resource == nil {
			t.Fatalf("nothing was imported (%v)", err)
		}
		want, got := gltftest.Parse(t, glb).Contents(), gltftest.Parse(t, glbOf(t, c, bytes.NewReader(result.Resource))).Contents()
		var reach float32
		for _, name := range want.Names["meshes"] {
			positions := want.Numbers[name+" POSITION"]
			reach = max(reach, slices.Max(positions), -slices.Min(positions))
		}
		for key, names := range want.Names {
			if !slices.Equal(got.Names[key], names) {
				t.Errorf("%s are %q, want %q", key, got.Names[key], names)
			}
		}
		for key, values := range want.Numbers {
			var tolerance float32
			if strings.HasSuffix(key, " POSITION") && !strings.Contains(key, " targets ") {
				tolerance = reach / 8192
			}
			if !slices.EqualFunc(got.Numbers[key], values, func(a, b float32) bool { return max(a-b, b-a) <= tolerance }) {
				t.Errorf("%s is off by more than %g", key, tolerance)
			}
		}
	})
}

func TestCorpusBlenderFilesImport(t *testing.T) {
	files, err := filepath.Glob(corpus.Path(t, "imports/glb/*.glb"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no GLBs to import (%v)", err)
	}
	for _, file := range files {
		name := "imports/glb/" + strings.TrimSuffix(filepath.Base(file), ".glb")
		t.Run(path.Base(name), func(t *testing.T) {
			c := &convert.Converter{Warn: func(message string) { t.Log(message) }}
			edit := convert.Edit{Current: corpus.ReadFile(t, name+".mesh"), Saved: corpus.ReadFile(t, name+".glb")}
			result, err := c.FromGLB(edit)
			if err != nil {
				t.Fatal(err)
			}
			if t.Logf("is an edit: %t", result.Resource != nil); result.Resource != nil {
				edit.Current = result.Resource
			}
			want, got := gltftest.Parse(t, edit.Saved), gltftest.Parse(t, glbOf(t, c, bytes.NewReader(edit.Current)))
			if w, g := surfaceArea(want), surfaceArea(got); len(got.Meshes) != len(want.Meshes) || math.Abs(g-w) > w/500 {
				t.Errorf("got %d submeshes of %g m², want %d of %g", len(got.Meshes), g, len(want.Meshes), w)
			}
			if again, err := c.FromGLB(edit); err != nil || again.Resource != nil {
				t.Errorf("saving the same file again is an edit (%v)", err)
			}
		})
	}
}

func surfaceArea(glb gltftest.Parsed) (area float64) {
	for i, node := range glb.Nodes {
		if node.Mesh == nil {
			continue
		}
		p := glb.Meshes[*node.Mesh].Primitives[0]
		positions := glb.Values(p.Attributes["POSITION"])
		for corners := range slices.Chunk(glb.Values(*p.Indices), 3) {
			corner := func(k int) [3]float32 { return glb.World(i).Point([3]float32(positions[3*int(corners[k]):])) }
			a, b, c, squared := corner(0), corner(1), corner(2), 0.0
			for x := range 3 {
				y := (x + 1) % 3
				normal := float64((b[x]-a[x])*(c[y]-a[y]) - (b[y]-a[y])*(c[x]-a[x]))
				squared += normal * normal
			}
			area += math.Sqrt(squared) / 2
		}
	}
	return area
}

func TestCorpusAnimationSetsDecodeWithoutTheirRigs(t *testing.T) {
	eachModel(t, []string{".anims"}, func(t *testing.T, e *corpus.Entry, _ *convert.Converter) {
		file, err := cr2w.Parse(e.Bytes(t))
		if err != nil {
			t.Fatal(err)
		}
		var warnings string
		c := &convert.Converter{RootMotion: true, Warn: func(message string) { warnings += message }}
		content, err := c.ToGLB(convert.Resource{Content: e.Open(t)})
		glb := gltftest.Parse(t, readWhole(t, content, err))
		if got, want := len(glb.Animations), file.Root().Field("animations").Len(); got != want {
			t.Errorf("got %d clips, want %d", got, want)
		}
		if rig := file.Root().Field("rig").Text(""); !strings.Contains(warnings, rig) {
			t.Errorf("the warnings %q do not name %s", warnings, rig)
		}
	})
}
