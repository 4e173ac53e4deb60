package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"xfmount/vfs"
)

func (a *app) packCommand() *cobra.Command {
	r := request{writable: true, replace: true, scratch: true}
	cmd := &cobra.Command{
		Use:   "pack DIR -o OUT.archive",
		Short: "Pack a folder of resources and siblings, or a WolvenKit project",
		Long: `Pack a folder into a new archive. A sibling is imported into the resource beside it,
or makes one. The folder itself is not changed.

Of a WolvenKit project, source/archive is packed. A file in source/raw is imported
only if its resource is in source/archive and is older than it.`,
		Example: `  xfmount pack MyMod -o MyMod.archive
  xfmount pack --level best MyProject/MyProject.cpmodproj -o MyMod.archive`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if r.out == "" {
				return usageErrorf("pack needs -o OUT.archive")
			}
			folder, err := scanPackFolder(args[0], r.out)
			if err != nil {
				return err
			}
			a.hideImports()
			a.console.Hide("kept") // nothing is taken out of the folder
			s, err := a.open(r)
			if err != nil {
				return err
			}
			defer s.end(&err)
			return a.packFolder(cmd.Context(), s, folder)
		},
	}
	cmd.Flags().StringVarP(&r.out, "out", "o", "", "the archive `FILE` to write; one that exists is replaced, after a backup")
	r.level.register(cmd.Flags())
	r.sourceFlags.register(cmd.Flags())
	return cmd
}

func (a *app) packFolder(ctx context.Context, s *session, folder packFolder) (err error) {
	var report vfs.Report
	if changes := s.onlyResources(folder); len(changes) > 0 {
		report, err = a.packInPlace(ctx, s, changes)
	} else {
		report, err = a.packThroughTree(ctx, s, folder)
	}
	if err != nil {
		return err
	}
	if a.json {
		err = printJSON(a.stdout, report)
	} else {
		printReport(a.stdout, s.Status(), report)
	}
	switch {
	case len(report.Written) == 0:
		return fmt.Errorf("%s has no resources to pack", folder.dir)
	case len(report.Failed) > 0:
		return partialErrorf("%s could not be imported", count(len(report.Failed), "file"))
	}
	return err
}

// packInPlace reads resources where they lie, which spares copying each into the overlay.
func (a *app) packInPlace(ctx context.Context, s *session, changes []vfs.Change) (report vfs.Report, err error) {
	progress := a.console.Progress("Packing")
	defer progress.End()
	report.Time = time.Now()
	for _, change := range changes {
		report.Written = append(report.Written, change.Path)
	}
	slices.Sort(report.Written)
	report.Notes, err = s.backend.Pack(ctx, changes, progress.Set)
	return report, err
}

// packThroughTree saves the files into the tree, which imports the siblings among them.
func (a *app) packThroughTree(ctx context.Context, s *session, folder packFolder) (vfs.Report, error) {
	if err := a.copyAllIn(ctx, s, folder.files); err != nil {
		return vfs.Report{}, err
	}
	edited := s.newerExports(folder)
	if err := a.copyAllIn(ctx, s, edited); err != nil {
		return vfs.Report{}, err
	}
	report, err := a.pack(ctx, s)
	if skipped := len(folder.exports) - len(edited); skipped > 0 {
		report.Notes = append(report.Notes, count(skipped, "file")+" in source/raw had no older resource in source/archive to go into")
	}
	if made := folder.lacking(report.Written); len(made) > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("%s, such as %s, made anew for lack of one beside the sibling. "+
			"A new texture takes its settings from its name; to keep a mod's own, extract it with --as raw,png.", count(len(made), "resource"), made[0]))
	}
	for _, files := range [][]vfs.KeptFile{report.Kept, report.Failed} {
		for i := range files {
			files[i].Location = "" // they are still in the folder
		}
	}
	return report, err
}

func (a *app) copyAllIn(ctx context.Context, s *session, files []looseFile) error {
	progress := a.console.Progress("Reading the folder")
	defer progress.End()
	progress.Set(0, int64(len(files)))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		workers.Go(func() error {
			defer progress.Add(1, 0)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return s.copyIn(f.file, f.name)
		})
	}
	return workers.Wait()
}
