package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"xfmount/internal/corpus"
	"xfmount/internal/gltf"
	"xfmount/internal/gltf/gltftest"
	"xfmount/internal/mount"
	"xfmount/names"
	"xfmount/vfs"
	"xfmount/vfs/cyberpunk"
)

// addOn asks for files as the Cyberpunk add-on for Blender does, and fails
// the test if one does not open although its resource is in the mod.
type addOn struct {
	*testing.T
	mod  *corpus.Archive
	repo string
	// read takes a path with either slash.
	read func(name string) ([]byte, error)
	// listed holds what a walk finds, and opened counts the files read by their endings.
	listed, done map[string]bool
	opened       map[string]int
}

func newAddOn(t *testing.T, mod *corpus.Archive, repo string, tree fs.FS, read func(string) ([]byte, error)) *addOn {
	a := &addOn{t, mod, repo, read, map[string]bool{}, map[string]bool{}, map[string]int{}}
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		a.listed[names.Clean(name)] = true
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func (a *addOn) holds(resource string) bool {
	hash := names.Hash(resource)
	return slices.ContainsFunc(a.mod.Entries, func(e *corpus.Entry) bool { return e.Hash == hash && e.Size > 0 })
}

// open returns nil for a file that was read before, or whose resource the mod lacks.
func (a *addOn) open(resource, name string) []byte {
	if !a.holds(resource) || a.done[name] {
		return nil
	}
	data, err := a.read(name)
	if err != nil {
		a.Error(err)
	}
	a.done[name] = true
	a.opened[path.Ext(resource)+path.Ext(name)]++
	return data
}

// node is any part of a JSON file.
type node struct {
	a     *addOn
	where string
	value any
}

// get indexes as Python does: a key must be there.
func (n node) get(keys ...string) node {
	for _, key := range keys {
		object, _ := n.value.(map[string]any)
		value, ok := object[key]
		if n.where += "." + key; !ok {
			n.a.Errorf("%s is missing", n.where)
			return node{a: n.a}
		}
		n.value = value
	}
	return n
}

func (n node) has(key string) bool {
	object, _ := n.value.(map[string]any)
	return object[key] != nil
}

func (n node) items() (items []node) {
	list, _ := n.value.([]any)
	for _, value := range list {
		items = append(items, node{n.a, n.where + "[]", value})
	}
	return items
}

func (n node) text() string { return fmt.Sprint(n.value) }

// path reads a reference, which must be text if the mod names the resource.
func (n node) path() string {
	value := n.get("DepotPath", "$value").text()
	if hash, err := strconv.ParseUint(value, 10, 64); err == nil &&
		slices.ContainsFunc(n.a.mod.Entries, func(e *corpus.Entry) bool { return e.Hash == hash && e.Listed }) {
		n.a.Errorf("%s is only a hash", n.where)
	}
	return value
}

func (a *addOn) parse(name string, text []byte) (node, bool) {
	n := node{a: a, where: name}
	if text == nil {
		return n, false
	}
	if err := json.Unmarshal(text, &n.value); err != nil || bytes.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		a.Errorf("%s is not JSON in ASCII: %v", name, err)
	}
	return n, true
}

func (a *addOn) root(resource string) (node, bool) {
	file, ok := a.parse(resource, a.open(resource, resource+".json"))
	if !ok {
		return file, false
	}
	var major, minor int
	if _, err := fmt.Sscanf(file.get("Header", "WolvenKitVersion").text(), "%d.%d", &major, &minor); err != nil || major*100+minor < 813 {
		a.Errorf("%s has version %d.%d", resource, major, minor)
	}
	return file.get("Data", "RootChunk"), true
}

// found is for the files that the add-on looks for among those of its walk.
func (a *addOn) found(resource, name string) {
	if a.holds(resource) && !a.listed[names.Clean(name)] {
		a.Errorf("%s is not listed", name)
	}
}

func stemOf(resource string) string { return strings.TrimSuffix(resource, path.Ext(resource)) }

