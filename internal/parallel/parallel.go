// Package parallel spreads independent pieces of work over the cores.
package parallel

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// For calls work(i) for each i below n, and returns when all calls have.
// A panic in work is raised again in the caller, where it can be recovered.
func For(n int, work func(i int)) {
	workers := min(n, runtime.GOMAXPROCS(0))
	if workers <= 1 {
		for i := range n {
			work(i)
		}
		return
	}
	var (
		next    atomic.Int64
		failure atomic.Pointer[any]
		group   sync.WaitGroup
	)
	run := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(&cause)
			}
		}()
		for i := next.Add(1); i <= int64(n); i = next.Add(1) {
			work(int(i - 1))
		}
	}
	for range workers - 1 {
		group.Go(run)
	}
	run()
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// ForSized is For for pieces of unequal size, in the order that LargeFirst gives.
func ForSized(n int, size func(i int) int64, work func(i int)) {
	order := LargeFirst(n, size)
	For(n, func(i int) { work(order[i]) })
}

// LargeFirst returns the numbers below n in an order in which no core is left alone with a large
// piece at the end. The small pieces keep their order, since neighbours often share their input.
func LargeFirst(n int, size func(i int) int64) []int {
	const piecesPerCore = 128
	order, sizes, total := make([]int, n), make([]int64, n), int64(0)
	for i := range n {
		order[i], sizes[i] = i, size(i)
		total += sizes[i]
	}
	small := total / int64(piecesPerCore*runtime.GOMAXPROCS(0))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(max(sizes[b], small), max(sizes[a], small)) })
	return order
}
