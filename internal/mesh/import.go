package mesh

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// Outcome is what an import did.
type Outcome struct {
	// Changed is set if the resource was patched, and Overlaps if that replaced
	// geometry that had changed since the GLB was made.
	Changed, Overlaps bool
}

// Import applies a GLB to a mesh or a morph target in place. If it fails, the resource must be discarded.
//
// The GLB may have been made from any of the earlier versions, which are given oldest
// first. If it shows the same as one of them, or as the resource, it is no edit.
func Import(resource *cr2w.File, earlier iter.Seq[*cr2w.File], glb []byte, opts Options) (Outcome, error) {
	content, err := readSaved(glb)
	if err != nil {
		return Outcome{}, err
	}
	current, err := load(resource, opts)
	if err != nil {
		return Outcome{}, fmt.Errorf("the resource to patch cannot be read: %w", err)
	}
	overlaps, fewest := false, unnumbered
	for file := range earlier {
		version, err := load(file, opts)
		if err != nil {
			continue // no GLB was made from it
		}
		c, err := compare(version, content)
		switch {
		case err != nil:
		case !c.isEdit():
			c.warnOfMovedBones(opts)
			return Outcome{}, nil
		case c.changedChunks() <= fewest:
			overlaps, fewest = !version.sameGeometry(current), c.changedChunks()
		}
	}
	c, err := compare(current, content)
	if err != nil {
		return Outcome{}, err
	}
	if c.warnOfMovedBones(opts); !c.isEdit() {
		return Outcome{}, nil
	}
	return Outcome{Changed: true, Overlaps: overlaps}, cmp.Or(c.apply(opts), resource.Err())
}

