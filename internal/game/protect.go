package game

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"xfmount/internal/diskfile"
)

// ErrOwnFile is the cause of a refusal by Protect.
var ErrOwnFile = errors.New("xfmount never writes the game's own files")

// Protect returns an error if writing the file or folder at path would touch a game's own archives.
//
// Their folders are known by name wherever links lead. To know them under other names,
// as hard links give, it compares with the games at roots and with any that path is in.
func Protect(path string, roots ...string) error {
	given, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	resolved := diskfile.Resolve(path)
	entry := filepath.Join(diskfile.Resolve(filepath.Dir(given)), filepath.Base(given))
	if inFrostbiteData(resolved) {
		return fmt.Errorf("%s is part of the game: %w; choose a folder outside Data and Patch, such as Mods/MyMod", path, ErrOwnFile)
	}
	own := InOwnFolder(given) || InOwnFolder(resolved) || InOwnFolder(entry)
	for _, root := range append([]string{RootOf(given), RootOf(resolved)}, roots...) {
		own = own || root != "" && belongsTo(resolved, root)
	}
	if own {
		return fmt.Errorf("%s is part of the game: %w; pack into a mod instead, as in --out %s/MyMod.archive", path, ErrOwnFile, modFolder)
	}
	return nil
}

// InOwnFolder reports whether a path, as it is spelled, is or lies in a folder of a game's own archives.
func InOwnFolder(path string) bool {
	path = strings.ToLower(filepath.ToSlash(path)) + "/"
	for _, folder := range ownFolders {
		if strings.Contains(path, "/"+folder+"/") {
			return true
		}
	}
	return false
}

func inFrostbiteData(path string) bool {
	for dir := range diskfile.Ancestors(path) {
		if name := filepath.Base(dir); strings.EqualFold(name, "Data") || strings.EqualFold(name, "Patch") {
			if newView(dir).file("", "layout.toc") != "" {
				return true
			}
		}
	}
	return false
}

// belongsTo reports whether path is, or is inside, one of a game's own folders or archives.
func belongsTo(path, root string) bool {
	v := newView(root)
	var own []string
	for _, folder := range ownFolders {
		own = append(own, v.folders(root, folder)...)
		for _, it := range v.archives(folder) {
			own = append(own, it.path)
		}
	}
	return diskfile.Within(path, own...)
}

// RootOf returns the game folder among whose archives or mods an absolute path lies, or "".
func RootOf(path string) string {
	for dir := range diskfile.Ancestors(path) {
		name := strings.ToLower(filepath.Base(dir))
		if (name == "archive" || name == "mods" || name == "red4ext") && IsRoot(filepath.Dir(dir)) {
			return filepath.Dir(dir)
		}
	}
	return ""
}
