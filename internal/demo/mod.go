// Package demo makes a small sample mod with xfmount's own writers, and tours it.
package demo

import (
	"bytes"
	"context"
	"errors"
	"os"
	"time"

	"xfmount/archive"
	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/mesh"
	"xfmount/internal/pixel"
	"xfmount/internal/texture"
	"xfmount/names"
)

// The mod's folder and its resources.
const (
	folder       = "demo/lantern"
	meshPath     = folder + "/lantern.mesh"
	texturePath  = folder + "/shade_d.xbm"
	materialPath = folder + "/shade.mi"
	textPath     = folder + "/en-us.json"
)

const (
	metalBase = `engine\materials\metal_base.remt`
	title     = "Skyline lantern"
)

// madeAt is fixed so that the mod is always the same.
var madeAt = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)

// WriteMod writes the sample mod: a lantern with a painted shade.
func WriteMod(ctx context.Context, file string) error {
	var w archive.Writer
	for path, build := range map[string]func() ([]byte, error){
		meshPath: lanternMesh, texturePath: shadeTexture, materialPath: shadeMaterial, textPath: itemText,
	} {
		data, err := build()
		if err != nil {
			return err
		}
		w.Add(archive.Resource{Path: path, ModTime: madeAt, Content: bytes.NewReader(data)})
	}
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	return errors.Join(w.Write(ctx, out), out.Close())
}

func shadeTexture() ([]byte, error) {
	settings := texture.Settings{
		Group: "TEXG_Generic_Color", Compression: "TCM_QualityColor", RawFormat: "TRF_TrueColor",
		Gamma: true, Mips: true, Streamable: true,
	}
	return texture.New(pixel.FromImage(skyline()), settings, compression.Default)
}

func lanternMesh() ([]byte, error) {
	brass := instance(
		cr2w.Parameter("BaseColor", textureRef(`engine\textures\editor\white.xbm`)),
		cr2w.Parameter("BaseColorScale", vector(0.85, 0.6, 0.25, 1)),
		cr2w.Parameter("MetalnessBias", cr2w.Float(1)),
		cr2w.Parameter("RoughnessScale", cr2w.Float(0.35)),
	)
	file, err := mesh.Build(mesh.Design{
		Parts:       []mesh.Part{lathe(shadeOutline()), join(lathe(footOutline), lathe(capOutline))},
		Materials:   []mesh.Material{{Name: "shade", Path: names.Depot(materialPath)}, {Name: "brass", Instance: brass}},
		Appearances: []mesh.Appearance{{Name: "default", Materials: []string{"shade", "brass"}}},
	})
	if err != nil {
		return nil, err
	}
	return file.Save(compression.Default)
}

func shadeMaterial() ([]byte, error) {
	white := cr2w.Struct("Color")
	for _, channel := range []string{"Red", "Green", "Blue", "Alpha"} {
		white.Set(channel, cr2w.Uint8(255))
	}
	return cr2w.New(instance(
		cr2w.Parameter("BaseColor", textureRef(names.Depot(texturePath))),
		cr2w.Parameter("RoughnessScale", cr2w.Float(0.5)),
		cr2w.Parameter("EmissiveColor", white),
		cr2w.Parameter("EmissiveLift", cr2w.Float(1)),
		cr2w.Parameter("EmissiveEV", cr2w.Float(0.25)),
	)).Save(compression.Default)
}

func instance(values ...*cr2w.Value) *cr2w.Value {
	fields, _ := cr2w.Appendix("CMaterialInstance")
	return forPC("CMaterialInstance").
		Set("baseMaterial", cr2w.Ref("IMaterial", metalBase)).
		Set(fields[0].Name, fields[0].Type.New().Append(values...))
}

func forPC(class string) *cr2w.Value {
	return cr2w.Struct(class).Set("cookingPlatform", cr2w.Enum("ECookingPlatform", "PLATFORM_PC"))
}

func textureRef(path string) *cr2w.Value { return cr2w.Ref("ITexture", path) }

func vector(x, y, z, w float32) *cr2w.Value {
	return cr2w.Struct("Vector4").Set("X", cr2w.Float(x)).Set("Y", cr2w.Float(y)).Set("Z", cr2w.Float(z)).Set("W", cr2w.Float(w))
}

func itemText() ([]byte, error) {
	const class = "localizationPersistenceOnScreenEntry"
	entry := func(key, text string) *cr2w.Value {
		return cr2w.Struct(class).Set("secondaryKey", cr2w.String(key)).Set("femaleVariant", cr2w.String(text))
	}
	entries := cr2w.Struct("localizationPersistenceOnScreenEntries").Set("entries", cr2w.Array(class,
		entry("demo-lantern-name", title),
		entry("demo-lantern-description", "A city that never sleeps, for the bedside table."),
	))
	return cr2w.New(forPC("JsonResource").Set("root", cr2w.Handle("ISerializable", entries))).Save(compression.Default)
}
