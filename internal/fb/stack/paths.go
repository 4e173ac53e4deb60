package stack

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"xfmount/internal/fb"
	"xfmount/names"
)

// The extensions of the tree's files. Names collide across kinds, so each kind has its own.
const (
	EBXExt      = ".ebx"
	ResourceExt = ".res"
	ChunkExt    = ".chunk"
	// TailExt is for the end of a chunk, where a bundle holds no more of it.
	TailExt   = ".tail"
	BundleExt = ".bundle"
)

// renamedFolder holds the assets whose names cannot be paths, by a hash of the name.
const renamedFolder = "_renamed/"

// PathOf returns an entry's place in the tree: safe on every system, and in lower case.
func PathOf(entry *fb.Entry) string {
	switch {
	case entry.Kind == fb.EBX:
		return safePath(entry.Name, EBXExt)
	case entry.Kind == fb.Resource:
		return safePath(entry.Name, ResourceSuffix(entry.Type))
	case entry.LogicalOffset != 0:
		return TailPath(entry.GUID)
	}
	return ChunkPath(entry.GUID)
}

// ResourceSuffix is how the paths of a type's resources end.
func ResourceSuffix(t fb.ResourceType) string { return "." + fb.Fold(t.String()) + ResourceExt }

// ChunkPath is the place of a whole chunk.
func ChunkPath(guid fb.GUID) string { return guidPath(guid, ChunkExt) }

// TailPath is the place of a chunk's end.
func TailPath(guid fb.GUID) string { return guidPath(guid, TailExt) }

func guidPath(guid fb.GUID, extension string) string {
	var buffer [64]byte
	return string(append(guid.Append(append(buffer[:0], "chunks/"...)), extension...))
}

// Path is the place of the bundle's manifest.
func (b *Bundle) Path() string {
	_, superbundle, _ := strings.Cut(strings.TrimSuffix(b.TOC.Path, ".toc"), "/")
	return safePath("bundles/"+superbundle+"/"+b.Name, BundleExt)
}

// Text returns a stored name, which is Latin-1, as UTF-8.
func Text(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			text, _ := charmap.ISO8859_1.NewDecoder().String(name) // every byte is a character
			return text
		}
	}
	return name
}

// StoredName undoes PathOf for a path with the given suffix. It fails if the asset was renamed.
func StoredName(path, suffix string) (name string, ok bool) {
	name, err := charmap.ISO8859_1.NewEncoder().String(strings.TrimSuffix(path, suffix))
	return name, err == nil && !strings.HasPrefix(path, renamedFolder)
}

func safePath(name, suffix string) string {
	full := Text(fb.Fold(name)) + suffix
	if names.Safe(full) && full == strings.ToLower(full) && !strings.HasPrefix(full, renamedFolder) &&
		path.Base(full) != suffix && !passesThroughFile(full) {
		return full
	}
	digest := sha256.Sum256([]byte(full))
	return fmt.Sprintf("%s%x%s", renamedFolder, digest[:8], suffix)
}

// passesThroughFile reports whether one of a path's folders could be another asset's file.
func passesThroughFile(full string) bool {
	dir, _ := path.Split(full)
	if !strings.Contains(dir, ".") {
		return false
	}
	for folder := range strings.SplitSeq(dir, "/") {
		switch path.Ext(folder) {
		case EBXExt, ResourceExt, ChunkExt, TailExt, BundleExt:
			return true
		}
	}
	return false
}
