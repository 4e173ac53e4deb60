package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"xfmount/internal/home"
	"xfmount/vfs"
	"xfmount/vfs/cyberpunk"
)

// targetStatus is the result of "status --json".
type targetStatus struct {
	vfs.Status
	MountedAt string   `json:"mountedAt,omitempty"`
	Backups   []backup `json:"backups"`
}

func (a *app) statusCommand() *cobra.Command {
	return a.targetCommand(&cobra.Command{
		Use:     "status ARCHIVE",
		Short:   "Show an archive's waiting edits and earlier versions",
		Example: "  xfmount status MyMod.archive",
	}, func(ctx context.Context, h home.Home, r request) error {
		status, err := a.targetStatus(ctx, h, r)
		if err != nil {
			return err
		} else if a.json {
			return printJSON(a.stdout, status)
		}
		status.print(a.stdout)
		return nil
	})
}

func (a *app) targetStatus(ctx context.Context, h home.Home, r request) (status targetStatus, err error) {
	if status.Backups, err = backupsOf(r.out); err != nil {
		return status, err
	}
	if m, ok := registry(h).Find(r.out); ok {
		status.MountedAt = m.Point
		data, err := os.ReadFile(filepath.Join(m.Point+string(filepath.Separator), vfs.OwnFolder, "status.json"))
		if err != nil {
			return status, err
		}
		return status, json.Unmarshal(data, &status.Status)
	}
	s, err := a.open(r)
	if err != nil {
		return status, err
	}
	defer s.end(&err)
	err = s.Import(ctx)
	status.Status = s.Status()
	return status, err
}

func (s targetStatus) print(out io.Writer) {
	if s.MountedAt != "" {
		printLine(out, "%s is mounted at %s", s.Target, s.MountedAt)
	}
	if len(s.Waiting) == 0 {
		printLine(out, "no edits are waiting for %s", s.Target)
	} else {
		printLine(out, "%s waiting in %s:", count(len(s.Waiting), "edit"), s.Overlay)
	}
	for _, edit := range s.Waiting {
		if edit.Failure != "" {
			printLine(out, "  FAILED  %s: %s", edit.Path, edit.Failure)
		} else {
			printEdit(out, edit)
		}
	}
	printKept(out, "not packed", s.Kept)
	if len(s.Backups) > 0 {
		printLine(out, "earlier versions, for `xfmount restore --version N`:")
	}
	for _, b := range s.Backups {
		printLine(out, "  %3d  replaced %s  %s", b.Number, b.Replaced.Local().Format("2006-01-02 15:04:05"), humanize.IBytes(uint64(b.Size)))
	}
}

func printEdit(out io.Writer, edit vfs.WaitingEdit) {
	did := "saved"
	if edit.Action == "delete" {
		did = "deleted"
	}
	printLine(out, "  %-7s %s", did, edit.Path)
}

func backupsOf(target string) ([]backup, error) {
	found, err := cyberpunk.Backups(target, cyberpunk.Options{})
	backups := make([]backup, len(found))
	for i, b := range found {
		backups[i] = backup(b)
	}
	return backups, err
}
