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
	// smallestHeap is what Go takes the live memory to be at least.
	smallestHeap = 4 << 20
)

// paceCollector sets the collector's pace now and after each collection, unless the user has set it.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func gcPercent(live uint64) int {
	live = max(live, smallestHeap)
	return int(100 * max(minGarbage, live/garbageShare) / live)
}
