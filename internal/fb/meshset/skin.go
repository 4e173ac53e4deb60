package meshset

import (
	"fmt"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

// skeleton stands in for the real one, which a MeshSet does not name. It has a joint
// at the origin for each bone number in use, so that the weights survive.
type skeleton struct{ bones []uint16 }

func (s *section) isSkinned() bool {
	v := vertices{section: s}
	_, hasBones := v.element(usageBones)
	_, hasWeights := v.element(usageWeights)
	return hasBones && hasWeights && len(s.bones) > 0
}

func newSkeleton(sections []section) *skeleton {
	var bones []uint16
	for _, s := range sections {
		bones = append(bones, s.bones...)
	}
	slices.Sort(bones)
	return &skeleton{slices.Compact(bones)}
}

func (k *skeleton) addSkin(b *gltf.Builder) int {
	var joints []int
	for _, bone := range k.bones {
		joints = append(joints, gltf.Append(&b.Nodes, gltf.Node{Name: fmt.Sprint("bone_", bone)}))
	}
	b.AddRoot(gltf.Node{Name: "skeleton", Children: joints})
	return gltf.Append(&b.Skins, gltf.Skin{Joints: joints})
}

// influences returns glTF's sets of four joints and four weights for each vertex.
func (k *skeleton) influences(v vertices) (joints [][]uint16, weights [][]float32, err error) {
	stored, weights := v.sets(usageBones, usageBones+1, 4), v.sets(usageWeights, usageWeights+1, 4)
	weights = weights[:min(len(stored), len(weights))]
	for range weights {
		joints = append(joints, make([]uint16, 4*int(v.vertexCount)))
	}
	for at := 0; at < 4*int(v.vertexCount); at += 4 {
		var sum influence
		for i := range 4 * len(weights) {
			local, weight := stored[i/4][at+i%4], weights[i/4][at+i%4]
			if weight <= 0 {
				continue
			}
			if local < 0 || local >= float32(len(v.bones)) {
				return nil, nil, fault.Malformedf("vertex %d names bone %v of %d", at/4, local, len(v.bones))
			}
			joint, _ := slices.BinarySearch(k.bones, v.bones[int(local)])
			sum.add(uint16(joint), float64(weight))
		}
		if sum.count == 0 {
			sum.add(0, 1)
		}
		for i := range 4 * len(weights) {
			joints[i/4][at+i%4], weights[i/4][at+i%4] = sum.joints[i], float32(sum.weights[i]/sum.total)
		}
	}
	return joints, weights, nil
}

// influence is a vertex's weights with each joint named once, as glTF demands.
type influence struct {
	joints  [8]uint16
	weights [8]float64
	count   int
	total   float64
}

func (f *influence) add(joint uint16, weight float64) {
	i := slices.Index(f.joints[:f.count], joint)
	if i < 0 {
		i = f.count
		f.count++
	}
	f.joints[i] = joint
	f.weights[i] += weight
	f.total += weight
}
