package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"

	"github.com/spf13/cobra"

	"xfmount/internal/parallel"
	"xfmount/vfs"
)

// extracted is the result of "extract --json".
type extracted struct {
	Folder  string `json:"folder"`
	Written int    `json:"written"`
	Failed  int    `json:"failed"`
	// Left counts the files that were there already with other content.
	Left int `json:"left"`
}

func (a *app) extractCommand() *cobra.Command {
	var r request
	var dir string
	var globs []string
	var force bool
	cmd := &cobra.Command{
		Use:   "extract SOURCE... -o DIR",
		Short: "Copy resources or their siblings into a folder",
		Long: `Copy resources or their siblings into a folder. A file that is there already with
other content may be your edit, so it is left unless you give --force.

To edit the folder and pack it again, take the resources too: --as raw,png.`,
		SuggestFor: []string{"unpack", "unbundle", "uncook", "export"},
		Example: `  xfmount extract MyMod.archive -o MyMod
  xfmount extract game -o export --match "base/vehicles/**/*.xbm" --as png`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, sources []string) (err error) {
			if dir == "" {
				return usageErrorf("extract needs -o DIR")
			}
			r.sources, r.shownAt = sources, dir
			s, err := a.open(r)
			if err != nil {
				return err
			}
			defer s.end(&err)
			files, err := s.choose(cmd.Context(), globs)
			if errors.Is(err, errNoMatch) && !cmd.Flags().Changed("as") {
				return fmt.Errorf("%w, and a sibling needs its kind, as in --as png", err)
			} else if err != nil {
				return err
			}
			return a.extract(cmd.Context(), s, files, dir, force)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&dir, "out", "o", "", "the `DIR` to write into")
	flags.StringArrayVar(&globs, "match", nil, "take only paths that match this `GLOB`; repeatable")
	flags.StringSliceVar(&r.show, "as", []string{"raw"}, "the `KINDS` to write, such as raw,json,png,glb")
	flags.StringArrayVar(&r.only, "only", nil, "take only this `PATH` or pattern and what it refers to; repeatable")
	flags.BoolVar(&force, "force", false, "replace files that are in DIR with other content")
	r.sourceFlags.register(flags)
	return cmd
}

// fileWork is how many bytes take as long to write as a file takes to make.
const fileWork = 32 << 10

func (a *app) extract(ctx context.Context, s *session, files []vfs.Attr, dir string, force bool) error {
	if err := s.protect(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	progress := a.console.Progress("Extracting")
	work := func(i int) int64 { return files[i].Size + fileWork }
	for i := range files {
		progress.Add(0, work(i))
	}
	var failed, left atomic.Int64
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	parallel.ForSized(len(files), work, func(i int) {
		if ctx.Err() != nil {
			return
		}
		switch err := s.extractFile(root, files[i], force); {
		case errors.Is(err, errUnreadable):
			failed.Add(1)
		case errors.Is(err, errDiffers):
			slog.Warn("left as it is", "file", files[i].Path, "cause", errDiffers)
			left.Add(1)
		case err != nil:
			stop(err)
		}
		progress.Add(work(i), 0)
	})
	if progress.End(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	result := extracted{dir, len(files) - int(failed.Load()+left.Load()), int(failed.Load()), int(left.Load())}
	if a.json {
		err = printJSON(a.stdout, result)
	} else {
		printLine(a.stdout, "extracted %s into %s", count(result.Written, "file"), dir)
	}
	if result.Failed > 0 {
		err = errors.Join(err, partialErrorf("%s could not be read", count(result.Failed, "file")))
	}
	if result.Left > 0 {
		err = errors.Join(err, partialErrorf("%s with other content left in place; --force replaces such files", count(result.Left, "file")))
	}
	return err
}
