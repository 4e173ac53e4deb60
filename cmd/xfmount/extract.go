package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path"
	"runtime"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"xfmount/vfs"
)

// extracted is the result of "extract --json".
type extracted struct {
	Folder  string `json:"folder"`
	Written int    `json:"written"`
	Failed  int    `json:"failed"`
}

func (a *app) extractCommand() *cobra.Command {
	var r request
	var dir string
	var globs []string
	cmd := &cobra.Command{
		Use:   "extract SOURCE... -o DIR",
		Short: "Copy resources or their siblings into a folder",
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
			if err != nil {
				return err
			}
			return a.extract(cmd.Context(), s, files, dir)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&dir, "out", "o", "", "the `DIR` to write into")
	flags.StringArrayVar(&globs, "match", nil, "take only paths that match this `GLOB`; repeatable")
	flags.StringSliceVar(&r.show, "as", []string{"raw"}, "the `KINDS` to write, such as raw,json,png,glb")
	flags.StringArrayVar(&r.only, "only", nil, "take only this `PATH` or pattern and what it refers to; repeatable")
	r.sourceFlags.register(flags)
	return cmd
}

func (a *app) extract(ctx context.Context, s *session, files []vfs.Attr, dir string) error {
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
	progress.Set(0, int64(len(files)))
	var failed atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		workers.Go(func() error {
			defer progress.Add(1, 0)
			err := s.extractFile(ctx, root, f)
			if errors.Is(err, errUnreadable) {
				failed.Add(1)
				return nil
			}
			return err
		})
	}
	err = workers.Wait()
	if progress.End(); err != nil {
		return err
	}
	result := extracted{dir, len(files) - int(failed.Load()), int(failed.Load())}
	if a.json {
		err = printJSON(a.stdout, result)
	} else {
		printLine(a.stdout, "extracted %s into %s", count(result.Written, "file"), dir)
	}
	if err == nil && result.Failed > 0 {
		return partialErrorf("%s could not be read", count(result.Failed, "file"))
	}
	return err
}

// errUnreadable marks a bad entry, which fails alone. Any other error is the folder's, and ends the work.
var errUnreadable = errors.New("cannot be read")

func (s *session) extractFile(ctx context.Context, root *os.Root, f vfs.Attr) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	in, err := s.OpenFile(f.Path, os.O_RDONLY)
	if err != nil {
		slog.Debug("skipped", "file", f.Path, "cause", err) // the tree has logged it
		return errUnreadable
	}
	defer in.Close()
	if err := root.MkdirAll(path.Dir(f.Path), 0o777); err != nil {
		return err
	}
	// A new file, so that nothing is written through a hard link to another.
	_ = root.Remove(f.Path)
	out, err := root.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	readErr, writeErr := copyCompact(out, in)
	if writeErr = errors.Join(writeErr, out.Close()); writeErr != nil {
		return errors.Join(writeErr, root.Remove(f.Path))
	} else if readErr != nil {
		return errors.Join(errUnreadable, root.Remove(f.Path))
	}
	return root.Chtimes(f.Path, f.ModTime, f.ModTime)
}

// copyCompact tells a failure to read from a failure to write.
func copyCompact(out io.Writer, in *vfs.File) (readErr, writeErr error) {
	buffered := bufio.NewWriter(out) // it keeps its first error
	readErr = in.WriteCompact(buffered)
	return readErr, buffered.Flush()
}
