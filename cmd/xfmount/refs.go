package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"xfmount/internal/query"
)

// references is the result of refs.
type references struct {
	Uses    []query.Use `json:"uses"`
	UsedBy  []query.Hit `json:"usedBy"`
	Missing []query.Use `json:"missing"`
}

func (a *app) refsCommand() *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "refs SOURCE [PATH]",
		Short: "Show what a resource uses, what uses it, and what is missing",
		Long: `Show what a resource refers to, which resources refer to it, and which of its references
lead nowhere. For a folder, or with no PATH, show all the missing references in it.`,
		Example: `  xfmount refs MyMod.archive demo/lantern/lantern.mesh
  xfmount refs MyMod.archive`,
		Args: takes(1, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r.sources = args[:1]
			q, err := a.openQuery(r, "Following references")
			if err != nil {
				return err
			}
			defer q.end(&err)
			if err := q.needCyberpunk("refs"); err != nil {
				return err
			}
			refs, err := q.references(cmd.Context(), append(args, ".")[1])
			if q.bar.End(); err != nil {
				return err
			}
			if len(refs.Missing) > 0 && q.game() == "" {
				slog.Info("the game is not in use, so its own files count as missing; name its folder with --game")
			}
			if a.json {
				return printJSON(a.stdout, refs)
			}
			refs.print(a.stdout)
			return nil
		},
	}
	r.registerForResources(cmd.Flags())
	return cmd
}

func (q *querySession) references(ctx context.Context, typed string) (refs references, err error) {
	refs = references{[]query.Use{}, []query.Hit{}, []query.Use{}}
	found, absent := q.find(typed)
	target, users := treePath(typed), []string{found.Path}
	if absent != nil {
		users = nil // other resources may still refer to it
	} else if found.IsDir {
		users, err = q.Paths(ctx, found.Path)
	} else if target = found.Path; found.Origin != "" {
		target, users = found.Origin, []string{found.Origin}
	}
	if err == nil {
		err = q.Uses(ctx, users, func(use query.Use) error {
			if use.Where == query.Missing {
				refs.Missing = append(refs.Missing, use)
			} else if !found.IsDir {
				refs.Uses = append(refs.Uses, use)
			}
			return nil
		})
	}
	if err != nil || found.IsDir {
		return refs, err
	}
	all, err := q.Paths(ctx, ".")
	if err == nil {
		err = q.UsedBy(ctx, all, target, func(hit query.Hit) error {
			refs.UsedBy = append(refs.UsedBy, hit)
			return nil
		})
	}
	if err == nil && absent != nil && len(refs.UsedBy) == 0 {
		err = fmt.Errorf("nothing refers to it, and %w", absent)
	}
	return refs, err
}

func (r references) print(out io.Writer) {
	if len(r.Uses) > 0 {
		printLine(out, "uses:")
	}
	for _, use := range r.Uses {
		if use.Where == query.Found {
			printLine(out, "  %s", use.Uses)
		} else {
			printLine(out, "  %s (%s)", use.Uses, use.Where)
		}
	}
	if len(r.UsedBy) > 0 {
		printLine(out, "used by:")
	}
	for _, hit := range r.UsedBy {
		printLine(out, "  %s: %s", hit.Resource, hit.Path)
	}
	if len(r.Missing) == 0 {
		printLine(out, "no missing references")
		return
	}
	printLine(out, "missing:")
	several := slices.ContainsFunc(r.Missing, func(use query.Use) bool { return use.Resource != r.Missing[0].Resource })
	for _, use := range r.Missing {
		if several || len(r.Uses)+len(r.UsedBy) == 0 {
			printLine(out, "  %s, wanted by %s", use.Uses, use.Resource)
		} else {
			printLine(out, "  %s", use.Uses)
		}
	}
}
