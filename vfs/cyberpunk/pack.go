package cyberpunk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"xfmount/archive"
	"xfmount/internal/cr2w"
	"xfmount/internal/diskfile"
	"xfmount/internal/filetype"
	"xfmount/internal/game"
	"xfmount/internal/target"
	"xfmount/names"
	"xfmount/vfs"
)

// Target implements vfs.Packer.
func (b *Backend) Target() string {
	if b.target == nil {
		return ""
	}
	return b.target.Path
}

// IsResource implements vfs.Packer.
func (b *Backend) IsResource(path string, head []byte) bool {
	if bytes.HasPrefix(head, []byte(cr2w.Magic)) || filetype.FormatOf(path) == filetype.Media || isUnnamedBlob(path) {
		return true
	}
	entry, ok := b.Lookup(path)
	return ok && !entry.IsDir
}

// packing is one pack: the target as it is, and the changes by hash.
type packing struct {
	target  string
	old     *packed // nil if there is no archive yet
	entries []archive.Entry
	carried map[uint64]string // the names in the old archive, as they are spelled there
	changes map[uint64]vfs.Change
	notes   []string
}

// Pack implements vfs.Packer.
func (b *Backend) Pack(ctx context.Context, changes []vfs.Change, progress func(done, total int64)) (notes []string, err error) {
	b.changing.Lock()
	defer b.changing.Unlock()
	switch {
	case b.target == nil:
		return nil, errors.New("there is no archive to pack into: name one with --out")
	case b.scanner.closed:
		return nil, fs.ErrClosed
	}
	p := &packing{target: b.target.Path}
	if err := b.pack(ctx, p, changes, progress); err != nil {
		return nil, explain(p.target, err)
	}
	return p.notes, nil
}

func (b *Backend) pack(ctx context.Context, p *packing, changes []vfs.Change, progress func(done, total int64)) error {
	// A link on the way to the target may lead elsewhere by now.
	if err := cmp.Or(b.scanner.protect(p.target), b.target.Check()); err != nil {
		return err
	}
	b.refresh(false)
	if err := b.readTarget(p); err != nil {
		return err
	}
	b.with(func(s *state) {
		p.notes = nil
		p.collect(changes, s)
	})
	if p.changesNothing() {
		b.noteReturning(p)
		return nil
	}
	writer := &archive.Writer{Level: b.options.Level, Progress: progress, Warn: p.note}
	p.fill(writer)
	links := diskfile.Links(p.target)
	var old *diskfile.File
	if p.old != nil {
		old = p.old.file
	}
	outcome, err := b.target.Replace(old, func(file *os.File) error { return writer.Write(ctx, file) })
	if err != nil {
		return err
	}
	if links > 1 {
		p.note(fmt.Sprintf("%s had other hard links, as Vortex makes to its staging folder. They keep the old version; "+
			"if Vortex reports an external change, choose to use the newer file.", p.target))
	}
	if !game.IsArchiveName(filepath.Base(p.target)) {
		p.note(fmt.Sprintf("The game loads %s only if its name ends in .archive.", filepath.Base(p.target)))
	}
	b.noteDelivery(p, outcome)
	b.scanner.ignoreOut = false
	if len(b.options.Only) > 0 {
		b.scanner.written = slices.AppendSeq(b.scanner.written, maps.Keys(p.changes))
	}
	b.refresh(true)
	b.noteReturning(p)
	p.noteRivals(b.scanner.loadOrder().Ahead(p.target))
	return nil
}

// explain adds to the cause of a failed pack what became of the archive, or what the user can do.
func explain(path string, err error) error {
	cure := "the archive is as it was"
	switch {
	case errors.Is(err, target.ErrChanged):
		cure = "unmount, and the next pack applies the edits to the archive as it is now"
	case errors.Is(err, target.ErrLocked):
		cure = "close the game or whatever else holds the archive open"
	}
	return fmt.Errorf("cannot pack %s: %w; %s", path, err, cure)
}

// readTarget insists on the whole index, so that a failure to read can never lose entries.
func (b *Backend) readTarget(p *packing) (err error) {
	if b.scanner.ignoreOut || isBlank(p.target) {
		return nil
	}
	b.with(func(s *state) {
		if len(s.tiers) > 0 && s.tiers[0].kind == targetGroup {
			p.old, _ = s.tiers[0].layers[0].container.(*packed)
		}
	})
	if p.old == nil {
		return errors.New("it cannot be read")
	}
	if p.entries, err = p.old.entries(); err != nil {
		return err
	}
	paths, _ := p.old.paths() // that was reported, and costs only the names
	p.carried = map[uint64]string{}
	for _, path := range paths {
		for _, hash := range names.Hashes(path) {
			p.carried[hash] = cmp.Or(p.carried[hash], path)
		}
	}
	return nil
}

// collect finds the entry that each change is for, and a name for every entry that has one.
func (p *packing) collect(changes []vfs.Change, s *state) {
	p.changes = make(map[uint64]vfs.Change, len(changes))
	for _, change := range changes {
		hash := names.Resolve(change.Path)
		if found, ok := s.find(hash); ok && found.tier.kind == targetGroup {
			hash = found.resource().Hash
		}
		// One entry can be reached by its path and by its hash, and a rename from one to the other removes nothing.
		other, twice := p.changes[hash]
		if twice && other.Content != nil && (change.Content == nil || other.ModTime.After(change.ModTime)) {
			change, other = other, change
		}
		if twice && other.Content != nil {
			p.note(fmt.Sprintf("%s and %s are one resource, and the later of them, %[2]s, is packed.", other.Path, change.Path))
		}
		p.changes[hash] = change
	}
	for _, e := range p.entries {
		if p.carried[e.Hash] == "" {
			p.carried[e.Hash] = s.pathOf(e.Hash)
		}
	}
}

func (p *packing) holds(hash uint64) bool {
	_, found := slices.BinarySearchFunc(p.entries, hash, func(e archive.Entry, hash uint64) int { return cmp.Compare(e.Hash, hash) })
	return found
}

func (p *packing) changesNothing() bool {
	for hash, change := range p.changes {
		if change.Content != nil || p.holds(hash) {
			return false
		}
	}
	return true
}

func (p *packing) fill(writer *archive.Writer) {
	for _, e := range p.entries {
		if _, changed := p.changes[e.Hash]; !changed {
			writer.Copy(p.old.opened.Load(), e, p.carried[e.Hash])
		}
	}
	var awkward []string
	for hash, change := range p.changes {
		if change.Content == nil {
			continue
		}
		writer.Add(archive.Resource{Path: cmp.Or(p.carried[hash], change.Path), Hash: hash, ModTime: change.ModTime, Content: change.Content})
		if _, unnamed := names.ParseUnnamed(change.Path); !unnamed && !p.holds(hash) {
			if reason := game.PathTrouble(names.Clean(change.Path)); reason != "" {
				awkward = append(awkward, fmt.Sprintf("%q is packed, but is better renamed: %s.", change.Path, reason))
			}
		}
	}
	slices.Sort(awkward)
	p.notes = append(p.notes, awkward...)
}
