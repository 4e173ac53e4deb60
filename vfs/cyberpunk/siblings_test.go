package cyberpunk

import (
	"image/color"
	"regexp"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/mask"
	"xfmount/internal/material/materialtest"
	"xfmount/internal/mesh"
	"xfmount/internal/pixel"
	"xfmount/vfs"
)

func TestAMeshWinsTheMaterialsNameFromAMorphTarget(t *testing.T) {
	d := materialtest.NewDepot(t)
	meshWith := func(material string) string {
		d.Mesh([]mesh.Material{{Name: material, Path: "t.mt"}})
		return string(d.Files["a.mesh"])
	}
	morph := d.Files[d.Add("m", cr2w.Struct("MorphTargetMesh").Set("baseMesh", cr2w.Ref("CMesh", "base.mesh")))]
	b := open(t, Options{}, writeArchive(t, temp(t, "mod.archive"), files{"base.mesh": meshWith("skin"), "x/a.morphtarget": string(morph)}))
	tree, err := vfs.New(b, vfs.Options{Overlay: t.TempDir(), Show: []string{"material"}})
	check(t, err)
	defer tree.Close()
	want := func(origin, material string) {
		t.Helper()
		listed, err := tree.List("x")
		check(t, err)
		listed = slices.DeleteFunc(listed, func(a vfs.Attr) bool { return a.Kind != "material" })
		text, err := tree.ReadFile("x/a.Material.json")
		if len(listed) != 1 || listed[0].Origin != origin || !strings.Contains(string(text), material) {
			t.Errorf("listed %+v, and read %s, %v", listed, text, err)
		}
	}
	want("x/a.morphtarget", "skin")
	check(t, tree.WriteFile("x/a.mesh", strings.NewReader(meshWith("steel"))))
	want("x/a.mesh", "steel")
}

func TestEmbeddedFilesOpenWhereTheMaterialsSay(t *testing.T) {
	d := materialtest.NewDepot(t)
	picture := materialtest.Halves(color.NRGBA{R: 255, A: 255}, color.NRGBA{B: 255, A: 255})
	d.Files["m.mlmask"] = d.Must(mask.New([]pixel.Image{picture, picture}, compression.Fast))
	values := materialtest.Values{"BaseColor": d.AddTexture("t.xbm", true, picture), "Mask": "m.mlmask", "Ramp": d.Add("g.gradient", cr2w.Struct("CGradient"))}
	file := d.Mesh([]mesh.Material{{Name: "m", Instance: materialtest.Instance("t.mt", values)}}, "m")
	for _, name := range []string{"t.xbm", "m.mlmask", "g.gradient"} {
		inner, err := d.Open(name)
		check(t, err)
		file.Embedded = append(file.Embedded, cr2w.Embedded{Path: name, Root: inner.Root()})
	}
	mod := writeArchive(t, temp(t, "mod.archive"), files{"x/a.mesh": string(d.Must(file.Save(compression.Fast)))})
	tree, err := vfs.New(open(t, Options{MountPoint: "/mnt"}, mod), vfs.Options{})
	check(t, err)
	defer tree.Close()

	text := string(d.Must(tree.ReadFile("x/a.Material.json")))
	for extension, want := range map[string]struct{ file, content string }{
		"xbm": {"$1.png", "PNG"}, "mlmask": {"${1}_layers/${2}_1.png", "PNG"}, "gradient": {"$1.gradient.json", "CGradient"},
	} {
		path := regexp.MustCompile(`(x/a.mesh_embedded/(\d+))\.` + extension)
		name := path.ReplaceAllString(path.FindString(text), want.file)
		if data, err := tree.ReadFile(name); !strings.Contains(string(data), want.content) {
			t.Errorf("the %s at %q: %v", extension, name, err)
		}
	}
	if glb := string(d.Must(tree.ReadFile("x/a.textured.glb"))); !strings.Contains(glb, "baseColorTexture") {
		t.Error("the GLB lacks the embedded texture")
	}
	if listed, _ := tree.List("x"); slices.ContainsFunc(listed, func(a vfs.Attr) bool { return a.IsDir }) {
		t.Errorf("listed %+v", listed)
	}
}
