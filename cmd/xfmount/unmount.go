package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"xfmount/internal/home"
)

func (a *app) unmountCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "unmount MOUNTPOINT",
		Aliases: []string{"umount"},
		Short:   "End a mount, wait for its pack, and exit with its status",
		Example: "  xfmount unmount mnt\n  xfmount unmount X:",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, err := home.Find("")
			if err != nil {
				return err
			}
			progress := a.console.Progress("Waiting for the pack")
			outcome, err := registry(h).Stop(cmd.Context(), args[0])
			progress.End()
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if _, err := io.WriteString(a.stdout, outcome.Output); err != nil || outcome.ExitStatus == exitDone {
				return err
			}
			return &exitError{outcome.ExitStatus, errors.New(outcome.Failure)}
		},
	}
}
