package main

import (
	"context"

	"github.com/spf13/cobra"

	"xfmount/internal/home"
)

func (a *app) discardCommand() *cobra.Command {
	return a.targetCommand(&cobra.Command{
		Use:     "discard ARCHIVE",
		Short:   "Throw away the edits that are waiting",
		Long:    "Throw away the edits that are waiting. Your other files in the overlay, such as a .blend, stay.",
		Example: "  xfmount discard MyMod.archive",
	}, func(_ context.Context, _ home.Home, r request) (err error) {
		s, err := a.open(r)
		if err != nil {
			return err
		}
		defer s.end(&err)
		dropped := s.Status().Waiting
		if err := s.Discard(); err != nil {
			return err
		} else if a.json {
			return printJSON(a.stdout, dropped)
		}
		printLine(a.stdout, "discarded %s", count(len(dropped), "edit"))
		for _, edit := range dropped {
			printEdit(a.stdout, edit)
		}
		printKept(a.stdout, "left alone", s.Status().Kept)
		return nil
	})
}
