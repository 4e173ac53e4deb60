// Package yardstick measures code against a reference that runs in the same
// process on the same data, so that a target holds on any machine, however noisy.
//
// Benchmarks that use it are named BenchmarkTarget... and report two metrics:
// "ratio", and the target as "at-least" or "at-most".
//
//	func BenchmarkTargetDecode(b *testing.B) {
//		times := yardstick.OneCore(b, decodeOurs, decodeZstd)
//		yardstick.AtLeast(b, times.Speed(), 0.85)
//	}
package yardstick

import (
	"runtime"
	"testing"
	"time"
)

const (
	// minRounds holds whatever -benchtime says. The first round warms caches.
	minRounds = 5
	// minSample keeps a sample well above the tick of the coarsest clock,
	// which is Windows's 16 ms.
	minSample = 100 * time.Millisecond
)

// Times holds the best time of one call of each side.
type Times struct {
	Subject, Yardstick time.Duration
}

// Speed returns the subject's speed as a multiple of the yardstick's.
func (t Times) Speed() float64 { return float64(t.Yardstick) / float64(t.Subject) }

// Cost returns the subject's time as a multiple of the yardstick's.
func (t Times) Cost() float64 { return float64(t.Subject) / float64(t.Yardstick) }

// OneCore compares the CPU time of the process, garbage collection included,
// with GOMAXPROCS at 1. It runs b's loop, so call it once per benchmark.
func OneCore(b *testing.B, subject, yardstick func()) Times {
	b.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	return compare(b, cpuTime, subject, yardstick)
}

// Wall compares elapsed time, for work that uses several cores or waits for
// the system. It runs b's loop, so call it once per benchmark.
func Wall(b *testing.B, subject, yardstick func()) Times {
	b.Helper()
	start := time.Now()
	return compare(b, func() time.Duration { return time.Since(start) }, subject, yardstick)
}

// AtLeast reports a ratio that should reach target.
func AtLeast(b *testing.B, ratio, target float64) {
	b.ReportMetric(ratio, "ratio")
	b.ReportMetric(target, "at-least")
}

// AtMost reports a ratio that should stay within target.
func AtMost(b *testing.B, ratio, target float64) {
	b.ReportMetric(ratio, "ratio")
	b.ReportMetric(target, "at-most")
}

// compare alternates the two sides and keeps the best of each: noise only adds time.
func compare(b *testing.B, clock func() time.Duration, subject, yardstick func()) Times {
	round := func() Times { return Times{sample(clock, subject), sample(clock, yardstick)} }
	best := round()
	again := func() {
		next := round()
		best = Times{min(best.Subject, next.Subject), min(best.Yardstick, next.Yardstick)}
	}
	rounds := 1
	for ; b.Loop(); rounds++ {
		again()
	}
	for ; rounds < minRounds; rounds++ {
		again()
	}
	b.ReportMetric(float64(best.Subject), "ns/op")
	return best
}

// sample returns the mean time of a call, over enough calls to measure.
func sample(clock func() time.Duration, work func()) time.Duration {
	runtime.GC() // neither side pays for the other's garbage
	start := clock()
	for calls := time.Duration(1); ; calls++ {
		work()
		if spent := clock() - start; spent >= minSample {
			return spent / calls
		}
	}
}
