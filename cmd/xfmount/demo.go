package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"xfmount/internal/console"
	"xfmount/internal/demo"
	"xfmount/internal/game"
	"xfmount/internal/home"
	"xfmount/internal/mount"
)

func (a *app) demoCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "demo [MOUNTPOINT]",
		Short: "Build a small sample mod, mount it, and show a tour",
		Long: `Build a small sample mod, mount it, and show a tour: list, read, edit, pack. On a terminal,
or when given a mount point, it then stays mounted for you to explore. It needs no game.`,
		Example: "  xfmount demo\n  xfmount demo -o Lantern.archive",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return a.demo(cmd.Context(), append(args, "")[0])
			} else if exists(out) {
				return fmt.Errorf("%s exists already: choose another name", out)
			} else if err := game.Protect(out); err != nil {
				return err
			}
			return demo.WriteMod(cmd.Context(), out)
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "only write the sample mod, to this `FILE`")
	return cmd
}

func (a *app) demo(ctx context.Context, point string) (err error) {
	h, err := home.Find("")
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "xfmount-demo-")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "Lantern.archive")
	stay := point != "" || console.IsTerminal(a.stdout)
	defer func() {
		if !stay { // nothing in it is the user's
			removeScratch(h.Target(file))
			removeScratch(dir)
		}
	}()
	if err := demo.WriteMod(ctx, file); err != nil {
		return err
	}
	a.console.Hide("export") // of course the game's own materials are missing
	printLine(a.stdout, "Made a sample mod: %s", file)

	flags := mountFlags{request: request{sources: []string{file}, writable: true, sourceFlags: sourceFlags{NoGame: true}}}
	err = a.tourMount(ctx, flags, point, stay)
	if _, noDriver := errors.AsType[*mount.DriverError](err); noDriver {
		slog.Warn("this system cannot mount yet, so the tour goes on without a mount", "cause", err)
		stay = false
		return a.tourTree(ctx, flags.request)
	}
	return err
}

func (a *app) tourMount(ctx context.Context, flags mountFlags, point string, stay bool) (err error) {
	if err = mount.Available(); err == nil && point == "" {
		point, err = mount.FreePoint("Lantern")
	}
	if err != nil {
		return err
	}
	var tourErr error
	err = a.mount(ctx, flags, point, func(m *mount.Mount) bool {
		printLine(a.stdout, "Mounted it at %s", m.Point())
		root := m.Point() + string(filepath.Separator)
		save := func(name string, data []byte) error { return os.WriteFile(filepath.Join(root, name), data, 0o666) }
		if tourErr = demo.Tour(demo.Tree{FS: os.DirFS(root), Save: save}, a.stdout); tourErr == nil && stay {
			printLine(a.stdout, "Now try it yourself: paint on the PNG, or open the GLB in Blender.")
		}
		return tourErr == nil && stay
	})
	return errors.Join(tourErr, err)
}

func (a *app) tourTree(ctx context.Context, r request) (err error) {
	s, err := a.open(r)
	if err != nil {
		return err
	}
	defer s.end(&err)
	save := func(name string, data []byte) error { return s.WriteFile(name, bytes.NewReader(data)) }
	if err := demo.Tour(demo.Tree{FS: s.FS, Save: save}, a.stdout); err != nil {
		return err
	}
	return a.packAndReport(ctx, s, a.stdout)
}
