package stack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"xfmount/internal/diskfile"
	"xfmount/internal/fault"
	"xfmount/internal/textfile"
)

// Sources says which folders make a Stack.
type Sources struct {
	// Folders are mods, the winning one first, and at most one game, which lies below them all.
	Folders []string
	// Game, if Folders has none, is a game behind the mods, whose layers are Hidden.
	Game string
	// Target is a mod folder above all others, or "". It need not exist.
	Target string
	// Staged, if set, is a folder whose Win32 is read in place of the target's.
	Staged string
}

// Child returns the path of dir's entry of that name in any letter case, or "" if there is none.
func Child(dir, name string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

// IsData reports whether dir is a game's Data folder, of any Frostbite layout.
func IsData(dir string) bool {
	return strings.EqualFold(filepath.Base(dir), "data") && (Child(dir, LayoutName) != "" || Child(dir, kelvinName) != "")
}

// IsGame reports whether dir is a game's folder.
func IsGame(dir string) bool { return IsData(Child(dir, "data")) }

// IsPatch reports whether dir is a game's Patch folder.
func IsPatch(dir string) bool {
	return strings.EqualFold(filepath.Base(dir), "patch") && IsGame(filepath.Dir(dir))
}

// IsMod reports whether dir is shaped like a Patch folder.
func IsMod(dir string) bool {
	if Child(dir, LayoutName) != "" {
		return true
	}
	layer := Layer{Dir: dir}
	return Child(dir, ContentFolder) != "" && layer.scan() == nil && len(layer.tocPaths()) > 0
}

// gameAround returns the game in whose Patch or Mods folder dir lies, or "".
func gameAround(dir string) string {
	const deepest = 4 // ModData/Default/Mods/name
	for range deepest {
		if dir = filepath.Dir(dir); IsGame(dir) {
			return dir
		}
	}
	return ""
}

// discover finds the layers, the winning one first.
func (s *Stack) discover(sources Sources) error {
	if sources.Target != "" {
		s.Target = s.addLayer(sources.Target, false)
	}
	var game string
	for _, source := range sources.Folders {
		dir := diskfile.Resolve(source)
		switch isGame := IsGame(dir) || IsData(dir); {
		case isGame && game != "" && game != dir:
			return fmt.Errorf("%s and %s are both games; give one game and any mods for it", game, dir)
		case isGame:
			game = dir
		case IsMod(dir) || s.Target != nil && dir == s.Target.Dir:
			s.addLayer(dir, false)
		default:
			return fmt.Errorf("%s is no Frostbite game or mod: it has neither Data/layout.toc nor TOCs under Win32", source)
		}
	}
	hidden := game == ""
	if hidden && sources.Game != "" {
		if game = diskfile.Resolve(sources.Game); !IsGame(game) {
			return fmt.Errorf("%s is no Frostbite game: it has no Data/layout.toc", sources.Game)
		}
	}
	for i := 0; game == "" && i < len(s.Layers); i++ {
		game = gameAround(s.Layers[i].Dir)
	}
	if game == "" {
		return nil
	}
	return s.addGame(game, hidden)
}

func (s *Stack) addGame(game string, hidden bool) error {
	data := game
	if !IsData(game) {
		data = Child(game, "data")
		if !hidden {
			for _, mod := range s.installedMods(game) {
				s.addLayer(mod, false).Installed = true
			}
		}
		if patch := Child(game, "patch"); patch != "" {
			s.Patch = s.addLayer(patch, hidden)
		}
	}
	if Child(data, kelvinName) != "" {
		return fault.Unsupportedf(`%s has the older "Kelvin" layout of Frostbite (FIFA 19 and 20, Madden 20), which xfmount does not read`, data)
	}
	s.Data = s.addLayer(data, hidden)
	return nil
}

// addLayer adds a folder below the others, unless it is among them.
func (s *Stack) addLayer(dir string, hidden bool) *Layer {
	resolved := diskfile.Resolve(dir)
	if i := slices.IndexFunc(s.Layers, func(l *Layer) bool { return l.Dir == resolved }); i >= 0 {
		return s.Layers[i]
	}
	layer := &Layer{Dir: resolved, Hidden: hidden, Rank: len(s.Layers)}
	base := filepath.Base(dir)
	layer.Name = base
	for n := 2; s.LayerNamed(layer.Name) != nil; n++ {
		layer.Name = fmt.Sprintf("%s (%d)", base, n)
	}
	s.Layers = append(s.Layers, layer)
	return layer
}

// LayerNamed finds a layer by its name in any letter case.
func (s *Stack) LayerNamed(name string) *Layer {
	for _, layer := range s.Layers {
		if strings.EqualFold(layer.Name, name) {
			return layer
		}
	}
	return nil
}

// installedMods returns the enabled mods of ReSkate, skate.'s mod loader: those
// that its mods.json lists, in that order, and then the others by name.
func (s *Stack) installedMods(game string) (mods []string) {
	folder := Child(game, "mods")
	if modData := Child(game, "moddata"); modData != "" {
		folder = Child(Child(modData, "default"), "mods")
	}
	listed, err := readModList(Child(folder, "mods.json"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.Problems = append(s.Problems, fmt.Errorf("mods.json in %s: %w; all mods are taken in the order of their names", folder, err))
	}
	entries, _ := os.ReadDir(folder)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int {
		return strings.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
	})
	for _, entry := range entries {
		listed = append(listed, listedMod{Name: entry.Name()})
	}
	seen := map[string]bool{}
	for _, mod := range listed {
		dir := Child(folder, mod.Name)
		if !seen[dir] && !strings.HasPrefix(mod.Name, ".") && (mod.Enabled == nil || *mod.Enabled) && IsMod(dir) {
			mods = append(mods, dir)
		}
		seen[dir] = true
	}
	return mods
}

type listedMod struct {
	Name    string `json:"name"`
	Enabled *bool  `json:"enabled"`
}

func readModList(path string) ([]listedMod, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	var list struct {
		Mods []listedMod `json:"mods"`
	}
	if err := json.Unmarshal([]byte(text), &list, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	return list.Mods, nil
}
