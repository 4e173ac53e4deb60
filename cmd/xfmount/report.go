package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"xfmount/vfs"
)

// packAndReport packs a session's edits and says what became of each.
func (a *app) packAndReport(ctx context.Context, s *session, out io.Writer) error {
	report, err := a.pack(ctx, s)
	if err != nil {
		status := s.Status()
		return fmt.Errorf("%w\nyour edits are safe in %s\npack them later with: xfmount commit \"%s\"", err, status.Overlay, status.Target)
	}
	if a.json {
		err = printJSON(out, report)
	} else {
		printReport(out, s.Status(), report)
	}
	if err == nil && len(report.Failed) > 0 {
		return partialErrorf("%s could not be packed: mount again and save anew, or run `xfmount discard`", count(len(report.Failed), "edit"))
	}
	return err
}

func (a *app) pack(ctx context.Context, s *session) (vfs.Report, error) {
	progress := a.console.Progress("Packing")
	defer progress.End()
	return s.Pack(ctx, progress.Set)
}

func printReport(out io.Writer, status vfs.Status, r vfs.Report) {
	switch {
	case len(r.Written)+len(r.Removed) > 0:
		printLine(out, "packed %s: %s", status.Target, summary(r))
	case status.LastPack != nil:
		printLine(out, "%s is packed already", status.Target)
	default:
		printLine(out, "nothing to pack; %s is untouched", status.Target)
	}
	for _, note := range r.Notes {
		printLine(out, "note: %s", note)
	}
	printKept(out, "not packed", r.Kept)
	printKept(out, "FAILED", r.Failed)
}

func printKept(out io.Writer, label string, files []vfs.KeptFile) {
	for _, file := range files {
		printLine(out, "%s: %s: %s", label, file.Path, file.Reason)
		if file.Location != "" {
			printLine(out, "    kept at %s", file.Location)
		}
	}
}

func summary(r vfs.Report) string {
	return fmt.Sprintf("%s written, %d removed", count(len(r.Written), "resource"), len(r.Removed))
}

// hideImports keeps imports out of the log, for a command whose result tells of each.
func (a *app) hideImports() { a.console.Hide("import") }

// logPack tells of a pack in the middle of a mount.
func logPack(r vfs.Report) {
	slog.Info("packed: " + summary(r))
	for _, note := range r.Notes {
		slog.Info(note)
	}
}
