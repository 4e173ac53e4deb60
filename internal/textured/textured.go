// Package textured makes a self-contained GLB of a mesh, with the game's materials
// turned into glTF's, for viewers that know nothing of the game.
//
// Whatever is missing, damaged or past a limit gives way to a neutral stand-in and
// a warning, so a mesh with sound geometry always converts. Limits count work,
// not time: the same files give the same bytes.
package textured

import (
	"encoding/json"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
	"xfmount/internal/material"
	"xfmount/internal/mesh"
)

const variantsExtension = "KHR_materials_variants"

// builder adds materials to a mesh's geometry.
type builder struct {
	*mesh.Scene
	*sources
	parts []part

	made     map[use]int
	unseen   map[int]bool // the materials that draw nothing
	pictures map[string]painted
	bakes    map[string]baked
	checked  map[*cr2w.Value]bool // the layers whose choices have been looked at
}

// part is a chunk of the mesh, with its material in each appearance so far.
type part struct {
	chunk           int
	drawn, twoSided bool
	hasUVs          bool
	materials       []int
}

// use is all that a glTF material depends on.
type use struct {
	chunkMaterial    string
	twoSided, hasUVs bool
}

// Export converts a mesh. Its first appearance is the one shown, and the others are variants.
// The options must have Open and Warn.
func Export(path string, file *cr2w.File, opts mesh.Options) (*gltf.File, error) {
	scene, err := mesh.NewScene(file, opts)
	if err != nil {
		return nil, err
	}
	if len(scene.Meshes) == 0 {
		return scene.Finish()
	}
	materials, err := (&material.Library{Depot: opts.Open, Warn: opts.Warn}).Mesh(path, file)
	if err != nil {
		return nil, err
	}
	b := &builder{
		Scene: scene, sources: newSources(materials),
		made: map[use]int{}, unseen: map[int]bool{}, pictures: map[string]painted{}, bakes: map[string]baked{},
		checked: map[*cr2w.Value]bool{},
	}
	b.readParts(file)
	b.assign(b.addAppearances())
	materials.WarnOfStandIns()
	b.Retained += int(file.Memory())
	return b.Finish()
}

func (b *builder) readParts(file *cr2w.File) {
	infos := file.Root().At("renderResourceBlob", "header", "renderChunkInfos")
	for i, chunk := range b.Chunks {
		flags, attributes := infos.Index(chunk).Field("renderMask").Members(), b.Meshes[i].Primitives[0].Attributes
		_, hasUVs := attributes["TEXCOORD_0"]
		b.parts = append(b.parts, part{
			chunk: chunk, hasUVs: hasUVs,
			drawn: slices.Contains(flags, "MCF_RenderInScene"), twoSided: slices.Contains(flags, "MCF_IsTwoSided"),
		})
		// The game's vertex colours are data, which a viewer would multiply the colour by.
		for _, name := range []string{"COLOR_0", "COLOR_1"} {
			if accessor, ok := attributes[name]; ok {
				attributes["_"+name] = accessor
				delete(attributes, name)
			}
		}
	}
	if !slices.ContainsFunc(b.parts, func(p part) bool { return p.drawn }) { // a shadow mesh is still worth seeing
		for i := range b.parts {
			b.parts[i].drawn = true
		}
	}
}

// addAppearances makes the materials of as many appearances as fit, and returns their names.
func (b *builder) addAppearances() (names []string) {
	appearances, names := b.Appearances, b.materials.Appearances
	if len(appearances) == 0 {
		appearances, names = [][]string{slices.Repeat([]string{"default"}, slices.Max(b.Chunks)+1)}, []string{"default"}
	}
	b.side = b.sideFor(appearances[0])
	firstBytes := 0
	for n, chunkMaterials := range appearances {
		if n > 0 && (n == maxVariants || b.work > variantWork || b.pictureBytes-firstBytes > variantBytes || len(b.Materials) > maxMaterials) {
			b.materials.Warn("the GLB has only the first %d of %d appearances, to keep it small and quick", n, len(appearances))
			return names[:n]
		}
		for i := range b.parts {
			if p := &b.parts[i]; p.drawn {
				p.materials = append(p.materials, b.material(use{chunkMaterials[p.chunk], p.twoSided, p.hasUVs}))
			}
		}
		if n == 0 {
			b.side, firstBytes = min(b.side, variantSide), b.pictureBytes
		}
	}
	return names
}

func (b *builder) sideFor(chunkMaterials []string) int {
	distinct := map[string]bool{}
	for _, p := range b.parts {
		if p.drawn {
			distinct[chunkMaterials[p.chunk]] = true
		}
	}
	if len(distinct) == 1 {
		return maxSide
	}
	side := maxSide / 2
	for side > minSide && len(distinct)*side*side > sharedTexels {
		side /= 2
	}
	return side
}

func (b *builder) material(u use) int {
	if index, ok := b.made[u]; ok {
		return index
	}
	s := surface{builder: b, from: b.materials.Resolve(u.chunkMaterial), hasUVs: u.hasUVs}
	s.out = gltf.Material{Name: s.from.Name, DoubleSided: u.twoSided}
	s.shade()
	index := gltf.Append(&b.Materials, s.out)
	b.made[u], b.unseen[index] = index, s.hidden
	return index
}

// assign gives the parts their materials, and leaves out those that no appearance shows.
func (b *builder) assign(appearances []string) {
	// Each mesh has one node, and those come last, both among the nodes and among the scene's roots.
	first, roots := len(b.Nodes)-len(b.parts), b.Scenes[0].Nodes
	meshes, nodes := b.Meshes, slices.Clone(b.Nodes[first:])
	b.Meshes, b.Nodes, b.Scenes[0].Nodes = nil, b.Nodes[:first], roots[:len(roots)-len(b.parts)]
	for i, p := range b.parts {
		if !slices.ContainsFunc(p.materials, func(m int) bool { return !b.unseen[m] }) {
			continue
		}
		primitive := &meshes[i].Primitives[0]
		if primitive.Material = &p.materials[0]; len(appearances) > 1 {
			b.extend(&primitive.Extensions, variantsExtension, map[string][]mapping{"mappings": mappings(p.materials)})
		}
		nodes[i].Mesh = new(gltf.Append(&b.Meshes, meshes[i]))
		b.AddRoot(nodes[i])
	}
	if len(appearances) > 1 {
		variants := make([]map[string]string, len(appearances))
		for i, name := range appearances {
			variants[i] = map[string]string{"name": name}
		}
		b.extend(&b.Extensions, variantsExtension, map[string][]map[string]string{"variants": variants})
	}
}

// mapping is the variants in which a primitive has a material.
type mapping struct {
	Material int   `json:"material"`
	Variants []int `json:"variants"`
}

func mappings(materials []int) (list []mapping) {
	for variant, m := range materials {
		at := slices.IndexFunc(list, func(known mapping) bool { return known.Material == m })
		if at < 0 {
			at = gltf.Append(&list, mapping{Material: m})
		}
		list[at].Variants = append(list[at].Variants, variant)
	}
	return list
}

// extend sets an extension of an object, unless it holds a number that JSON cannot.
func (b *builder) extend(extensions *map[string]json.RawMessage, name string, content any) {
	text, err := json.Marshal(content)
	if err != nil {
		return
	}
	if *extensions == nil {
		*extensions = map[string]json.RawMessage{}
	}
	if (*extensions)[name] = text; !slices.Contains(b.ExtensionsUsed, name) {
		b.ExtensionsUsed = append(b.ExtensionsUsed, name)
	}
}
