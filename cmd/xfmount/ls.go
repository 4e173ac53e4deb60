package main

import (
	"bufio"
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"xfmount/internal/query"
	"xfmount/vfs"
)

// listedFile is one element of "ls --json".
type listedFile struct {
	Path      string    `json:"path"`
	Kind      string    `json:"kind"`
	Size      int64     `json:"size"`
	Estimated bool      `json:"estimated,omitempty"`
	Time      time.Time `json:"time"`
}

func (a *app) lsCommand() *cobra.Command {
	var r request
	var long bool
	cmd := &cobra.Command{
		Use:   "ls SOURCE [PATH]",
		Short: "List the files in and below a folder of a source",
		Example: `  xfmount ls MyMod.archive
  xfmount ls -l --show raw game base/characters/common`,
		Args: takes(1, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r.sources = args[:1]
			s, err := a.open(r)
			if err != nil {
				return err
			}
			defer s.end(&err)
			return a.list(cmd.Context(), s, append(args, ".")[1], long)
		},
	}
	cmd.Flags().BoolVarP(&long, "long", "l", false, "show sizes and times; ~ marks an estimate")
	r.listFlags.register(cmd.Flags())
	r.sourceFlags.register(cmd.Flags())
	return cmd
}

func (a *app) list(ctx context.Context, s *session, typed string, long bool) error {
	top, err := s.find(typed)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(a.stdout)
	files := []listedFile{}
	visit := func(f vfs.Attr) error {
		if a.json {
			files = append(files, listedFile{f.Path, f.Kind, f.Size, f.Estimated, f.ModTime.UTC()})
		} else {
			printFile(out, f, long)
		}
		return nil
	}
	if top.IsDir {
		err = query.Walk(ctx, s.FS, top.Path, visit)
	} else {
		err = visit(top)
	}
	if err == nil && a.json {
		err = printJSON(out, files)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func printFile(out io.Writer, f vfs.Attr, long bool) {
	if !long {
		printLine(out, "%s", f.Path)
		return
	}
	mark := " "
	if f.Estimated {
		mark = "~"
	}
	printLine(out, "%11d%s %s  %s", f.Size, mark, f.ModTime.Format("2006-01-02 15:04"), f.Path)
}
