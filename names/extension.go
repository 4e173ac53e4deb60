package names

import (
	"bytes"
	"path"
	"strconv"
	"strings"
	"sync"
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

// HeadSize is how much of a resource GuessExtension wants to see.
const HeadSize = 256

// GuessExtension tells the extension of a resource from its first bytes. It gives ".bin" if it cannot.
func GuessExtension(head []byte) string {
	// The root's class is the first name in the string pool, after the empty one.
	const rootClassOffset = 161
	switch string(head[:min(len(head), 4)]) {
	case "CR2W":
		class, _, _ := bytes.Cut(head[min(len(head), rootClassOffset):], []byte{0})
		if extension, ok := extensionOfClass[string(class)]; ok {
			return extension
		}
	case "RIFF":
		return ".wem"
	case "KB2j", "BIKi":
		return ".bk2"
	case "BKHD":
		return ".bnk"
	case "SND ":
		return ".opusinfo"
	}
	return ".bin"
}

// Format is what the files with some extension hold.
type Format int

// The formats of files in a depot.
const (
	// UnknownFormat is that of an extension which the game does not use.
	UnknownFormat Format = iota
	// CR2W is the game's format for serialized objects. In a depot, ".json" and ".csv" have it too.
	CR2W
	// Media is sound, video and the like, in formats of their own.
	Media
)

// FormatOf tells the format of a resource by the extension of its path.
func FormatOf(name string) Format { return formats()[strings.ToLower(path.Ext(name))] }

var formats = sync.OnceValue(func() map[string]Format {
	formats := map[string]Format{".bk2": Media, ".bnk": Media, ".wem": Media, ".opusinfo": Media, ".opuspak": Media, ".dat": Media}
	for _, extension := range extensionOfClass {
		formats[extension] = CR2W
	}
	for _, extension := range rareExtensions {
		formats[extension] = CR2W
	}
	return formats
})
