package main

import (
	"errors"

	"xfmount/internal/kark"
	"xfmount/internal/oodle"
)

// useOodle makes the process use the game's DLL until the session ends.
func (s *session) useOodle(r request) (err error) {
	file := r.Oodle
	if file == "" {
		return nil
	}
	if file == "auto" {
		if s.game() == "" {
			return errors.New("--oodle auto needs the game, which was not found: name its folder with --game, or give --oodle the DLL")
		}
		file = oodle.InGame(s.game())
	}
	if s.oodle, err = oodle.Open(file); err != nil {
		return err
	}
	if kark.Register(s.oodle); r.compareCodecs {
		kark.Register(kark.Compare(s.oodle))
	}
	return nil
}

func (s *session) releaseOodle() {
	if s.oodle != nil {
		kark.Register(nil)
		s.oodle.Close()
	}
}
