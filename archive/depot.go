package archive

import (
	"cmp"
	"iter"
	"slices"

	"xfmount/internal/hashsort"
)

// Depot is several archives seen as one. As in the game, a resource comes
// whole from the first archive that has it.
type Depot struct {
	copies []Copy // by hash, then by source
}

// Copy is one archive's entry for a resource.
type Copy struct {
	Entry
	// Source is the archive's place among the arguments of Merge.
	Source int
}

// Merge makes a depot of the entries of several archives, given in load order.
func Merge(sources ...[]Entry) *Depot {
	total := 0
	for _, entries := range sources {
		total += len(entries)
	}
	copies := func(yield func(Copy) bool) {
		for source, entries := range sources {
			for _, e := range entries {
				if !yield(Copy{e, source}) {
					return
				}
			}
		}
	}
	return &Depot{hashsort.Sort(total, copies, func(c Copy) uint64 { return c.Hash }).Items}
}

// Find returns the copies of a resource, the winning one first. The slice must not be changed.
func (d *Depot) Find(hash uint64) []Copy {
	start, found := slices.BinarySearchFunc(d.copies, hash, func(c Copy, hash uint64) int { return cmp.Compare(c.Hash, hash) })
	if !found {
		return nil
	}
	return firstRun(d.copies[start:])
}

// All yields what Find returns for each resource, in order of hash.
func (d *Depot) All() iter.Seq[[]Copy] {
	return func(yield func([]Copy) bool) {
		for rest := d.copies; len(rest) > 0; {
			run := firstRun(rest)
			if !yield(run) {
				return
			}
			rest = rest[len(run):]
		}
	}
}

func firstRun(copies []Copy) []Copy {
	n := 1
	for n < len(copies) && copies[n].Hash == copies[0].Hash {
		n++
	}
	return copies[:n:n]
}
