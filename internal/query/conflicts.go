package query

import (
	"context"
	"slices"

	"xfmount/internal/parallel"
	"xfmount/internal/samebytes"
	"xfmount/vfs"
)

// Standing is how one mod fares against the others and the game.
type Standing struct {
	// Name is the mod's folder under .xfmount/archives, and File its place on disk.
	Name      string `json:"name"`
	File      string `json:"file"`
	Resources int    `json:"resources"`
	// Doubt, if set, says why the game may load the mod in another place, or not at all.
	Doubt string  `json:"doubt,omitempty"`
	Wins  []Clash `json:"wins"`
	Loses []Clash `json:"loses"`
}

// Clash is a resource that a mod shares with another source.
type Clash struct {
	Path  string `json:"path"`
	Other string `json:"other"`
	// Game is set if the other is one of the game's own archives.
	Game bool `json:"game,omitempty"`
	// Identical is set if the two copies are the same, so that it does not matter which wins.
	Identical bool `json:"identical"`
}

// Conflicts returns every mod in load order, with what it wins and loses and to whom.
func Conflicts(ctx context.Context, backend vfs.Layered) ([]Standing, error) {
	layers, conflicts, err := backend.Conflicts(ctx)
	if err != nil {
		return nil, err
	}
	isMod := func(c vfs.Copy) bool { return !layers[c.Layer].Base }
	conflicts = slices.DeleteFunc(conflicts, func(c vfs.Conflict) bool { return !slices.ContainsFunc(c.Copies, isMod) })
	identical := make([][]bool, len(conflicts))
	parallel.For(len(conflicts), func(i int) {
		if ctx.Err() == nil {
			identical[i] = likeTheWinner(conflicts[i].Copies)
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	standings := make([]Standing, len(layers))
	for i, l := range layers {
		standings[i] = Standing{l.Name, l.Path, l.Resources, l.Doubt, []Clash{}, []Clash{}}
	}
	for i, c := range conflicts {
		winner := c.Copies[0].Layer
		beatGame := false
		for j, loser := range c.Copies[1:] {
			other := layers[loser.Layer]
			if !other.Base || !beatGame { // of the game's own copies, only the first would have been read
				standings[winner].Wins = append(standings[winner].Wins, Clash{c.Path, other.Name, other.Base, identical[i][j]})
			}
			beatGame = beatGame || other.Base
			standings[loser.Layer].Loses = append(standings[loser.Layer].Loses, Clash{c.Path, layers[winner].Name, layers[winner].Base, identical[i][j]})
		}
	}
	mods := []Standing{}
	for i, l := range layers {
		if !l.Base {
			mods = append(mods, standings[i])
		}
	}
	return mods, nil
}

// likeTheWinner compares each later copy with the first. One that cannot be read is not like it.
func likeTheWinner(copies []vfs.Copy) []bool {
	same := make([]bool, len(copies)-1)
	var winner vfs.Content
	for i, c := range copies[1:] {
		if c.Size != copies[0].Size {
			continue
		}
		loser, err := c.Open()
		if err == nil && winner == nil {
			winner, err = copies[0].Open()
		}
		if err == nil {
			same[i], _ = samebytes.Equal(winner, loser)
		}
	}
	return same
}
