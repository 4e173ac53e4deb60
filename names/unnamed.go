package names

import (
	"path"
	"strconv"
	"strings"
)

// UnnamedFolder holds the resources whose path is not known.
const UnnamedFolder = "_unnamed"

// Unnamed returns the path that stands in for an unknown one. The extension includes its dot.
func Unnamed(hash uint64, extension string) string {
	return UnnamedFolder + "/" + strconv.FormatUint(hash, 10) + extension
}

// ParseUnnamed returns the hash in a path made by Unnamed. It also takes
// such a name outside any folder, which is where WolvenKit extracts to.
func ParseUnnamed(name string) (hash uint64, ok bool) {
	const fewestDigits = 10 // so that "1.xbm" stays an ordinary path
	folder, file := path.Split(name)
	digits, extension, _ := strings.Cut(file, ".")
	inPlace := strings.EqualFold(folder, UnnamedFolder+"/") || folder == "" && len(digits) >= fewestDigits
	if !inPlace || extension == "" || strings.Contains(extension, ".") {
		return 0, false
	}
	hash, err := strconv.ParseUint(digits, 10, 64)
	return hash, err == nil
}

// Resolve returns the hash that a path stands for: the one that ParseUnnamed finds in it, or else its Hash.
func Resolve(path string) uint64 {
	if hash, ok := ParseUnnamed(path); ok {
		return hash
	}
	return Hash(path)
}
