package archive

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"xfmount/internal/fault"
	"xfmount/internal/kark"
	"xfmount/names"
)

// Level says how hard a Writer compresses.
type Level int

// The levels.
const (
	Default = Level(kark.Default)
	Fast    = Level(kark.Fast)
	Best    = Level(kark.Best)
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
	Level Level
	// Progress, if set, is told after each entry how many bytes of resources are written.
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
	nameBlock, err := encodeNameBlock(paths, kark.Level(w.Level))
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
	if err := out.readBack(ctx); err != nil {
		return fmt.Errorf("the new archive did not read back as it was written: %w", err)
	}
	return nil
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

// job is an item on its way from a worker to the output.
type job struct {
	item
	weight int64
	result chan stored
}

// writeEntries prepares entries on all cores and writes them in order.
// Workers run ahead of the output by a bounded number of bytes.
func (w *Writer) writeEntries(ctx context.Context, out *output) error {
	const window, ahead = 128 << 20, 1024
	group, ctx := errgroup.WithContext(ctx)
	memory := semaphore.NewWeighted(window)
	toPrepare, toWrite := make(chan job, ahead), make(chan job, ahead)
	group.Go(func() error {
		defer close(toPrepare)
		defer close(toWrite)
		for _, it := range w.items {
			j := job{it, min(it.size, window/2), make(chan stored, 1)}
			if err := memory.Acquire(ctx, j.weight); err != nil {
				return err
			}
			for _, queue := range []chan job{toPrepare, toWrite} {
				select {
				case queue <- j:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		return nil
	})
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error { return w.prepareJobs(ctx, toPrepare) })
	}
	group.Go(func() error { return w.writeJobs(ctx, toWrite, out, memory) })
	return group.Wait()
}

func (w *Writer) prepareJobs(ctx context.Context, jobs <-chan job) (err error) {
	defer fault.Recover(&err)
	for j := range jobs {
		var s stored
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case j.from != nil:
			s, err = copyEntry(j.from, j.entry)
		default:
			s, err = encodeResource(j.Resource, kark.Level(w.Level))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", j.label(), err)
		}
		j.result <- s
	}
	return nil
}

func (w *Writer) writeJobs(ctx context.Context, jobs <-chan job, out *output, memory *semaphore.Weighted) error {
	var done, total int64
	for _, it := range w.items {
		total += it.size
	}
	for j := range jobs {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case s := <-j.result:
			if err := out.add(s); err != nil {
				return fmt.Errorf("%s: %w", j.label(), err)
			}
			if s.warning != "" && w.Warn != nil {
				w.Warn(s.warning)
			}
		}
		memory.Release(j.weight)
		if done += j.size; w.Progress != nil {
			w.Progress(done, total)
		}
	}
	return nil
}
