package mesh

import (
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// blenderNameLength is where Blender cuts names.
const blenderNameLength = 63

// orderShapes gives the shape of each target. Shapes without names are taken by position.
func (m *model) orderShapes(shapes []shape) ([]shape, error) {
	if len(shapes) == len(m.targets) && !slices.ContainsFunc(shapes, func(s shape) bool { return s.name != "" }) {
		return shapes, nil
	}
	numberOf, names := map[string]int{}, nameCounter{}
	for i, t := range m.targets {
		name := names.distinct(t.name)
		numberOf[name[:min(len(name), blenderNameLength)]], numberOf[name] = i, i
	}
	ordered, found := make([]shape, len(m.targets)), make([]bool, len(m.targets))
	clear(names)
	for _, s := range shapes {
		i, ok := numberOf[names.distinct(s.name)]
		if !ok {
			i, ok = numberOf[copySuffix.ReplaceAllString(s.name, "")]
		}
		if !ok || found[i] {
			return nil, fault.Unsupportedf("its shape key %q is none of the resource's targets: delete or rename it, or add the target in the JSON first", s.name)
		}
		ordered[i], found[i] = s, true
	}
	if i := slices.Index(found, false); i >= 0 {
		return nil, fault.Unsupportedf("it lacks the shape key %q: give every submesh all the shape keys, and export with Shape Keys on and Apply Modifiers off", m.targets[i].name)
	}
	return ordered, nil
}

// morphRow is the deltas of one vertex in one target.
type morphRow struct {
	vertex int
	deltas [len(morphAttributes)]vec
	// stored is the old row, if the user left it alone.
	stored []byte
}

// morphRows lists the vertices of a submesh that a target moves, and tells whether they are as stored.
func (c *comparison) morphRows(p *pair, index int) (rows []morphRow, same bool) {
	t := c.targets[index]
	var old run
	var rowOf []int32
	if p.old != nil {
		old = t.runs[p.old.index]
		rowOf = old.rowNumbers(p.old.vertexCount)
	}
	same = true
	for vertex, origin := range p.origins {
		row := morphRow{vertex: vertex}
		if origin >= 0 && rowOf[origin] >= 0 {
			row.stored = old.row(int(rowOf[origin]))
			for _, a := range morphAttributes {
				x, y, z := t.grid.delta(row.stored, a)
				row.deltas[a] = vec{x, y, z}
			}
		}
		if p.shapes != nil && row.update(p, &p.shapes[index], t) {
			same = false
		}
		if row.stored != nil || row.deltas != [len(morphAttributes)]vec{} {
			rows = append(rows, row)
		}
	}
	return rows, same
}

// update takes a shape's deltas, unless they are the row's. It tells whether it did.
func (r *morphRow) update(p *pair, s *shape, t *target) bool {
	deltas := r.deltas
	deltas[position] = vec{}
	for _, a := range morphAttributes {
		if s.deltas[a] != nil {
			deltas[a] = fromXYZ(s.deltas[a][r.vertex].xyz())
		}
	}
	moved, changed := deltas[position].sub(r.deltas[position]).toGame(), false
	for axis, step := range t.grid.scale[:3] {
		if r.stored == nil {
			step = 0
		}
		changed = changed || abs(moved[axis]) > abs(finiteOrZero(step))/(2*1023)+noise
	}
	if !p.fromBlender || p.origins[r.vertex] < 0 {
		changed = changed || deltas[normal].distance(r.deltas[normal]) > directionTolerance ||
			deltas[tangent].distance(r.deltas[tangent]) > directionTolerance
	}
	if changed {
		r.deltas, r.stored = deltas, nil
	}
	return changed
}

func (c *comparison) sameShapes(p *pair) bool {
	for i := range c.targets {
		if _, same := c.morphRows(p, i); !same {
			return false
		}
	}
	return true
}

// deltaGrid keeps a target's grid if the rows fit it, so that untouched ones keep their bits.
func (t *target) deltaGrid(chunks [][]morphRow) grid {
	bounds := emptyBox()
	for _, rows := range chunks {
		for _, row := range rows {
			bounds.include(row.deltas[position].toGame())
		}
	}
	g, room := t.grid, box{t.grid.offset, t.grid.offset.add(t.grid.scale)}
	for axis := range 3 {
		if !bounds.isEmpty() && (!room.high.isFinite() || !room.covers(bounds, axis)) {
			g.offset[axis], g.scale[axis] = bounds.low[axis], bounds.high[axis]-bounds.low[axis]
		}
	}
	return g
}

func (r *run) append(row morphRow, g grid, regrid bool) {
	r.vertices = le.AppendUint16(r.vertices, uint16(row.vertex))
	if row.stored != nil && !regrid {
		r.rows = append(r.rows, row.stored...)
		return
	}
	bits := uint32(1 << 30)
	for axis, delta := range row.deltas[position].toGame().xyz() {
		bits |= uint32(round(clamp((delta-g.offset[axis])/g.scale[axis], 0, 1)*1023)) << (10 * axis)
	}
	if r.rows = le.AppendUint32(r.rows, bits); row.stored != nil {
		r.rows = append(r.rows, row.stored[4:]...)
	} else {
		r.rows = le.AppendUint32(le.AppendUint32(r.rows, toDec(row.deltas[normal].toGame())), toDec(row.deltas[tangent].toGame()))
	}
}

// storeTargets writes the deltas of all targets. Their names and textures stay.
func (c *comparison) storeTargets() {
	blob := c.file.Root().Field("blob")
	header := ensure(blob, "header", cr2w.Struct("rendRenderMorphTargetMeshBlobHeader"))
	list := func(name, elem string) *cr2w.Value { return ensure(header, name, cr2w.Array(elem)).SetItems() }
	starts, pairStarts := list("targetStartsInVertexDiffs", "Uint32"), list("targetStartsInVertexDiffsMapping", "Uint32")
	scales, offsets := list("targetPositionDiffScale", "Vector4"), list("targetPositionDiffOffset", "Vector4")
	counts, pairCounts := list("numVertexDiffsInEachChunk", "array:Uint32"), list("numVertexDiffsMappingInEachChunk", "array:Uint32")
	var all run
	for i, t := range c.targets {
		chunks := make([][]morphRow, len(c.pairs))
		for k, p := range c.pairs {
			chunks[k], _ = c.morphRows(p, i)
		}
		g := t.deltaGrid(chunks)
		starts.Append(number(all.len()))
		pairStarts.Append(number(len(all.vertices) / 4))
		scales.Append(vector(g.scale))
		offsets.Append(vector(g.offset))
		count, pairCount, regrid := cr2w.Array("Uint32"), cr2w.Array("Uint32"), !g.equal(t.grid)
		for _, rows := range chunks {
			for _, row := range rows {
				all.append(row, g, regrid)
			}
			all.vertices = pad(all.vertices, 4)
			count.Append(number(len(rows)))
			pairCount.Append(number((len(rows) + 1) / 2))
		}
		counts.Append(count)
		pairCounts.Append(pairCount)
	}
	setCount(header, "numDiffs", number(all.len()))
	setCount(header, "numDiffsMapping", number(len(all.vertices)/4))
	setBuffer(blob, "diffsBuffer", all.rows)
	setBuffer(blob, "mappingBuffer", all.vertices)
}
