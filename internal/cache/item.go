package cache

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"
	"sync"

	"xfmount/internal/fault"
)

// minSpill is the least memory that is worth trading for a temporary file.
const minSpill = 4 << 20

// Item is a file in the cache. It stays readable after the cache has dropped it.
type Item struct {
	cache *Cache
	turn  lane
	size  int64

	warm     sync.Once
	spilling sync.Mutex

	// Guarded by cache.mu.
	content Content
	weight  int64
	cached  bool
	pins    int
}

// Size returns the file's length.
func (i *Item) Size() int64 { return i.size }

func (i *Item) source() Content {
	i.cache.mu.Lock()
	defer i.cache.mu.Unlock()
	return i.content
}

// ReadAt reads, and charges the cache for any memory that the content took to do so.
func (i *Item) ReadAt(p []byte, off int64) (int, error) {
	content := i.source()
	n, err := content.ReadAt(p, off)
	i.reweigh(content)
	return n, err
}

// WriteCompact writes the file, by its content's method WriteCompressed if it has one.
func (i *Item) WriteCompact(w io.Writer) error {
	content := i.source()
	defer i.reweigh(content)
	if smaller, ok := content.(interface{ WriteCompressed(io.Writer) error }); ok {
		return smaller.WriteCompressed(w)
	}
	return Copy(w, content)
}

const copyStep = 256 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copyStep]byte) }}

// Copy writes all of content, in steps that are large enough for a lazy one to be quick.
func Copy(w io.Writer, content Content) error {
	buffer := copyBuffers.Get().(*[copyStep]byte)
	defer copyBuffers.Put(buffer)
	// A bare Writer has no ReadFrom, which would choose its own step.
	n, err := io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(content, 0, content.Size()), buffer[:])
	if err == nil && n < content.Size() {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (i *Item) reweigh(content Content) {
	weight := weigh(content)
	i.cache.mu.Lock()
	defer i.cache.mu.Unlock()
	if weight != i.weight {
		i.account(func() { i.weight = weight })
		i.cache.shrink()
	}
}

// Pin counts the item against the budget until Unpin, as an open file holds it.
//
// When open files alone exceed the budget, a large one moves to a temporary file.
// Waiting for the others to close instead would hang a program that opens many.
func (i *Item) Pin() {
	i.cache.mu.Lock()
	i.account(func() { i.pins++ })
	i.cache.mu.Unlock()
	if i.Warm(); i.turn != nil && i.crowded() {
		defer i.turn.enter()()
		i.makeRoom()
	}
}

// makeRoom needs the item's turn.
func (i *Item) makeRoom() {
	i.spilling.Lock()
	defer i.spilling.Unlock()
	if i.crowded() {
		if err := i.spill(); err != nil {
			slog.Debug("a decoded file stays in memory", "cause", err)
		}
	}
}

// Warm makes the first read of a decoded item. A lazy content does its heavy
// work then, so that waits its turn like a decode.
func (i *Item) Warm() {
	i.warm.Do(func() {
		if i.turn != nil {
			defer i.turn.enter()()
			var err error // whoever reads next meets it again
			defer fault.Recover(&err)
			if _, err = i.ReadAt(make([]byte, min(i.size, 4<<10)), 0); err == nil {
				i.makeRoom() // in the same turn, or all who wait would decode first
			}
		}
	})
}

// Unpin undoes Pin.
func (i *Item) Unpin() {
	i.cache.mu.Lock()
	defer i.cache.mu.Unlock()
	i.account(func() { i.pins-- })
	i.cache.shrink()
}

// account applies a change of the item's state to the cache's totals.
func (i *Item) account(change func()) {
	charge := func(sign int64) {
		if i.cached || i.pins > 0 {
			i.cache.used += sign * i.weight
		}
		if i.pins > 0 {
			i.cache.pinned += sign * i.weight
		}
	}
	charge(-1)
	change()
	charge(+1)
}

// crowded reports whether the item is large and other open files leave no room for it.
func (i *Item) crowded() bool {
	i.cache.mu.Lock()
	defer i.cache.mu.Unlock()
	return i.pins > 0 && i.weight >= minSpill && i.cache.pinned > i.cache.budget && i.cache.pinned-i.weight >= minSpill
}

func (i *Item) spill() error {
	file, err := os.CreateTemp("", "xfmount-")
	if err != nil {
		return err
	}
	_ = os.Remove(file.Name()) // where an open file can lose its name, not even a crash leaves it behind
	if err := Copy(file, i); err != nil {
		return errors.Join(err, discard(file))
	}
	onDisk := &spilled{io.NewSectionReader(file, 0, i.size)}
	runtime.AddCleanup(onDisk.SectionReader, func(file *os.File) { _ = discard(file) }, file)
	i.cache.mu.Lock()
	defer i.cache.mu.Unlock()
	// The file still costs disk space and a handle, so such items are not free to pile up.
	i.account(func() { i.content, i.weight = onDisk, weigh(onDisk) })
	return nil
}

func discard(file *os.File) error {
	err := file.Close()
	_ = os.Remove(file.Name()) // gone already, except on Windows
	return err
}

type spilled struct{ *io.SectionReader }

func (s *spilled) ReadAt(p []byte, off int64) (int, error) {
	defer runtime.KeepAlive(s.SectionReader)
	return s.SectionReader.ReadAt(p, off)
}

func (*spilled) Memory() int64 { return minSpill / 4 }
