package hashsort

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSortIsStableAndItsDirectoryRight(t *testing.T) {
	type item struct{ hash, place uint64 }
	rapid.Check(t, func(t *rapid.T) {
		var items []item
		for i, hash := range rapid.SliceOfN(rapid.Uint64(), 0, 200).Draw(t, "hashes") {
			items = append(items, item{hash, uint64(i)})
		}
		got := Sort(len(items), slices.Values(items), func(it item) uint64 { return it.hash })
		slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.hash, b.hash) })
		if !slices.Equal(got.Items, items) {
			t.Fatalf("got %v", got.Items)
		}
		for i, it := range items {
			if bucket := Bucket(it.hash, got.Bits); uint32(i) < got.Starts[bucket] || uint32(i) >= got.Starts[bucket+1] {
				t.Fatalf("item %d is outside its bucket", i)
			}
		}
	})
}
