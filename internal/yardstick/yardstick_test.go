package yardstick

import (
	"testing"
	"time"
)

func TestRatioComesFromTheBestRounds(t *testing.T) {
	var now time.Duration
	calls := 0
	subject := func() {
		calls++
		now += 200 * time.Millisecond
		if calls != 2 {
			now += time.Second
		}
	}
	yardstick := func() { now += 50 * time.Millisecond }
	result := testing.Benchmark(func(b *testing.B) {
		times := compare(b, func() time.Duration { return now }, subject, yardstick)
		b.ReportMetric(times.Cost(), "cost")
		AtLeast(b, times.Speed(), 0.5)
	})
	for unit, want := range map[string]float64{"ratio": 0.25, "cost": 4, "at-least": 0.5} {
		if got := result.Extra[unit]; got != want {
			t.Errorf("%s = %v, want %v", unit, got, want)
		}
	}
}

func TestCPUTimeCountsWork(t *testing.T) {
	deadline := time.Now().Add(time.Minute)
	for start := cpuTime(); cpuTime() == start; {
		if time.Now().After(deadline) {
			t.Fatal("the CPU clock stands still")
		}
	}
}
