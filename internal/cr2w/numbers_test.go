package cr2w_test

import (
	"bytes"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
)

func TestSetNumbersSavesAsANewArrayWould(t *testing.T) {
	saved := func(f *cr2w.File) []byte {
		content, err := f.Save(compression.Default)
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	withMiddle := func(n int16) []byte {
		return saved(cr2w.New(cr2w.Struct("A").Set("list", cr2w.Array("Int16", cr2w.Int16(1), cr2w.Int16(n), cr2w.Int16(3)))))
	}
	original := withMiddle(2)
	packed := cr2w.TypeOf("array:Int16").Pack(3, func(i int) uint64 { return uint64(i + 1) })
	if !bytes.Equal(saved(cr2w.New(cr2w.Struct("A").Set("list", packed))), original) || packed.Index(2).Int(0) != 3 {
		t.Error("a packed array differs from one that is made of values")
	}
	f := cr2wtest.Parse(t, original)
	list := f.Root().Field("list")
	if packed, ok := list.Packed(); !ok || len(packed) != 6 || list.SetNumbers(map[int]uint64{1: 2}) || f.Edited() {
		t.Fatal("the array is not packed, or its own number counts as an edit")
	}
	if !list.SetNumbers(map[int]uint64{1: cr2w.Int16(-2).Bits()}) || !bytes.Equal(saved(f), withMiddle(-2)) {
		t.Error("the edit is not saved")
	}
	if list.Index(1).Int(0) != -2 || !bytes.Equal(saved(f), withMiddle(-2)) || !bytes.Equal(original, withMiddle(2)) {
		t.Error("reading the elements loses the edit, or the original has changed")
	}
}
