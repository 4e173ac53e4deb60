// Package game knows how Cyberpunk 2077 lies on disk: where it is installed,
// which archives it loads and in what order, and which files are its own.
package game

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"xfmount/internal/textfile"
)

const (
	modFolder    = "archive/pc/mod"
	hotFolder    = "archive/pc/hot"
	bundleFolder = "red4ext/plugins/ArchiveXL/Bundle"
)

// ownFolders hold the game's own archives, in load order.
var ownFolders = []string{"archive/pc/ep1", "archive/mac/ep1", "archive/pc/content", "archive/mac/content"}

// Layout is what a folder gives the game.
type Layout struct {
	// Root is the game folder, or "" if the folder has only mods.
	Root string
	// Archives are in load order: a resource comes from the first that has it.
	Archives []Archive
	// NameLists are the lists of depot paths that installed mods carry.
	NameLists []string
	// Notes tell of archives that are not loaded, and of lists that cannot be read.
	Notes []string
}

// Archive is a file that the game loads.
type Archive struct {
	Path string
	// Own is set for the game's own archives.
	Own bool
	// Doubt, if not "", says why the game may load the archive in another place, or not at all.
	Doubt string

	rank rank
}

// rank tells how an archive got its place, as far as that matters to a mod that is yet to be installed.
type rank int

const (
	afterMods rank = iota
	byName
	byList
)

// Ahead returns the archives that the game loads before the one at path,
// or would if that were put among the mods under its present name.
func (l Layout) Ahead(path string) (ahead []Archive) {
	own, _ := os.Stat(path) // nil if it does not exist, and then like no other
	name := filepath.Base(path)
	for i, a := range l.Archives {
		if !strings.EqualFold(filepath.Base(a.Path), name) {
			continue
		}
		if info, err := os.Stat(a.Path); a.rank != afterMods || err == nil && os.SameFile(info, own) {
			return l.Archives[:i]
		}
	}
	for _, a := range l.Archives {
		if a.rank == byList || a.rank == byName && filepath.Base(a.Path) < name {
			ahead = append(ahead, a)
		}
	}
	return ahead
}

// Scan reads a game folder, a Mod Organizer 2 instance, a mod that is laid out
// like the game folder, or a folder of archives. Any other folder has no archives.
func Scan(dir string) (Layout, error) {
	v := newView(dir)
	if settings := v.file("", "ModOrganizer.ini"); settings != "" {
		return scanOrganizer(settings)
	}
	if layout := v.scan(dir); len(layout.Archives) > 0 {
		return layout, nil
	}
	if InOwnFolder(dir) {
		return Layout{Archives: v.own("")}, nil
	}
	var layout Layout
	layout.addMods(v, "")
	return layout, nil
}

// ScanOwn is Scan for a game folder without its mods, which takes no longer when there are many.
func ScanOwn(root string) Layout { return newView(root).scanOwn(root) }

// HotFolder returns the folder of a game from which Red Hot Tools takes archives. It may not exist yet.
func HotFolder(root string) string {
	v := newView(root)
	if found := v.folders(root, hotFolder); len(found) > 0 {
		return found[0]
	}
	return filepath.Join(cmp.Or(append(v.folders(root, "archive/pc"), filepath.Join(root, "archive", "pc"))...), "hot")
}

// IsRoot reports whether dir is a game folder.
func IsRoot(dir string) bool { return ScanOwn(dir).Root != "" }

func (v *view) scanOwn(root string) Layout {
	var layout Layout
	for _, folder := range ownFolders {
		archives := v.own(folder)
		if layout.Archives = append(layout.Archives, archives...); len(archives) > 0 && path.Base(folder) == "content" {
			layout.Root = root
		}
	}
	// Codeware and Red Hot Tools carry the same list.
	codeware := cmp.Or(v.file("red4ext/plugins/Codeware/Data", "KnownHashes.txt"), v.file("red4ext/plugins/RedHotTools", "Resources.txt"))
	for _, list := range []string{v.file("bin/x64/plugins/cyber_engine_tweaks/tweakdb", "usedhashes.kark"), codeware} {
		if list != "" {
			layout.NameLists = append(layout.NameLists, list)
		}
	}
	return layout
}

