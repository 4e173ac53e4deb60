// Package cache holds decoded files within a budget of bytes, and remembers their sizes.
package cache

import (
	"io"
	"math"
	"runtime"
	"strconv"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"
)

const (
	// itemOverhead stands for an item's bookkeeping, so that many tiny ones add up.
	itemOverhead = 1 << 10
	// largeInput is the size from which a decode counts as large.
	largeInput = 256 << 10
	// maxLargeDecodes bounds the memory of decodes in progress on machines with many cores.
	maxLargeDecodes = 4
)

// Content is a file's bytes. It may have a method Memory() int64 that tells how much
// memory it holds at the moment; without one it is taken to hold its size.
type Content interface {
	io.ReaderAt
	Size() int64
}

// Cache drops the least recently used files when it is over its budget.
type Cache struct {
	budget       int64
	loads        singleflight.Group
	small, large lane

	mu     sync.Mutex
	items  *simplelru.LRU[uint64, *Item]
	used   int64 // by items that are cached, pinned or both
	pinned int64
}

// lane makes decodes wait their turn. Small ones have their own, so they never queue behind large ones.
type lane chan struct{}

func (l lane) enter() (leave func()) {
	if l == nil {
		return func() {}
	}
	l <- struct{}{}
	return func() { <-l }
}

// New returns a cache that holds about budget bytes.
func New(budget int64) *Cache {
	cores := runtime.GOMAXPROCS(0)
	c := &Cache{budget: budget, small: make(lane, 2*cores), large: make(lane, min(cores, maxLargeDecodes))}
	c.items, _ = simplelru.NewLRU(math.MaxInt, func(_ uint64, item *Item) { // fails only for a size below 1
		item.account(func() { item.cached = false })
	})
	return c
}

// Budget returns the number of bytes that the cache may hold.
func (c *Cache) Budget() int64 { return c.budget }

// Peek returns a cached item, or nil.
func (c *Cache) Peek(key uint64) *Item {
	c.mu.Lock()
	defer c.mu.Unlock()
	item, _ := c.items.Get(key)
	return item
}

// Open returns the item for key, calling open if it is not cached. Concurrent misses share one call.
func (c *Cache) Open(key uint64, open func() (Content, error)) (*Item, error) {
	return c.get(key, nil, open)
}

// Decode is Open for work that takes time and memory in proportion to inputSize: only a
// few run at once. decode may call Open, but not Decode.
func (c *Cache) Decode(key uint64, inputSize int64, decode func() (Content, error)) (*Item, error) {
	if inputSize >= largeInput {
		return c.get(key, c.large, decode)
	}
	return c.get(key, c.small, decode)
}

func (c *Cache) get(key uint64, turn lane, load func() (Content, error)) (*Item, error) {
	if item := c.Peek(key); item != nil {
		return item, nil
	}
	shared, err, _ := c.loads.Do(strconv.FormatUint(key, 16), func() (any, error) {
		if item := c.Peek(key); item != nil {
			return item, nil
		}
		defer turn.enter()()
		content, err := load()
		if err != nil {
			return nil, err
		}
		item := &Item{cache: c, turn: turn, content: content, size: content.Size()}
		weight := weigh(content)
		c.mu.Lock()
		defer c.mu.Unlock()
		item.account(func() { item.cached, item.weight = true, weight })
		c.items.Add(key, item)
		c.shrink()
		return item, nil
	})
	if err != nil {
		return nil, err
	}
	return shared.(*Item), nil
}

// shrink spares the newest item whatever its size: it is about to be read.
func (c *Cache) shrink() {
	for c.used > c.budget && c.items.Len() > 1 {
		c.items.RemoveOldest()
	}
}

func weigh(content Content) int64 { return itemOverhead + Memory(content) }

// Memory returns how many bytes content holds at the moment.
func Memory(content Content) int64 {
	if lazy, ok := content.(interface{ Memory() int64 }); ok {
		return lazy.Memory()
	}
	return content.Size()
}
