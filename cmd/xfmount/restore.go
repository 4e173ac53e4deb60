package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"xfmount/vfs/cyberpunk"
)

// backup is an earlier version of an archive, as JSON shows it.
type backup struct {
	Number   int       `json:"number"`
	Replaced time.Time `json:"replaced"`
	Size     int64     `json:"size"`
	File     string    `json:"file"`
}

func (a *app) restoreCommand() *cobra.Command {
	var number int
	var options cyberpunk.Options
	cmd := &cobra.Command{
		Use:   "restore ARCHIVE",
		Short: "Put an earlier version of an archive back",
		Long: `Put back the version that the last pack replaced, or another that "xfmount status" lists.
Version 1 is the first that xfmount ever saw. What is there now becomes a version too,
so a restore can be undone.`,
		Example: "  xfmount restore MyMod.archive\n  xfmount restore MyMod.archive --version 1",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if isFolder(args[0]) {
				return fmt.Errorf("%s is a folder: only an .archive has earlier versions to restore", args[0])
			}
			restored, err := cyberpunk.Restore(args[0], number, options)
			if err != nil {
				return err
			} else if a.json {
				return printJSON(a.stdout, backup(restored))
			}
			printLine(a.stdout, "restored version %d of %s, as it was until %s", restored.Number, args[0], restored.Replaced.Local().Format("2006-01-02 15:04"))
			return nil
		},
	}
	cmd.Flags().IntVar(&number, "version", 0, "the version's `NUMBER` (default: the latest)")
	cmd.Flags().StringVar(&options.Game, "game", "", "the game's `DIR`, whose own archives are never written (default: found automatically)")
	return cmd
}
