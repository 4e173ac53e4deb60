package inspect

import (
	"hash/maphash"
	"slices"

	"xfmount/internal/cr2w"
)

const (
	// absent is the index of an element that one side lacks.
	absent = -1
	// reach is how many handles deep a fingerprint looks. Handles form cycles, so it must stop somewhere.
	reach = 2
	// printDepth is how many levels of other values it looks at.
	printDepth = 12
)

// Fingerprints are only compared, so the seed has no bearing on any result.
var seed = maphash.MakeSeed()

type target struct {
	object *cr2w.Value
	reach  int
}

// fingerprints remembers those of objects, which many handles may share.
type fingerprints map[target]uint64

// leafPrint is equal for values with no parts that say the same.
func leafPrint(v *cr2w.Value) uint64 {
	switch kind := v.Kind(); {
	case kind == cr2w.KindBitfield:
		var sum uint64
		for _, member := range v.Members() {
			sum += maphash.String(seed, member)
		}
		return sum
	case kind == cr2w.KindRef || kind == cr2w.KindPath || kind == cr2w.KindTweakID || kind >= cr2w.KindName && kind < cr2w.KindEnum && !v.HasText():
		return v.Hash()
	case v.HasText():
		return maphash.String(seed, v.Text(""))
	case kind == cr2w.KindBuffer || kind == cr2w.KindBytes:
		return uint64(v.Size())
	}
	return v.Bits()
}

func (f fingerprints) of(v *cr2w.Value, reach, depth int) uint64 {
	if v.Kind() == cr2w.KindFile {
		v = v.File().Root()
	}
	if v.Kind() == cr2w.KindHandle && reach > 0 {
		key := target{v.Target(), reach}
		if _, ok := f[key]; !ok {
			f[key] = f.of(key.object, reach-1, 0)
		}
		return f[key]
	}
	sum := maphash.String(seed, v.Class())
	if v.Kind() == cr2w.KindHandle || depth == printDepth {
		return sum
	} else if !v.Kind().HasParts() {
		return leafPrint(v)
	}
	var (
		c       cr2w.Cursor
		scratch cr2w.Value
	)
	c.Reset(v)
	for part := c.Next(&scratch); part != nil; part = c.Next(&scratch) {
		if v.Kind() == cr2w.KindArray {
			sum *= 31 // the order of fields does not count, but that of elements does
		}
		sum += maphash.Comparable(seed, [2]uint64{maphash.String(seed, c.Name), f.of(part, reach, depth+1)})
	}
	return sum
}

// align pairs the elements of two arrays in order. If their lengths differ, equal
// elements are paired first, so that one insertion does not shift all that follow.
func (f fingerprints) align(before, after []*cr2w.Value, pair func(i, j int)) {
	i, j := 0, 0
	catchUp := func(endBefore, endAfter int) {
		for ; i < endBefore && j < endAfter; i, j = i+1, j+1 {
			pair(i, j)
		}
		for ; i < endBefore; i++ {
			pair(i, absent)
		}
		for ; j < endAfter; j++ {
			pair(absent, j)
		}
	}
	if len(before) != len(after) {
		for _, anchor := range f.anchors(before, after) {
			catchUp(anchor[0], anchor[1])
			catchUp(i+1, j+1)
		}
	}
	catchUp(len(before), len(after))
}

// anchors returns a long run of pairs of equal elements that ascends on both sides.
func (f fingerprints) anchors(before, after []*cr2w.Value) [][2]int {
	places := map[uint64][]int{}
	for i, v := range before {
		key := f.of(v, reach, 0)
		places[key] = append(places[key], i)
	}
	type link struct {
		pair     [2]int
		previous *link
	}
	var ends []*link // of the best run of each length
	for j, v := range after {
		key := f.of(v, reach, 0)
		if len(places[key]) == 0 {
			continue
		}
		next := &link{pair: [2]int{places[key][0], j}}
		places[key] = places[key][1:]
		length, _ := slices.BinarySearchFunc(ends, next, func(a, b *link) int { return a.pair[0] - b.pair[0] })
		if length > 0 {
			next.previous = ends[length-1]
		}
		ends = slices.Replace(ends, length, min(length+1, len(ends)), next)
	}
	run := make([][2]int, len(ends))
	if len(ends) > 0 {
		for n, l := len(run)-1, ends[len(ends)-1]; l != nil; n, l = n-1, l.previous {
			run[n] = l.pair
		}
	}
	return run
}
