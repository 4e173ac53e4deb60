package cr2w

import (
	"math"
	"slices"
)

// A collision node stores its actors, their shapes, and what those share as
// tables that point into one another. Unpacked, each actor holds all that is its own.

// firstMeshShape is the first ShapeType that has a hash instead of a size.
const firstMeshShape = 3

var (
	collisionShape = record(
		field("ShapeType", numberedEnum(2, "Box", "Sphere", "Capsule", "ConvexMesh", "TriangleMesh")).held(),
		field("Uk1", i16),
		field("Size", vector3).onlyIf(func(shape int) bool { return shape < firstMeshShape }),
		field("Hash", u64).onlyIf(isMeshShape), constant(u32, 0).onlyIf(isMeshShape),
		field("ProxyType", numberedEnum(1,
			"Invalid", "PhysicalSystem", "CharacterController", "Destruction", "ParticleSystem", "Trigger", "Cloth",
			"WorldCollision", "Terrain", "SimpleCollider", "AggregateSystem", "CharacterObstacle", "Ragdoll", "FoliageDestruction")),
		field("Uk2", u16), field("Uk3", u32),
		field("Position", vector3), field("Rotation", quaternion), field("Preset", nameHash),
		field("Materials", arrayOf(nameHash, formU16)),
	).shownFirst("ShapeType", "Size", "Hash", "Position", "Rotation", "Preset", "ProxyType", "Materials")

	collision = record(field("Actors", arrayOf(record(
		field("Position", class("WorldPosition", fields(class("FixedPoint", field("Bits", i32)), "x", "y", "z")...)),
		constant(u32, 0), field("Orientation", quaternion),
		field("Uk1", i16), field("Uk2", u64),
		field("Scale", vector3),
		field("Shapes", arrayOf(collisionShape, formU16)),
	).shownFirst("Position", "Orientation", "Shapes", "Scale"), formToEnd)))
)

func isMeshShape(shape int) bool { return shape >= firstMeshShape }

// collisionTable is a run of records of one size.
type collisionTable struct {
	counter string // the node's property that counts them
	size    int
	absent  []byte // what the index -1 stands for
	data    []byte
	index   map[string]int
}

type collisionTables struct {
	actors, shapes, positions, rotations, scales, materials, presets, shapeIndices, materialIndices collisionTable

	broken bool // an index pointed past its table
}

var collisionProperties = []string{
	"numActors", "numShapeInfos", "numShapePositions", "numShapeRotations", "numScales", "numMaterials", "numPresets",
	"numMaterialIndices", "numShapeIndices", "sectorHash", "staticCollisionShapeCategories", "extents", "lod", "resourceVersion",
}

// newCollisionTables also returns the tables in stored order.
func newCollisionTables() (*collisionTables, []*collisionTable) {
	one := math.Float32bits(1)
	c := &collisionTables{
		actors:          collisionTable{counter: "numActors", size: 48},
		shapes:          collisionTable{counter: "numShapeInfos", size: 32},
		positions:       collisionTable{counter: "numShapePositions", size: 12, absent: appendUint32s(nil, 0, 0, 0)},
		rotations:       collisionTable{counter: "numShapeRotations", size: 16, absent: appendUint32s(nil, 0, 0, 0, one)},
		scales:          collisionTable{counter: "numScales", size: 12, absent: appendUint32s(nil, one, one, one)},
		materials:       collisionTable{counter: "numMaterials", size: 8},
		presets:         collisionTable{counter: "numPresets", size: 8},
		shapeIndices:    collisionTable{counter: "numShapeIndices", size: 4},
		materialIndices: collisionTable{counter: "numMaterialIndices", size: 1},
	}
	return c, []*collisionTable{
		&c.actors, &c.shapes, &c.positions, &c.rotations, &c.scales, &c.materials, &c.presets, &c.shapeIndices, &c.materialIndices,
	}
}

func (t *collisionTable) count() int { return len(t.data) / t.size }

