package cr2w_test

import (
	"bytes"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
)

func TestPrefixDecodesOnlyTheStartOfALargeBuffer(t *testing.T) {
	const n = 16<<20 + 1000
	data := bytes.Repeat([]byte("eleven text"), 2<<20)
	resource, err := cr2w.New(cr2w.Struct("Holder").Set("data", cr2w.DeferredBuffer(data, 0))).Save(compression.Fast)
	if err != nil {
		t.Fatal(err)
	}
	buffer := cr2wtest.Parse(t, resource).Root().Field("data")
	for asked, want := range map[int]int{n: n, len(data) + 1: len(data)} {
		if got, err := buffer.Prefix(asked); err != nil || !bytes.Equal(got, data[:want]) {
			t.Errorf("Prefix(%d) gives %d bytes and %v, want the first %d", asked, len(got), err, want)
		}
	}
}
