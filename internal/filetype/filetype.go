// Package filetype relates the extensions of Cyberpunk 2077 resources to what they hold.
package filetype

import (
	"bytes"
	"path"
	"strings"
	"sync"
)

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
