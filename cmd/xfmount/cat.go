package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"xfmount/internal/console"
)

func (a *app) catCommand() *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "cat SOURCE PATH",
		Short: "Write one resource or sibling to standard output",
		Example: `  xfmount cat MyMod.archive demo/lantern/lantern.mesh.json
  xfmount cat MyMod.archive demo/lantern/shade_d.png > shade_d.png`,
		Args: takes(2, 2),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			r.sources = args[:1]
			s, err := a.open(r)
			if err != nil {
				return err
			}
			defer s.end(&err)
			return s.cat(a.stdout, args[1])
		},
	}
	r.sourceFlags.register(cmd.Flags())
	return cmd
}

func (s *session) cat(out io.Writer, typed string) error {
	found, err := s.find(typed)
	if err != nil {
		return err
	}
	if found.IsDir {
		return fmt.Errorf("%s is a folder; `xfmount ls` lists it", found.Path)
	}
	file, err := s.OpenFile(found.Path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	// The bytes of a mod could drive the terminal.
	if isText := found.Kind == "json" || found.Kind == "material" || found.Kind == ""; console.IsTerminal(out) && !isText {
		return fmt.Errorf("%s is not text: send it to a file with >, or read its .json sibling", found.Path)
	}
	_, err = io.Copy(out, file)
	return err
}