// pooled returns the index of a record, which it adds unless an equal one is there.
func (t *collisionTable) pooled(record []byte) uint16 {
	if slices.Equal(record, t.absent) {
		return math.MaxUint16
	}
	index, ok := t.index[string(record)]
	if !ok {
		if t.index == nil {
			t.index = map[string]int{}
		}
		index = t.count()
		t.index[string(record)], t.data = index, append(t.data, record...)
	}
	return uint16(index)
}

func (c *collisionTables) at(t *collisionTable, index uint16) []byte {
	if index == math.MaxUint16 && t.absent != nil {
		return t.absent
	}
	if int(index) >= t.count() {
		c.broken = true
		return make([]byte, t.size)
	}
	return t.data[int(index)*t.size:][:t.size]
}

func unpackCollision(content []byte, node *Value) ([]byte, bool) {
	c, all := newCollisionTables()
	for _, t := range all {
		size := int(uint16(node.Field(t.counter).Uint(0))) * t.size
		if size > len(content) {
			return nil, false
		}
		t.data, content = content[:size], content[size:]
	}
	var out []byte
	for actor := range slices.Chunk(c.actors.data, c.actors.size) {
		first, count, scale := le.Uint16(actor[32:]), le.Uint16(actor[34:]), le.Uint16(actor[36:])
		out = append(append(out, actor[:32]...), actor[38:]...)
		out = le.AppendUint16(append(out, c.at(&c.scales, scale)...), count)
		for i := range count {
			if out = c.unpackShape(out, c.at(&c.shapes, first+i)); c.broken || len(out) > maxCollision {
				return nil, false
			}
		}
	}
	return out, !c.broken && len(content) == 0
}

func (c *collisionTables) unpackShape(out, shape []byte) []byte {
	first, count := le.Uint16(shape[16:]), le.Uint16(shape[18:])
	out = append(append(append(out, shape[12:16]...), shape[:12]...), shape[25:]...)
	out = append(out, c.at(&c.positions, le.Uint16(shape[20:]))...)
	out = append(out, c.at(&c.rotations, le.Uint16(shape[22:]))...)
	out = le.AppendUint16(append(out, c.at(&c.presets, uint16(shape[24]))...), count)
	for i := range count {
		out = append(out, c.at(&c.materials, uint16(c.at(&c.materialIndices, first+i)[0]))...)
	}
	return out
}

func packCollision(e *encoder, content []byte, node *Value) []byte {
	c, all := newCollisionTables()
	take := func(n int) (taken []byte) {
		taken, content = content[:n], content[n:]
		return taken
	}
	for len(content) > 0 {
		place, unknown, scale, count := take(32), take(10), take(12), le.Uint16(take(2))
		actor := le.AppendUint16(append(c.actors.data, place...), uint16(c.shapes.count()))
		c.actors.data = append(le.AppendUint16(le.AppendUint16(actor, count), c.scales.pooled(scale)), unknown...)
		for range count {
			c.packShape(take)
		}
	}
	if max(c.materials.count(), c.presets.count()) > math.MaxUint8+1 {
		e.failf("a collision node cannot have more than 256 materials or presets")
	}
	var out []byte
	for _, t := range all {
		if t.count() > math.MaxInt16 {
			e.failf("%s would be %d, and the most is %d", t.counter, t.count(), math.MaxInt16)
		}
		node.setCount(t.counter, u16, t.count(), collisionProperties...)
		out = append(out, t.data...)
	}
	return out
}

func (c *collisionTables) packShape(take func(n int) []byte) {
	kind, size, rest := take(4), take(12), take(7)
	position, rotation, preset := c.positions.pooled(take(12)), c.rotations.pooled(take(16)), c.presets.pooled(take(8))
	first, count := uint16(c.materialIndices.count()), le.Uint16(take(2))
	for range count {
		c.materialIndices.data = append(c.materialIndices.data, byte(c.materials.pooled(take(8))))
	}
	c.shapeIndices.data = le.AppendUint32(c.shapeIndices.data, uint32(c.shapes.count()))
	shape := append(append(c.shapes.data, size...), kind...)
	for _, n := range []uint16{first, count, position, rotation} {
		shape = le.AppendUint16(shape, n)
	}
	c.shapes.data = append(append(shape, byte(preset)), rest...)
}
