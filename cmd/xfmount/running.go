package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"xfmount/internal/home"
	"xfmount/internal/running"
	"xfmount/internal/target"
)

// register makes the mount known to other commands.
func (s *session) register(flags mountFlags, point string) (*running.Mount, error) {
	if err := s.protect(point); err != nil {
		return nil, err
	}
	out := s.backend.Target()
	if out == "" && (flags.packOnSave || flags.overlay != "") {
		return nil, errors.New("these sources are read-only: name an archive for the edits with --out")
	}
	if out != "" {
		if err := s.saveRecipe(flags.request); err != nil {
			return nil, err
		}
	}
	return registry(s.home).Register(running.Info{Point: point, Target: out})
}

func registry(h home.Home) running.Registry {
	return running.Registry(filepath.Join(h.Cache, "mounts"))
}

// explainBusy says where a target is mounted, if that is why it cannot be written.
func explainBusy(err error) error {
	busy, ok := errors.AsType[*target.BusyError](err)
	if !ok {
		return err
	}
	if h, homeErr := home.Find(""); homeErr == nil {
		if m, ok := registry(h).Find(busy.Path); ok {
			return fmt.Errorf("%w, and has it mounted at %s\nend that first with: xfmount unmount \"%[2]s\"", err, m.Point)
		}
	}
	return fmt.Errorf("%w: wait for that to end", err)
}
