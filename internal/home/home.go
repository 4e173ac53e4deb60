// Package home says where xfmount keeps things. It creates no folders.
package home

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"xfmount/internal/diskfile"
)

// Variable names the environment variable that puts everything in one folder.
const Variable = "XFMOUNT_HOME"

// Home is the two folders that xfmount stores things in.
type Home struct {
	// Cache holds what can be made again, and Config what must not be lost.
	Cache, Config string
}

// Find returns the home inside dir if that is not "", else the one
// that the environment names, else the user's own.
func Find(dir string) (Home, error) {
	if dir = cmp.Or(dir, os.Getenv(Variable)); dir != "" {
		dir, err := filepath.Abs(dir)
		return Home{Cache: filepath.Join(dir, "cache"), Config: dir}, err
	}
	cache, cacheErr := os.UserCacheDir()
	config, configErr := os.UserConfigDir()
	if err := errors.Join(cacheErr, configErr); err != nil {
		return Home{}, fmt.Errorf("there is no folder for xfmount's own files (%w): set %s to one", cmp.Or(cacheErr, configErr), Variable)
	}
	return Home{Cache: filepath.Join(cache, "xfmount"), Config: filepath.Join(config, "xfmount")}, nil
}

// Indexes is the folder of saved indexes.
func (h Home) Indexes() string { return filepath.Join(h.Cache, "index") }

// Sizes is the folder where the sizes of siblings are remembered.
func (h Home) Sizes() string { return filepath.Join(h.Cache, "sizes") }

// Data is the folder of fetched data packs.
func (h Home) Data() string { return filepath.Join(h.Config, "data") }

// Target is the folder for one file that edits are packed into. Every path to that file gives the same.
func (h Home) Target(path string) string {
	const longestName = 32
	path = diskfile.Resolve(path)
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		path = strings.ToLower(path)
	}
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
	digest := sha256.Sum256([]byte(path))
	return filepath.Join(h.Config, "targets", fmt.Sprintf("%s-%x", name[:min(len(name), longestName)], digest[:6]))
}

// Overlay is the folder where the edits for a target wait.
func (h Home) Overlay(target string) string { return filepath.Join(h.Target(target), "overlay") }
