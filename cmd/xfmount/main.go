// Xfmount mounts Cyberpunk 2077 archives and Frostbite games as an ordinary folder,
// with every resource also as JSON, PNG or GLB, and packs what is saved there into a mod.
//
// Run "xfmount --help" for its commands.
package main

import (
	"context"
	"encoding/json"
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

// Exit statuses.
const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitPartial = 3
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
		for line := range strings.Lines(err.Error()) {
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

// exitError is an error with an exit status other than exitFailed.
type exitError struct {
	status int
	error
}

func (e *exitError) Unwrap() error { return e.error }

func usageErrorf(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

func partialErrorf(format string, args ...any) error {
	return &exitError{exitPartial, fmt.Errorf(format, args...)}
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.status
	} else if err != nil {
		return exitFailed
	}
	return exitDone
}

// printLine writes one line of results, with any untrusted text in it made harmless.
func printLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, printable.Line(fmt.Sprintf(format, args...)))
}

func printJSON[T any](out io.Writer, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(out, printable.JSON(text.String()))
	return err
}

// count writes "1 file" or "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
