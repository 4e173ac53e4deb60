// Xfmount mounts Cyberpunk 2077 archives and Frostbite games as an ordinary folder,
// with every resource also as JSON, PNG or GLB, and packs what is saved there into a mod.
//
// Run "xfmount --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"xfmount/internal/console"
	"xfmount/internal/printable"
)

func main() {
	paceCollector()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

// app is what every command shares.
type app struct {
	stdout, stderr io.Writer
	console        *console.Console
	quiet, verbose bool
	json           bool
	// started is set once the command line has been accepted.
	started bool
}

func run(args []string, stdout, stderr io.Writer) int {
	// The signals stay caught to the end, so that a second one cannot cut a pack short.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = &exitError{exitUsage, err}
	}
	status := exitStatus(err)
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil {
		for line := range strings.Lines(explainBusy(err).Error()) {
			fmt.Fprintln(stderr, "xfmount:", printable.Line(strings.TrimSuffix(line, "\n")))
		}
	}
	if status == exitUsage {
		fmt.Fprintf(stderr, "Usage: %s\nRun `%s --help` for more.\n", cmd.UseLine(), cmd.CommandPath())
	}
	if cmd == root {
		holdWindow(stderr)
	}
	return status
}

// start sets the log up, once the flags are known.
func (a *app) start() {
	level := slog.LevelInfo
	if a.verbose {
		level = slog.LevelDebug
	} else if a.quiet {
		level = slog.LevelError
	}
	a.console, a.started = console.New(a.stderr, level), true
	slog.SetDefault(a.console.Logger())
}
