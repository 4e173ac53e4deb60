package archive

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"xfmount/compression"
	"xfmount/names"
)

// Content is the bytes of a resource. A File is one, and so is a bytes.Reader.
type Content interface {
	io.ReaderAt
	Size() int64
}

// Resource is an extracted resource to be packed.
type Resource struct {
	// Path is its depot path, or a stand-in from names.Unnamed.
	Path string
	// Hash, if not 0, is used instead of the one that Path gives.
	Hash    uint64
	ModTime time.Time
	Content Content
}

// label names the resource in messages, which a name from another archive may be unfit for.
func (res Resource) label() string {
	if names.Safe(names.Clean(res.Path)) && strings.TrimSpace(res.Path) == res.Path {
		return res.Path
	}
	return fmt.Sprint("entry ", res.Hash)
}

// Storage is where a Writer writes, and reads back. An empty os.File is one.
type Storage interface {
	io.ReaderAt
	io.WriterAt
}

// Writer makes an archive. The zero value is ready for use.
// The same resources give the same bytes, in whatever order they are added.
type Writer struct {
	Level compression.Level
	// Progress, if set, is told after each entry how many bytes of resources are done. Its calls do not overlap.
	Progress func(done, total int64)
	// Warn, if set, is told of resources that are packed although they look damaged.
	Warn func(message string)

	items []item
}

// item is a resource to encode or, if from is set, an entry to copy.
type item struct {
	Resource
	from  *Reader
	entry Entry
	size  int64
}

// Add adds a resource. Its content is not read until Write.
func (w *Writer) Add(res Resource) {
	res.Hash = cmp.Or(res.Hash, names.Resolve(res.Path))
	w.items = append(w.items, item{Resource: res, size: res.Content.Size()})
}

// Copy adds an entry of another archive as it is stored there, with no new compression.
// path is the name to carry for it, or "".
func (w *Writer) Copy(from *Reader, e Entry, path string) {
	w.items = append(w.items, item{Resource{Path: path, Hash: e.Hash}, from, e, e.Size})
}

// Write writes the archive, compressing on all cores, then reads it back and checks it.
// If dst has a method Sync, it calls that too.
func (w *Writer) Write(ctx context.Context, dst Storage) error {
	slices.SortStableFunc(w.items, func(a, b item) int { return cmp.Compare(a.Hash, b.Hash) })
	var paths []string
	for i, it := range w.items {
		if i > 0 && w.items[i-1].Hash == it.Hash {
			return fmt.Errorf("%s and %s have the same depot hash, and an archive can hold only one", w.items[i-1].label(), it.label())
		}
		if path := spelling(it.Path, it.Hash); path != "" {
			paths = append(paths, path)
		}
	}
	nameBlock, err := encodeNameBlock(paths, w.Level)
	if err != nil {
		return err
	}
	out := newOutput(dst, nameBlock)
	if err := w.writeEntries(ctx, out); err != nil {
		return err
	}
	if err := out.finish(); err != nil {
		return err
	}
	var disk errgroup.Group
	if file, ok := dst.(interface{ Sync() error }); ok {
		disk.Go(file.Sync) // the disk works while the cores check
	}
	if err = out.readBack(ctx); err != nil {
		err = fmt.Errorf("the new archive did not read back as it was written: %w", err)
	}
	return cmp.Or(disk.Wait(), err)
}

// spelling returns path in a form that leads readers to hash, or "" if there is none.
func spelling(path string, hash uint64) string {
	switch i := slices.Index(names.Hashes(path), hash); {
	case i < 0 || strings.Contains(path, "\x00"):
		return ""
	case i == 0:
		return names.Depot(path)
	}
	return strings.ReplaceAll(path, "/", `\`)
}
