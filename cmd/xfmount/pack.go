package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"xfmount/internal/diskfile"
	"xfmount/internal/filetype"
	"xfmount/internal/parallel"
	"xfmount/names"
	"xfmount/vfs"
	"xfmount/vfs/cyberpunk"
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
			a.console.EditLines(withoutImports)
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

// packFolder is what there is to pack.
type packFolder struct {
	dir     string
	files   []looseFile
	exports []looseFile // a WolvenKit project's source/raw
}

type looseFile struct {
	name string // in the tree
	file string // on disk
	info fs.FileInfo
}

func scanPackFolder(dir, out string) (folder packFolder, err error) {
	if strings.EqualFold(filepath.Ext(dir), ".cpmodproj") {
		dir = filepath.Dir(dir)
	}
	folder.dir = dir
	if isFolder(filepath.Join(dir, "source", "archive")) {
		if raw := filepath.Join(dir, "source", "raw"); isFolder(raw) {
			if folder.exports, err = scanFiles(raw); err != nil {
				return folder, err
			}
		}
		dir = filepath.Join(dir, "source", "archive")
	} else if !isFolder(dir) {
		return folder, fmt.Errorf("%s is not a folder", dir)
	}
	folder.files, err = scanFiles(dir)
	if target, statErr := os.Stat(out); statErr == nil {
		folder.files = slices.DeleteFunc(folder.files, func(f looseFile) bool { return os.SameFile(f.info, target) })
	}
	return folder, err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// scanFiles leaves out folders such as .git and .xfmount.
func scanFiles(dir string) (files []looseFile, _ error) {
	byKey := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		} else if d.IsDir() && strings.HasPrefix(d.Name(), ".") {
			return fs.SkipDir
		}
		f := looseFile{name: treePath(name), file: filepath.Join(dir, name)}
		if f.info, err = os.Stat(f.file); err != nil || !f.info.Mode().IsRegular() {
			return err
		}
		key := strings.ToLower(f.name)
		if other, taken := byKey[key]; taken {
			return fmt.Errorf("%s and %s are one path to the game, which ignores letter case: remove one", other, f.file)
		}
		byKey[key], files = f.file, append(files, f)
		return nil
	})
	return files, err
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

// onlyResources returns a folder's files if all are plainly resources. Anything else is for the tree to judge.
func (s *session) onlyResources(folder packFolder) []vfs.Change {
	if _, ok := s.backend.(*cyberpunk.Backend); !ok || len(folder.exports) > 0 {
		return nil
	}
	const headSize = 16
	changes := make([]vfs.Change, len(folder.files))
	var doubt atomic.Bool
	parallel.For(len(changes), func(i int) {
		f := folder.files[i]
		if doubt.Load() || !hasPlainName(f.name) {
			doubt.Store(true)
			return
		}
		content, head := diskfile.New(f.file, f.info), make([]byte, min(headSize, f.info.Size()))
		changes[i] = vfs.Change{Path: f.name, Content: content, ModTime: f.info.ModTime()}
		if n, _ := content.ReadAt(head, 0); n < len(head) || !s.backend.IsResource(f.name, head) {
			doubt.Store(true)
		}
	})
	if doubt.Load() {
		return nil
	}
	return changes
}

// hasPlainName rules out what may be a backup or a program's temporary file.
func hasPlainName(name string) bool {
	if strings.ContainsAny(path.Base(name)[:1], ".~") || strings.ContainsFunc(name, unicode.IsControl) {
		return false
	}
	_, unnamed := names.ParseUnnamed(name)
	return filetype.FormatOf(name) != filetype.UnknownFormat || unnamed && path.Ext(name) == ".bin"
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
	for _, files := range [][]vfs.KeptFile{report.Kept, report.Failed} {
		for i := range files {
			files[i].Location = "" // they are still in the folder
		}
	}
	return report, err
}

// newerExports returns the exported files that were edited after their resource was last written.
func (s *session) newerExports(folder packFolder) (edited []looseFile) {
	packed := map[string]fs.FileInfo{}
	for _, f := range folder.files {
		packed[strings.ToLower(f.name)] = f.info
	}
	for _, f := range folder.exports {
		a, _ := s.Peek(f.name) // one that is no sibling has no origin
		if resource, ok := packed[strings.ToLower(a.Origin)]; ok && f.info.ModTime().After(resource.ModTime()) {
			edited = append(edited, f)
		}
	}
	return edited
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
