package cyberpunk

import (
	"fmt"
	"path/filepath"
	"slices"

	"xfmount/archive"
	"xfmount/internal/diskfile"
	"xfmount/internal/game"
	"xfmount/internal/parallel"
)

func (p *packing) note(sentence string) { p.notes = append(p.notes, sentence) }

// noteReturning tells of removed resources that a lower source still supplies.
func (b *Backend) noteReturning(p *packing) {
	var bySource map[string][]string
	b.with(func(s *state) {
		bySource = map[string][]string{}
		for hash, change := range p.changes {
			// The game behind a mod is not listed, and to uncover it is the point of removing an override.
			if found, ok := s.find(hash); ok && change.Content == nil && (found.tier.kind != hiddenGroup || !p.holds(hash)) {
				source := found.resource().source.path
				bySource[source] = append(bySource[source], change.Path)
			}
		}
	})
	var notes []string
	for source, paths := range bySource {
		notes = append(notes, fmt.Sprintf("An archive cannot hide the files of another, so %s still supplies %s.", source, several(paths)))
	}
	slices.Sort(notes)
	p.notes = append(p.notes, notes...)
}

// noteRivals tells of installed mods that the game would prefer to what was just packed.
func (p *packing) noteRivals(rivals []game.Archive) {
	beaten := make([][]string, len(rivals))
	parallel.For(len(rivals), func(i int) {
		for _, e := range entriesAt(rivals[i].Path) {
			if change := p.changes[e.Hash]; change.Content != nil {
				beaten[i] = append(beaten[i], change.Path)
			}
		}
	})
	for i, paths := range beaten {
		if len(paths) > 0 {
			p.note(fmt.Sprintf("The game loads %s before %s, so that mod still wins %s. To win, give the archive a name "+
				"that sorts first or, if there is a modlist.txt, an earlier line in it.", rivals[i].Path, filepath.Base(p.target), several(paths)))
		}
	}
}

// entriesAt returns nothing for an archive that cannot be read, as the game would not load it either.
func entriesAt(path string) []archive.Entry {
	file, err := diskfile.Open(path)
	if err != nil {
		return nil
	}
	defer file.Release()
	entries, _ := (&packed{file: file}).entries()
	return entries
}

func several(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("%s and %d more", slices.Min(paths), len(paths)-1)
}
