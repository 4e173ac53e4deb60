// Package pathhash computes the hash by which an archive or an index knows a path:
// 64-bit FNV-1a of its bytes, with each slash taken for a backslash.
package pathhash

const (
	fnvOffset = 0xCBF29CE484222325
	fnvPrime  = 0x100000001B3
)

// Of returns the hash of a path in the letter case that it has. The empty path, which is the root's, gives 0.
func Of(path string) uint64 { return In(0, path) }

// In returns the hash of a path inside the folder with the given hash.
// It saves hashing one folder's path again for each of its files.
func In(folder uint64, path string) uint64 {
	if path == "" {
		return folder
	}
	hash := uint64(fnvOffset)
	if folder != 0 {
		hash = (folder ^ '\\') * fnvPrime
	}
	for i := range len(path) {
		hash = (hash ^ uint64(asBackslash[path[i]])) * fnvPrime
	}
	return hash
}

var asBackslash = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
	}
	table['/'] = '\\'
	return table
}()
