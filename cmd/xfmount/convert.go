package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"xfmount/internal/game"
	"xfmount/vfs"
)

// looseFolder is where convert puts its files in a scratch tree, away from any of the game's paths.
const looseFolder = "loose"

func (a *app) convertCommand() *cobra.Command {
	r := request{scratch: true}
	var out, original string
	cmd := &cobra.Command{
		Use:   "convert FILE",
		Short: "Convert one loose file, from or to a resource",
		Long: `Convert a resource to a sibling, or a sibling to a resource. The name of the output
chooses the kind; by default a texture gives a PNG, a mesh a GLB and anything else JSON.

A sibling is applied to --original, or to the resource that lies beside it, so that all
else stays as it is. With neither, a JSON or a PNG makes a new resource.

A sibling that is there already with other content is replaced only if -o names it.
For a mask's layers or an atlas's parts, give the file's folder to "xfmount extract --as png".`,
		Example: `  xfmount convert shade_d.xbm
  xfmount convert lantern.mesh -o lantern.mesh.json
  xfmount convert lantern.glb --original old/lantern.mesh -o lantern.mesh`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			a.hideImports()
			a.console.NameFilesFrom(looseFolder)
			s, err := a.open(r)
			if err != nil {
				return err
			}
			defer s.end(&err)
			written, replaced, err := s.convert(cmd.Context(), args[0], original, out)
			if err != nil {
				return err
			} else if a.json {
				return printJSON(a.stdout, map[string]string{"written": written})
			}
			if replaced {
				written += ", in place of the file that was there"
			}
			printLine(a.stdout, "wrote %s", written)
			return nil
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "the `FILE` to write, or a folder for it (default: beside the input)")
	cmd.Flags().StringVar(&original, "original", "", "the `RESOURCE` that a sibling was made from")
	r.level.register(cmd.Flags())
	r.sourceFlags.register(cmd.Flags())
	return cmd
}

// convert returns the name of the file that it wrote, and whether there was one before.
func (s *session) convert(ctx context.Context, input, original, out string) (written string, replaced bool, err error) {
	if game.IsArchiveName(filepath.Base(input)) {
		return "", false, fmt.Errorf("%s holds many files: `xfmount extract` converts those of an archive", input)
	}
	name := looseFolder + "/" + filepath.Base(input)
	if err := s.copyIn(input, name); err != nil {
		return "", false, err
	}
	folder := filepath.Dir(input)
	if isFolder(out) || out != "" && os.IsPathSeparator(out[len(out)-1]) {
		folder, out = out, ""
	}
	var result string
	a, _ := s.Peek(name)
	switch {
	case a.Size == 0:
		err = fmt.Errorf("%s is empty: save or export it again", input)
	case a.Kind != "raw":
		result, err = s.importLoose(ctx, input, original, out)
	case original != "":
		err = usageErrorf("%s is a resource itself, so it takes no --original", input)
	default:
		result, err = s.exportLoose(name, out)
	}
	written = cmp.Or(out, filepath.Join(folder, path.Base(result)))
	if replaced = exists(written); err == nil && replaced && a.Kind == "raw" && out == "" {
		err = s.spareEdit(result, written)
	}
	if err != nil {
		return "", false, err
	}
	return written, replaced, s.copyOut(result, written)
}

// spareEdit fails if a sibling on disk is not the tree's. Converting in the wrong direction would destroy it.
func (s *session) spareEdit(name, file string) error {
	in, err := s.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer in.Close()
	if err = checkSame(os.DirFS(filepath.Dir(file)), filepath.Base(file), in); errors.Is(err, errDiffers) {
		return fmt.Errorf("%s: %w; if it holds an edit, convert that file to import it, and if not, name it with -o to replace it", file, err)
	}
	return err
}

// exportLoose returns the path in the tree of the sibling that out asks for.
func (s *session) exportLoose(resource, out string) (string, error) {
	listed, err := s.List(looseFolder)
	if err != nil {
		return "", err
	}
	offered := slices.DeleteFunc(slices.Clone(s.backend.Siblings()), func(row vfs.Sibling) bool {
		return !hasSuffixFold(resource, row.From) || !slices.ContainsFunc(listed, func(a vfs.Attr) bool {
			return a.Path == siblingName(resource, row) && !a.IsDir
		})
	})
	row, err := chooseExport(offered, path.Base(resource), out)
	return siblingName(resource, row), err
}

// importLoose applies a sibling, and returns the resource's path in the tree.
func (s *session) importLoose(ctx context.Context, input, original, out string) (string, error) {
	if err := cmp.Or(checkResourceName(s.backend.Siblings(), input, out), s.Discard()); err != nil {
		return "", err
	}
	row, name, err := chooseImport(s.backend.Siblings(), input, cmp.Or(original, out))
	if err != nil {
		return "", err
	}
	if beside := findFold(filepath.Dir(input), name); original == "" && beside != "" {
		original, name = beside, filepath.Base(beside)
	}
	resource := looseFolder + "/" + name
	if original != "" {
		if err := s.copyIn(original, resource); err != nil {
			return "", err
		}
	} else if !row.Creates {
		return "", fmt.Errorf("%s cannot make a resource alone: name the one that it came from with --original", input)
	}
	if err := errors.Join(s.copyIn(input, siblingName(resource, row)), s.Import(ctx)); err != nil {
		return "", err
	}
	for _, edit := range s.Status().Waiting {
		if edit.Failure != "" {
			return "", fmt.Errorf("%s: %s", input, edit.Failure)
		}
	}
	if a, err := s.Measure(resource); err != nil || a.Kind != "raw" {
		return "", fmt.Errorf("%s gave no resource: a JSON must be named like a.mesh.json, and --original must be a resource", input)
	}
	return resource, nil
}
