package mesh

import (
	"fmt"
	"io/fs"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

// target is one shape of a morph target resource.
type target struct {
	name string
	grid grid
	// runs has the moved vertices of each chunk.
	runs []run
}

// run pairs rows of deltas with the 16-bit numbers of their vertices.
type run struct{ rows, vertices []byte }

// A row is a packed delta for each of morphAttributes.
const rowSize = 12

var morphAttributes = [3]attribute{position, normal, tangent}

func (r run) len() int           { return len(r.rows) / rowSize }
func (r run) vertex(row int) int { return int(le.Uint16(r.vertices[2*row:])) }
func (r run) row(row int) []byte { return r.rows[row*rowSize:][:rowSize] }

// delta decodes one part of a row.
func (g *grid) delta(row []byte, a attribute) (x, y, z float32) {
	bits := le.Uint32(row[4*a:])
	if a != position {
		return turnedDec(bits)
	}
	axis := func(k int) float32 {
		return finiteOrZero(float32(float32(bits>>(10*k)&1023)/1023*g.scale[k]) + g.offset[k])
	}
	return axis(0), axis(2), -axis(1)
}

func (m *model) loadMorph(opts Options) error {
	m.isMorph = true
	blob := m.file.Root().Field("blob")
	if err := m.loadBlob(blob.Field("baseBlob")); err != nil || m.blob == nil {
		return err
	}
	needed := m.scanJoints()
	var err error
	if m.bones, err = m.baseBones(opts, needed); err != nil && needed > 0 {
		m.baseProblem = err
		for _, c := range m.chunks {
			clear(c.columns[joints0 : weights1+1])
		}
	}
	return m.loadTargets(blob)
}

func (m *model) baseBones(opts Options, needed int) (bones []bone, err error) {
	path := m.file.Root().Field("baseMesh").Text("")
	var base *cr2w.File
	if err = fs.ErrNotExist; opts.Open != nil {
		base, err = opts.Open(path)
	}
	if err == nil {
		bones, err = readBones(base.Root(), needed)
	}
	if err == nil && len(bones) == 0 {
		err = fault.Malformedf("it has no bones")
	}
	if err != nil {
		return nil, fmt.Errorf("the base mesh %s: %w", path, err)
	}
	return bones, nil
}

func (m *model) loadTargets(blob *cr2w.Value) error {
	header, entries := blob.Field("header"), m.file.Root().Field("targets")
	count := header.Field("numTargets").Uint(0)
	if count == 0 {
		count = uint64(entries.Len())
	}
	if count > uint64(maxTargetChunks/max(len(m.chunks), 1)) {
		return fault.OverLimitf("%d targets on %d submeshes are more than %d in all", count, len(m.chunks), maxTargetChunks)
	}
	var all run
	var err error
	if all.rows, err = m.read(blob.Field("diffsBuffer")); err != nil {
		return err
	}
	if all.vertices, err = m.read(blob.Field("mappingBuffer")); err != nil {
		return err
	}
	rows, nameBytes := 0, 0
	for i := range int(count) {
		t := &target{
			name: entries.Index(i).Field("name").Text("None") + "_" + entries.Index(i).Field("regionName").Text("None"),
			grid: grid{readVector(header.Field("targetPositionDiffScale").Index(i)), readVector(header.Field("targetPositionDiffOffset").Index(i))},
		}
		if t.runs, err = m.cutRuns(header, i, all); err != nil {
			return fmt.Errorf("target %s: %w", t.name, err)
		}
		for _, r := range t.runs {
			rows, nameBytes = rows+r.len(), nameBytes+len(t.name)
		}
		if rows > maxMorphRows || nameBytes > maxNameBytes {
			return fault.OverLimitf("the targets have more than %d moved vertices or %d MiB of names", maxMorphRows, maxNameBytes>>20)
		}
		m.targets = append(m.targets, t)
	}
	return nil
}

// cutRuns finds a target's rows. Vertex numbers are counted in pairs.
func (m *model) cutRuns(header *cr2w.Value, target int, all run) ([]run, error) {
	field := func(name string) *cr2w.Value { return header.Field(name).Index(target) }
	number := func(v *cr2w.Value) uint64 { return uint64(uint32(v.Uint(0))) }
	rows := tail(all.rows, rowSize*number(field("targetStartsInVertexDiffs")))
	vertices := tail(all.vertices, 4*number(field("targetStartsInVertexDiffsMapping")))
	rowCounts, pairCounts := field("numVertexDiffsInEachChunk"), field("numVertexDiffsMappingInEachChunk")
	runs := make([]run, len(m.chunks))
	for i, c := range m.chunks {
		count, pairs := number(rowCounts.Index(i)), number(pairCounts.Index(i))
		if pairs == 0 { // rows without vertex numbers take no room
			continue
		}
		if pairs != (count+1)/2 || count*rowSize > uint64(len(rows)) || 2*count > uint64(len(vertices)) {
			return nil, fault.Malformedf("the %d deltas of submesh %d do not fit their buffers", count, i)
		}
		runs[i] = run{rows[:count*rowSize], vertices[:2*count]}
		rows, vertices = rows[count*rowSize:], tail(vertices, 4*pairs)
		for row := range runs[i].len() {
			if vertex := runs[i].vertex(row); vertex >= c.vertexCount {
				return nil, fault.Malformedf("a delta moves vertex %d of the %d in submesh %d", vertex, c.vertexCount, i)
			}
		}
	}
	return runs, nil
}

// rowNumbers returns the row of each vertex, or -1. Of two rows for a vertex the first counts.
func (r run) rowNumbers(vertexCount int) []int32 {
	numbers := slices.Repeat([]int32{-1}, vertexCount)
	for row := r.len() - 1; row >= 0; row-- {
		numbers[r.vertex(row)] = int32(row)
	}
	return numbers
}

// bounds covers the position deltas of all a chunk's vertices, moved or not.
func (t *target) bounds(c *chunk) box {
	r, bounds, moved := t.runs[c.index], emptyBox(), 0
	var seen [(maxChunkVertices + 1) / 64]uint64
	for row := range r.len() {
		if vertex := r.vertex(row); seen[vertex/64]&(1<<(vertex%64)) == 0 {
			seen[vertex/64] |= 1 << (vertex % 64)
			x, y, z := t.grid.delta(r.row(row), position)
			bounds.include(vec{x, y, z})
			moved++
		}
	}
	if moved < c.vertexCount {
		bounds.include(vec{})
	}
	return bounds
}

// array returns one attribute's deltas for every vertex of a chunk.
func (t *target) array(c *chunk, a attribute) gltf.Array {
	const size = 12
	r, g := t.runs[c.index], &t.grid
	array := gltf.Array{Shape: gltf.Vec3, Component: gltf.Float32, Count: c.vertexCount}
	array.Fill = func(dst []byte, first int) {
		clear(dst)
		for row, count := r.len()-1, uint(len(dst)/size); row >= 0; row-- {
			if at := r.vertex(row) - first; uint(at) < count {
				x, y, z := g.delta(r.row(row), a)
				put3(dst[at*size:], x, y, z)
			}
		}
	}
	if a == position {
		bounds := t.bounds(c)
		array.Min, array.Max = bounds.limits()
	}
	return array
}
