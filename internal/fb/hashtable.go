package fb

import (
	"slices"

	"xfmount/internal/fault"
)

const (
	hashPrime = 0x01000193
	hashBasis = 0x811C9DC5
)

func keyHash(key string, hash uint32) uint32 {
	for i := range len(key) {
		hash = hash*hashPrime ^ uint32(int8(key[i]))
	}
	return hash % hashPrime
}

// arrange builds the perfect hash table by which the engine finds a TOC's rows, and
// returns the rows in the order that it needs. An entry of the table is the
// complement of a row number, or the seed that sends its keys to their rows.
func arrange[Row any](rows []Row, keyOf func(Row) string) (hashTable []byte, arranged []Row, err error) {
	n := uint32(len(rows))
	keys, buckets, order := make([]string, n), make([][]int, n), make([]int, n)
	for i, row := range rows {
		keys[i], order[i] = keyOf(row), i
		bucket := &buckets[keyHash(keys[i], hashBasis)%n]
		if slices.ContainsFunc(*bucket, func(other int) bool { return keys[other] == keys[i] }) {
			return nil, nil, fault.Malformedf("a TOC cannot list %q twice", keys[i])
		}
		*bucket = append(*bucket, i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(buckets[b]) - len(buckets[a]) })

	hashTable, arranged = make([]byte, 4*n), make([]Row, n)
	taken := make([]bool, n)
	var free uint32
	for _, number := range order {
		bucket, entry := buckets[number], ^uint32(0)
		var places []uint32
		switch len(bucket) {
		case 0:
		case 1:
			for taken[free] {
				free++
			}
			entry, places = ^free, []uint32{free}
		default:
			if entry, places = findSeed(keys, bucket, taken); places == nil {
				return nil, nil, fault.OverLimitf("found no hash table for a TOC of %d rows", n)
			}
		}
		be.PutUint32(hashTable[4*number:], entry)
		for i, place := range places {
			arranged[place], taken[place] = rows[bucket[i]], true
		}
	}
	return hashTable, arranged, nil
}

// findSeed returns the first seed that gives each key of a bucket a free row of its own.
func findSeed(keys []string, bucket []int, taken []bool) (seed uint32, places []uint32) {
	for seed = 1; seed <= maxSeed; seed++ {
		places = places[:0]
		for _, i := range bucket {
			place := keyHash(keys[i], seed) % uint32(len(keys))
			if taken[place] || slices.Contains(places, place) {
				break
			}
			places = append(places, place)
		}
		if len(places) == len(bucket) {
			return seed, places
		}
	}
	return 0, nil
}
