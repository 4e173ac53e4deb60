package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"xfmount/internal/diskfile"
	"xfmount/internal/game"
	"xfmount/internal/query"
	"xfmount/vfs/frostbite"
)

// shownValues is how many differences of one resource are printed without --all.
const shownValues = 40

func (a *app) diffCommand() *cobra.Command {
	var r request
	var globs []string
	var all bool
	cmd := &cobra.Command{
		Use:   "diff [A] B",
		Short: "Show what changes from one source or resource to another, by JSON path",
		Long: `Compare two sources, or two loose resources, by what their resources say.

If A is a game, or is left out, the answer is what the mod B changes in the game's own
files, whatever other mods are installed.`,
		Example: `  xfmount diff MyMod.archive
  xfmount diff MyMod-1.0.archive MyMod-1.1.archive
  xfmount diff old/lantern.mesh new/lantern.mesh`,
		Args: takes(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			before, after := "game", args[len(args)-1]
			if len(args) == 2 {
				before = args[0]
			}
			diffs := &results[query.ResourceDiff]{app: a, print: func(d query.ResourceDiff) { printDiff(a.stdout, d, all) }}
			var err error
			switch {
			case isLooseResource(before) && isLooseResource(after):
				err = a.diffFiles(r, before, after, diffs)
			case isLooseResource(before) || isLooseResource(after):
				err = usageErrorf("compare two sources or two resources, not one with the other; `xfmount cat` takes a resource out of a source")
			default:
				err = a.diffSources(cmd.Context(), r, before, after, globs, diffs)
			}
			if err != nil {
				return err
			} else if diffs.count == 0 {
				slog.Info("no differences")
			}
			return diffs.finish()
		},
	}
	cmd.Flags().StringArrayVar(&globs, "match", nil, "compare only resources that match this `GLOB`; repeatable")
	cmd.Flags().BoolVar(&all, "all", false, "print every difference of a resource, not only the first few dozen")
	r.registerForResources(cmd.Flags())
	return cmd
}

func isLooseResource(name string) bool {
	info, err := os.Stat(name)
	if err != nil || info.IsDir() || game.IsArchiveName(filepath.Base(name)) {
		return false
	}
	head := make([]byte, 4)
	_, _ = diskfile.New(name, info).ReadAt(head, 0) // what cannot be read fails later, with its cause
	return string(head) != "RDAR"
}

func (a *app) diffFiles(r request, before, after string, diffs *results[query.ResourceDiff]) (err error) {
	q, err := a.openQuery(r, "Comparing")
	if err != nil {
		return err
	}
	defer q.end(&err)
	diffs.bar = q.bar
	old, errOld := diskfile.Open(before)
	now, errNow := diskfile.Open(after)
	if err := errors.Join(errOld, errNow); err != nil {
		return err
	}
	d, err := query.DiffContents(old, now, q.Options)
	if d.Resource = after; err != nil || d.Change == "" {
		return err
	}
	return diffs.add(d)
}

func (a *app) diffSources(ctx context.Context, r request, before, after string, globs []string, diffs *results[query.ResourceDiff]) (err error) {
	wanted, err := parsePatterns(globs)
	if err != nil {
		return err
	}
	oldRequest, newRequest := diffRequests(r, before, after)
	old, err := a.openQuery(oldRequest, "Comparing")
	if err != nil {
		return err
	}
	defer old.end(&err)
	old.bar.End()
	if len(oldRequest.sources) == 0 && oldRequest.Game == "" && old.game() == "" {
		return errors.New("the game was not found: name its folder with --game, or give two sources")
	}
	now, err := a.openQuery(newRequest, "Comparing")
	if err != nil {
		return err
	}
	defer now.end(&err)
	if err := now.checkPatterns(ctx, globs); err != nil && old.checkPatterns(ctx, globs) != nil {
		return err
	}
	diffs.bar = now.bar
	return now.Diff(ctx, old.FS, wanted.match, diffs.add)
}

// diffRequests opens a game as what lies behind nothing, which is its own files without any mod.
func diffRequests(r request, before, after string) (old, now request) {
	old, now = r, r
	old.sources, now.sources = []string{before}, []string{after}
	switch {
	case before == "game" && !exists(before):
		if old.sources = nil; !r.NoGame {
			old.Game = cmp.Or(r.Game, game.RootOf(diskfile.Resolve(after)))
		}
	case game.IsRoot(before), isFrostbiteGame(before) && !isFrostbiteGame(after):
		old.sources, old.Game, now.Game = nil, before, before
	}
	return old, now
}

// isFrostbiteGame tells a game from a mod folder, which has only what it changes.
func isFrostbiteGame(dir string) bool {
	return frostbite.Detect(dir) && frostbite.Detect(filepath.Join(dir, "Data"))
}

func printDiff(out io.Writer, d query.ResourceDiff, all bool) {
	printLine(out, "%s: %s", d.Change, d.Resource)
	for i, v := range d.Values {
		switch {
		case i == shownValues && !all:
			printLine(out, "  and %d more; --all shows them", len(d.Values)-i)
			return
		case v.Path == "":
			printLine(out, "  %s -> %s", v.Old, v.New)
		case v.Change == query.Added:
			printLine(out, "  + %s: %s", v.Path, v.New)
		case v.Change == query.Removed:
			printLine(out, "  - %s: %s", v.Path, v.Old)
		default:
			printLine(out, "  ~ %s: %s -> %s", v.Path, v.Old, v.New)
		}
	}
}
