//go:build unix

package game

import (
	"os"
	"path/filepath"
)

// systemPlaces covers Linux, where Proton keeps the game in an ordinary Steam library, and macOS.
func systemPlaces(home string) places {
	inHome := func(paths ...string) []string {
		for i, path := range paths {
			paths[i] = filepath.Join(home, path)
		}
		return paths
	}
	p := places{
		steam: inHome(".steam/steam", ".local/share/Steam", ".var/app/com.valvesoftware.Steam/.local/share/Steam",
			"snap/steam/common/.local/share/Steam", "Library/Application Support/Steam"),
		config: inHome(".config", ".var/app/com.heroicgameslauncher.hgl/config"),
		direct: []Installation{{"/Applications/Cyberpunk 2077", "GOG"}, {"/Applications/Cyberpunk2077.app/Contents/Data", "App Store"}},
	}
	if config, err := os.UserConfigDir(); err == nil {
		p.config = append(p.config, config)
	}
	return p
}
