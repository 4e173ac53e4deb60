package cyberpunk

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"xfmount/internal/home"
	"xfmount/internal/target"
)

// Backup is an earlier version of an archive that was packed into.
type Backup struct {
	// Number is 1 for the first version ever seen, and grows from there.
	Number int
	// Replaced is when this version stopped being the archive.
	Replaced time.Time
	Size     int64
	// File is the copy, which can be opened like any archive.
	File string
}

// Backups returns the earlier versions of an archive, oldest first: the first that was
// ever seen, and those that the last few mounts started from. Of the options, only Home counts.
func Backups(archive string, options Options) ([]Backup, error) {
	h, err := home.Find(options.Home)
	if err != nil {
		return nil, err
	}
	kept, err := target.Backups(archive, h)
	var backups []Backup
	for _, backup := range kept {
		backups = append(backups, Backup(backup))
	}
	return backups, err
}

// Restore puts the backup with the given number, or the latest for 0, in the place of an archive,
// which may be damaged or gone. What was there becomes a backup, so that this can be undone.
// Of the options, only Home and Game count.
func Restore(archive string, number int, options Options) (restored Backup, err error) {
	s, err := newScanner(nil, Options{Out: archive, Game: options.Game}, nil) // refuses the game's own files
	if err != nil {
		return Backup{}, err
	}
	h, err := home.Find(options.Home)
	if err != nil {
		return Backup{}, err
	}
	t, err := target.Acquire(s.out, h)
	if err != nil {
		return Backup{}, err
	}
	defer func() { err = errors.Join(err, t.Release()) }()
	backups, err := target.Backups(t.Path, h)
	i := len(backups) - 1
	if number != 0 {
		i = slices.IndexFunc(backups, func(b target.Backup) bool { return b.Number == number })
	}
	switch {
	case err != nil:
		return Backup{}, err
	case len(backups) == 0:
		return Backup{}, fmt.Errorf("%s has no earlier version: xfmount keeps one when it packs over an archive", archive)
	case i < 0:
		return Backup{}, fmt.Errorf("%s has no version %d; the first is %d and the latest %d", archive, number, backups[0].Number, backups[len(backups)-1].Number)
	}
	if err := t.Restore(backups[i]); err != nil {
		return Backup{}, fmt.Errorf("cannot restore %s: %w", archive, err)
	}
	return Backup(backups[i]), nil
}
