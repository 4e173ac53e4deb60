package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"xfmount/internal/home"
	"xfmount/internal/mount"
	"xfmount/internal/running"
)

func (a *app) unmountCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "unmount MOUNTPOINT",
		Aliases: []string{"umount"},
		Short:   "End a mount, wait for its pack, and exit with its status",
		Long: `End a mount, wait for its pack, and exit with its status.
The archive that a mount packs into will do in place of its MOUNTPOINT.`,
		Example: "  xfmount unmount mnt\n  xfmount unmount X:\n  xfmount unmount MyMod.archive",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, err := home.Find("")
			if err != nil {
				return err
			}
			if m, ok := registry(h).Find(args[0]); ok {
				args[0] = m.Point
			}
			progress := a.console.Progress("Waiting for the pack")
			outcome, err := registry(h).Stop(cmd.Context(), args[0])
			progress.End()
			if errors.Is(err, running.ErrNotMounted) {
				err = a.clearStale(args[0])
			}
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

func (a *app) clearStale(point string) error {
	stale, err := mount.ClearStale(point)
	if !stale {
		return running.ErrNotMounted
	} else if err == nil {
		printLine(a.stdout, "cleared %s, whose xfmount was killed; any edits that are not packed yet wait for the next mount, or for `xfmount commit`", point)
	}
	return err
}
