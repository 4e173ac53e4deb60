package main

import (
	"errors"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"xfmount/compression"
	"xfmount/vfs"
)

// sourceFlags are for every command that reads sources.
type sourceFlags struct {
	Names      []string `json:"names,omitempty"`
	Types      []string `json:"types,omitempty"`
	Game       string   `json:"game,omitempty"`
	NoGame     bool     `json:"noGame,omitempty"`
	AllLODs    bool     `json:"allLODs,omitempty"`
	RootMotion bool     `json:"rootMotion,omitempty"`
	Oodle      string   `json:"-"`
	cache      byteSize
}

func (s *sourceFlags) register(flags *pflag.FlagSet) {
	s.registerForResources(flags)
	flags.BoolVar(&s.AllLODs, "all-lods", false, "put every level of detail into a mesh's GLB")
	flags.BoolVar(&s.RootMotion, "root-motion", false, "make animation clips move through the scene, not play on the spot")
}

// registerForResources is register for a command that makes no models.
func (s *sourceFlags) registerForResources(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.Names, "names", nil, "an extra list of resource paths, as text or .kark `FILE`; repeatable")
	flags.StringArrayVar(&s.Types, "types", nil, "a type pack or class dump `FILE`; repeatable")
	flags.StringVar(&s.Game, "game", "", "the game's `DIR`, whose files open by name and resolve references (default: found automatically)")
	flags.BoolVar(&s.NoGame, "no-game", false, "do not use the game's files")
	flags.StringVar(&s.Oodle, "oodle", "", "on Windows, use the game's own codec: `auto|FILE`")
	s.cache = vfs.DefaultCacheSize
	flags.Var(&s.cache, "cache", "memory for decoded files")
}

// listFlags choose what is listed.
type listFlags struct {
	show, only []string
	exactSizes bool
}

func (l *listFlags) register(flags *pflag.FlagSet) {
	flags.StringSliceVar(&l.show, "show", nil, "list only these `KINDS`, such as raw,json,png,glb; the others still open by name")
	flags.StringArrayVar(&l.only, "only", nil, "list only this `PATH` or pattern and what it refers to; repeatable")
	flags.BoolVar(&l.exactSizes, "exact-sizes", false, "give exact sizes in listings too, at the cost of decoding")
}

func hideFlag(flag *pflag.Flag) { flag.Hidden = true }

// byteSize is a flag such as 512MiB.
type byteSize int64

func (s *byteSize) Type() string   { return "SIZE" }
func (s *byteSize) String() string { return strings.ReplaceAll(humanize.IBytes(uint64(*s)), " ", "") }

func (s *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if *s = byteSize(size); err != nil || *s <= 0 {
		return errors.New("give a size such as 512MiB or 2GB")
	}
	return nil
}

// levelFlag says how hard a pack compresses.
type levelFlag compression.Level

var levelNames = map[compression.Level]string{compression.Fast: "fast", compression.Default: "default", compression.Best: "best"}

func (l *levelFlag) register(flags *pflag.FlagSet) {
	flags.Var(l, "level", "how hard to compress: fast, default or best")
	flags.Lookup("level").DefValue = "" // or the help says "default default"
}

func (l *levelFlag) Type() string   { return "LEVEL" }
func (l *levelFlag) String() string { return levelNames[compression.Level(*l)] }

func (l *levelFlag) Set(text string) error {
	for level, name := range levelNames {
		if strings.EqualFold(text, name) {
			*l = levelFlag(level)
			return nil
		}
	}
	return errors.New("the levels are fast, default and best")
}
