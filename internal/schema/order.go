package schema

import (
	"cmp"
	"strings"
)

// keyRanks orders bytes as English collation does, without regard to case.
var keyRanks = func() (ranks [256]uint16) {
	const ranked = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
	for b := range ranks {
		ranks[b] = uint16(len(ranked) + b)
	}
	for i := range len(ranked) {
		ranks[ranked[i]] = uint16(i)
		ranks[strings.ToUpper(ranked[i : i+1])[0]] = uint16(i)
	}
	return ranks
}()

// CompareKeys orders property names as JSON lists them: without regard to
// case, and lower case first among names that differ in nothing else.
func CompareKeys(a, b string) int {
	for i := range min(len(a), len(b)) {
		if order := cmp.Compare(keyRanks[a[i]], keyRanks[b[i]]); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(b, a))
}
