package cas_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"

	"xfmount/internal/fb"
	"xfmount/internal/fb/cas"
	"xfmount/internal/fb/fbtest"
)

func checkRange(t *testing.T, random *rand.Rand, file []byte, row fbtest.Row) (stored []byte) {
	stored = file[row.Int("offset"):][:row.Int("stored_size")]
	data, err := cas.DecodeAll(stored)
	if err != nil || len(data) != row.Int("decoded_size") || fmt.Sprintf("%x", sha256.Sum256(data)) != row["decoded_sha256"] {
		t.Errorf("%v decodes to %d other bytes: %v", row, len(data), err)
	}
	if _, err := cas.DecodeAll(stored[:random.IntN(len(stored)-1)+1]); err == nil {
		t.Errorf("%v decodes when cut short", row)
	}
	for range 1 + 200_000/(len(data)+10_000) {
		_, _ = cas.DecodeAll(fbtest.Damage(random, stored))
	}
	return stored
}

func TestRealKrakenRanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, row := range fbtest.Expected(t, "fc24-ranges.tsv") {
		stored := checkRange(t, random, fbtest.Real(t, row["file"]), row)
		if r, err := cas.NewReader(bytes.NewReader(stored), int64(len(stored))); err != nil || r.Blocks() != row.Int("blocks") {
			t.Errorf("%v has other blocks: %v", row, err)
		}
	}
}

func TestRealLeviathanRanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	layout, err := fb.ParseLayout(fbtest.Real(t, "unbound/Data/layout.toc"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range fbtest.Expected(t, "unbound-assets.tsv") {
		folder, id := layout.Folders()[uint32(row.Int("install_chunk"))], fb.CasID{Number: uint16(row.Int("archive"))}
		checkRange(t, random, fbtest.Real(t, "unbound/Data/"+fb.Fold(folder)+"/"+id.FileName()), row)
	}
}
