package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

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
else stays as it is. With neither, a JSON or a PNG makes a new resource.`,
		Example: `  xfmount convert lamp_d.xbm
  xfmount convert lamp.mesh -o lamp.mesh.json
  xfmount convert lamp.glb --original old/lamp.mesh -o lamp.mesh`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			s, err := a.open(r)
			if err != nil {
				return err
			}
			defer s.end(&err)
			written, err := s.convert(cmd.Context(), args[0], original, out)
			if err != nil {
				return err
			} else if a.json {
				return printJSON(a.stdout, map[string]string{"written": written})
			}
			printLine(a.stdout, "wrote %s", written)
			return nil
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "the `FILE` to write (default: beside the input)")
	cmd.Flags().StringVar(&original, "original", "", "the `RESOURCE` that a sibling was made from")
	r.level.register(cmd.Flags())
	r.sourceFlags.register(cmd.Flags())
	return cmd
}

// convert returns the name of the file that it wrote.
func (s *session) convert(ctx context.Context, input, original, out string) (string, error) {
	name := looseFolder + "/" + filepath.Base(input)
	if err := s.copyIn(input, name); err != nil {
		return "", err
	}
	var result string
	var err error
	if a, _ := s.Peek(name); a.Kind != "raw" {
		result, err = s.importLoose(ctx, input, original, out)
	} else if original != "" {
		err = usageErrorf("%s is a resource itself, so it takes no --original", input)
	} else {
		result, err = s.siblingFor(name, out)
	}
	if err != nil {
		return "", err
	}
	out = cmp.Or(out, filepath.Join(filepath.Dir(input), strings.TrimPrefix(result, looseFolder+"/")))
	return out, s.copyOut(result, out)
}

// siblingFor picks the sibling of a resource whose name ends as the output's does.
func (s *session) siblingFor(resource, out string) (string, error) {
	attrs, err := s.List(looseFolder)
	if err != nil {
		return "", err
	}
	// The longest ending that fits wins; where none is asked for, the plainest sibling does.
	rows := slices.Clone(s.backend.Siblings())
	slices.SortStableFunc(rows, func(a, b vfs.Sibling) int { return cmp.Compare(len(a.To), len(b.To)) })
	var choice string
	var offered []string
	for _, row := range rows {
		name := resource[:max(0, len(resource)-len(row.From))] + row.To
		if !hasSuffixFold(resource, row.From) || !slices.ContainsFunc(attrs, func(a vfs.Attr) bool { return a.Path == name && !a.IsDir }) {
			continue
		}
		offered = append(offered, row.To)
		switch {
		case out == "" && (choice == "" || row.Kind == "png" || row.Kind == "glb"),
			out != "" && hasSuffixFold(out, row.To),
			out != "" && choice == "" && strings.EqualFold(filepath.Ext(out), filepath.Ext(row.To)):
			choice = name
		}
	}
	switch {
	case len(offered) == 0:
		return "", fmt.Errorf("%s is in a format that xfmount does not convert", filepath.Base(resource))
	case choice == "":
		return "", fmt.Errorf("%s cannot become %s: end the name with one of %s", filepath.Base(resource), out, strings.Join(offered, " "))
	}
	return choice, nil
}

// importLoose applies a sibling, and returns the resource's path in the tree.
func (s *session) importLoose(ctx context.Context, input, original, out string) (string, error) {
	if err := s.Discard(); err != nil {
		return "", err
	}
	row, stem, err := s.importerFor(input, cmp.Or(original, out))
	if err != nil {
		return "", err
	}
	resource := stem + row.From
	if _, err := os.Stat(resource); original == "" && err == nil {
		original = resource
	}
	resource = looseFolder + "/" + filepath.Base(resource)
	if original != "" {
		if err := s.copyIn(original, resource); err != nil {
			return "", err
		}
	} else if !row.Creates {
		return "", fmt.Errorf("%s cannot make a resource alone: name the one that it came from with --original", input)
	}
	if err := errors.Join(s.copyIn(input, strings.TrimSuffix(resource, row.From)+row.To), s.Import(ctx)); err != nil {
		return "", err
	}
	for _, edit := range s.Status().Waiting {
		if edit.Failure != "" {
			return "", fmt.Errorf("%s: %s", input, edit.Failure)
		}
	}
	if a, err := s.Measure(resource); err != nil || a.Kind != "raw" {
		return "", fmt.Errorf("%s gave no resource: it must not be empty, a JSON must be named like a.mesh.json, and --original must be a resource", input)
	}
	return resource, nil
}

// importerFor picks the kind of a loose sibling by its name, or by that of its resource if one is given.
func (s *session) importerFor(input, resource string) (best vfs.Sibling, stem string, _ error) {
	for _, row := range s.backend.Siblings() {
		switch {
		case row.Import == nil || row.Parts != nil || !strings.EqualFold(filepath.Ext(input), filepath.Ext(row.To)):
		case resource != "" && hasSuffixFold(resource, row.From) && filepath.Ext(resource) != "" && !hasSuffixFold(input, row.To),
			resource != "" && row.From == "" && filepath.Ext(strings.TrimSuffix(input, filepath.Ext(input))) == "":
			return row, filepath.Join(filepath.Dir(input), filepath.Base(resource[:len(resource)-len(row.From)])), nil
		case hasSuffixFold(input, row.To) && len(row.To) > len(best.To):
			best, stem = row, input[:len(input)-len(row.To)]
		}
	}
	if best.To == "" {
		return best, "", fmt.Errorf("%s is neither a game resource nor a kind of file that becomes one", input)
	}
	return best, stem, nil
}

func hasSuffixFold(name, suffix string) bool {
	return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}

// copyIn saves a file of the disk in the tree.
func (s *session) copyIn(file, name string) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a folder, not a file", file)
	}
	if err := s.WriteFile(name, in); err != nil {
		return err
	}
	return s.Chtimes(name, info.ModTime())
}

// copyOut replaces a file of the disk, whole or not at all.
func (s *session) copyOut(name, file string) error {
	in, err := s.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer in.Close()
	if err := s.protect(file); err != nil {
		return err
	}
	out, err := os.Create(file + ".xfmount.tmp")
	if err != nil {
		return err
	}
	if err := errors.Join(in.WriteCompact(out), out.Close()); err != nil {
		return errors.Join(err, os.Remove(out.Name()))
	}
	return os.Rename(out.Name(), file)
}
