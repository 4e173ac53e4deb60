// Package hashsort sorts by hashes, in linear time when they are evenly spread.
package hashsort

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

// Sorted is items in order of hash, with a directory by the hashes' top bits.
type Sorted[T any] struct {
	Items []T
	// Bits is how many top bits of a hash choose its bucket.
	Bits int
	// Starts holds the index in Items at which each bucket starts, and then len(Items).
	Starts []uint32
}

// Bucket returns the top bits of a hash.
func Bucket(hash uint64, bits int) int { return int(hash >> (64 - bits)) }

// Sort sorts the n items of a sequence, which it runs twice. Items of one hash keep their order.
func Sort[T any](n int, items iter.Seq[T], hash func(T) uint64) Sorted[T] {
	const perBucket = 8
	s := Sorted[T]{Items: make([]T, n), Bits: bits.Len(uint(n / perBucket))}
	s.Starts = make([]uint32, 1<<s.Bits+1)
	for item := range items {
		s.Starts[Bucket(hash(item), s.Bits)+1]++
	}
	for i := range 1 << s.Bits {
		s.Starts[i+1] += s.Starts[i]
	}
	next := slices.Clone(s.Starts)
	for item := range items {
		at := &next[Bucket(hash(item), s.Bits)]
		s.Items[*at] = item
		*at++
	}
	byHash := func(a, b T) int { return cmp.Compare(hash(a), hash(b)) }
	for i := range 1 << s.Bits {
		slices.SortStableFunc(s.Items[s.Starts[i]:s.Starts[i+1]], byHash)
	}
	return s
}