func (a *addOn) picture(resource, name string) {
	if data := a.open(resource, name); data != nil {
		if _, err := png.DecodeConfig(bytes.NewReader(data)); err != nil {
			a.Errorf("%s: %v", name, err)
		}
	}
}

func (a *addOn) texture(resource string) { a.picture(resource, stemOf(resource)+".png") }

func (a *addOn) model(resource, name string) bool {
	data := a.open(resource, name)
	if _, err := gltf.Parse(data); data != nil && err != nil {
		a.Errorf("%s: %v", name, err)
	}
	return data != nil
}

func (a *addOn) mesh(resource string) {
	name := resource + ".glb"
	if path.Ext(resource) == ".mesh" {
		name = stemOf(resource) + ".glb"
	}
	if a.found(resource, name); !a.model(resource, name) {
		return
	}
	file, ok := a.parse(resource, a.open(resource, stemOf(resource)+".Material.json"))
	if !ok {
		return
	}
	if repo := file.get("MaterialRepo").text(); repo != a.repo || file.get("Header", "MaterialJsonVersion").text() != "1.0.0" || !file.has("Appearances") {
		a.Errorf("%s: the repository is %s, or the header or the appearances are wrong", resource, repo)
	}
	for _, material := range file.get("Materials").items() {
		material.get("BaseMaterial")
		material.get("MaterialTemplate")
		a.values(material.get("Data"))
	}
}

func (a *addOn) values(data node) {
	for _, value := range data.value.(map[string]any) {
		switch resource, _ := value.(string); path.Ext(resource) {
		case ".xbm":
			a.texture(resource)
		case ".hp", ".gradient":
			a.root(resource)
		case ".mlsetup":
			a.setup(resource)
		case ".mlmask": // layers past the mask's own count may be missing
			a.picture(resource, fmt.Sprintf("%s_layers/%s_1.png", stemOf(resource), path.Base(stemOf(names.Clean(resource)))))
		}
	}
}

func (a *addOn) setup(resource string) {
	if setup, ok := a.root(resource); ok {
		for _, layer := range setup.get("layers").items() {
			a.texture(layer.get("microblend").path())
			if template, ok := a.root(layer.get("material").path()); ok {
				for _, key := range []string{"colorTexture", "normalTexture", "roughnessTexture", "metalnessTexture"} {
					a.texture(template.get(key).path())
				}
			}
		}
	}
}

func (a *addOn) entity(resource string) {
	entity, ok := a.root(resource)
	if !ok {
		return
	}
	entity.get("defaultAppearance", "$value")
	a.components(entity)
	for _, dependency := range entity.get("resolvedDependencies").items() {
		if set := dependency.path(); path.Ext(set) == ".anims" {
			a.found(set, set+".glb")
			a.model(set, set+".glb")
		}
	}
	for _, appearance := range entity.get("appearances").items() {
		resource := appearance.get("appearanceResource").path()
		a.found(resource, resource+".json")
		if app, ok := a.root(resource); ok {
			for _, definition := range app.get("appearances").items() {
				a.components(definition.get("Data"))
			}
		}
	}
}

func (a *addOn) components(owner node) {
	components := owner.get("components").items()
	if compiled := owner.get("compiledData"); len(components) > 0 {
		components = append(components, compiled.get("Data", "Chunks").items()...)
	}
	for _, component := range components {
		for _, key := range []string{"mesh", "graphicsMesh"} {
			if component.has(key) {
				a.mesh(component.get(key).path())
			}
		}
		if component.has("rig") {
			resource := component.get("rig").path()
			a.found(resource, resource+".json")
			if rig, ok := a.root(resource); ok {
				rig.get("boneNames")
				rig.get("boneParentIndexes")
				rig.get("boneTransforms")
			}
		}
	}
}

func (a *addOn) sector(resource string) {
	sector, ok := a.root(resource)
	if !ok {
		return
	}
	nodes := sector.get("nodes").items()
	if len(nodes) > 0 {
		sector.get("nodeData", "Data")
	}
	for _, handle := range nodes {
		switch n := handle.get("Data"); {
		case n.has("mesh"):
			a.mesh(n.get("mesh").path())
		case n.has("entityTemplate"):
			a.entity(n.get("entityTemplate").path())
		}
	}
}

