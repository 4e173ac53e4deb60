package cache

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

const mib = 1 << 20

func filled(size int, with byte) func() (Content, error) {
	return func() (Content, error) { return bytes.NewReader(bytes.Repeat([]byte{with}, size)), nil }
}

func decode(t *testing.T, c *Cache, key uint64, load func() (Content, error)) *Item {
	t.Helper()
	item, err := c.Decode(key, mib, load)
	if err != nil {
		t.Fatal(err)
	}
	return item
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := New(3 * mib)
	decode(t, c, 1, filled(mib, 1))
	decode(t, c, 2, filled(mib, 2))
	c.Peek(1)
	decode(t, c, 3, filled(mib, 3))
	if c.Peek(1) == nil || c.Peek(2) != nil || c.Peek(3) == nil {
		t.Errorf("it holds %v", c.items.Keys())
	}
	if decode(t, c, 4, filled(5*mib, 4)); c.items.Len() != 1 || c.Peek(4) == nil {
		t.Errorf("after a file above the budget it holds %v, want that file alone", c.items.Keys())
	}
}

func TestFailureIsNotCached(t *testing.T) {
	c := New(mib)
	if _, err := c.Open(1, func() (Content, error) { return nil, io.ErrNoProgress }); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v", err)
	}
	decode(t, c, 1, filled(1, 1))
}

// growing takes memory when it is read.
type growing struct {
	*bytes.Reader
	memory int64
}

func (g *growing) Memory() int64 { return g.memory }

func (g *growing) ReadAt(p []byte, off int64) (int, error) {
	g.memory = 2 * mib
	return g.Reader.ReadAt(p, off)
}

func TestLazyContentIsChargedWhenItGrows(t *testing.T) {
	c := New(3 * mib)
	var items []*Item
	for key := range uint64(4) {
		items = append(items, decode(t, c, key, func() (Content, error) { return &growing{Reader: bytes.NewReader([]byte{1})}, nil }))
	}
	if c.items.Len() != 4 {
		t.Fatalf("it holds %v before any read", c.items.Keys())
	}
	for _, item := range items {
		item.Warm()
	}
	if c.used > c.budget {
		t.Errorf("it uses %d bytes of %d", c.used, c.budget)
	}
}

func TestOpenFilesPastTheBudgetMoveToDisk(t *testing.T) {
	const size, files = 2 * minSpill, 8
	c := New(2 * size)
	var items []*Item
	for key := range uint64(files) {
		item := decode(t, c, key, filled(size, byte(key)))
		item.Pin()
		items = append(items, item)
	}
	if limit := c.budget + files*minSpill/4; c.used > limit {
		t.Errorf("%d open files use %d bytes, want at most %d", files, c.used, limit)
	}
	for key, item := range items {
		var got bytes.Buffer
		if err := Copy(&got, item); err != nil || !bytes.Equal(got.Bytes(), bytes.Repeat([]byte{byte(key)}, size)) {
			t.Errorf("file %d reads wrongly (%v)", key, err)
		}
		item.Unpin()
	}
	if c.pinned != 0 || c.used > c.budget {
		t.Errorf("after closing: %d pinned, %d used", c.pinned, c.used)
	}
}

func TestSizesAreTrustedOnlyWholeAndUnderTheirStamp(t *testing.T) {
	dir := t.TempDir()
	sizes := OpenSizes(dir, 1)
	sizes.Put(7, 1234)
	if err := sizes.Save(); err != nil {
		t.Fatal(err)
	}
	if size, ok := OpenSizes(dir, 1).Get(7); !ok || size != 1234 {
		t.Errorf("got %d, %t", size, ok)
	}
	if _, ok := OpenSizes(dir, 2).Get(7); ok {
		t.Error("a size was taken from another stamp")
	}
	whole, err := os.ReadFile(sizes.file)
	if err != nil {
		t.Fatal(err)
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:i]} {
			if err := os.WriteFile(sizes.file, damaged, 0o666); err != nil {
				t.Fatal(err)
			}
			if _, ok := OpenSizes(dir, 1).Get(7); ok {
				t.Fatalf("a file damaged at byte %d was trusted", i)
			}
		}
	}
}

func TestOldSizeFilesAreDropped(t *testing.T) {
	dir := t.TempDir()
	for stamp := range uint64(maxSizeFiles + 3) {
		sizes := OpenSizes(dir, stamp)
		sizes.Put(1, 1)
		if err := sizes.Save(); err != nil {
			t.Fatal(err)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(dir, "*")); len(files) != maxSizeFiles {
		t.Errorf("%d files are left", len(files))
	}
}
