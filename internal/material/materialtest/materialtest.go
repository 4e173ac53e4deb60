// Package materialtest makes materials, and a depot of what they refer to, for tests.
package materialtest

import (
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"maps"
	"slices"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/mesh"
	"xfmount/internal/mesh/meshtest"
	"xfmount/internal/pixel"
	"xfmount/internal/texture"
	"xfmount/names"
)

// Depot holds resources by their clean paths, and collects warnings.
type Depot struct {
	Files    map[string][]byte
	Warnings string

	t testing.TB
}

// NewDepot returns an empty depot.
func NewDepot(t testing.TB) *Depot { return &Depot{Files: map[string][]byte{}, t: t} }

// Open parses a resource anew.
func (d *Depot) Open(path string) (*cr2w.File, error) {
	data, ok := d.Files[names.Clean(path)]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return cr2w.Parse(data)
}

// Warn adds a line to Warnings.
func (d *Depot) Warn(format string, args ...any) { d.Warnings += fmt.Sprintf(format+"\n", args...) }

// Must returns what a writer has made, or fails the test.
func (d *Depot) Must(data []byte, err error) []byte {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
	return data
}

// Add stores a resource with this root, and returns its path.
func (d *Depot) Add(path string, root *cr2w.Value) string {
	d.Files[path] = d.Must(cr2w.New(root).Save(compression.Fast))
	return path
}

// Halves is a picture of 8 x 8 with one colour above another.
func Halves(top, bottom color.NRGBA) pixel.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, 8, 8))
	for i := range 64 {
		picture.SetNRGBA(i%8, i/8, []color.NRGBA{top, bottom}[i/32])
	}
	return pixel.FromImage(picture)
}

// AddTexture stores a picture without loss, and returns its path.
func (d *Depot) AddTexture(path string, gamma bool, picture pixel.Image) string {
	settings := texture.Settings{Group: "TEXG_Generic_Color", Compression: "TCM_None", RawFormat: "TRF_TrueColor", Gamma: gamma}
	d.Files[path] = d.Must(texture.New(picture, settings, compression.Fast))
	return path
}

// Values are parameters by name. A string is a path, a float64 a scalar, and a color.NRGBA a colour.
type Values map[string]any

// Stored returns one of Values as a resource holds it.
func Stored(value any) *cr2w.Value {
	switch v := value.(type) {
	case string:
		return cr2w.Ref("CResource", names.Depot(v))
	case float64:
		return cr2w.Float(float32(v))
	case color.NRGBA:
		return cr2w.Struct("Color").Set("Red", cr2w.Uint8(v.R)).Set("Green", cr2w.Uint8(v.G)).Set("Blue", cr2w.Uint8(v.B)).Set("Alpha", cr2w.Uint8(v.A))
	}
	return value.(*cr2w.Value)
}

// Object makes an object with properties.
func Object(class string, properties Values) *cr2w.Value {
	object := cr2w.Struct(class)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		object.Set(name, Stored(properties[name]))
	}
	return object
}

// Instance makes a CMaterialInstance, with its values in the order of their names.
func Instance(base string, values Values) *cr2w.Value {
	fields, _ := cr2w.Appendix("CMaterialInstance")
	list := fields[0].Type.New()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list.Append(cr2w.Parameter(name, Stored(values[name])))
	}
	return Object("CMaterialInstance", Values{"baseMaterial": base}).Set(fields[0].Name, list)
}

// Mesh makes a sheet with an appearance for each chunk material.
func (d *Depot) Mesh(materials []mesh.Material, chunkMaterials ...string) *cr2w.File {
	design := mesh.Design{Parts: []mesh.Part{meshtest.Sheet(3)}, Materials: materials}
	for _, name := range chunkMaterials {
		design.Appearances = append(design.Appearances, mesh.Appearance{Name: name, Materials: []string{name}})
	}
	d.Files["a.mesh"] = meshtest.Build(d.t, design)
	file, err := d.Open("a.mesh")
	d.Must(nil, err)
	return file
}
