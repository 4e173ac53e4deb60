package main

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"xfmount/internal/query"
)

func (a *app) conflictsCommand() *cobra.Command {
	var r request
	var globs []string
	var withGame bool
	cmd := &cobra.Command{
		Use:   "conflicts SOURCE...",
		Short: "Show what each mod wins and loses, and to whom",
		Long: `Show, for each mod in load order, the resources that it shares with other mods, and who wins.
Copies with the same bytes are marked, since their order does not matter. In a mount,
.xfmount/archives/<archive>/ has each archive's own copies, the losing ones too.`,
		Example: `  xfmount conflicts game
  xfmount conflicts game --match demo/lantern/lantern.mesh`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, sources []string) (err error) {
			wanted, err := parsePatterns(globs)
			if err != nil {
				return err
			}
			r.sources = sources
			s, err := a.open(r)
			if err != nil {
				return err
			}
			defer s.end(&err)
			if err := s.checkPatterns(cmd.Context(), globs); err != nil {
				return err
			}
			progress := a.console.Progress("Comparing copies")
			standings, err := query.Conflicts(cmd.Context(), s.backend)
			if progress.End(); err != nil {
				return err
			}
			unwanted := func(c query.Clash) bool { return !wanted.match(c.Path) }
			for i, mod := range standings {
				standings[i].Wins, standings[i].Loses = slices.DeleteFunc(mod.Wins, unwanted), slices.DeleteFunc(mod.Loses, unwanted)
			}
			if a.json {
				return printJSON(a.stdout, standings)
			}
			printStandings(a.stdout, standings, withGame || len(globs) > 0)
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&globs, "match", nil, "show only resources that match this `GLOB`, the game's copies included; repeatable")
	cmd.Flags().BoolVar(&withGame, "all", false, "also list the game's files that mods replace")
	r.registerForResources(cmd.Flags())
	return cmd
}

func printStandings(out io.Writer, standings []query.Standing, withGame bool) {
	shown, onlyGame := 0, 0
	for _, mod := range standings {
		replaced := len(mod.Wins)
		if !withGame {
			mod.Wins = slices.DeleteFunc(mod.Wins, func(c query.Clash) bool { return c.Game })
		}
		if replaced -= len(mod.Wins); len(mod.Wins)+len(mod.Loses) == 0 {
			onlyGame += replaced
			continue
		}
		shown++
		printLine(out, "%s (%s)", mod.Name, count(mod.Resources, "resource"))
		if mod.Doubt != "" {
			printLine(out, "  note: %s", mod.Doubt)
		}
		if replaced > 0 {
			printLine(out, "  replaces %s of the game", count(replaced, "file"))
		}
		printClashes(out, "wins over", mod.Wins)
		printClashes(out, "loses to", mod.Loses)
		if mod.Resources > 0 && len(mod.Loses) == mod.Resources {
			printLine(out, "  nothing of it is used")
		}
	}
	if shown == 0 {
		printLine(out, "no conflicts among %s", count(len(standings), "mod"))
	}
	if onlyGame > 0 {
		printLine(out, "mods without a conflict replace %s of the game; --all lists them", count(onlyGame, "file"))
	}
}

func printClashes(out io.Writer, verb string, clashes []query.Clash) {
	slices.SortStableFunc(clashes, func(a, b query.Clash) int { return strings.Compare(a.Other, b.Other) })
	for i, c := range clashes {
		if i == 0 || c.Other != clashes[i-1].Other {
			printLine(out, "  %s %s:", verb, c.Other)
		}
		if c.Identical {
			printLine(out, "    %s (identical)", c.Path)
		} else {
			printLine(out, "    %s", c.Path)
		}
	}
}
