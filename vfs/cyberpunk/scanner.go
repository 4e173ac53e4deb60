package cyberpunk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"xfmount/internal/diskfile"
	"xfmount/internal/game"
	"xfmount/internal/index"
)

// gameWord is the source that stands for the installed game.
const gameWord = "game"

var errNoGame = errors.New(`no installation of Cyberpunk 2077 was found: give its folder, the one that holds "archive" and "bin"`)

// scanner turns what the user named into a plan, as often as the disk may have changed.
type scanner struct {
	sources []string // absolute
	// out is the top source and, if writable is set, the target. It is "" if there is none.
	out      string
	writable bool
	// inPlace is set if out is the one source, and so has to be an archive.
	inPlace bool
	// ignoreOut is set while the archive at out is one to be replaced.
	ignoreOut bool
	// game is the installation that the sources belong with, and behind whether it backs them.
	game   string
	behind bool
	// given and fetched are name lists.
	given, fetched []string
	installed      func() []game.Installation

	known   map[index.Key]*source // by stamp, so that what was read of a source is kept
	written []uint64
	closed  bool
}

func newScanner(sources []string, options Options, fetched []string) (*scanner, error) {
	s := &scanner{ignoreOut: options.Replace, behind: !options.NoGame, fetched: fetched, installed: sync.OnceValue(game.Find)}
	if options.Game != "" {
		var err error
		if s.game, err = gameFolder(options.Game); err != nil {
			return nil, err
		}
	}
	for _, source := range sources {
		path, err := s.locate(source)
		if err != nil {
			return nil, err
		}
		s.sources = append(s.sources, path)
	}
	for _, list := range options.Names {
		s.given = append(s.given, diskfile.Resolve(list))
	}
	if options.Out != "" {
		s.out = diskfile.Resolve(options.Out)
	}
	for _, path := range slices.Concat(s.sources, []string{s.out}) {
		if s.game == "" && path != "" {
			s.game = game.RootOf(path)
		}
	}
	if s.game == "" && s.behind && len(s.installed()) > 0 {
		s.game = s.installed()[0].Root
	}
	if options.ReadOnly {
		return s, nil
	}
	return s, s.chooseTarget(options.Out)
}

func gameFolder(dir string) (string, error) {
	if !game.IsRoot(dir) {
		return "", fmt.Errorf(`%s is not the folder of Cyberpunk 2077: it has no archives in archive/pc/content; give the folder that holds "archive" and "bin"`, dir)
	}
	return diskfile.Resolve(dir), nil
}

func (s *scanner) locate(source string) (string, error) {
	_, err := os.Stat(source)
	switch {
	case source == gameWord && s.game != "":
		return s.game, nil
	case source == gameWord && err != nil && len(s.installed()) == 0:
		return "", errNoGame
	case source == gameWord && err != nil:
		return s.installed()[0].Root, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: %w", source, fs.ErrNotExist)
	case err != nil:
		return "", err
	}
	return filepath.Abs(source)
}

func (s *scanner) chooseTarget(out string) error {
	if out != "" {
		s.writable = true
		return s.protect(out)
	}
	if len(s.sources) != 1 {
		return nil
	}
	if info, err := os.Stat(s.sources[0]); err == nil && info.Mode().IsRegular() {
		if err := s.protect(s.sources[0]); err != nil {
			slog.Info(fmt.Sprintf("read-only, because %v", err))
			return nil
		}
		s.out = diskfile.Resolve(s.sources[0])
		s.writable, s.inPlace, s.ignoreOut = true, true, false
	}
	return nil
}

// protect refuses a path that belongs to any game that is in use or can be found.
func (s *scanner) protect(path string) error {
	roots := []string{s.game}
	for _, source := range s.sources {
		if layout, err := game.Scan(source); err == nil {
			roots = append(roots, layout.Root)
		}
	}
	for _, installation := range s.installed() {
		roots = append(roots, installation.Root)
	}
	return game.Protect(path, roots...)
}

// scan looks at the disk. It reads no archive.
func (s *scanner) scan() *plan {
	p := &planner{plan: &plan{written: slices.Clone(s.written)}, known: s.known, found: map[index.Key]*source{}}
	if s.out != "" && !s.ignoreOut && (s.inPlace || !isBlank(s.out)) {
		p.addOut(s.out)
	}
	for _, source := range s.sources {
		p.addSource(source)
	}
	if p.game == "" && s.game != "" && s.behind {
		p.addLayout(s.game, game.ScanOwn(s.game), true)
	}
	for _, list := range slices.Concat(s.given, p.installedLists, s.fetched) {
		p.addList(list, slices.Contains(s.given, list))
	}
	s.known = p.found
	return p.plan
}

// isBlank reports whether no archive has been packed at path yet.
func isBlank(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
}

// loadOrder returns the installed mods that the target competes with.
func (s *scanner) loadOrder() game.Layout {
	for _, source := range s.sources {
		if layout, err := game.Scan(source); err == nil && layout.Root != "" {
			return layout
		}
	}
	if root := cmp.Or(game.RootOf(s.out), s.game); root != "" {
		layout, _ := game.Scan(root) // no mods are known then, and none is warned of
		return layout
	}
	return game.Layout{}
}

func (s *scanner) close() {
	s.closed = true
	for _, source := range s.known {
		switch c := source.container.(type) {
		case *packed:
			c.file.Release()
		case loose:
			for _, f := range c {
				f.file.Release()
			}
		}
	}
}
