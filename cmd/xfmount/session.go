package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"xfmount/compression"
	"xfmount/internal/game"
	"xfmount/internal/home"
	"xfmount/internal/oodle"
	"xfmount/vfs"
	"xfmount/vfs/cyberpunk"
	"xfmount/vfs/frostbite"
)

// backend is what every game's back end offers.
type backend interface {
	vfs.Backend
	vfs.Packer
	vfs.Layered
	io.Closer
}

// request says what a command wants to see and to write.
type request struct {
	sources []string
	sourceFlags
	listFlags
	shownAt string // the folder in which other programs will find the files

	writable bool
	out      string // the target, if it is not the one source
	replace  bool   // start out afresh
	overlay  string
	scratch  bool // keep edits only as long as the session
	level    levelFlag
	hot      bool

	compareCodecs bool // decode with --oodle and with the built-in codec

	packOnSave bool
	packed     func(vfs.Report)
}

// session is a tree and its back end.
type session struct {
	*vfs.FS
	backend backend
	home    home.Home
	oodle   *oodle.Library
	scratch string // an overlay to remove at the end
}

// open is the one way in which commands get at sources, so none can disagree with a mount.
func (a *app) open(r request) (s *session, err error) {
	if r.Game != "" && r.NoGame {
		return nil, usageErrorf("--game and --no-game exclude each other")
	}
	s = &session{}
	if s.home, err = home.Find(""); err != nil {
		return nil, err
	}
	progress := a.console.Progress("Reading the sources")
	defer progress.End()
	if s.backend, err = openBackend(r); err != nil {
		return nil, err
	}
	if err = s.useOodle(r); err == nil {
		err = s.openTree(r)
	}
	if err != nil {
		s.releaseOodle()
		defer removeScratch(s.scratch)
		return nil, errors.Join(err, s.backend.Close())
	}
	return s, nil
}

func openBackend(r request) (backend, error) {
	if slices.ContainsFunc(r.sources, frostbite.Detect) || r.Game != "" && frostbite.Detect(r.Game) {
		if r.hot || len(r.only) > 0 || r.Oodle != "" {
			return nil, usageErrorf("--hot, --only and --oodle are for Cyberpunk 2077, not for Frostbite games")
		}
		return frostbite.Open(r.sources, frostbite.Options{Out: r.out, Game: r.Game, Level: compression.Level(r.level)})
	}
	repo, err := absoluteFolder(r.shownAt)
	if err != nil {
		return nil, err
	}
	return cyberpunk.Open(r.sources, cyberpunk.Options{
		Out: r.out, Replace: r.replace, ReadOnly: !r.writable,
		Names: r.Names, Types: r.Types, Game: r.Game, NoGame: r.NoGame,
		Only: r.only, Level: compression.Level(r.level), Hot: r.hot,
		AllLODs: r.AllLODs, RootMotion: r.RootMotion, MountPoint: repo,
	})
}

// absoluteFolder completes the path of a folder, but leaves a drive letter, which need not exist yet.
func absoluteFolder(folder string) (string, error) {
	if folder == filepath.VolumeName(folder) {
		return folder, nil
	}
	return filepath.Abs(folder)
}

func (s *session) openTree(r request) (err error) {
	options := vfs.Options{
		Overlay: r.overlay, CacheSize: int64(r.cache), SizeCache: s.home.Sizes(),
		Show: r.show, ExactSizes: r.exactSizes, PackOnSave: r.packOnSave, Packed: r.packed,
	}
	if r.overlay != "" {
		if err := s.protect(r.overlay); err != nil {
			return err
		}
	}
	served := s.backend
	switch {
	case r.scratch:
		if s.scratch, err = os.MkdirTemp("", "xfmount-"); err != nil {
			return err
		}
		if options.Overlay, options.SizeCache = s.scratch, ""; !r.writable {
			served = untargeted{served}
		}
	case r.overlay == "" && s.backend.Target() != "":
		options.Overlay = s.home.Overlay(s.backend.Target())
	}
	s.FS, err = vfs.New(served, options)
	return err
}

// game returns the folder of the Cyberpunk 2077 that is in use, or "".
func (s *session) game() string {
	if b, ok := s.backend.(*cyberpunk.Backend); ok {
		return b.Setup().Game
	}
	return ""
}

// protect refuses a file or folder that is among the game's own.
func (s *session) protect(name string) error { return game.Protect(name, s.game()) }

// untargeted lets a tree take edits that will never be packed.
type untargeted struct{ backend }

func (untargeted) Target() string { return os.DevNull }

// end closes the session, and adds any failure of that to *err.
func (s *session) end(err *error) {
	defer s.releaseOodle()
	defer removeScratch(s.scratch)
	if failure := errors.Join(s.Close(), s.backend.Close()); failure != nil {
		*err = errors.Join(*err, failure)
	}
}
