package cyberpunk

import (
	"slices"
	"strings"
	"testing"

	"xfmount/internal/cr2w"
	"xfmount/internal/material/materialtest"
	"xfmount/internal/mesh"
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
