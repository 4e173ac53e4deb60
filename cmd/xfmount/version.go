package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"xfmount/internal/mount"
)

// stampedVersion is set by the linker in a release.
var stampedVersion string

func version() string {
	if stampedVersion != "" {
		return stampedVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  xfmount version",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return printJSON(a.stdout, map[string]string{"version": version(), "os": runtime.GOOS, "arch": runtime.GOARCH, "go": runtime.Version()})
			}
			printLine(a.stdout, "xfmount %s %s/%s %s", version(), runtime.GOOS, runtime.GOARCH, runtime.Version())
			if runtime.GOOS == "windows" {
				_, err := a.stdout.Write([]byte("Mounts use " + mount.WinFspNotice + "\n"))
				return err
			}
			return nil
		},
	}
}
