package mesh

import (
	"cmp"
	"slices"

	"xfmount/internal/fault"
)

// influence is one bone's share in a vertex.
type influence struct{ joint, weight float32 }

// influences are a vertex's shares with a weight, each joint once.
type influences []influence

func (list influences) with(joints, weights vec) influences {
	for k, weight := range weights {
		if weight = usableWeight(weight); weight == 0 {
			continue
		}
		if i := list.index(joints[k]); i >= 0 {
			list[i].weight += weight
		} else {
			list = append(list, influence{joints[k], weight})
		}
	}
	return list
}

func (list influences) index(joint float32) int {
	return slices.IndexFunc(list, func(in influence) bool { return in.joint == joint })
}

// strongest keeps the count largest shares, largest first, and makes them add up to 1.
func (list influences) strongest(count int) influences {
	slices.SortStableFunc(list, func(a, b influence) int { return cmp.Compare(b.weight, a.weight) })
	list = list[:min(count, len(list))]
	var sum float32
	for _, in := range list {
		sum += in.weight
	}
	for i := range list {
		list[i].weight /= sum
	}
	return list
}

// distance is the largest difference between two vertices in any bone's weight.
func (list influences) distance(other influences) (largest float32) {
	for _, in := range list {
		if i := other.index(in.joint); i >= 0 {
			in.weight -= other[i].weight
		}
		largest = max(largest, abs(in.weight))
	}
	for _, in := range other {
		if list.index(in.joint) < 0 {
			largest = max(largest, in.weight)
		}
	}
	return largest
}

// distanceFromCut is distance for a list that may be the four strongest shares of all, which
// is what Blender exports unless told otherwise. Of equal shares it may have dropped any.
func (list influences) distanceFromCut(all influences) float32 {
	all = all.strongest(len(all))
	weakestKept := all[3].weight
	cut := slices.DeleteFunc(all, func(in influence) bool { return in.weight <= weakestKept && list.index(in.joint) < 0 })
	if len(cut) != 4 {
		return 1
	}
	return list.distance(cut.strongest(4))
}

// influences appends a vertex's shares to list.
func (s *submesh) influences(list influences, vertex int) influences {
	for set := joints0; set <= joints1 && s.has(set); set += joints1 - joints0 {
		list = list.with(s.values[set][vertex], s.values[set+1][vertex])
	}
	return list
}

// setInfluences fills the skin attributes from the shares that each vertex has.
func (s *submesh) setInfluences(wide bool, shares func(room influences, vertex int) influences) {
	last := weights0
	if wide {
		last = weights1
	}
	for a := joints0; a <= last; a++ {
		s.values[a] = make([]vec, s.vertexCount())
	}
	var list influences
	for vertex := range s.vertexCount() {
		list = shares(list[:0], vertex)
		for i, in := range list {
			set := joints0 + attribute(i/4)*(joints1-joints0)
			s.values[set][vertex][i%4], s.values[set+1][vertex][i%4] = in.joint, in.weight
		}
	}
}

// setStrongest is setInfluences for any shares, of which every vertex must have some.
func (s *submesh) setStrongest(wide bool, shares func(room influences, vertex int) influences) (err error) {
	s.setInfluences(wide, func(list influences, vertex int) influences {
		if list = shares(list, vertex).strongest(maxInfluences); len(list) == 0 {
			err = errUnweighted
		}
		return list
	})
	return err
}

var errUnweighted = fault.Malformedf("some vertices have no bone weights: paint or transfer weights onto them (in Blender, Select All by Trait > Ungrouped Vertices finds them)")

// neutralBone is the joint that Blender invents for vertices without weights.
const neutralBone = "neutral_bone"

// rounded makes the weights whole 255ths that add up to 1. The largest, which is first, takes the remainder.
func (list influences) rounded() influences {
	remainder := int32(255)
	for i := len(list) - 1; i >= 0; i-- {
		stored := remainder
		if i > 0 {
			stored = round(list[i].weight * 255)
		}
		list[i].weight, remainder = float32(stored)/255, remainder-stored
	}
	return list
}
