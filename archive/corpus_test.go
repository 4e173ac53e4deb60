package archive_test

import (
	"testing"

	"xfmount/internal/corpus"
)

func TestCorpusExtractsAsTheReferenceDoes(t *testing.T) {
	for _, a := range corpus.Archives(t) {
		for _, e := range a.Entries {
			if data := e.Bytes(t); len(data) != e.Size || corpus.Digest(data) != e.Raw {
				t.Errorf("%s: wrong bytes (%d of them, want %d)", e, len(data), e.Size)
			}
		}
	}
}
