package mesh

import (
	"cmp"
	"fmt"

	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

func (r *glbReader) readSkin(s *submesh, p gltf.Primitive, skin int) error {
	numbers, err := r.jointNumbers(skin)
	if err != nil {
		return err
	}
	var sets [][2][]vec
	for n := range maxInfluenceSets {
		joints, jointsErr := r.read(p.Attributes, fmt.Sprint("JOINTS_", n), s.vertexCount())
		weights, weightsErr := r.read(p.Attributes, fmt.Sprint("WEIGHTS_", n), s.vertexCount())
		if err := cmp.Or(jointsErr, weightsErr); err != nil {
			return err
		}
		if joints == nil || weights == nil {
			break
		}
		if err := renumberJoints(joints, weights, numbers); err != nil {
			return err
		}
		sets = append(sets, [2][]vec{joints, weights})
	}
	return s.setStrongest(len(sets) > 1, func(list influences, vertex int) influences {
		for _, set := range sets {
			list = list.with(set[0][vertex], set[1][vertex])
		}
		return list
	})
}

// renumberJoints replaces each joint that has a weight by its entry in numbers, and the others by 0.
func renumberJoints(joints, weights []vec, numbers []int) error {
	for vertex := range joints {
		for k, joint := range joints[vertex] {
			switch {
			case !(weights[vertex][k] > 0):
				joints[vertex][k] = 0
			case joint < 0 || joint >= float32(len(numbers)):
				return fault.Malformedf("vertex %d is bound to bone %g of %d", vertex, joint, len(numbers))
			default:
				joints[vertex][k] = float32(numbers[int(joint)])
			}
		}
	}
	return nil
}

// jointNumbers returns where a skin's joints are in r.joints, adding those that are new.
func (r *glbReader) jointNumbers(index int) ([]int, error) {
	if numbers, ok := r.skins[index]; ok {
		return numbers, nil
	}
	skin := r.glb.Skins[index]
	var inverseBinds []float32
	if skin.InverseBindMatrices != nil {
		var err error
		if inverseBinds, err = r.glb.Floats(*skin.InverseBindMatrices); err != nil {
			return nil, err
		}
	}
	numbers, names := make([]int, len(skin.Joints)), nameCounter{}
	for i, node := range skin.Joints {
		name := r.glb.Nodes[node].Name
		key := names.distinct(name)
		number, known := r.jointOfName[key]
		if !known {
			if len(r.joints) == maxBones {
				return nil, fault.OverLimitf("the GLB has more than %d bones", maxBones)
			}
			inverseBind, _ := r.glb.World(node).Inverse()
			if len(inverseBinds) >= 16*(i+1) {
				for k, f := range inverseBinds[16*i:][:16] {
					inverseBind[k] = float64(f)
				}
			}
			joint, _ := boneFrom(key, inverseBind)
			number = gltf.Append(&r.joints, joint)
			r.jointOfName[key] = number
		}
		numbers[i] = number
	}
	r.skins[index] = numbers
	return numbers, nil
}

// nameCounter tells repeated names apart as Blender does: a, a.001, a.002.
type nameCounter map[string]int

func (c nameCounter) distinct(name string) string {
	seen := c[name]
	if c[name]++; seen == 0 {
		return name
	}
	return fmt.Sprintf("%s.%03d", name, seen)
}
