package cyberpunk

import (
	"encoding/binary"
	"strings"

	"xfmount/archive"
	"xfmount/internal/cr2w"
	"xfmount/internal/filetype"
	"xfmount/internal/index"
	"xfmount/internal/parallel"
	"xfmount/names"
)

// A first start with a thousand mods and no name list must not read them all.
const (
	maxSearchedPerArchive = 2000
	maxSearched           = 20_000
	maxStringPool         = 1 << 20
)

// findMentions looks for the paths of unnamed entries in the other
// resources of their archives, and reports whether that was slow.
func findMentions(layers []layer, depot *archive.Depot, unnamed []index.File) (paths map[uint64]string, slow bool) {
	wanted, allowance := map[uint64]bool{}, make([]int, len(layers))
	for _, f := range unnamed {
		wanted[f.Hash], allowance[f.Source] = true, maxSearchedPerArchive
	}
	var searched []resource
	for copies := range depot.All() {
		for _, c := range copies {
			if allowance[c.Source] > 0 && len(searched) < maxSearched {
				allowance[c.Source]--
				searched = append(searched, resource{layers[c.Source].source, c.Entry})
			}
		}
	}
	found := make([][]string, len(searched))
	parallel.For(len(searched), func(i int) {
		for text := range strings.SplitSeq(stringPool(searched[i]), "\x00") {
			if strings.Contains(text, ".") && wanted[names.Hash(text)] {
				found[i] = append(found[i], strings.Clone(names.Clean(text)))
			}
		}
	})
	paths = map[uint64]string{}
	for _, mentioned := range found {
		for _, path := range mentioned {
			paths[names.Hash(path)] = path
		}
	}
	return paths, len(searched) > 20
}

// stringPool returns the names and paths in a CR2W resource, each ended by a zero, or "".
// They follow its header, so the rest of a large resource is not decompressed.
func stringPool(r resource) string {
	const poolTableAt = 40
	content, err := r.open()
	if err != nil {
		return ""
	}
	head := make([]byte, filetype.HeadSize)
	n, _ := content.ReadAt(head, 0)
	r.source.guesses.LoadOrStore(r.Number, filetype.GuessExtension(head[:n])) // a listing would read it again for this
	if n < poolTableAt+8 || string(head[:len(cr2w.Magic)]) != cr2w.Magic {
		return ""
	}
	offset, size := binary.LittleEndian.Uint32(head[poolTableAt:]), binary.LittleEndian.Uint32(head[poolTableAt+4:])
	pool := make([]byte, min(int64(size), maxStringPool, r.Size))
	n, _ = content.ReadAt(pool, int64(offset))
	return string(pool[:n])
}
