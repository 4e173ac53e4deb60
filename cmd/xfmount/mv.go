package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"xfmount/compression"
	"xfmount/internal/query"
)

func (a *app) mvCommand() *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "mv ARCHIVE OLD NEW",
		Short: "Move resources to new paths, and rewrite the references to them",
		Long: `Move a resource or a folder inside an archive, and point every reference in the archive
at the new paths: also those stored as hashes, those in a factory's .csv, and ArchiveXL's
dynamic ones. What a resource has embedded keeps its path. Files outside the archive, such
as .xl and tweak files, are yours to update. "xfmount restore" undoes it.`,
		Example: `  xfmount mv MyMod.archive demo/lantern mymod/lantern
  xfmount mv MyMod.archive demo/lantern/shade_d.xbm mymod/textures/`,
		Args: takes(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			r.sources, r.writable = args[:1], true
			if err := a.checkMovable(r); err != nil {
				return err
			}
			r.scratch = true // a move that is cut short must leave nothing waiting
			return a.move(cmd.Context(), r, args[1], args[2])
		},
	}
	r.level.register(cmd.Flags())
	r.registerForResources(cmd.Flags())
	return cmd
}

func (a *app) checkMovable(r request) (err error) {
	s, err := a.open(r)
	if err != nil {
		return err
	}
	defer s.end(&err)
	if err := s.protect(r.sources[0]); err != nil {
		return err
	}
	switch status := s.Status(); {
	case status.Target == "":
		return fmt.Errorf("%s is not a single mod archive, which mv needs", r.sources[0])
	case len(status.Waiting) > 0:
		return fmt.Errorf("%s has edits waiting at their old paths: run `xfmount commit` or `xfmount discard` first", r.sources[0])
	}
	return nil
}

func (a *app) move(ctx context.Context, r request, from, to string) (err error) {
	q, err := a.openQuery(r, "Rewriting references")
	if err != nil {
		return err
	}
	defer q.end(&err)
	moved, err := q.Move(ctx, from, to, compression.Level(r.level))
	if q.bar.End(); err != nil {
		return err
	}
	report, err := a.pack(ctx, q.session)
	if err != nil {
		return err
	}
	if a.json {
		err = printJSON(a.stdout, moved)
	} else {
		a.printMoved(moved)
		printReport(a.stdout, q.Status(), report)
	}
	if err == nil && q.unreadable > 0 {
		return partialErrorf("%s could not be read, and may still refer to the old paths", count(q.unreadable, "resource"))
	}
	return err
}

func (a *app) printMoved(moved query.Moved) {
	for _, old := range slices.Sorted(maps.Keys(moved.Moves)) {
		printLine(a.stdout, "moved %s -> %s", old, moved.Moves[old])
	}
	for _, name := range slices.Sorted(maps.Keys(moved.Rewritten)) {
		printLine(a.stdout, "rewrote %s in %s", count(moved.Rewritten[name], "reference"), name)
	}
	for _, use := range moved.Stale {
		printLine(a.stdout, "note: %s still asks for %s, which may mean a file that has moved: change it in its JSON", use.Resource, use.Uses)
	}
	for _, use := range moved.Doubtful {
		printLine(a.stdout, "note: %s now asks for %s; if that stood for files of the game too, copy those to the new place", use.Resource, use.Uses)
	}
}
