package main

import (
	"os"

	"github.com/spf13/cobra"

	"xfmount/internal/desktop"
)

func (a *app) shellCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "shell install|uninstall",
		Short:   `Add or remove "` + desktop.EntryName + `" in the file manager's menu`,
		Long:    `Add or remove the entry "` + desktop.EntryName + `" for .archive files, for this user only.`,
		Example: "  xfmount shell install",
		Args:    cobra.MatchAll(takes(1, 1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			if args[0] == "uninstall" {
				if err := desktop.Uninstall(); err != nil {
					return err
				}
				printLine(a.stdout, "removed %q", desktop.EntryName)
				return nil
			}
			program, err := os.Executable()
			if err == nil {
				err = desktop.Install(program)
			}
			if err == nil {
				printLine(a.stdout, "added %q for .archive files; run this again if you move %s", desktop.EntryName, program)
			}
			return err
		},
		ValidArgs: []string{"install", "uninstall"},
	}
	return cmd
}
