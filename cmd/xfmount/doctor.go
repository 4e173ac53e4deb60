package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"xfmount/internal/home"
	"xfmount/internal/mount"
	"xfmount/vfs/cyberpunk"
)

// finding is one line of doctor's report.
type finding struct {
	Topic string `json:"topic"`
	OK    bool   `json:"ok"`
	// Needed is set if mounting or editing cannot work without it.
	Needed bool   `json:"needed"`
	State  string `json:"state"`
	Cure   string `json:"cure,omitempty"`
}

func (a *app) doctorCommand() *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the driver, the game, names and types, and say how to get what is missing",
		Example: "  xfmount doctor\n  xfmount doctor --game \"D:\\Games\\Cyberpunk 2077\"",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.printFindings(append([]finding{checkDriver(), checkHome()}, a.checkSetup(r)...))
		},
	}
	r.registerForResources(cmd.Flags())
	return cmd
}

func checkDriver() finding {
	f := finding{Topic: "driver", Needed: true, OK: true, State: "mounts work here"}
	if err := mount.Available(); err != nil {
		f.OK, f.State = false, err.Error()
		if missing, ok := errors.AsType[*mount.DriverError](err); ok {
			f.State, f.Cure = missing.Driver+": "+missing.Cause, missing.Install
		}
	}
	return f
}

func checkHome() finding {
	h, err := home.Find("")
	if err == nil {
		err = checkWritable(h.Config)
	}
	if err != nil {
		return finding{Topic: "storage", Needed: true, State: err.Error(), Cure: "set " + home.Variable + " to a folder that you can write to"}
	}
	return finding{Topic: "storage", Needed: true, OK: true, State: "waiting edits and backups are in " + h.Config}
}

func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, "")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (a *app) checkSetup(r request) []finding {
	s, err := a.open(r)
	var setup cyberpunk.Setup
	if err == nil {
		if b, ok := s.backend.(*cyberpunk.Backend); ok {
			setup = b.Setup()
		}
		s.end(&err)
	}
	if err != nil {
		return []finding{{Topic: "setup", Needed: true, State: err.Error(), Cure: "mend or leave out the file or folder named"}}
	}
	game := finding{Topic: "game", OK: true, State: setup.Game}
	if setup.Game == "" {
		game = finding{Topic: "game", State: "not found, so a mod's references to the game's files lead nowhere", Cure: "name its folder with --game"}
	}
	names := finding{Topic: "names", OK: true, State: fmt.Sprintf("%d paths from %s", setup.Names, strings.Join(setup.NameLists, ", "))}
	if len(setup.NameLists) == 0 {
		names = finding{Topic: "names", State: "no list, so the game's files and their replacements show under _unnamed", Cure: "xfmount data fetch names"}
	}
	types := finding{Topic: "types", OK: true, State: strings.Join(setup.Types, ", ")}
	if len(setup.Types) == 0 {
		types = finding{Topic: "types", State: "only the built-in classes, so in rarer kinds of resource you can change properties but not add them", Cure: "xfmount data fetch types"}
	}
	return []finding{game, names, types}
}

func (a *app) printFindings(findings []finding) (err error) {
	if a.json {
		err = printJSON(a.stdout, findings)
	}
	for _, f := range findings {
		mark := "ok"
		if !f.OK && f.Needed {
			mark, err = "FAILED", errors.New("something that xfmount needs is missing")
		} else if !f.OK {
			mark = "missing"
		}
		if !a.json {
			printLine(a.stdout, "%-7s  %-7s  %s", mark, f.Topic, f.State)
			if f.Cure != "" {
				printLine(a.stdout, "%-7s  %-7s  cure: %s", "", "", f.Cure)
			}
		}
	}
	return err
}
