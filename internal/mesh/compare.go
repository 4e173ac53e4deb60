package mesh

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"xfmount/internal/fault"
)

// comparison is how a saved GLB relates to one version of a resource.
type comparison struct {
	*model
	// pairs has the saved submeshes in order.
	pairs []*pair
	// allLODs is set if the GLB has submeshes besides those of the most detailed level.
	allLODs bool
	// blank are chunks of the GLB's levels that show nothing, and removed those that the user deleted.
	blank, removed []*chunk
	skeleton       skeleton
}

func compare(m *model, glb *saved) (*comparison, error) {
	c := &comparison{model: m}
	c.allLODs = slices.ContainsFunc(glb.submeshes, func(s *submesh) bool { return s.lodMask != 1 })
	var err error
	if c.skeleton, err = m.matchBones(glb); err != nil {
		return nil, err
	}
	c.pairUp(glb)
	for _, p := range c.pairs {
		if err := c.bind(p); err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		if p.trace(m.grid); p.mixesColors {
			p.unmixColors(m.grid)
		}
		p.unchanged = p.unchanged && c.sameShapes(p)
	}
	return c, nil
}

// changedChunks counts the submeshes that were edited, added or removed.
func (c *comparison) changedChunks() int {
	count := len(c.removed)
	for _, p := range c.pairs {
		if !p.unchanged {
			count++
		}
	}
	return count
}

func (c *comparison) isEdit() bool { return c.changedChunks() > 0 || len(c.skeleton.added) > 0 }

// pairUp gives each submesh its chunk. The numbers in their names decide only
// when submeshes were added or removed: an earlier save may have closed a gap in them.
func (c *comparison) pairUp(glb *saved) {
	var shown []*submesh
	for _, chunk := range c.chunks {
		if !c.allLODs && chunk.lodMask != 1 {
			continue
		}
		if s := c.submesh(chunk); len(s.triangles) > 0 {
			shown = append(shown, s)
		} else {
			c.blank = append(c.blank, chunk)
		}
	}
	for _, s := range glb.submeshes {
		c.pairs = append(c.pairs, &pair{submesh: new(*s), exporter: glb.exporter})
	}
	take := func(p *pair, i int) {
		if p.old == nil && i >= 0 && i < len(shown) && shown[i] != nil {
			p.before, p.old, shown[i] = shown[i], c.chunks[shown[i].number], nil
		}
	}
	if len(shown) != len(c.pairs) {
		for _, p := range c.pairs {
			take(p, slices.IndexFunc(shown, func(s *submesh) bool { return s != nil && s.number == p.number }))
		}
	}
	for i, p := range c.pairs {
		take(p, i)
	}
	for _, s := range shown {
		if s != nil {
			c.removed = append(c.removed, c.chunks[s.number])
		}
	}
}

// bind puts a submesh in the resource's terms: its bone numbers and its targets, with nothing that it cannot hold.
func (c *comparison) bind(p *pair) error {
	if err := c.bindShapes(p); err != nil {
		return err
	}
	if err := c.bindSkin(p); err != nil {
		return err
	}
	if c.cloth.Class() != graphicalClothClass {
		p.values[simulated] = nil
	}
	if c.isMorph || !c.hasGarment && !p.has(garmentOffset) {
		p.values[garmentWeight], p.values[garmentCap], p.values[garmentOffset] = nil, nil, nil
	}
	if p.old != nil {
		c.decode(p.before, p.old)
	}
	hadOffset := p.old != nil && p.old.has(garmentOffset)
	if (!p.has(weights0) || c.isCloth(p)) && !hadOffset { // no shader takes the offset without a skin
		p.values[garmentOffset] = nil
	}
	p.calculateSurface()
	return nil
}

func (c *comparison) isCloth(p *pair) bool { return c.cloth != nil && (p.old == nil || p.old.inCloth) }

func (p *pair) calculateSurface() {
	if !p.has(normal) || p.fromBlender && p.old != nil && !p.old.has(normal) {
		p.calculated |= normal.bit()
	}
	if !p.has(tangent) || p.fromBlender {
		p.calculated |= tangent.bit()
	}
	if !p.has(normal) {
		p.values[normal] = p.smoothNormals()
	}
	if !p.has(tangent) {
		p.values[tangent] = p.tangents(p.values[normal])
	}
}

// bindShapes takes out the garment offset, and puts the other shapes in the order of the targets.
func (c *comparison) bindShapes(p *pair) error {
	shapes := slices.Clone(p.shapes)
	if i := slices.IndexFunc(shapes, func(s shape) bool {
		return strings.EqualFold(copySuffix.ReplaceAllString(s.name, ""), garmentOffset.String()) || s.name == "" && !c.isMorph && c.hasGarment
	}); i >= 0 {
		p.values[garmentOffset] = shapes[i].deltas[position]
		shapes = slices.Delete(shapes, i, i+1)
	}
	if !c.isMorph && len(shapes) > 0 {
		return fault.Unsupportedf("it has the shape key %q, and a mesh can hold none but %s: apply or delete it, or export without Shape Keys",
			shapes[0].name, garmentOffset)
	}
	var err error
	p.shapes, err = c.orderShapes(shapes)
	return err
}

// sameGeometry tells whether two versions of a resource store the same chunks and targets.
func (m *model) sameGeometry(other *model) bool {
	sameChunk := func(a, b *chunk) bool {
		return a.lodMask == b.lodMask && bytes.Equal(a.indices, b.indices) &&
			slices.EqualFunc(a.columns[:], b.columns[:], func(x, y column) bool { return x.packing == y.packing && bytes.Equal(x.data, y.data) })
	}
	sameRun := func(a, b run) bool { return bytes.Equal(a.rows, b.rows) && bytes.Equal(a.vertices, b.vertices) }
	sameTarget := func(a, b *target) bool { return a.grid.equal(b.grid) && slices.EqualFunc(a.runs, b.runs, sameRun) }
	return m.grid.equal(other.grid) && slices.EqualFunc(m.chunks, other.chunks, sameChunk) && slices.EqualFunc(m.targets, other.targets, sameTarget)
}
