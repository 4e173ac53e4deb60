package cyberpunk

import (
	"xfmount/convert"
	"xfmount/internal/cr2w"
	"xfmount/internal/filetype"
	"xfmount/vfs"
)

type converter = convert.Converter

// Siblings implements vfs.Backend. The names are WolvenKit's, which the Blender add-on asks for.
func (b *Backend) Siblings() []vfs.Sibling {
	var (
		toPNG, toDDS = b.whole((*converter).ToPNG), b.whole((*converter).ToDDS)
		toGLB        = b.whole((*converter).ToGLB)
		toMaterials  = b.whole((*converter).ToMaterialJSON)
		fromGLB      = b.importer((*converter).FromGLB)
	)
	return []vfs.Sibling{
		{Kind: "json", To: ".json", Applies: isCR2W, Export: b.whole((*converter).ToJSON), Import: b.importer((*converter).FromJSON), Creates: true},

		{Kind: "png", From: ".xbm", To: ".png", Export: toPNG, Import: b.importer((*converter).FromPNG), Creates: true},
		{Kind: "dds", From: ".xbm", To: ".xbm.dds", Export: toDDS, Import: b.importer((*converter).FromDDS)},
		{Kind: "png", From: ".cubemap", To: ".cubemap.png", Export: toPNG},
		{Kind: "dds", From: ".cubemap", To: ".cubemap.dds", Export: toDDS},
		{Kind: "png", From: ".texarray", To: ".texarray.png", Export: toPNG},
		{Kind: "dds", From: ".texarray", To: ".texarray.dds", Export: toDDS},
		{Kind: "png", From: ".envprobe", To: ".envprobe.png", Export: toPNG},
		{Kind: "dds", From: ".envprobe", To: ".envprobe.dds", Export: toDDS},

		{Kind: "png", From: ".mlmask", To: "_layers", Parts: b.lister((*converter).MaskLayers), Export: b.part((*converter).ToMaskLayer), Import: b.importer((*converter).FromMaskLayer)},
		{Kind: "masklist", From: ".mlmask", To: ".masklist", Export: b.whole((*converter).ToMaskList)},
		{Kind: "png", From: ".inkatlas", To: "_parts", Parts: b.lister((*converter).AtlasParts), Export: b.part((*converter).ToAtlasPart), UsesOthers: true},

		{Kind: "glb", From: ".mesh", To: ".glb", Export: toGLB, Import: fromGLB},
		{Kind: "glb", From: ".w2mesh", To: ".w2mesh.glb", Export: toGLB, Import: fromGLB},
		{Kind: "glb", From: ".morphtarget", To: ".morphtarget.glb", Export: toGLB, Import: fromGLB, UsesOthers: true},
		{Kind: "glb", From: ".rig", To: ".rig.glb", Export: toGLB},
		{Kind: "glb", From: ".anims", To: ".anims.glb", Export: toGLB, UsesOthers: true},

		{Kind: "textured", From: ".mesh", To: ".textured.glb", Export: b.whole((*converter).ToTexturedGLB), UsesOthers: true},
		{Kind: "material", From: ".mesh", To: ".Material.json", Export: toMaterials, UsesOthers: true},
		// The add-on drops both extensions of these GLBs to find their materials. A mesh of the same name comes first.
		{Kind: "material", From: ".morphtarget", To: ".Material.json", Export: toMaterials, UsesOthers: true},
		{Kind: "material", From: ".w2mesh", To: ".Material.json", Export: toMaterials, UsesOthers: true},
		b.embeddedIn(".mesh"), b.embeddedIn(".w2mesh"), b.embeddedIn(".mi"),
	}
}

// embeddedIn is the folder that a .Material.json names for what a resource carries inside it.
func (b *Backend) embeddedIn(extension string) vfs.Sibling {
	return vfs.Sibling{
		Kind: "material", From: extension, To: extension + "_embedded", Unlisted: true,
		Parts: b.lister((*converter).EmbeddedParts), Export: b.part((*converter).ToEmbeddedPart),
	}
}

// isCR2W goes by the extension, and looks at the content only under one that the game does not use.
func isCR2W(r vfs.Resource) bool {
	format := filetype.FormatOf(r.Path)
	if format != filetype.UnknownFormat || r.Content == nil {
		return format == filetype.CR2W
	}
	found, _ := cr2w.HasMagic(r) // what cannot be read has no JSON
	return found
}

// converterFor returns a converter that sees other resources through the tree, edits included.
func (b *Backend) converterFor(env vfs.Env) *converter {
	c := b.converter
	c.Depot, c.Warn = treeDepot{env}, env.Warn
	return &c
}

type treeDepot struct{ env vfs.Env }

func (d treeDepot) Open(path string) (convert.Resource, error) {
	r, err := d.env.OpenResource(path)
	return toConvert(r), err
}

func toConvert(r vfs.Resource) convert.Resource {
	return convert.Resource{Path: r.Path, Content: r.Content}
}

func (b *Backend) whole(export func(*converter, convert.Resource) (convert.Content, error)) func(vfs.Resource, string) (vfs.Content, error) {
	return func(r vfs.Resource, _ string) (vfs.Content, error) {
		return export(b.converterFor(r.Env), toConvert(r))
	}
}

func (b *Backend) part(export func(*converter, convert.Resource, string) (convert.Content, error)) func(vfs.Resource, string) (vfs.Content, error) {
	return func(r vfs.Resource, part string) (vfs.Content, error) {
		return export(b.converterFor(r.Env), toConvert(r), part)
	}
}

func (b *Backend) lister(list func(*converter, convert.Resource) ([]string, error)) func(vfs.Resource) ([]string, error) {
	return func(r vfs.Resource) ([]string, error) {
		return list(b.converterFor(r.Env), toConvert(r))
	}
}

func (b *Backend) importer(apply func(*converter, convert.Edit) (convert.Result, error)) func(vfs.Edit) (vfs.Result, error) {
	return func(e vfs.Edit) (vfs.Result, error) {
		result, err := apply(b.converterFor(e.Env), convert.Edit{Path: e.Path, Part: e.Part, Saved: e.Saved, Current: e.Current, Served: e.Served})
		return vfs.Result{Resource: result.Resource, Overlaps: result.Overlaps}, err
	}
}
