package main

import (
	"context"

	"github.com/spf13/cobra"

	"xfmount/internal/home"
)

func (a *app) commitCommand() *cobra.Command {
	var level levelFlag
	cmd := a.targetCommand(&cobra.Command{
		Use:   "commit ARCHIVE",
		Short: "Pack the edits that an earlier mount left waiting",
		Long: `Pack the edits that are waiting after a mount was killed or could not pack.
If the archive has changed since, the edits are applied to it as it is now.`,
		Example: "  xfmount commit MyMod.archive",
	}, func(ctx context.Context, _ home.Home, r request) (err error) {
		r.level = level
		s, err := a.open(r)
		if err != nil {
			return err
		}
		defer s.end(&err)
		return a.packAndReport(ctx, s, a.stdout)
	})
	level.register(cmd.Flags())
	return cmd
}
