package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"xfmount/internal/parallel"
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
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	parallel.ForSized(len(files), func(i int) int64 { return files[i].Size }, func(i int) {
		if ctx.Err() != nil {
			return
		}
		if err := s.extractFile(root, files[i]); errors.Is(err, errUnreadable) {
			failed.Add(1)
		} else if err != nil {
			stop(err)
		}
		progress.Add(1, 0)
	})
	if progress.End(); ctx.Err() != nil {
		return context.Cause(ctx)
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

func (s *session) extractFile(root *os.Root, f vfs.Attr) error {
	in, err := s.OpenFile(f.Path, os.O_RDONLY)
	if err != nil {
		slog.Debug("skipped", "file", f.Path, "cause", err) // the tree has logged it
		return errUnreadable
	}
	defer in.Close()
	folder, err := enterFolder(root, path.Dir(f.Path))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := writeAnew(folder, path.Base(f.Path), in, f.ModTime); err != nil {
		return fmt.Errorf("in %s: %w", folder.Name(), err)
	}
	return nil
}

// enterFolder opens a folder, and makes it if it is missing.
func enterFolder(root *os.Root, name string) (*os.Root, error) {
	if folder, err := root.OpenRoot(name); err == nil {
		return folder, nil
	}
	if err := root.MkdirAll(name, 0o777); err != nil {
		return nil, err
	}
	return root.OpenRoot(name)
}

// writeAnew makes a new file, so that nothing is written through a hard link to another.
func writeAnew(folder *os.Root, name string, in *vfs.File, modTime time.Time) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	out, err := folder.OpenFile(name, flags, 0o666)
	if errors.Is(err, fs.ErrExist) && folder.Remove(name) == nil {
		out, err = folder.OpenFile(name, flags, 0o666)
	}
	if err != nil {
		return err
	}
	readErr, writeErr := copyCompact(out, in)
	if writeErr = errors.Join(writeErr, out.Close()); writeErr != nil {
		return errors.Join(writeErr, folder.Remove(name))
	} else if readErr != nil {
		return errors.Join(errUnreadable, folder.Remove(name))
	}
	return folder.Chtimes(name, modTime, modTime)
}

// copyCompact tells a failure to read from a failure to write.
func copyCompact(out io.Writer, in *vfs.File) (readErr, writeErr error) {
	buffered := bufio.NewWriter(out) // it keeps its first error
	readErr = in.WriteCompact(buffered)
	return readErr, buffered.Flush()
}
