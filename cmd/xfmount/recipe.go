package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"xfmount/internal/diskfile"
	"xfmount/internal/fault"
	"xfmount/internal/home"
)

const (
	recipeFile   = "mount.json"
	recipeFormat = 1
)

// recipe is how a target was last mounted. Its waiting edits apply to those sources,
// so the commands that deal with them later open the same.
type recipe struct {
	Format  int      `json:"format"`
	Sources []string `json:"sources"`
	Overlay string   `json:"overlay,omitempty"`
	sourceFlags
}

// readRecipe fails with fault.Unsupported for the recipe of a newer xfmount.
func readRecipe(file string) (last recipe, _ error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return last, err
	}
	switch err := json.Unmarshal(data, &last); {
	case last.Format > recipeFormat: // its other fields may have other types
		return last, fault.Unsupportedf("%s: a newer xfmount wrote it (format %d): use that version", file, last.Format)
	case err != nil:
		return last, fault.Malformedf("%s is damaged (%w): mount again, which writes it anew and resumes the edits", file, err)
	}
	return last, nil
}

func (s *session) saveRecipe(r request) error {
	file := filepath.Join(s.home.Target(s.backend.Target()), recipeFile)
	if _, err := readRecipe(file); errors.Is(err, fault.Unsupported) {
		return err
	}
	saved := recipe{recipeFormat, absolute(r.sources...), s.Status().Overlay, r.sourceFlags}
	saved.Names, saved.Types = absolute(r.Names...), absolute(r.Types...)
	if r.Game != "" {
		saved.Game = absolute(r.Game)[0]
	}
	if r.overlay == "" {
		saved.Overlay = ""
	}
	data, err := json.MarshalIndent(saved, "", "  ")
	if err != nil {
		return err
	}
	return diskfile.WriteFile(file, data)
}

// absolute leaves alone what is no file, such as the word "game".
func absolute(names ...string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		if abs, err := filepath.Abs(name); err == nil && exists(name) {
			names[i] = abs
		}
	}
	return names
}

// followRecipe completes a request for a target from its last mount. The request's own flags come first.
func followRecipe(h home.Home, target string, r request) (request, error) {
	r.writable, r.out = true, target
	last, err := readRecipe(filepath.Join(h.Target(target), recipeFile))
	if errors.Is(err, fs.ErrNotExist) {
		if r.overlay == "" && !exists(target) {
			return r, fmt.Errorf("%s does not exist, and was never mounted", target)
		} else if r.overlay == "" && isFolder(target) {
			return r, fmt.Errorf("%s was never mounted for editing: name the archive, or the Frostbite mod folder, that was given to --out", target)
		}
		return r, nil
	}
	if err != nil {
		return r, err
	}
	r.sources = stillThere(last.Sources)
	r.Names, r.Types = append(r.Names, stillThere(last.Names)...), append(r.Types, stillThere(last.Types)...)
	r.AllLODs, r.RootMotion = r.AllLODs || last.AllLODs, r.RootMotion || last.RootMotion
	if r.overlay == "" {
		r.overlay = last.Overlay
	}
	if r.Game == "" && !r.NoGame {
		r.Game, r.NoGame = last.Game, last.NoGame
	}
	return r, nil
}

func stillThere(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		gone := filepath.IsAbs(name) && !exists(name)
		if gone {
			slog.Warn("it was used by the last mount, but is gone", "file", name)
		}
		return gone
	})
}

// targetCommand makes a command that works on the waiting edits of one target.
func (a *app) targetCommand(cmd *cobra.Command, run func(ctx context.Context, h home.Home, r request) error) *cobra.Command {
	var r request
	cmd.Args = takes(1, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := home.Find("")
		if err != nil {
			return err
		}
		if m, ok := registry(h).Find(args[0]); ok && m.Target != "" {
			args[0] = m.Target
		}
		if r, err = followRecipe(h, args[0], r); err != nil {
			return err
		}
		a.hideImports()
		return run(cmd.Context(), h, r)
	}
	cmd.Flags().StringVar(&r.overlay, "overlay", "", "the `DIR` where the edits wait (default: as in the last mount)")
	r.sourceFlags.register(cmd.Flags())
	return cmd
}
