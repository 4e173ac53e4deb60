package game

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"xfmount/internal/diskfile"
	"xfmount/internal/textfile"
)

// Installation is a copy of the game.
type Installation struct {
	Root string
	// Store names the shop or launcher that it was found through.
	Store string
}

// places are where one system keeps the records of its launchers.
type places struct {
	steam  []string // Steam's own folders
	epic   []string // folders of the Epic launcher's manifests
	config []string // folders that hold the settings of Heroic and Legendary
	direct []Installation
}

// Find returns the installations on this computer, the likeliest first.
func Find() []Installation {
	home, _ := os.UserHomeDir() // without one, only the system's places are left
	return systemPlaces(home).find()
}

func (p places) find() (found []Installation) {
	seen := map[string]bool{}
	try := func(store string, roots ...string) {
		for _, root := range roots {
			if !filepath.IsAbs(root) || !IsRoot(root) {
				continue
			}
			if resolved := diskfile.Resolve(root); !seen[resolved] {
				seen[resolved] = true
				found = append(found, Installation{filepath.Clean(root), store})
			}
		}
	}
	for _, dir := range p.steam {
		try("Steam", steamGames(dir)...)
	}
	for _, dir := range p.epic {
		try("Epic", epicGames(dir)...)
	}
	for _, dir := range p.config {
		try("Heroic", heroicGOGGames(filepath.Join(dir, "heroic", "gog_store", "installed.json"))...)
		try("Heroic", legendaryGames(filepath.Join(dir, "heroic", "legendaryConfig", "legendary", "installed.json"))...)
		try("Legendary", legendaryGames(filepath.Join(dir, "legendary", "installed.json"))...)
	}
	for _, candidate := range p.direct {
		try(candidate.Store, candidate.Root)
	}
	return found
}

func steamGames(steam string) (roots []string) {
	libraries := []string{steam}
	for _, pair := range readVDF(filepath.Join(steam, "steamapps", "libraryfolders.vdf")) {
		// Old files have the path right under the library's number.
		if (pair.key == "path" || strings.Trim(pair.key, "0123456789") == "") && filepath.IsAbs(pair.value) {
			libraries = append(libraries, pair.value)
		}
	}
	for _, library := range libraries {
		for _, pair := range readVDF(filepath.Join(library, "steamapps", "appmanifest_1091500.acf")) {
			if pair.key == "installdir" {
				roots = append(roots, filepath.Join(library, "steamapps", "common", pair.value))
			}
		}
	}
	return roots
}

type vdfPair struct{ key, value string }

var (
	vdfToken   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[{}]`)
	vdfEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
)

// readVDF returns the keys that have a value, at any depth, in one of Steam's files.
func readVDF(path string) (pairs []vdfPair) {
	text, _ := textfile.Read(path)
	tokens := vdfToken.FindAllString(text, -1)
	unquote := func(token string) string { return vdfEscapes.Replace(token[1 : len(token)-1]) }
	for i := 0; i+1 < len(tokens); i++ {
		if tokens[i][0] == '"' && tokens[i+1][0] == '"' {
			pairs = append(pairs, vdfPair{strings.ToLower(unquote(tokens[i])), unquote(tokens[i+1])})
			i++
		}
	}
	return pairs
}

// readRecord leaves the result empty if a launcher is not installed or its record is broken.
func readRecord[T any](path string) (record T) {
	if text, err := textfile.Read(path); err == nil {
		_ = json.Unmarshal([]byte(text), &record)
	}
	return record
}

func epicGames(manifests string) (roots []string) {
	for _, it := range newView(manifests).list("") {
		if strings.EqualFold(filepath.Ext(it.name), ".item") {
			roots = append(roots, readRecord[struct{ InstallLocation string }](it.path).InstallLocation)
		}
	}
	return roots
}

type launcherGame struct {
	Path string `json:"install_path"`
}

func heroicGOGGames(path string) (roots []string) {
	for _, game := range readRecord[struct{ Installed []launcherGame }](path).Installed {
		roots = append(roots, game.Path)
	}
	return roots
}

func legendaryGames(path string) (roots []string) {
	games := readRecord[map[string]launcherGame](path)
	for _, id := range slices.Sorted(maps.Keys(games)) {
		roots = append(roots, games[id].Path)
	}
	return roots
}
