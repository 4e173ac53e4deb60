package mesh

import (
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

// skeleton is how a GLB's joints map to a resource's bones, which are matched by name.
type skeleton struct {
	joints []bone
	// known are the resource's bones, and added follow them.
	known, added []bone
	// numbers has the bone of each joint, or -1 if it has none.
	numbers []int
}

func (m *model) matchBones(glb *saved) (skeleton, error) {
	s := skeleton{joints: glb.joints, known: m.bones, numbers: make([]int, len(glb.joints))}
	if root := m.file.Root(); !m.isMorph {
		var err error
		if s.known, err = readFirstBones(root, max(len(m.bones), root.Field("boneNames").Len())); err != nil {
			return s, err
		}
	}
	numberOf, names := map[string]int{}, nameCounter{}
	for i, b := range s.known {
		numberOf[names.distinct(b.name)] = i
	}
	weighted := glb.weightedJoints()
	for _, inUse := range []bool{true, false} { // vertices can name only the first 256 bones
		for i, joint := range glb.joints {
			number, known := numberOf[joint.name]
			switch {
			case weighted[i] != inUse:
				continue
			case known:
			case m.isMorph || joint.name == neutralBone:
				number = -1
			default:
				number = len(s.known) + gltf.Append(&s.added, joint)
			}
			s.numbers[i] = number
		}
	}
	return s, nil
}

func (glb *saved) weightedJoints() []bool {
	weighted := make([]bool, len(glb.joints))
	var list influences
	for _, s := range glb.submeshes {
		for vertex := range s.values[weights0] {
			list = s.influences(list[:0], vertex)
			for _, in := range list {
				weighted[int(in.joint)] = true
			}
		}
	}
	return weighted
}

// bindSkin turns a submesh's joint numbers into bone numbers.
func (c *comparison) bindSkin(p *pair) error {
	if c.isMorph && len(c.bones) == 0 {
		clear(p.values[joints0 : weights1+1])
	}
	if p.old != nil && !p.has(weights0) && (c.isMorph || len(c.bones) == 0) {
		// The GLB may never have had this skin, so it is kept like any data that a GLB does not show.
		p.old = new(*p.old)
		clear(p.old.columns[joints0 : weights1+1])
	}
	for set := joints0; set <= joints1 && p.has(set); set += joints1 - joints0 {
		joints := slices.Clone(p.values[set])
		for vertex, weights := range p.values[set+1] {
			for k, weight := range weights {
				if weight > 0 {
					if err := c.skeleton.check(int(joints[vertex][k])); err != nil {
						return err
					}
				}
			}
		}
		if err := renumberJoints(joints, p.values[set+1], c.skeleton.numbers); err != nil {
			return err
		}
		p.values[set] = joints
	}
	return nil
}

// check tells whether a joint can have weights.
func (s *skeleton) check(joint int) error {
	switch name, number := s.joints[joint].name, s.numbers[joint]; {
	case number < 0 && name == neutralBone:
		return errUnweighted
	case number < 0:
		return fault.Unsupportedf("it has weights for the bone %q, which the base mesh lacks: add the bone there first, or remove the weights", name)
	case number >= maxSkinBones:
		return fault.OverLimitf("it has weights for %q, bone number %d, and only the first %d bones can have any: move them to another bone", name, number+1, maxSkinBones)
	}
	return nil
}

// moved returns a known bone that the GLB has in another place, if there is one.
func (s *skeleton) moved() (name string, ok bool) {
	const millimetre = 0.001
	for i, number := range s.numbers {
		if number >= 0 && number < len(s.known) &&
			fromXYZ(s.joints[i].translation).distance(fromXYZ(s.known[number].translation)) > millimetre {
			return s.joints[i].name, true
		}
	}
	return "", false
}

// storeBones appends the added bones. The known ones keep their matrices.
func (c *comparison) storeBones() {
	known, added := c.skeleton.known, c.skeleton.added
	if len(added) == 0 {
		return
	}
	root, all := c.file.Root(), slices.Concat(known, added)
	extend := func(owner *cr2w.Value, name, elem string, item func(bone) *cr2w.Value) {
		list := ensure(owner, name, cr2w.Array(elem))
		for _, b := range all[min(list.Len(), len(all)):] {
			list.Append(item(b))
		}
	}
	if len(known) == 0 || root.Field("boneVertexEpsilons").Len() > 0 {
		extend(root, "boneVertexEpsilons", "Float", func(bone) *cr2w.Value { return cr2w.Float(0) })
	}
	if len(known) == 0 || root.Field("lodBoneMask").Len() > 0 {
		extend(root, "lodBoneMask", "Uint8", func(bone) *cr2w.Value { return cr2w.Uint8(c.lodMasks()) })
	}
	extend(root, "boneNames", "CName", func(b bone) *cr2w.Value { return cr2w.Name(b.name) })
	matrices := ensure(root, "boneRigMatrices", cr2w.Array("Matrix"))
	matrices.SetItems(matrices.Items()[:min(matrices.Len(), len(known))]...)
	extend(root, "boneRigMatrices", "Matrix", bone.rigMatrix)
	extend(c.blob.Field("header"), "bonePositions", "Vector4", func(b bone) *cr2w.Value { return point(fromXYZ(b.translation).toGame()) })
}

func (b bone) rigMatrix() *cr2w.Value {
	node := b.node()
	inverseBind, _ := node.Local().Inverse()
	m, matrix := yUpToZUp.Mul(inverseBind).Mul(zUpToYUp), cr2w.Struct("Matrix")
	for row, name := range vectorFields {
		r := m[4*row:]
		matrix.Set(name, vector(vec{float32(r[0]), float32(r[1]), float32(r[2]), float32(r[3])}))
	}
	return matrix
}

// storeEpsilons updates each bone's distance to its farthest vertex, where the edit has changed it.
func (c *comparison) storeEpsilons() {
	epsilons := c.file.Root().Field("boneVertexEpsilons")
	if epsilons.Len() == 0 {
		return
	}
	bones := slices.Concat(c.skeleton.known, c.skeleton.added)
	before, after := make([]float32, len(bones)), make([]float32, len(bones))
	for _, p := range c.pairs {
		if p.reach(bones, after); p.before != nil {
			p.before.reach(bones, before)
		}
	}
	for i := range min(len(bones), epsilons.Len()) {
		if len(c.removed) > 0 || abs(after[i]-before[i]) > 100*noise {
			epsilons.Index(i).Assign(cr2w.Float(after[i]))
		}
	}
}

// reach raises each bone's entry in farthest to the distance of the vertices that it moves.
func (s *submesh) reach(bones []bone, farthest []float32) {
	var list influences
	for vertex := range s.values[weights0] {
		list = s.influences(list[:0], vertex)
		for _, in := range list {
			if i := int(in.joint); i < len(bones) {
				farthest[i] = max(farthest[i], s.values[position][vertex].sub(fromXYZ(bones[i].translation)).length())
			}
		}
	}
}
