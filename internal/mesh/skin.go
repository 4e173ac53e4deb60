package mesh

import (
	"math"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

// bone is a joint of the skin, in its bind pose. A mesh knows no hierarchy.
type bone struct {
	name        string
	translation [3]float32
	rotation    [4]float32
}

func (b *bone) node() gltf.Node {
	return gltf.Node{Name: b.name, Translation: &b.translation, Rotation: &b.rotation}
}

// boneFrom takes the pose from the inverse of a bind matrix, if it has one.
func boneFrom(name string, inverseBind gltf.Matrix) (bone, bool) {
	pose, ok := inverseBind.Inverse()
	return bone{name, pose.Translation(), pose.Rotation()}, ok
}

// zUpToYUp turns the game's axes into glTF's, and yUpToZUp back.
var (
	zUpToYUp = gltf.Matrix{0: 1, 6: -1, 9: 1, 15: 1}
	yUpToZUp = gltf.Matrix{0: 1, 6: 1, 9: -1, 15: 1}
)

func bonePositions(root *cr2w.Value) *cr2w.Value {
	return root.At("renderResourceBlob", "header", "bonePositions")
}

// readBones reads the skin of a CMesh, whose vertices use the first needed bones.
func readBones(root *cr2w.Value, needed int) ([]bone, error) {
	count, named := bonePositions(root).Len(), root.Field("boneNames").Len()
	if needed > count && needed <= min(named, root.Field("boneRigMatrices").Len()) {
		count = named // a real hair mod has 45 positions for 141 bones
	}
	if count > 0 && needed > count {
		return nil, fault.Malformedf("a vertex is bound to bone %d, and the mesh has %d bones", needed-1, count)
	}
	return readFirstBones(root, count)
}

func readFirstBones(root *cr2w.Value, count int) ([]bone, error) {
	if count > maxBones {
		return nil, fault.OverLimitf("the mesh has %d bones; the limit is %d", count, maxBones)
	}
	names, matrices, positions := root.Field("boneNames"), root.Field("boneRigMatrices"), bonePositions(root)
	bones, nameBytes := make([]bone, count), 0
	for i := range bones {
		var ok bool
		name := names.Index(i).Text("None")
		if nameBytes += len(name); nameBytes > maxNameBytes {
			return nil, fault.OverLimitf("the bones' names take more than %d MiB", maxNameBytes>>20)
		}
		if bones[i], ok = boneFrom(name, zUpToYUp.Mul(readMatrix(matrices.Index(i))).Mul(yUpToZUp)); !ok {
			place := []vec{readVector(positions.Index(i))}
			turnPoints(place)
			bones[i].translation = place[0].xyz()
		}
	}
	return bones, nil
}

// readMatrix gives zeros for an omitted matrix, and the identity's row for an omitted row.
func readMatrix(v *cr2w.Value) (m gltf.Matrix) {
	if v == nil {
		return m
	}
	m = gltf.Identity()
	for row, name := range vectorFields {
		if field := v.Field(name); field != nil {
			values := readVector(field)
			m[4*row], m[4*row+1], m[4*row+2] = float64(values[0]), float64(values[1]), float64(values[2])
		}
	}
	return m
}

// scanJoints returns how many bones the vertices need: one more than the highest number with a weight.
func (m *model) scanJoints() int {
	needed := 0
	for _, c := range m.chunks {
		for set := joints0; set <= joints1 && c.has(set); set += joints1 - joints0 {
			needed = 1 + highestWeighted(c.columns[set], c.columns[set+1], c.vertexCount, max(needed-1, 0))
		}
	}
	return needed
}

// highestWeighted raises highest to the largest joint number that has a weight.
func highestWeighted(joints, weights column, count, highest int) int {
	if joints.packing == byte4 && weights.packing == byte4N {
		for i := range count {
			j := le.Uint32(joints.data[i*joints.stride:])
			if int(max(j&0xFF, j>>8&0xFF, j>>16&0xFF, j>>24)) <= highest {
				continue
			}
			for k, w := range weights.at(i) {
				if w != 0 {
					highest = max(highest, int(byte(j>>(8*k))))
				}
			}
		}
		return highest
	}
	var j, w [1]vec
	for i := range count {
		joints.decode(j[:], i)
		weights.decode(w[:], i)
		for k, weight := range w[0] {
			if weight > 0 {
				highest = max(highest, int(clamp(j[0][k], 0, math.MaxUint16)))
			}
		}
	}
	return highest
}

// decodeWeights returns both sets of a block's weights. A missing second set is all zeros.
func (s *source) decodeWeights(count, first int, room *scratch) (low, high []vec) {
	for set, c := range s.weights {
		block := room.weights[set][:count]
		if c.packing == nil {
			clear(block)
			continue
		}
		if c.decode(block, first); c.packing != byte4N {
			for i, w := range block {
				block[i] = vec{usableWeight(w[0]), usableWeight(w[1]), usableWeight(w[2]), usableWeight(w[3])}
			}
		}
	}
	return room.weights[0][:count], room.weights[1][:count]
}

func usableWeight(w float32) float32 {
	if w > 1e-12 && w < 1e12 {
		return w
	}
	return 0
}

func weightSum(low, high *vec) float32 {
	return low[0] + low[1] + low[2] + low[3] + high[0] + high[1] + high[2] + high[3]
}

// normalizeWeights makes each vertex's weights add up to 1. One without any is given to the first joint.
func (s *source) normalizeWeights(block []vec, first int, room *scratch) {
	low, high := s.decodeWeights(len(block), first, room)
	own, unweighted := low, vec{1}
	if s.attribute == weights1 {
		own, unweighted = high, vec{}
	}
	for i := range block {
		sum := weightSum(&low[i], &high[i])
		if sum == 0 {
			block[i] = unweighted
			continue
		}
		v, w, factor := &block[i], &own[i], 1/sum
		v[0], v[1], v[2], v[3] = w[0]*factor, w[1]*factor, w[2]*factor, w[3]*factor
	}
}

// fixJoints gives a vertex without weights to joint 0, and so too any unweighted number that is no joint.
func (s *source) fixJoints(block []vec, first int, room *scratch) {
	for i := range block {
		for k, joint := range &block[i] {
			if !(joint >= 0 && joint <= s.lastJoint) {
				block[i][k] = 0
			}
		}
	}
	if s.attribute == joints0 {
		low, high := s.decodeWeights(len(block), first, room)
		for i := range block {
			if low[i][0] == 0 && weightSum(&low[i], &high[i]) == 0 {
				block[i][0] = 0
			}
		}
	}
}

// addSkin adds the armature, with every joint as its child, and returns the skin's index.
func addSkin(b *gltf.Builder, bones []bone) int {
	armature := b.AddRoot(gltf.Node{Name: "Armature"})
	joints, inverseBinds := make([]int, len(bones)), make([]gltf.Matrix, len(bones))
	for i := range bones {
		node := bones[i].node()
		joints[i] = gltf.Append(&b.Nodes, node)
		inverseBinds[i], _ = node.Local().Inverse()
	}
	b.Nodes[armature].Children = joints
	return gltf.Append(&b.Skins, gltf.Skin{Joints: joints, InverseBindMatrices: new(b.AddData(gltf.Matrices(inverseBinds)))})
}
