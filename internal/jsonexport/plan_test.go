package jsonexport

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
)

// exportedRoot decodes the JSON of a stored object.
func exportedRoot[T any](t *testing.T, root *cr2w.Value) T {
	text, err := Text(cr2wtest.Stored(t, root), Options{}, 0)
	var document struct{ Data struct{ RootChunk T } }
	if err != nil || json.Unmarshal(text, &document) != nil {
		t.Fatalf("%v: %.500s", err, text)
	}
	return document.Data.RootChunk
}

func TestInstancesOfOneClassKeepTheirOwnFields(t *testing.T) {
	type shelf struct{ Bags []map[string]any }
	for round := range 3 { // each finds the plans of the one before
		list := cr2w.Array("Bag")
		for i := range 2 * maxOrderings {
			list.Append(cr2w.Struct("Bag").Set(fmt.Sprint("key", i+round), cr2w.Int32(int32(i))).Set("a", cr2w.Bool(true)))
		}
		bags := exportedRoot[shelf](t, cr2w.Struct("Shelf").Set("bags", list)).Bags
		for i := range list.Len() {
			if got := bags[i]; len(got) != 3 || got[fmt.Sprint("key", i+round)] != float64(i) {
				t.Fatalf("round %d: instance %d has the keys %q", round, i, slices.Sorted(maps.Keys(got)))
			}
		}
	}
}

func TestLongArrayOfBytes(t *testing.T) {
	want := make([]int, pieceSize)
	for i := range want {
		want[i] = i * 7 % 256
	}
	array := cr2w.TypeOf("array:Uint8").Pack(len(want), func(i int) uint64 { return uint64(want[i]) })
	type wrapper struct{ Numbers []int }
	if got := exportedRoot[wrapper](t, cr2w.Struct("Bag").Set("numbers", array)).Numbers; !slices.Equal(got, want) {
		t.Errorf("got %d numbers, which differ", len(got))
	}
}
