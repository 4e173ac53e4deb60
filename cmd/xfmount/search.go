package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"xfmount/internal/query"
)

// maxShownText keeps one long string from filling the screen. --json has it whole.
const maxShownText = 200

func (a *app) searchCommand() *cobra.Command {
	var r request
	var globs []string
	var namesOnly bool
	cmd := &cobra.Command{
		Use:   "search SOURCE TEXT",
		Short: "Find a text, a name or a path inside resources",
		Long: `Find a text in the strings, names, paths, enum members and class names inside resources,
in any letter case and with either slash. Each hit is printed with its place in the JSON.

It finds what a resource stores. Words that only its JSON has are not found: the defaults of
omitted properties, and the class and enum names of binary data, such as a collision shape's.`,
		Example: `  xfmount search MyMod.archive shade_d.xbm
  xfmount search game "Night City" --match "*.json" -l`,
		Args: takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if args[1] == "" {
				return usageErrorf("the text to search for is empty")
			}
			if args[0] != "game" && !exists(args[0]) && (args[1] == "game" || exists(args[1])) {
				return usageErrorf("there is no source %s: the source comes first, and the text after it", args[0])
			}
			r.sources = args[:1]
			q, err := a.openQuery(r, "Searching")
			if err != nil {
				return err
			}
			defer q.end(&err)
			if err := q.needCyberpunk("search"); err != nil {
				return err
			}
			paths, err := q.resources(cmd.Context(), globs)
			if err != nil {
				return err
			}
			hits := results[query.Hit]{app: a, bar: q.bar, print: a.hitPrinter(namesOnly)}
			if err := q.Search(cmd.Context(), paths, args[1], hits.add); err != nil {
				return err
			}
			if hits.count == 0 {
				slog.Info("no hit in " + count(len(paths), "resource"))
			}
			return hits.finish()
		},
	}
	cmd.Flags().StringArrayVar(&globs, "match", nil, "look only in resources that match this `GLOB`; repeatable")
	cmd.Flags().BoolVarP(&namesOnly, "list", "l", false, "print only the resources, each once")
	r.registerForResources(cmd.Flags())
	return cmd
}

func (a *app) hitPrinter(namesOnly bool) func(query.Hit) {
	last := ""
	return func(hit query.Hit) {
		switch {
		case !namesOnly:
			printLine(a.stdout, "%s: %s: %.*s", hit.Resource, hit.Path, maxShownText, hit.Text)
		case hit.Resource != last:
			printLine(a.stdout, "%s", hit.Resource)
		}
		last = hit.Resource
	}
}
