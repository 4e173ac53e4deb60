package main

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log/slog"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"xfmount/internal/desktop"
	"xfmount/internal/game"
	"xfmount/internal/mount"
	"xfmount/internal/running"
	"xfmount/vfs"
)

// anyPoint asks for a free place to mount at.
const anyPoint = "*"

type mountFlags struct {
	request
	readOnly, localDrive bool
}

func (m *mountFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVarP(&m.out, "out", "o", "", "pack edits into this `FILE`, which is the top source if it exists (default: a single mod archive itself)")
	flags.BoolVar(&m.readOnly, "read-only", false, "refuse writes")
	flags.BoolVar(&m.packOnSave, "pack-on-save", false, "pack after each save too")
	flags.BoolVar(&m.hot, "hot", false, "pack after each save, and hand the mod to Red Hot Tools in the running game")
	flags.StringVar(&m.overlay, "overlay", "", "keep waiting edits in this `DIR` (default: a folder per target)")
	m.level.register(flags)
	m.listFlags.register(flags)
	m.sourceFlags.register(flags)
	flags.BoolVar(&m.localDrive, "local-drive", false, "on Windows, make a drive letter a local disk and not a network drive")
}

func (a *app) mountCommand() *cobra.Command {
	var flags mountFlags
	cmd := &cobra.Command{
		Use:   "mount SOURCE... MOUNTPOINT",
		Short: "Show sources as a folder; pack the edits when it ends",
		Long: `Show sources as a folder or a drive, and stay in the foreground. Ctrl-C or
"xfmount unmount" packs the edits and ends the mount.

A single mod archive is packed in place, after a backup. Anything else is read-only
unless --out names an archive. The game's own archives are never written.`,
		Example: `  xfmount mount MyMod.archive mnt
  xfmount mount game X: --out MyMod.archive
  xfmount mount --read-only --show png,glb MyMod.archive mnt`,
		Args: takes(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if point := args[len(args)-1]; game.IsArchiveName(filepath.Base(point)) && exists(point) && !isFolder(point) {
				return usageErrorf("%s is an archive, but the place to mount at comes last", point)
			}
			flags.sources = args[:len(args)-1]
			return a.mount(cmd.Context(), flags, args[len(args)-1], nil)
		},
	}
	flags.register(cmd.Flags())
	return cmd
}

// mountAndBrowse is what dropping sources on the program does.
func (a *app) mountAndBrowse(ctx context.Context, sources []string, flags mountFlags) error {
	flags.sources = sources
	return a.mount(ctx, flags, anyPoint, func(m *mount.Mount) bool {
		if err := desktop.Browse(m.Point()); err != nil {
			slog.Info("open it in your file manager", "cause", err)
		}
		return true
	})
}

// whenReady is called once a mount can be used. It says whether the mount should stay.
type whenReady func(*mount.Mount) (stay bool)

func (a *app) mount(ctx context.Context, flags mountFlags, point string, ready whenReady) (err error) {
	signal.Ignore(syscall.SIGPIPE) // a closed terminal must not end the pack
	if err := flags.complete(); err != nil {
		return err
	}
	if point == anyPoint {
		if point, err = mount.FreePoint(volumeName(flags.sources)); err != nil {
			return err
		}
	}
	var ending atomic.Bool
	flags.packed = func(r vfs.Report) {
		if !ending.Load() { // the last pack is a result, not a line in the log
			logPack(r)
		}
	}
	flags.shownAt = point
	s, err := a.open(flags.request)
	if err != nil {
		return err
	}
	entry, err := s.register(flags, point)
	if err != nil {
		s.end(&err)
		return err
	}
	var result bytes.Buffer
	err = a.serve(ctx, s, entry, flags, point, ready)
	if ending.Store(true); err == nil && s.backend.Target() != "" {
		err = a.packAndReport(context.WithoutCancel(ctx), s, io.MultiWriter(&result, a.stdout))
	}
	s.end(&err)
	outcome := running.Outcome{ExitStatus: exitStatus(err), Output: result.String()}
	if err != nil {
		outcome.Failure = err.Error()
	}
	if err := entry.End(outcome); err != nil {
		slog.Debug("the outcome was not handed over", "cause", err)
	}
	return err
}

// complete checks the flags against each other, and fills in what follows from them.
func (m *mountFlags) complete() error {
	m.writable, m.packOnSave = !m.readOnly, m.packOnSave || m.hot
	if m.readOnly && (m.out != "" || m.packOnSave || m.overlay != "") {
		return usageErrorf("--read-only excludes --out, --overlay, --pack-on-save and --hot")
	}
	return nil
}

// serve mounts the tree until someone ends that.
func (a *app) serve(ctx context.Context, s *session, entry *running.Mount, flags mountFlags, point string, ready whenReady) error {
	m, err := mount.Start(s.FS, point, mount.Options{Name: volumeName(flags.sources), LocalDrive: flags.localDrive})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		<-m.Done()
		stop()
	}()
	if ready == nil || ready(m) {
		announce(s.Status(), flags, m.Point())
		entry.AwaitStop(ctx)
	}
	if err := m.Unmount(); err != nil {
		slog.Warn("the mount point was not freed", "cause", err)
	}
	m.Wait()
	return nil
}

func announce(status vfs.Status, flags mountFlags, point string) {
	slog.Info("mounted " + count(status.Resources, "resource") + " at " + point)
	switch {
	case status.Target != "":
		slog.Info("edits go into " + status.Target)
		slog.Info("press Ctrl-C here to pack and finish")
	case flags.readOnly:
		slog.Info("it is read-only; press Ctrl-C here to finish")
	default:
		slog.Info("it is read-only, as there is no --out for edits to go into; press Ctrl-C here to finish")
	}
}

func volumeName(sources []string) string {
	name, err := filepath.Abs(sources[0])
	if name = filepath.Base(name); err != nil || name == string(filepath.Separator) {
		name = ""
	}
	return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), "xfmount")
}
