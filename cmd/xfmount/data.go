package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"xfmount/internal/datapack"
	"xfmount/internal/home"
)

// dataPack is one element of "data --json".
type dataPack struct {
	Kind    datapack.Kind `json:"kind"`
	Purpose string        `json:"purpose"`
	From    string        `json:"from"`
	Licence string        `json:"licence"`
	Files   []string      `json:"files"`
}

func (a *app) dataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "data",
		Short: "Show or fetch the optional name lists and class dump",
		Long: `The game's archives hold no paths, and its resources no defaults. Public lists fill
both gaps. None is needed, and nothing is downloaded until you run "xfmount data fetch".`,
		Example: "  xfmount data\n  xfmount data fetch",
		Args:    takes(0, 0),
		RunE:    func(*cobra.Command, []string) error { return a.showData() },
	}
	host := datapack.Host
	fetch := &cobra.Command{
		Use:     "fetch [KIND]...",
		Short:   "Download the data packs, pinned and checked by digest",
		Example: "  xfmount data fetch\n  xfmount data fetch names",
		RunE: func(cmd *cobra.Command, kinds []string) error {
			if err := a.fetchData(cmd.Context(), host, kinds); err != nil {
				return err
			}
			return a.showData()
		},
	}
	fetch.Flags().StringVar(&host, "from", host, "the `URL` of a mirror; the digests stay the same")
	cmd.AddCommand(fetch)
	return cmd
}

func (a *app) showData() error {
	h, err := home.Find("")
	if err != nil {
		return err
	}
	var packs []dataPack
	for _, p := range datapack.Packs() {
		packs = append(packs, dataPack{p.Kind, p.Purpose, p.Repository, p.Licence, append([]string{}, p.Find(h.Data())...)})
	}
	if a.json {
		return printJSON(a.stdout, packs)
	}
	for _, p := range packs {
		state := "not fetched"
		if len(p.Files) > 0 {
			state = "in " + h.Data()
		}
		printLine(a.stdout, "%s: %s", p.Kind, p.Purpose)
		printLine(a.stdout, "  from %s (%s); %s", p.From, p.Licence, state)
	}
	return nil
}

func (a *app) fetchData(ctx context.Context, host string, kinds []string) error {
	h, err := home.Find("")
	if err != nil {
		return err
	}
	var known []string
	for _, p := range datapack.Packs() {
		known = append(known, string(p.Kind))
	}
	for _, kind := range kinds {
		if !slices.Contains(known, kind) {
			return usageErrorf("%q is not a kind of data; the kinds are %s", kind, strings.Join(slices.Compact(known), ", "))
		}
	}
	for _, p := range datapack.Packs() {
		if len(kinds) > 0 && !slices.Contains(kinds, string(p.Kind)) {
			continue
		}
		progress := a.console.Progress("Fetching from " + p.Repository)
		err := p.Fetch(ctx, host, h.Data(), func(_ string, done, total int64) { progress.Set(done, total) })
		if progress.End(); err != nil {
			return fmt.Errorf("fetching the %s from %s: %w", p.Kind, p.Repository, err)
		}
	}
	return nil
}