// importFile starts at a resource that a user can pick.
func (a *addOn) importFile(resource string) {
	switch path.Ext(resource) {
	case ".ent":
		a.entity(resource)
	case ".streamingsector":
		a.sector(resource)
	case ".mesh", ".morphtarget", ".w2mesh":
		a.mesh(resource)
	}
}

func TestAddOnFindsItsFilesInEveryMod(t *testing.T) {
	const repo = `X:\source\raw`
	home, opened := t.TempDir(), map[string]int{}
	for _, mod := range corpus.Archives(t) {
		backend, err := cyberpunk.Open([]string{mod.File}, cyberpunk.Options{ReadOnly: true, NoGame: true, Home: home, MountPoint: repo})
		if err != nil {
			t.Fatal(err)
		}
		tree, err := vfs.New(backend, vfs.Options{})
		if err != nil {
			t.Fatal(err)
		}
		a := newAddOn(t, mod, repo, tree, func(name string) ([]byte, error) { return tree.ReadFile(treePath(name)) })
		a.opened = opened
		for _, e := range mod.Entries {
			if e.Listed {
				a.importFile(e.Path)
			}
		}
		if err := errors.Join(tree.Close(), backend.Close()); err != nil {
			t.Error(err)
		}
	}
	wantOpened(t, opened, ".ent.json", ".app.json", ".streamingsector.json", ".rig.json", ".mesh.glb", ".mesh.json", ".xbm.png", ".mlsetup.json", ".mlmask.png")
}

func wantOpened(t *testing.T, opened map[string]int, kinds ...string) {
	t.Helper()
	for _, kind := range kinds {
		if opened[kind] == 0 {
			t.Errorf("no %s was asked for, among %v", kind, opened)
		}
	}
}

func TestAddOnImportsAnEntityFromASmallMount(t *testing.T) {
	const entity = "dwa/dwa_quadra_type66_redline/gameplay/dwa_quadra_type66_redline.ent"
	entities := corpus.Entries(t, ".ent")
	mod := entities[slices.IndexFunc(entities, func(e *corpus.Entry) bool { return e.Path == entity })].Archive
	point := filepath.Join(t.TempDir(), "source", "raw")
	mountAt(t, point, "--only", entity, mod.File)

	a := newAddOn(t, mod, point, os.DirFS(point), func(name string) ([]byte, error) {
		return os.ReadFile(point + string(filepath.Separator) + name) // with its backslashes
	})
	a.importFile(entity)
	wantOpened(t, a.opened, ".app.json", ".mesh.glb", ".mesh.json", ".xbm.png", ".mlsetup.json")
	const unrelated = "dwa/dwa_quadra_type66_redline/redline_prototype_old_oj3.ent"
	if _, opens := a.root(unrelated); !opens || a.listed[unrelated+".json"] {
		t.Errorf("%s should open without being listed", unrelated)
	}
}

// mountAt keeps a read-only mount up until the test ends.
func mountAt(t *testing.T, point string, args ...string) {
	if err := mount.Available(); err != nil {
		if runtime.GOOS != "linux" {
			t.Skip(err)
		}
		gltftest.Missing(t, "FUSE")
	}
	t.Setenv("XFMOUNT_HOME", t.TempDir())
	server := exec.Command("xfmount", slices.Concat([]string{"mount", "--read-only", "--no-game"}, args, []string{point})...)
	if err := errors.Join(os.MkdirAll(filepath.Dir(point), 0o777), server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if output, err := exec.Command("xfmount", "unmount", point).CombinedOutput(); err != nil {
			t.Errorf("unmounting: %s %v", output, server.Process.Kill())
		}
		if err := server.Wait(); err != nil {
			t.Error(err)
		}
	})
	for start := time.Now(); !exists(filepath.Join(point, ".xfmount", "status.json")); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("the mount did not start")
		}
	}
}