func (v *view) scan(root string) Layout {
	layout := v.scanOwn(root)
	own := layout.Archives
	layout.Archives = nil
	layout.addMods(v, modFolder)
	layout.addREDmods(v)
	layout.add(v.archives(bundleFolder), afterMods, "")
	layout.Archives = append(layout.Archives, own...)
	for _, it := range v.list(modFolder) {
		if it.isDir {
			layout.noteUnloaded(v, modFolder+"/"+it.name, "the game does not look into subfolders of "+modFolder)
		}
	}
	layout.noteUnloaded(v, hotFolder, "it waits for Red Hot Tools to pick it up")
	layout.noteUnloaded(v, "archive/pc/patch", "the game no longer reads that folder; move it to "+modFolder)
	return layout
}

func (l *Layout) add(archives []item, rank rank, doubt string) {
	for _, it := range archives {
		l.Archives = append(l.Archives, Archive{Path: it.path, Doubt: doubt, rank: rank})
	}
}

func (l *Layout) noteUnloaded(v *view, folder, reason string) {
	const deepest = 10
	for _, it := range v.list(folder) {
		if it.isDir && strings.Count(folder, "/") < deepest {
			l.noteUnloaded(v, folder+"/"+it.name, reason)
		} else if !it.isDir && IsArchiveName(it.name) {
			l.Notes = append(l.Notes, fmt.Sprintf("%s is not loaded: %s", it.path, reason))
		}
	}
}

// own orders the game's archives by the first word of their names, then by bytes.
func (v *view) own(folder string) []Archive {
	order := []string{"memoryresident", "ep1", "basegame", "audio", "lang"}
	rank := func(it item) uint {
		word, _, _ := strings.Cut(strings.ToLower(it.name), "_")
		return uint(slices.Index(order, word)) // unknown words go last
	}
	items := v.archives(folder)
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(rank(a), rank(b)) })
	var archives []Archive
	for _, it := range items {
		archives = append(archives, Archive{Path: it.path, Own: true})
	}
	return archives
}

// addMods follows modlist.txt if there is one. It has no comments: many names start with #.
func (l *Layout) addMods(v *view, folder string) {
	archives, list := v.archives(folder), v.file(folder, "modlist.txt")
	if list == "" {
		l.add(archives, byName, "")
		return
	}
	text, err := textfile.Read(list)
	if err != nil {
		l.Notes = append(l.Notes, fmt.Sprintf("mods are taken in order of name: %v", err))
	}
	line := map[string]int{}
	for name := range textfile.Lines(strings.ToLower(text)) {
		name = path.Base(strings.ReplaceAll(name, `\`, "/"))
		if line[name] == 0 {
			line[name] = len(line) + 1
		}
	}
	lineOf := func(it item) int { return line[strings.ToLower(strings.TrimSpace(it.name))] }
	slices.SortStableFunc(archives, func(a, b item) int { return cmp.Compare(uint(lineOf(a)-1), uint(lineOf(b)-1)) })
	listed := 0
	for listed < len(archives) && lineOf(archives[listed]) > 0 {
		listed++
	}
	l.add(archives[:listed], byList, "")
	l.add(archives[listed:], byName, "it is not in modlist.txt, and where the game then loads it is not known")
}

// addREDmods follows the record of the last deployment, or takes all by name if there is none.
func (l *Layout) addREDmods(v *view) {
	var deployment struct {
		Mods []struct {
			Folder            string
			Enabled, Deployed bool
		}
	}
	record := v.file("r6/cache/modded", "mods.json")
	text, err := textfile.Read(record)
	if err == nil {
		err = json.Unmarshal([]byte(text), &deployment)
	}
	if err != nil {
		if record != "" {
			l.Notes = append(l.Notes, fmt.Sprintf("REDmods are taken in order of name: %s: %v", record, err))
		}
		for _, it := range v.list("mods") {
			l.add(v.archives("mods/"+it.name+"/archives"), afterMods, "it is a REDmod that has not been deployed, so the game does not load it yet")
		}
		return
	}
	seen := map[string]bool{}
	for _, mod := range deployment.Mods {
		if folder := strings.ToLower(mod.Folder); mod.Enabled && mod.Deployed && !seen[folder] {
			seen[folder] = true
			l.add(v.archives("mods/"+folder+"/archives"), afterMods, "it is a REDmod, which the game loads only when started with -modded")
		}
	}
}
