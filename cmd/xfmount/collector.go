package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets as much garbage gather as there is live memory. That doubles the cache,
// and has a command with a small heap collect all the time. A fixed memory limit would cure
// the first, but make the collector thrash on whatever is larger than foreseen.
const (
	// minGarbage is what may always gather.
	minGarbage = 32 << 20
	// garbageShare, a fraction of live memory, keeps the collector's work per allocated byte bounded.
	garbageShare = 4
	// maxIdle is the freed memory that is kept for reuse. Left alone, Go returns it so slowly
	// that the holes which a large file does not fit into add up to half the cache.
	maxIdle = 48 << 20
	// smallestHeap is what Go takes the live memory to be at least.
	smallestHeap = 4 << 20
)

// paceCollector sets the collector's pace now and after each collection, unless the user has set it.
func paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live, overhead := memoryInUse()
	live = max(live, smallestHeap)
	garbage := max(minGarbage, live/garbageShare)
	debug.SetGCPercent(int(100 * garbage / live))
	// The limit lies above where the next collection begins, so all it does is have idle memory returned.
	debug.SetMemoryLimit(overhead + live + garbage + maxIdle)
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// memoryInUse returns the live heap, and what Go needs besides: stacks, tables and the gaps between small objects.
func memoryInUse() (live, overhead int64) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return value(0), value(1) - value(2) - value(3) - value(4)
}