func (c *comparison) apply(opts Options) error {
	if c.changedChunks() == 0 {
		c.storeBones()
		return nil
	}
	if err := c.check(); err != nil {
		return err
	}
	if c.blob == nil {
		c.addBlob()
	}
	before, after := c.extents()
	g := c.chooseGrid(before, after)
	if !g.scale.isFinite() || !g.offset.isFinite() {
		return fault.OverLimitf("the model is too large to be stored: scale it down")
	}
	c.settleChunks()
	garment := c.settleGarment(opts)
	chunks := make([]*encoded, len(c.pairs))
	for i, p := range c.pairs {
		chunks[i] = c.encode(p, g)
		if err := c.reportLosses(chunks[i], opts); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	c.storeBlob(chunks, g)
	c.storeBounds(before.morphed, after.morphed)
	c.storeLODs()
	if c.isMorph {
		c.storeTargets()
	} else {
		c.storeBones()
		c.storeEpsilons()
		c.storeGarment(chunks, garment)
		c.storeCloth(chunks, opts)
	}
	c.settleNumbering(opts)
	return nil
}

// check refuses what no resource could hold.
func (c *comparison) check() error {
	switch {
	case len(c.pairs) == 0:
		return fault.Malformedf("the GLB has no mesh objects: export with them selected, or with Selected Objects off")
	case c.isMorph && c.blob == nil:
		return fault.Unsupportedf("this morph target has no geometry of its own to replace: import the GLB into the one that it patches or copies")
	case !slices.ContainsFunc(c.pairs, func(p *pair) bool {
		return p.lodMask == 1 || p.old != nil && p.lodMask == p.old.lodMask && p.lodMask&1 != 0
	}):
		return fault.Malformedf("no submesh is of the most detailed level: end the name of at least one in LOD_1")
	case len(c.pairs)*len(c.targets) > maxTargetChunks:
		return fault.OverLimitf("%d targets on %d submeshes are more than %d in all", len(c.targets), len(c.pairs), maxTargetChunks)
	}
	vertices, indices := 0, 0
	for _, p := range c.pairs {
		switch {
		case p.lodMask > 255:
			return fault.Malformedf("%s: there is no such level of detail: end the name in LOD_1, LOD_2, LOD_4 or LOD_8", p.name)
		case !p.unchanged && !p.has(uv0) && (p.old == nil || p.old.has(uv0)):
			return fault.Malformedf("%s: it has no UV map: unwrap it, and export with UVs on", p.name)
		}
		vertices, indices = vertices+p.vertexCount(), indices+6*len(p.triangles)
	}
	if vertices > maxVertices || indices > maxIndices {
		return fault.OverLimitf("the GLB has more than %d vertices or %d triangles", maxVertices, maxIndices/6)
	}
	return nil
}

// addBlob gives geometry to a mesh that had only materials.
func (c *comparison) addBlob() {
	header := cr2w.Struct("rendRenderMeshBlobHeader").Set("version", number(20)).Set("dataProcessing", number(1))
	c.blob = cr2w.Struct("rendRenderMeshBlob").Set("header", header)
	set(c.file.Root(), "renderResourceBlob", cr2w.Handle("IRenderResourceBlob", c.blob))
}

// settleChunks makes the pairs the chunks of the result. Unchanged submeshes go back to
// their stored form, and chunks that show nothing keep their number, unless a submesh takes it.
func (c *comparison) settleChunks() {
	taken := map[int]bool{}
	for i, p := range c.pairs {
		if p.old == nil {
			taken[p.number] = true
		} else if p.unchanged {
			c.pairs[i] = c.keep(p.old)
		}
	}
	for _, chunk := range c.blank {
		if !taken[chunk.index] && chunk.index <= len(c.pairs) {
			c.pairs = slices.Insert(c.pairs, chunk.index, c.keep(chunk))
		}
	}
}

// reportLosses warns of data that a submesh loses, and refuses to lose a morph target's skin.
func (c *comparison) reportLosses(e *encoded, opts Options) error {
	p := e.pair
	var hidden []string
	for _, element := range p.hiddenElements() {
		hidden = append(hidden, strings.TrimPrefix(element.usage, "PS_"))
	}
	switch losesSkin := e.factory != 0 && (p.old == nil || slices.Contains(hidden, "SkinWeights")); {
	case losesSkin && c.baseProblem != nil:
		return fault.Unsupportedf("its new vertices need bones from %v, then open the GLB again", c.baseProblem)
	case losesSkin && c.isMorph && len(c.bones) > 0 && !p.has(weights0):
		return fault.Malformedf("it has no bone weights, and would not follow the body: parent it to the armature, and export with Skinning on")
	case len(hidden) > 0 && e.factory != 0:
		opts.warn("%s loses data that a GLB cannot carry (%s), because its vertices changed", p.name, strings.Join(slices.Compact(hidden), ", "))
	case len(hidden) > 0 && p.differs(position):
		opts.warn("%s keeps data that a GLB cannot carry (%s) as it was, though its vertices moved", p.name, strings.Join(slices.Compact(hidden), ", "))
	}
	if p.takesMixedColors() {
		opts.warn("%s may have its vertex colours in the wrong places, as Blender 3.4 exports them: convert the colour attribute to the Vertex domain before exporting, or use another version", p.name)
	}
	if p.old == nil {
		return nil
	}
	if p.old.has(weights0) && !p.has(weights0) {
		opts.warn("%s has lost its bone weights and will not move with the skeleton; to keep them, export it with its armature and Skinning on", p.name)
	}
	for _, a := range []attribute{color, simulated, garmentWeight, garmentCap, uv1} {
		isSet := func(v vec) bool { return v != absentValues[a] }
		if !p.has(a) && !p.isTraced() && slices.ContainsFunc(p.before.values[a], isSet) {
			opts.warn("%s came without %s, so that is zero on its new and moved vertices; to keep it, export all UV maps, colours and attributes", p.name, a)
		}
	}
	return nil
}

// settleNumbering deals with what depends on the chunks' numbers.
func (c *comparison) settleNumbering(opts Options) {
	if dropped := slices.IndexFunc(c.chunks, func(chunk *chunk) bool { return chunk.lodMask != 1 }); dropped >= 0 && !c.allLODs {
		opts.warn("the less detailed levels (LODs) were removed, since they would show the old shape")
	}
	for i, p := range c.pairs {
		if p.old != nil && p.old.index != i {
			opts.warn("submesh %d is now number %d, and later ones have moved too: check any chunkMask that refers to them", p.old.index, i)
			c.followMaterials()
			break
		}
	}
	for _, appearance := range c.file.Root().Field("appearances").Items() {
		if listed := appearance.Field("chunkMaterials").Len(); listed > 0 && listed < len(c.pairs) {
			opts.warn("the appearance %s has %d chunkMaterials for %d submeshes: add the others in the JSON",
				appearance.Field("name").Text("None"), listed, len(c.pairs))
			break
		}
	}
}

func (c *comparison) warnOfMovedBones(opts Options) {
	if name, ok := c.skeleton.moved(); ok {
		opts.warn("the bone %s is in another place in the GLB; the mesh keeps its bind pose, which boneRigMatrices in the JSON can change", name)
	}
}
